"""Floors for the bundled models, a little under their scores, so that no change loses accuracy."""

from functools import cache
from pathlib import Path

import pytest

import dastur
from dastur.corpora.files import read_corpus
from dastur.models.folder import NAMES
from dastur.training.evaluation import evaluate

DATA = Path(__file__).parents[2] / "shared/data"
FLOORS = {
    "fast": {"UPOS": 97.9, "UFeats": 97.9, "Lemmas": 97.5, "UAS": 91.7, "LAS": 89.2},
    "accurate": {"UPOS": 98.2, "UFeats": 98.2, "Lemmas": 97.5, "UAS": 93.2, "LAS": 91.0},
}
# Model-written and model-labelled. A word is norm/UPOS/head/relation. A + after the norm marks
# ezafe, and a fifth field is the word's tag in a name.
SENTENCES = [
    "دانشجویان+/NOUN/7/nsubj جوان/ADJ/1/amod کتاب‌های+/NOUN/7/obj تازه/ADJ/3/amod را/PART/3/case"
    " دیروز/ADV/7/advmod خواندند/VERB/0/root ./PUNCT/7/punct",
    "مریم/NOUN/6/nsubj/B-PER با/ADP/3/case قطار/NOUN/6/obl به/ADP/5/case شیراز/NOUN/6/obl/B-LOC"
    " رفت/VERB/0/root ./PUNCT/6/punct",
    "هوای+/NOUN/4/nsubj تبریز/NOUN/1/nmod:poss/B-LOC بسیار/ADV/4/advmod سرد/ADJ/0/root"
    " است/AUX/4/cop ./PUNCT/4/punct",
    "بانک+/NOUN/7/nsubj/B-ORG مرکزی/ADJ/1/amod/I-ORG نرخ+/NOUN/7/obj تورم/NOUN/3/nmod:poss"
    " را/PART/3/case اعلام/NOUN/7/compound:lvc کرد/VERB/0/root ./PUNCT/7/punct",
    "مردی/NOUN/6/nsubj پیر/ADJ/1/amod در/ADP/4/case باغ+/NOUN/6/obl ما/PRON/4/nmod:poss"
    " نشست/VERB/0/root ./PUNCT/6/punct",
    "او/PRON/2/nsubj گفت/VERB/0/root که/SCONJ/6/mark فردا/ADV/6/advmod باران/NOUN/6/nsubj"
    " می‌بارد/VERB/2/ccomp ./PUNCT/2/punct",
    "پدر/NOUN/7/nsubj و/CCONJ/3/cc مادر/NOUN/1/conj برای+/ADP/5/case کودکان/NOUN/7/obl"
    " نان/NOUN/7/obj خریدند/VERB/0/root ./PUNCT/7/punct",
    "این/DET/2/det شرکت/NOUN/7/nsubj سه/NUM/4/nummod کارخانه/NOUN/7/obj در/ADP/6/case"
    " آلمان/NOUN/7/obl/B-LOC دارد/VERB/0/root ./PUNCT/7/punct",
]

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
        ("accurate", "entities/peyma-dev.tsv.gz", "entities", 85.0),
    ],
)
def test_ezafe_and_names_on_dev(model, path, task, floor):
    assert scores(model, path)[task]["f1"] >= floor


@pytest.mark.parametrize("model", NAMES)
def test_plain_sentences_of_our_own(model):
    gold = [[word.split("/") for word in sentence.split()] for sentence in SENTENCES]
    texts = [" ".join(word[0].removesuffix("+") for word in sentence) for sentence in gold]
    words = [word for text in dastur.load(model, device="cpu").pipe(texts) for word in text.words]
    found = [(x.norm + "+" * x.ezafe, x.upos, str(x.head), x.deprel, x.entity) for x in words]
    wanted = [(*word, None)[:5] for sentence in gold for word in sentence]
    wrong = [pair for pair in zip(wanted, found, strict=True) if pair[0] != pair[1]]
    assert len(wrong) <= 2, wrong
