"""Print the bundled models' scores, or how fine-tuning `fast` in three ways changes them on dev.

python benchmarks/accuracy.py DATA [--part dev]
python benchmarks/accuracy.py DATA --fine-tuning
"""

import re
from collections.abc import Sequence
from itertools import chain, compress
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from common import ROOT, Rows, data_parser, print_rows, run, unseen

import dastur
from dastur.corpora.files import Corpus, read_corpus
from dastur.corpora.schemes import with_agreed_upos
from dastur.corpora.scores import accuracy, flag_scores, percent, span_scores
from dastur.models.folder import NAMES
from dastur.options import LAYERS
from dastur.text.letters import HALF_SPACE
from dastur.text.morphology.tags import TAG_LAYERS
from dastur.training.evaluation import evaluate, from_raw_text

MAIN_ROLES = ("verb", "subject", "object", "predicate", "complement")
CARELESS = str.maketrans({"ی": "ي", "ک": "ك", HALF_SPACE: " "})
THRESHOLDS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
DOMAINS = ("news-hamshahri", "wikipedia", "debates", "blogs", "reviews", "tweets", "poetry")
DOMAIN_LINES = 150
NAME_TYPES = ("PER", "LOC", "ORG")
TAG, ARC = ("tag",), ("head", "deprel")
NEW_SENTENCES = 150
# Seraji has no PROPN, so these words bring a new label.
PLACES = re.compile(r"(?m)^(\d+\t(?:ایران|تهران|آمریکا|اروپا)\t\S+\t)NOUN")

Labels = dict[str, list]


def gold(corpus: Corpus, *layers: str) -> Labels:
    return {x: [*chain.from_iterable(s.labels(x) for s in corpus.sentences)] for x in layers}


def by_column(rows) -> Labels:
    words = rows["words"].combine_chunks().flatten()
    labels = {field.name: words.field(field.name).to_pylist() for field in words.type}
    tags = zip(*map(labels.get, TAG_LAYERS), strict=True)
    return labels | {"tag": ["\t".join(map(str, tag)) for tag in tags]}


def on_gold_words(model: str, corpus: Corpus, layers: Sequence[str] = LAYERS) -> Labels:
    annotator = dastur.load(model, device="cpu", layers=layers)
    return by_column(annotator.annotate_words(sentence.forms for sentence in corpus.sentences))


def matches(wanted: Labels, given: Labels, layers: Sequence[str]) -> list[bool]:
    sides = (zip(*(side[layer] for layer in layers), strict=True) for side in (wanted, given))
    return [a == b for a, b in zip(*sides, strict=True)]


def share(flags: Sequence[bool]) -> float:
    return percent(sum(flags), len(flags))


def informal(model: str, blogs: Corpus, standard: Corpus) -> dict[str, float]:
    wanted, given = gold(blogs, "upos", "head"), on_gold_words(model, blogs)
    tags = ["NOUN" if tag == "PROPN" else tag for tag in wanted["upos"]]
    agreed = with_agreed_upos(blogs.sentences, standard.sentences)
    allowed = zip(chain.from_iterable(x.labels("tag") for x in agreed), given["upos"], strict=True)
    return {
        "UPOS": accuracy(tags, given["upos"]),
        "UPOS where the schemes agree": share([f"{tag}\t" in x for x, tag in allowed if x]),
        "UAS": accuracy(wanted["head"], given["head"]),
    }


def by_confidence(model: str, corpus: Corpus) -> Rows:
    rows: Rows = {f"≥ {threshold}": {} for threshold in THRESHOLDS}
    for name, layers, scored in (("all layers", LAYERS, TAG + ARC), ("`pos`", ["pos"], TAG)):
        given = on_gold_words(model, corpus, layers)
        right = matches(gold(corpus, *scored), given, scored)
        for row, threshold in zip(rows.values(), THRESHOLDS, strict=True):
            kept = [round(chance, 2) >= threshold for chance in given["confidence"]]
            row |= {f"Kept, {name}": share(kept), f"Right, {name}": share([*compress(right, kept)])}
    return rows


def agreement(student: str, teacher: str, data: Path) -> Rows:
    """On raw text that neither has learned from. They share a splitter, so their words align."""
    annotators = [dastur.load(model, device="cpu") for model in (teacher, student)]
    rows = {}
    for domain in DOMAINS:
        lines = "\n".join(unseen(data, [domain])).splitlines()
        sample = lines[:: 1 + len(lines) // DOMAIN_LINES]
        wanted, given = (by_column(x.annotate(sample)) for x in annotators)
        rows[domain] = {
            "Words": len(given["id"]),
            "UPOS": share(matches(wanted, given, ["upos"])),
            "Ezafe F1": flag_scores(wanted["ezafe"], given["ezafe"])["f1"],
            "LAS": share(matches(wanted, given, ARC)),
            "Names F1": span_scores(wanted["entity"], given["entity"], NAME_TYPES)["f1"],
        }
    return rows


def dev_scores(model: Path | None, seraji: Path, data: Path) -> dict[str, float]:
    def scored(path: Path) -> dict:
        return evaluate(read_corpus(str(path)), model, "cpu")

    found = scored(seraji)["conll18"]
    return {name: found[name] for name in ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")} | {
        "Ezafe F1": scored(data / "bijankhan/dev.txt")["ezafe"]["f1"],
        "Names F1": scored(data / "entities/peyma-dev.tsv.gz")["entities"]["f1"],
    }


def fine_tuned(data: Path, work: Path) -> Rows:
    def tuned(corpus: Path, dev: Path, *options: str) -> dict[str, float]:
        run("train", "fast", "--start=fast", "--train", corpus, "-o", work / "tuned", *options)
        return dev_scores(work / "tuned", dev, data)

    dev, new, new_dev = data / "seraji/dev.conllu", work / "new.conllu", work / "dev.conllu"
    blocks = (data / "seraji/train.conllu").read_text().split("\n\n")
    sample = "\n\n".join(blocks[:: len(blocks) // NEW_SENTENCES][:NEW_SENTENCES])
    for path, text in ((new, sample), (new_dev, dev.read_text())):
        path.write_text(PLACES.sub(r"\1PROPN", text))

    (work / "blogs.txt").write_text("\n".join(unseen(data, ["blogs"])))
    run("annotate", work / "blogs.txt", "-o", work / "own")
    run("export", work / "own", "--format=conllu", "-o", work / "own.conllu")
    run("annotate", work / "blogs.txt", "-o", work / "labels", "--model=accurate")
    return {
        "Nothing": dev_scores(None, dev, data),
        f"{NEW_SENTENCES} sentences with a new label": tuned(new, new_dev),
        "Its own export of some blogs": tuned(work / "own.conllu", dev),
        "`accurate`'s labels for them": tuned(work / "labels", dev, "--epochs=2"),
    }


def print_scores(data: Path, part: str) -> None:
    paths = f"seraji/{part}.conllu", "seraji/train.conllu", "iperudt/dev.conllu"
    seraji, standard, blogs = (read_corpus(f"{data}/{path}") for path in paths)

    scores = {name: evaluate(seraji, name, "cpu") for name in NAMES}
    rows = {}
    for name in NAMES:
        rows[f"`{name}`"] = from_raw_text(seraji, dastur.load(name, device="cpu"), corrected=False)
        rows[f"`{name}`, corrected labels"] = scores[name]["conll18"]
    respelt = from_raw_text(seraji, dastur.load(device="cpu"), lambda x: x.translate(CARELESS))
    print_rows(rows | {"`fast`, respelt, corrected labels": respelt})
    roles = {
        name: {role: x["role"]["tags"][role]["f1"] for role in MAIN_ROLES}
        for name, x in scores.items()
    }
    print_rows({name: x | {"mean": fmean(x.values())} for name, x in roles.items()}, "Role F1")
    for task, path in (
        ("ezafe", f"bijankhan/{part}.txt"),
        ("ezafe", "ezafe/novel-dev.tsv.gz"),
        ("entities", f"entities/peyma-{part}.tsv.gz"),
        ("entities", "entities/tweets-dev.tsv.gz"),
    ):
        corpus = read_corpus(f"{data}/{path}")
        found = {name: evaluate(corpus, name, "cpu")[task] for name in NAMES}
        for each in found.values():
            each |= {kind: x["f1"] for kind, x in each.pop("tags", {}).items()}
        print_rows(found, path)
    everyday = read_corpus(str(ROOT / "corpus" / part / "everyday.txt"))
    print_rows({name: evaluate(everyday, name, "cpu")["sentences"] for name in NAMES}, "Everyday")
    print_rows({name: informal(name, blogs, standard) for name in NAMES}, "iPerUDT dev")
    print_rows(by_confidence("fast", seraji), "`confidence`")
    print_rows(agreement("fast", "accurate", data), "Agreement with `accurate`")


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--fine-tuning", action="store_true")
    options = parser.parse_args()
    if options.fine_tuning:
        with TemporaryDirectory() as work:
            print_rows(fine_tuned(options.data, Path(work)), "Fine-tuned on")
    else:
        print_scores(options.data, options.part)


if __name__ == "__main__":
    main()
