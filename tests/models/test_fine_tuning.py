"""`--start` adds to what a model knows."""

import re
from pathlib import Path

import pytest

import dastur
from dastur.models.folder import ModelFolder, write_model

EXAMPLES = Path(__file__).parents[2] / "examples/texts"
FIELDS = ("lemma", "upos", "xpos", "feats", "ezafe", "head", "deprel", "entity")


def labels(annotator, text, fields=FIELDS):
    rows = annotator.annotate([text])["words"].to_pylist()
    return [word[field] for row in rows for word in row for field in fields]


def agreement(first, second, fields=FIELDS):
    text = (EXAMPLES / "library.txt").read_text()
    pairs = [*zip(labels(first, text, fields), labels(second, text, fields), strict=True)]
    return sum(a == b for a, b in pairs) / len(pairs)


@pytest.fixture
def exported(run, toy, tmp_path):
    """dastur's own labels for the toy sentences, in CoNLL-U."""
    blocks = (toy / "train.conllu").read_text().split("\n\n")[:150]
    lines = (" ".join(line.split("\t")[1] for line in block.splitlines()) for block in blocks)
    (tmp_path / "raw.txt").write_text("\n".join(lines))
    run("annotate", tmp_path / "raw.txt", "-o", tmp_path / "out")
    return run("export", tmp_path / "out", "--format", "conllu")


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """The bundled `fast`, but never exported, which takes longer than fine-tuning does."""
    bundled, folder = ModelFolder("fast"), tmp_path_factory.mktemp("start")
    tagger = bundled.read("tagger")
    tagger.settings["shape"]["exported"] = False
    write_model(str(folder), {"tagger": tagger}, name="fast", tagset=bundled.tagset, recipe={})
    return folder


def test_a_new_label_is_learned_and_the_rest_is_kept(run, annotator, exported, tmp_path):
    corpus = tmp_path / "mine.conllu"
    corpus.write_text(re.sub(r"(?m)^(\d+\tاسب\t\S+\t)NOUN", r"\1PROPN", exported))
    log = run("train", "fast", "--start", "fast", "--train", corpus, "-o", tmp_path / "tuned")
    tuned = dastur.load(tmp_path / "tuned")
    assert labels(tuned, "اسب نان را دید.", ["upos"])[:2] == ["PROPN", "NOUN"]
    assert agreement(annotator, tuned) > 0.98
    before, after = (float(x) for x in re.findall(r"fine-tuning: +train tag ([\d.]+)", log))
    assert before < after


def test_the_tasks_that_the_corpus_lacks_are_kept(run, annotator, start, toy, tmp_path):
    run("train", "fast", "--start", start, "--train", toy / "test.iob", "-o", tmp_path / "tuned")
    assert agreement(annotator, dastur.load(tmp_path / "tuned"), FIELDS[:-1]) > 0.98


def test_a_treebank_with_upos_alone_keeps_the_finer_tags(run, annotator, start, exported, tmp_path):
    corpus = tmp_path / "mine.conllu"
    corpus.write_text(re.sub(r"(?m)^(\d+(?:\t[^\t]+){3})\t[^\t]+\t[^\t]+", r"\1\t_\t_", exported))
    run("train", "fast", "--start", start, "--train", corpus, "-o", tmp_path / "tuned")
    assert agreement(annotator, dastur.load(tmp_path / "tuned"), ["xpos", "feats"]) > 0.98


def test_a_model_of_lemmas_alone_is_scored(train, run, toy):
    model = train("fast --task lemma", "conllu")
    scores = run("evaluate", toy / "test.conllu", "--model", model, "--json")
    assert scores == {"lemma": {"accuracy": 100}}
