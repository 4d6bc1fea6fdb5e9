"""The official scores of the CoNLL 2018 shared task, from raw text, through udtools."""

import io
import unicodedata
from collections.abc import Iterable
from typing import Any

import regex
from udtools import udeval

from dastur.corpora.corrections import BLANK, corrected_row
from dastur.corpora.scores import percent
from dastur.errors import DasturError

METRICS = ("Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "Lemmas", "UAS", "LAS")

# The scorer wants the same characters on both sides, and dastur leaves these out of its words.
_BETWEEN_WORDS = regex.compile(r"[\s\p{Cf}]")


def official_scores(
    gold: Iterable[str], system: Iterable[str], *, corrected: bool = True
) -> dict[str, float]:
    """F1 for each metric, from the lines of two CoNLL-U files.

    The gold's plainly wrong labels are corrected first, unless `corrected` is false.
    The scorer counts any lemma as right where the gold has none. `LabelledLemmas` leaves those out.
    """
    wanted = [corrected_row(row) if corrected and row else row for row in _rows(gold)]
    never_blank = [[*row[:2], "\0", *row[3:]] if row[2:3] == [BLANK] else row for row in wanted]
    given = _rows(system)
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


def _rows(lines: Iterable[str]) -> list[list[str]]:
    """The columns of each word, with one empty row between sentences."""
    rows: list[list[str]] = []
    for line in lines:
        row = line.rstrip("\t ").split("\t")
        if len(row) == 10 and not line.startswith("#"):
            rows.append(row)
        elif not line.strip() and rows and rows[-1]:
            rows.append([])
    return rows


def _load(rows: list[list[str]]) -> Any:
    def line(number: str, form: str, *labels: str) -> str:
        letters = unicodedata.normalize("NFD", _BETWEEN_WORDS.sub("", form) or form)
        return "\t".join([number, letters, *labels])

    text = "\n".join(line(*row) if row else "" for row in rows)
    return udeval.load_conllu(io.StringIO(text.strip() + "\n\n"), "", {})
