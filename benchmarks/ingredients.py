"""Train `fast` with one more ingredient at a time, and print its scores on Seraji dev.

    python benchmarks/ingredients.py DATA WORK

WORK is that of examples/rebuild_models.sh, and holds the vectors and the finished models.
"""

import argparse
from pathlib import Path

from costs import DASTUR, measure
from tables import print_rows

from dastur.corpora.files import read_corpus
from dastur.training.evaluation import evaluate

SERAJI = [
    '--set=train=[{path="seraji/train.conllu", tasks=["tag", "tree"], share=2}]',
    '--set=dev=[{path="seraji/dev.conllu", tasks=["tag", "tree"]}]',
]
HASHED_ALONE = "--set=model.words={hashed={rows=32768, size=64, forget=0.25}}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    data, work = options.data, options.work
    vectors = [f"--vectors={work}/vectors", "--set=model.words.vectors.frozen=true"]
    runs = {
        "Seraji, with hashed spellings and affixes": [*SERAJI, HASHED_ALONE],
        "and XLM-R's input embeddings": SERAJI,
        "and our word vectors": [*SERAJI, *vectors],
        "and the other labelled corpora": vectors,
    }
    models = {name: work / f"ingredients/{number}" for number, name in enumerate(runs)}
    for name, model in models.items():
        if not (model / "model.json").exists():
            measure(
                [*DASTUR, "train", "fast", "--data", data, "--epochs=10", "-o", model, *runs[name]]
            )
    models["and the teacher's labels: `fast`"] = work / "fast"
    dev, rows = read_corpus(f"{data}/seraji/dev.conllu"), {}
    for name, model in models.items():
        scores = evaluate(dev, model, "cpu")["conll18"]
        rows[name] = {column: scores[column] for column in ("UPOS", "UAS", "LAS")}
    print_rows(rows)


if __name__ == "__main__":
    main()
