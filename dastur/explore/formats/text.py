"""Normalised text: in Persian or Latin letters, and with ezafe written out if it is to be read."""

from collections.abc import Callable
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from dastur.explore.words import WordColumns
from dastur.text.arrays import respelt
from dastur.text.joining import JOINED_FIELDS, join_words
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, KASRA
from dastur.text.morphology.suffixes import ends_in_silent_he
from dastur.text.spelling import transliterate

Spelling = Literal["norm", "formal"]


def text_columns(field: Spelling = "norm") -> list[str]:
    return [*JOINED_FIELDS, "ezafe", field]


def text_lines(
    sentences: pa.Table, *, field: Spelling = "norm", latin: bool = False, ezafe: bool = False
) -> pa.Array:
    """Words are spaced as they were written. One that has no formal form keeps its norm."""
    words = WordColumns(sentences)

    def spelt(spell: Callable[[str], str]) -> pa.Array:
        norms = respelt(words["norm"], spell)
        if field == "norm":
            return norms
        return pc.if_else(words[field].is_valid(), respelt(words[field], spell), norms)

    spellings = spelt(_in_latin if latin else _in_one_line)
    if ezafe:
        linked = spelt(_in_latin_with_ezafe if latin else _with_ezafe)
        spellings = pc.if_else(words.among("ezafe", True), linked, spellings)
    half_space = "-" if latin else HALF_SPACE
    return join_words(sentences["words"], field, spellings=spellings, half_space=half_space)


def _in_one_line(norm: str) -> str:
    return " ".join(norm.split())


def _with_ezafe(norm: str) -> str:
    word = _in_one_line(norm).removesuffix(HAMZA_ABOVE)
    if norm.endswith(HAMZA_ABOVE) or ends_in_silent_he(word):
        return word + HAMZA_ABOVE
    return f"{word}ی{KASRA}" if word.endswith("ا") else word + KASRA


def _in_latin(norm: str) -> str:
    return transliterate(_in_one_line(norm)).replace(HALF_SPACE, "-")


def _in_latin_with_ezafe(norm: str) -> str:
    written = _with_ezafe(norm)
    if written.endswith(f"ای{KASRA}"):
        return f"{_in_latin(written[:-2])}-ye"
    glides = written.endswith((HAMZA_ABOVE, f"ی{KASRA}"))
    return _in_latin(written[:-1]) + ("-ye" if glides else "-e")
