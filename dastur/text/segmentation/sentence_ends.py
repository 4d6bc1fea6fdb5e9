"""From the boundary classifier's sentence ends to the tokens that open a sentence."""

import numpy as np
import regex

from dastur.text.arrays import Flags, Ints, following, previous, where, with_end
from dastur.text.letters import ALPHABET, FINAL_MARKS
from dastur.text.segmentation.scanning import Gap


class Kind:
    """What sort of token it is. Precomputed forms store these numbers."""

    OTHER = 1
    WORD = 2
    LATIN_WORD = 3
    NUMBER = 4
    INITIAL = 5
    """A letter and a dot. It ends a sentence only as the era of a year: ۱۹۲۰ م."""
    FINAL_MARK = 6
    TRAILING = 7
    """It belongs with the sentence before it: a closing bracket, an ellipsis or an emoji."""
    STRAIGHT_QUOTE = 8
    """It trails only if no space stands before it."""
    CONTINUING = 9
    """No sentence starts with it."""


_PATTERNS = {
    "LATIN_WORD": "[A-Za-z].",
    "NUMBER": r"\d+$",
    "INITIAL": f"[{ALPHABET}][.]$",
    "FINAL_MARK": f"[{''.join(FINAL_MARKS)}]$",
    "TRAILING": r"[.…»”’)\]}\p{Extended_Pictographic}]|[:;=]-?[()DP/|]",
    "STRAIGHT_QUOTE": "[\"']",
    "CONTINUING": "[،,؛;:]|را$",
    "WORD": r"[#@]?[\p{L}\d]",
}
_ANY_KIND = regex.compile("|".join(f"(?P<{kind}>{x})" for kind, x in _PATTERNS.items()))


def openers(ends: Flags, kinds: Ints, gaps: Ints) -> Flags:
    """The first token after each end that does not trail it."""
    is_final, is_attached = kinds == Kind.FINAL_MARK, gaps == Gap.NOTHING
    # The classifier knows little of other scripts, whose abbreviations keep their dots anyway.
    before = previous(kinds) * (gaps != Gap.SURE_BREAK)
    ends = ends | (before == Kind.LATIN_WORD) & is_final & is_attached & ~following(is_attached)
    ends &= (kinds != Kind.INITIAL) | (before == Kind.NUMBER)
    trailing = is_final | (kinds == Kind.TRAILING) | (kinds == Kind.STRAIGHT_QUOTE) & is_attached
    candidates = with_end(where(~trailing | (gaps == Gap.SURE_BREAK)), len(ends))
    opens = np.zeros(len(ends) + 1, bool)
    opens[candidates[candidates.searchsorted(where(ends), "right")]] = True
    return opens[:-1] & (kinds != Kind.CONTINUING)


def has_begun(kinds: Ints, gaps: Ints) -> Flags:
    """Whether a passage has had a word yet. No sentence ends before it has.

    In an editor that runs left to right, people type a line's final mark first: .من رفتم
    """
    is_word = (kinds >= Kind.WORD) & (kinds <= Kind.INITIAL)
    events = np.arange(len(kinds)) * (is_word | (gaps == Gap.SURE_BREAK))
    return is_word[np.maximum.accumulate(events)]


def kind_of(norm: str) -> tuple[int, str]:
    """The number and the name of a token's kind."""
    name = match.lastgroup if (match := _ANY_KIND.match(norm)) else "OTHER"
    return getattr(Kind, name), name
