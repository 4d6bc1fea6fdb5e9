"""Train and score every system of the five papers, and write docs/papers.md.

    python benchmarks/papers.py DATA MODELS

Each model is kept in MODELS with its scores and its speed, so the command resumes after a stop.
"""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import apart, data_parser, run, write_page

import dastur
from dastur.corpora.files import read_corpus
from dastur.models.device import use_one_thread
from dastur.training.evaluation import evaluate

BIJANKHAN, SERAJI = "bijankhan/{}.txt", "seraji/{}.conllu"
METHODS = ("cbow", "skipgram", "glove")
CBOW = "--vectors {models}/cbow"
NPT = "npt --vectors {models}/fasttext"
EZAFE_INPUT = "--task pos --ezafe-from {models}/fast"
MULTI_TASK = "--task pos --task ezafe"
# One pass that tunes the top third of an encoder: ten minutes a run on one core.
BRIEF = "--epochs 1 --set model.context.frozen_share=0.67"
DEEPER = """--set model.words.hashed={{rows=32768,size=96,forget=0.3}} --set model.width=192
    --set model.context.size=96 --set model.context.layers=3 --set model.exported=false"""

ON_BIJANKHAN = {
    "fast": f"fast {MULTI_TASK} --epochs 6 --set misspelt=0 {DEEPER}",
    "mle": "mle",
    "mle-default": "mle --set model.unseen=DEFAULT",
    "npt": NPT,
    "npt-words": f"{NPT} --set inputs=[]",
    "npt-prefix": f'{NPT} --set inputs=["prefix"]',
    "npt-suffix": f'{NPT} --set inputs=["suffix"]',
    "npt-variation": f'{NPT} --set inputs=["variation"]',
    "npt-affixes": f'{NPT} --set inputs=["prefix","suffix"]',
    **{f"convs2s-{x}": f"convs2s --vectors {{models}}/{x}" for x in METHODS},
    "convs2s-random": "convs2s --vectors random",
    **{f"{x}-ezafe": f"{x} --task ezafe" for x in ("crf1", "crf2", "xlmr")},
    **{f"{x}-pos": f"{x} --task pos" for x in ("crf1", "crf2")},
    **{f"{x}-ezafe": f"{x} {CBOW} --task ezafe" for x in ("blstm", "blstm-cnn")},
    "blstm-cnn-pos": f"blstm-cnn {CBOW} --task pos",
    "blstm-cnn-input": f"blstm-cnn {CBOW} {EZAFE_INPUT}",
    "blstm-cnn-multi": f"blstm-cnn {CBOW} {MULTI_TASK}",
    "crf2-input": f"crf2 {EZAFE_INPUT}",
    "xlmr-pos": f"xlmr --task pos {BRIEF}",
    "xlmr-input": f"xlmr {EZAFE_INPUT} {BRIEF}",
    "xlmr-multi": f"xlmr {MULTI_TASK} {BRIEF}",
    "mbert-ezafe": f"mbert --task ezafe {BRIEF}",
}
ON_SERAJI = {
    f"hmm-{task}-{order}": f"hmm --task {task} --set model.order={order}"
    for task in ("role", "phrase_role")
    for order in (1, 2, 3)
}


@dataclass
class System:
    name: str
    data: Path
    models: Path

    def corpus(self, part: str) -> str:
        return str(self.data / (SERAJI if self.name in ON_SERAJI else BIJANKHAN).format(part))

    @property
    def model(self) -> Path:
        return self.models / self.name

    def train(self) -> None:
        if not (self.model / "model.json").exists():
            options = (ON_BIJANKHAN | ON_SERAJI)[self.name].split()
            options = [option.format(models=self.models) for option in options]
            corpora = ["--train", self.corpus("train"), "--dev", self.corpus("dev")]
            if (
                "--vectors" in options
                and (source := options[options.index("--vectors") + 1]) != "random"
            ):
                self._embed(Path(source))
            run("train", *options, *corpora, "-o", self.model)

    def _embed(self, vectors: Path) -> None:
        """Learn from the raw corpora and the training text. A narrow window suits syntax."""
        if not (vectors / "words.vec").exists():
            text, words = self.models / "train.txt", self.models / "words"
            if not (words / "_SUCCESS").exists():
                sentences = read_corpus(self.corpus("train")).sentences
                text.write_text("\n".join(sentence.text for sentence in sentences))
                run("annotate", self.data / "raw", text, "--layers", "morphology", "-o", words)
            size, epochs = (200, 2) if vectors.name == "fasttext" else (100, 4)
            settings = (
                f"--size {size} --epochs {epochs} --window 2 --min-count 2 --workers 1".split()
            )
            run("embed", "--plain", words, "--method", vectors.name, *settings, "-o", vectors)

    def _saved(self, name: str, find: Callable[[], Any]) -> Any:
        if not (path := self.model / name).exists():
            path.write_text(json.dumps(find()))
        return json.loads(path.read_text())

    def scores(self) -> dict:
        test = self.corpus("test")
        return self._saved("_scores.json", lambda: evaluate(read_corpus(test), self.model, "cpu"))

    def __getitem__(self, task: str) -> dict:
        return self.scores()[task]

    def speed(self) -> str:
        """To two digits. It is measured only if the page asks for it."""
        speed = self._saved("_speed.json", lambda: apart(self._time))
        return f"{float(f'{speed:.2g}'):,.0f}"

    def _time(self) -> float:
        """Words a CPU-second on dev, which the model meets once."""
        use_one_thread()
        layers = {"roles" if "role" in task else task for task in self.scores()}
        annotator = dastur.load(self.model, device="cpu", layers=layers)
        sentences = [sentence.forms for sentence in read_corpus(self.corpus("dev")).sentences]
        # This is enough for dastur to load its table of common forms and its language identifier.
        warm_up = [sentence.forms for sentence in read_corpus(self.corpus("train")).sentences[:250]]
        annotator.annotate_words([*warm_up, ["This", "is", "not", "Persian", "text"]])
        started = time.process_time()
        annotator.annotate_words(sentences)
        return sum(map(len, sentences)) / (time.process_time() - started)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("models", type=Path, help="a folder to keep the models in")
    parser.add_argument("--only", nargs="+", help="train and score just these, and write no page")
    options = parser.parse_args()
    names = options.only or [*ON_BIJANKHAN, *ON_SERAJI]
    systems = [System(name, options.data, options.models) for name in names]
    for system in systems:
        system.train()
    use_one_thread()  # Not before now, as the commands that train would inherit it.
    for system in systems:
        system.scores()
    if not options.only:
        write_page("papers.md", {system.name.replace("-", "_"): system for system in systems})


if __name__ == "__main__":
    main()
