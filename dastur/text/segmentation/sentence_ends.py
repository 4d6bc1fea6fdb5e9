"""From the boundary classifier's sentence ends to the tokens that open a sentence."""

from enum import IntEnum, auto

import numpy as np
import regex

from dastur.text.arrays import Flags, Ints, following, previous
from dastur.text.letters import ALPHABET, FINAL_MARKS
from dastur.text.segmentation.scanning import Gap


class Kind(IntEnum):
    OTHER = auto()
    WORD = auto()
    LATIN_WORD = auto()
    NUMBER = auto()
    INITIAL = auto()
    """A letter and a dot. It ends a sentence only as the era of a year: ۱۹۲۰ م."""
    FINAL_MARK = auto()
    TRAILING = auto()
    """It belongs with the sentence before it: a closing bracket, an ellipsis or an emoji."""
    STRAIGHT_QUOTE = auto()
    """It trails only if no space stands before it."""
    CONTINUING = auto()
    """No sentence starts with it."""


_PATTERNS = {
    Kind.LATIN_WORD: "[A-Za-z].",
    Kind.NUMBER: r"\d+$",
    Kind.INITIAL: f"[{ALPHABET}][.]$",
    Kind.FINAL_MARK: f"[{''.join(FINAL_MARKS)}]$",
    Kind.TRAILING: r"[.…»”’)\]}\p{Extended_Pictographic}]|[:;=]-?[()DP/|]",
    Kind.STRAIGHT_QUOTE: "[\"']",
    Kind.CONTINUING: "[،,؛;:]|را$",
    Kind.WORD: r"[#@]?[\p{L}\d]",
}
_ANY_KIND = regex.compile("|".join(f"(?P<{kind.name}>{x})" for kind, x in _PATTERNS.items()))


def openers(ends: Flags, kinds: Ints, gaps: Ints) -> Flags:
    """The first token after each end that does not trail it."""
    is_final, is_attached = kinds == Kind.FINAL_MARK, gaps == Gap.NOTHING
    # The classifier knows little of other scripts, whose abbreviations keep their dots anyway.
    before = previous(kinds) * (gaps != Gap.SURE_BREAK)
    ends = ends | (before == Kind.LATIN_WORD) & is_final & is_attached & ~following(is_attached)
    ends &= (kinds != Kind.INITIAL) | (before == Kind.NUMBER)
    trailing = is_final | (kinds == Kind.TRAILING) | (kinds == Kind.STRAIGHT_QUOTE) & is_attached
    candidates = np.append(np.flatnonzero(~trailing | (gaps == Gap.SURE_BREAK)), len(ends))
    opens = np.zeros(len(ends) + 1, bool)
    opens[candidates[np.searchsorted(candidates, np.flatnonzero(ends), "right")]] = True
    return opens[:-1] & (kinds != Kind.CONTINUING)


def has_begun(kinds: Ints, gaps: Ints) -> Flags:
    """Whether a passage has had a word yet. No sentence ends before it has.

    In an editor that runs left to right, people type a line's final mark first: .من رفتم
    """
    is_word = (kinds >= Kind.WORD) & (kinds <= Kind.INITIAL)
    events = np.arange(len(kinds)) * (is_word | (gaps == Gap.SURE_BREAK))
    return is_word[np.maximum.accumulate(events)]


def kind_of(norm: str) -> Kind:
    match = _ANY_KIND.match(norm)
    return Kind[match.lastgroup] if match else Kind.OTHER
