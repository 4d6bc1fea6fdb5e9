"""Fine-tune `fast` in three ways, and print how its scores on the dev sets change.

python benchmarks/fine_tuning.py DATA
"""

import argparse
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from costs import DASTUR
from tables import print_rows
from texts import unseen

from dastur.corpora.files import read_corpus
from dastur.training.evaluation import evaluate

SENTENCES = 150
# Seraji has no PROPN, so these words bring a new label.
PLACES = re.compile(r"(?m)^(\d+\t(?:ایران|تهران|آمریکا|اروپا)\t\S+\t)NOUN")


def dastur(*arguments: object) -> None:
    subprocess.run([*DASTUR, *map(str, arguments)], check=True, capture_output=True)


def scores(model: Path | None, seraji: Path, data: Path) -> dict[str, float]:
    def scored(path: Path) -> dict:
        return evaluate(read_corpus(str(path)), model, "cpu")

    found = scored(seraji)["conll18"]
    return {name: found[name] for name in ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")} | {
        "Ezafe F1": scored(data / "bijankhan/dev.txt")["ezafe"]["f1"],
        "Names F1": scored(data / "entities/peyma-dev.tsv.gz")["entities"]["f1"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    data = parser.parse_args().data
    dev = data / "seraji/dev.conllu"
    rows = {"Nothing": scores(None, dev, data)}
    with TemporaryDirectory() as folder:
        work = Path(folder)

        def tuned(corpus: Path, *options: str) -> Path:
            dastur(
                "train", "fast", "--start=fast", "--train", corpus, "-o", work / "tuned", *options
            )
            return work / "tuned"

        blocks = (data / "seraji/train.conllu").read_text().split("\n\n")
        sample = "\n\n".join(blocks[:: len(blocks) // SENTENCES][:SENTENCES])
        for name, text in (("new.conllu", sample), ("dev.conllu", dev.read_text())):
            (work / name).write_text(PLACES.sub(r"\1PROPN", text))
        rows[f"{SENTENCES} sentences with a new label"] = scores(
            tuned(work / "new.conllu"), work / "dev.conllu", data
        )

        (work / "blogs.txt").write_text("\n".join(unseen(data, ["blogs"])))
        dastur("annotate", work / "blogs.txt", "-o", work / "own")
        dastur("export", work / "own", "--format=conllu", "-o", work / "own.conllu")
        rows["Its own export of some blogs"] = scores(tuned(work / "own.conllu"), dev, data)

        dastur("annotate", work / "blogs.txt", "-o", work / "labels", "--model=accurate")
        rows["`accurate`'s labels for them"] = scores(
            tuned(work / "labels", "--epochs=2"), dev, data
        )
    print_rows(rows, "Fine-tuned on")


if __name__ == "__main__":
    main()
