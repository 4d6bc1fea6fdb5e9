"""Train and score every system of the five papers, and write docs/papers.md.

    python benchmarks/papers.py DATA MODELS

A model that is already in MODELS is not trained again, so the command resumes after a stop.
"""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from jinja2 import StrictUndefined, Template

import dastur
from dastur.corpora.files import read_corpus
from dastur.models.device import use_one_thread
from dastur.training.evaluation import evaluate

HERE = Path(__file__).parent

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

    def scores(self) -> dict:
        saved = self.model / "_scores.json"
        if not saved.exists():
            scores = evaluate(read_corpus(self.corpus("test")), self.model, "cpu")
            saved.write_text(json.dumps(scores))
        return json.loads(saved.read_text())

    def speed(self) -> str:
        """Words a CPU-second on dev, which the model meets once, to two digits."""
        layers = {"roles" if "role" in task else task for task in self.scores()}
        annotator = dastur.load(self.model, device="cpu", layers=layers)
        sentences = [sentence.forms for sentence in read_corpus(self.corpus("dev")).sentences]
        warm_up, timed = sentences[:20], sentences[20:]
        annotator.annotate_words(warm_up)
        started = time.process_time()
        annotator.annotate_words(timed)
        speed = sum(map(len, timed)) / (time.process_time() - started)
        return f"{float(f'{speed:.2g}'):,.0f}"


def run(*arguments: object) -> None:
    print("dastur", *arguments, flush=True)
    subprocess.run([sys.executable, "-m", "dastur", *map(str, arguments)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("models", type=Path, help="a folder to keep the models in")
    parser.add_argument("--only", nargs="+", help="train just these, and leave the page alone")
    options = parser.parse_args()
    names = options.only or [*ON_BIJANKHAN, *ON_SERAJI]
    systems = [System(name, options.data, options.models) for name in names]
    for system in systems:
        system.train()
    if not options.only:
        use_one_thread()
        results = {x.name.replace("-", "_"): x.scores() | {"speed": x.speed()} for x in systems}
        page = Template((HERE / "papers.md.jinja").read_text(), undefined=StrictUndefined)
        (HERE.parent / "docs/papers.md").write_text(page.render(results) + "\n")


if __name__ == "__main__":
    main()
