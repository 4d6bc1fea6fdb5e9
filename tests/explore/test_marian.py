"""Marian's factors and vocabulary, tried on Marian itself."""

import html
import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from dastur.explore.translation import factored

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
TINY = """--dim-emb 16 --transformer-dim-ffn 16 --transformer-heads 1 --enc-depth 1 --dec-depth 1
    --workspace 32 --mini-batch 6 --after 3u --disp-freq 1u --shuffle none --seed 1
    --sentencepiece-options=--hard_vocab_limit=false"""
PAGE = Path(__file__).parents[2] / "docs/translation.md"
MARIAN = ("--format=factored", "--marian")


@pytest.fixture
def corpus(tmp_path):
    return publish(tmp_path / "corpus", {"fa": [[row] for row, _ in PAIRS]})


def marian(command, *arguments):
    """Its log. A model that it trains is tiny, and takes three steps."""
    if not find_spec("pymarian"):
        pytest.skip("pymarian is not installed")
    arguments += (*TINY.split(),) if command == "train" else ()
    program = [sys.executable, "-m", "pymarian", command, *arguments]
    result = subprocess.run(program, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr.partition("Error")[2]
    assert command != "train" or "Up. 3 " in result.stderr
    return result.stderr


def commands():
    """The lines of the page's shell examples, as lists of arguments."""
    lines = "".join(re.findall(r"^```sh\n(.*?)^```", PAGE.read_text(), re.S | re.M))
    return [shlex.split(line) for line in lines.replace("\\\n", "").splitlines()]


def test_the_page_goes_from_a_parallel_corpus_to_translations(tmp_path, monkeypatch, dastur):
    monkeypatch.chdir(tmp_path)
    pairs = PAIRS[:5] * 21  # SentencePiece wants over 100 lines.
    Path("train.fa.txt").write_text("".join(f"{row['text']}\n" for row, _ in pairs))
    Path("train.en.txt").write_text("".join(f"{english}\n" for _, english in pairs))
    Path("test.fa.txt").write_text("کتابو خوندم.\n\nهوا سرد است.\n")
    for program, *arguments in commands():
        {"dastur": dastur, "pymarian": marian}[program](*arguments)
    assert Path("test.en.txt").read_bytes().count(b"\n") == 3
    assert Path("factored.npz").exists()


@pytest.mark.parametrize(
    "options",
    [[], ["--factors=formal,ezafe,entity,deprel", "--reorder"]],
    ids=["default", "chosen"],
)
def test_marian_knows_every_token_that_it_trains_on(corpus, tmp_path, monkeypatch, dastur, options):
    monkeypatch.chdir(tmp_path)
    dastur("export", corpus, *MARIAN, *options, "--aligned", "-o", ".", "--vocabulary=fa.fsv")
    Path("en").write_text("".join(f"{english}\n" for _, english in PAIRS))
    arguments = """--type transformer --cpu-threads 1 --factors-combine concat --factors-dim-emb 4
        --train-sets fa.factored en --vocabs fa.fsv en.yml"""
    assert "Unknown factor" not in marian("train", *arguments.split())
    Path("fa.factored").write_text(Path("fa.factored").read_text().replace("کتاب", "دفتر"))
    assert "Unknown factor 'دفتر" in marian("train", *arguments.split(), "--model", "other.npz")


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
    monkeypatch.setattr(factored, "MOST_TOKENS", 2)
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
