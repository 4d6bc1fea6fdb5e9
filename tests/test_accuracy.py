"""Floors for the bundled models, a little under their scores, so that no change loses accuracy."""

from functools import cache
from pathlib import Path

import pytest

from dastur.corpora.files import read_corpus
from dastur.models.folder import NAMES
from dastur.training.evaluation import evaluate

DATA = Path(__file__).parents[2] / "shared/data"
FLOORS = {
    "fast": {"UPOS": 97.9, "UFeats": 97.9, "Lemmas": 97.5, "UAS": 91.7, "LAS": 89.2},
    "accurate": {"UPOS": 98.2, "UFeats": 98.2, "Lemmas": 97.5, "UAS": 93.2, "LAS": 91.0},
}
# The share of the everyday sentences that may have a plain error, and any label that differs.
CEILINGS = {"fast": (23.5, 31), "accurate": (19.5, 28.5)}

needs_data = pytest.mark.skipif(not DATA.exists(), reason="needs the corpora in ../shared/data")


@cache
def scores(model, path):
    return evaluate(read_corpus(str(DATA / path)), model, "cpu")


@needs_data
@pytest.mark.parametrize("model", NAMES)
def test_seraji_dev_from_raw_text(model):
    found = scores(model, "seraji/dev.conllu")["conll18"]
    assert {name: found[name] for name, floor in FLOORS[model].items() if found[name] < floor} == {}


@needs_data
@pytest.mark.parametrize(
    ("model", "path", "task", "floor"),
    [
        ("fast", "bijankhan/dev.txt", "ezafe", 96.0),
        ("fast", "entities/peyma-dev.tsv.gz", "entities", 80.0),
        ("accurate", "bijankhan/dev.txt", "ezafe", 96.8),
        ("accurate", "entities/peyma-dev.tsv.gz", "entities", 83.8),
        pytest.param(
            *("accurate", "entities/peyma-dev.tsv.gz", "entities", 85.0),
            marks=pytest.mark.xfail(strict=True, reason="The everyday corpus cost it long names"),
        ),
    ],
)
def test_ezafe_and_names_on_dev(model, path, task, floor):
    assert scores(model, path)[task]["f1"] >= floor


@pytest.mark.parametrize("model", NAMES)
def test_everyday_sentences(model):
    corpus = read_corpus(str(Path(__file__).parents[1] / "corpus/test/everyday.txt"))
    found = evaluate(corpus, model, "cpu")["sentences"]
    plain, any_label = CEILINGS[model]
    assert found["plain_error"] <= plain
    assert found["any_difference"] <= any_label
