"""Normalised text: in Persian or Latin letters, and with ezafe written out if it is to be read."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.explore.words import WordColumns
from dastur.text.arrays import respelt
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, KASRA, NON_JOINING
from dastur.text.morphology.affixes import stands_apart
from dastur.text.spelling import transliterate

TEXT_NAMES = ("norm", "clitic", "ezafe", "start_char", "end_char")

# A final ه is usually a vowel. It is a consonant after ا, and in these common words.
SOUNDED_HE = (
    *("گروه", "کوه", "انبوه", "اندوه", "شکوه", "وجوه", "توجه", "متوجه", "وجه", "فقه", "فقیه"),
    *("شبیه", "تشبیه", "تنبیه", "توجیه", "مشابه", "تشابه", "مرفه", "گره", "زره", "ده", "الله"),
)


def text_lines(sentences: pa.Table, *, latin: bool = False, ezafe: bool = False) -> pa.Array:
    """Words are spaced as they were written."""
    words = WordColumns(sentences)
    spell = _in_latin if latin else _in_one_line
    spellings = respelt(words["norm"], spell, "")
    if ezafe:
        linked = respelt(words["norm"], _in_latin_with_ezafe if latin else _with_ezafe, "")
        spellings = pc.if_else(words.among("ezafe", True), linked, spellings)
    joined = pc.binary_join_element_wise(_gaps(words, "-" if latin else HALF_SPACE), spellings, "")
    return pc.binary_join(words.by_sentence(joined), "")


def _gaps(words: WordColumns, half_space: str) -> pa.Array:
    """What comes before each word: nothing, a space, or for a clitic perhaps a half-space."""
    apart = words["start_char"].to_numpy() > np.roll(words["end_char"].to_numpy(), 1)
    follows = np.roll(words.owners, 1) == words.owners
    follows[:1] = False
    kinds = (follows & apart).astype(np.int8)
    clitics = np.flatnonzero(follows & words.among("clitic", True))
    hosts, endings = (words["norm"].take(at).to_pylist() for at in (clitics - 1, clitics))
    kinds[clitics] = [
        2 * (host[-1] not in NON_JOINING and (was_apart or stands_apart(host, ending)))
        for host, ending, was_apart in zip(hosts, endings, apart[clitics].tolist(), strict=True)
    ]
    return pa.array(["", " ", half_space]).take(kinds)


def _in_one_line(norm: str) -> str:
    return " ".join(norm.split())


def _with_ezafe(norm: str) -> str:
    word = _in_one_line(norm).removesuffix(HAMZA_ABOVE)
    if norm.endswith(HAMZA_ABOVE) or _ends_in_silent_he(word):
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


def _ends_in_silent_he(word: str) -> bool:
    last = word.rpartition(HALF_SPACE)[2]
    return last.endswith("ه") and not last.endswith(("اه", "آه")) and last not in SOUNDED_HE
