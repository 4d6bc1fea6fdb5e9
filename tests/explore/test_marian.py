"""Marian's factors and vocabulary, tried on Marian itself."""

import html
import subprocess
import sys
from importlib.util import find_spec

import pytest

from dastur.explore.translation import vocabulary

from .support import ANNOUNCED, ARABIC, BOOKS, FINISHED, SPOKEN, plain, publish

AWKWARD = plain("#1", "_has_u", ":", "a|b", "\\x", "</s>", "<unk>", "u=NOUN", "c\rd\te", "+", "␣")
PAIRS = [
    (BOOKS, "they read the new books ."),
    (ANNOUNCED, "the head of the university announced the news ."),
    (FINISHED, "his book is finished"),
    (SPOKEN, "she reads the book"),
    (ARABIC, "the boy went to school"),
    (AWKWARD, "signs"),
]
TINY = """--type transformer --dim-emb 16 --transformer-dim-ffn 16 --transformer-heads 1
    --enc-depth 1 --dec-depth 1 --workspace 32 --cpu-threads 1 --mini-batch 6 --after 3u
    --disp-freq 1u --shuffle none --seed 1 --model model.npz"""
# On a CPU, Marian trains factors only in this way.
CONCATENATED = ("--factors-combine", "concat", "--factors-dim-emb", "4")
MARIAN = ("--format=factored", "--marian")


@pytest.fixture
def corpus(tmp_path):
    return publish(tmp_path / "corpus", {"fa": [[row] for row, _ in PAIRS]})


@pytest.mark.skipif(not find_spec("pymarian"), reason="pymarian is not installed")
@pytest.mark.parametrize(
    "options",
    [[], ["--factors=formal,ezafe,entity,deprel", "--reorder"]],
    ids=["default", "chosen"],
)
def test_marian_trains_on_the_export_and_knows_every_token(corpus, tmp_path, dastur, options):
    files = ["--aligned", "-o", tmp_path, "--vocabulary", tmp_path / "fa.fsv"]
    dastur("export", corpus, *MARIAN, *options, *files)
    (tmp_path / "en").write_text("".join(f"{english}\n" for _, english in PAIRS))
    command = [sys.executable, "-m", "pymarian", "train", *TINY.split(), *CONCATENATED]
    command += ["--train-sets", "fa.factored", "en", "--vocabs", "fa.fsv", "en.yml"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr.partition("Error")[2]
    assert "Up. 3 " in result.stderr
    assert "Unknown factor" not in result.stderr
    assert (tmp_path / "model.npz").exists()


def test_the_default_factors_have_few_values(corpus, dastur):
    assert dastur("export", corpus, *MARIAN).split()[0] == "کتاب‌های|u=NOUN|e=1"


@pytest.mark.parametrize(("options", "reserved"), [([], "<>[]'\""), (["--marian"], "#:_\\")])
def test_factors_are_escaped(tmp_path, dastur, options, reserved):
    word = "a|b&lt;<>[]'\"#:_\\"
    out = publish(tmp_path, {"a": [[plain(word)]]})
    norm, upos = dastur("export", out, "--format=factored", "--factors=norm,upos", *options).split(
        "|"
    )
    assert html.unescape(norm) == word
    assert upos.endswith("NOUN\n")
    assert not set(reserved) & set(norm)


def test_the_vocabulary_keeps_the_commonest_tokens(tmp_path, dastur, monkeypatch):
    monkeypatch.setattr(vocabulary, "MOST_TOKENS", 2)
    out = publish(tmp_path / "out", {"a": [[plain(*"abccb")]], "b": [[plain("c")]]})
    dastur("export", out, *MARIAN, "--factors=norm,ezafe", "--vocabulary", tmp_path / "fa.fsv")
    assert (tmp_path / "fa.fsv").read_text().splitlines() == [
        *("_lemma", "_e=", "e=0 : _e=", "e=none : _e=", "_has_e="),
        *("</s> : _lemma", "<unk> : _lemma", "c : _lemma _has_e=", "b : _lemma _has_e="),
    ]


def test_factors_that_marian_could_not_number_are_refused(tmp_path, dastur):
    row = plain(*map(str, range(300)))
    for word in row["words"]:
        word.update(dict.fromkeys(["prefix", "suffix", "xpos"], word["norm"]))
    arguments = ["--factors=norm,prefix,suffix,xpos", "--vocabulary", tmp_path / "fa.fsv"]
    out = publish(tmp_path / "out", {"a": [[row]]})
    assert "Name fewer" in dastur("export", out, *MARIAN, *arguments, fails=True)
    assert not (tmp_path / "fa.fsv").exists()


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        (["--marian", "--factors=norm,lemma"], "lemma has too many values"),
        (["--vocabulary=fa.fsv"], "Add --marian"),
        (["--marian", "--vocabulary=fa.yml"], ".fsv"),
        (["--marian", "--factors=formal", "--vocabulary=fa.fsv"], "Drop --vocabulary"),
    ],
)
def test_options_that_marian_would_fail_on_are_refused(corpus, dastur, options, cure):
    assert cure in dastur("export", corpus, "--format=factored", *options, fails=True)
