"""The official scores of the CoNLL 2018 shared task, from raw text, through udtools."""

import io
import unicodedata
from collections.abc import Iterable
from itertools import starmap
from typing import Any

import regex
from udtools import udeval

from dastur.corpora.corrections import BLANK, corrected_rows
from dastur.corpora.scores import percent
from dastur.corpora.sentence import paragraphs_of
from dastur.errors import DasturError

METRICS = ("Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "Lemmas", "UAS", "LAS")

ConlluRows = list[list[str]]
"""The columns of each word of a sentence."""

# The scorer wants the same characters on both sides, and dastur leaves these out of its words.
_BETWEEN_WORDS = regex.compile(r"[\s\p{Cf}]")


def official_scores(
    gold: Iterable[str], system: Iterable[str], *, corrected: bool = True
) -> dict[str, float]:
    """F1 for each metric, from the lines of two CoNLL-U files.

    The gold's plainly wrong labels are corrected first, unless `corrected` is false.
    The scorer counts any lemma as right where the gold has none. `LabelledLemmas` leaves those out.
    """
    wanted, given = _sentences(gold), _sentences(system)
    if corrected:
        wanted = [*map(corrected_rows, wanted)]
    never_blank = [[*map(_never_blank, rows)] for rows in wanted]
    try:
        scores = udeval.evaluate(_load(wanted), _load(given))
        strict = udeval.evaluate(_load(never_blank), _load(given))["Lemmas"]
    except udeval.UDError as error:
        raise DasturError(
            f"The official scorer refuses the corpus: {error}".splitlines()[0]
        ) from None
    blanks = scores["Lemmas"].correct - strict.correct
    labelled = percent(2 * strict.correct, strict.gold_total + strict.system_total - 2 * blanks)
    return {name: percent(scores[name].f1, 1) for name in METRICS} | {"LabelledLemmas": labelled}


def _sentences(lines: Iterable[str]) -> list[ConlluRows]:
    split = (
        [x.rstrip("\t ").split("\t") for _, x in y if x[0] != "#"] for y in paragraphs_of(lines)
    )
    return [*filter(None, ([row for row in rows if len(row) == 10] for rows in split))]


def _never_blank(row: list[str]) -> list[str]:
    return [*row[:2], "\0", *row[3:]] if row[2] == BLANK else row


def _load(sentences: list[ConlluRows]) -> Any:
    def line(number: str, form: str, *labels: str) -> str:
        letters = unicodedata.normalize("NFD", _BETWEEN_WORDS.sub("", form) or form)
        return "\t".join([number, letters, *labels]) + "\n"

    text = "".join("".join(starmap(line, rows)) + "\n" for rows in sentences)
    return udeval.load_conllu(io.StringIO(text), "", {})
