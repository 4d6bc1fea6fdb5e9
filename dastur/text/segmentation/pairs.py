"""How often two parts have a half-space between them, as counted in clean text."""

from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from dastur.text.arrays import Flags, Ints

# Our treebank, other edited text, news and the web disagree about many compounds, so each has its
# own table. A glued pair has been seen as one word, with nothing between its parts.
SPELT_PAIRS = ("treebank_pair", "edited_pair", "web_pair", "news_pair")
GLUED_PAIR = "glued_pair"
WORD_PAIRS = (*SPELT_PAIRS, GLUED_PAIR)
# These count all text: a part with the stem after it, and each of the two with any other.
STEM_PAIR, LEFT_PART, RIGHT_PART = "stem_pair", "left_part", "right_part"
# Pairs of likely parts that have been seen, but only with a space.
SPACED_PAIR = "spaced_pair"
PAIRS = (*WORD_PAIRS, STEM_PAIR, LEFT_PART, RIGHT_PART, SPACED_PAIR)

# Two parts that were never seen joined are likely to join if their sureness adds up to this.
LIKELY_PARTS = 4

# A grade is 0 for never, or else one of five steps of how often by five of how surely.
OFTEN = (2, 4, 10, 40)
STEPS = 5
GRADES = 1 + STEPS * STEPS
_SURENESS = np.array([0, *[*range(1, STEPS + 1)] * STEPS], np.int8)


class PairTable(NamedTuple):
    keys: Ints = np.zeros(0, np.int64)
    grades: Ints = np.zeros(0, np.uint8)

    @classmethod
    def of(cls, joined: Ints, spaced: Ints, shares: tuple[float, ...]) -> Self:
        """A key that is joined less than the first of the five `shares` of the time is left out."""
        keys, together = np.unique(joined, return_counts=True)
        spaced = np.sort(spaced)
        apart = np.searchsorted(spaced, keys, "right") - np.searchsorted(spaced, keys, "left")
        surely = np.digitize(together / (together + apart), shares)
        grades = STEPS * np.digitize(together, OFTEN) + surely
        return cls(keys[surely > 0], grades[surely > 0].astype(np.uint8))

    def grade(self, keys: Ints) -> Ints:
        """Keys that are in order are found several times as fast."""
        if not len(self.keys):
            return np.zeros(len(keys), np.int64)
        found = self.keys.searchsorted(keys)
        return self.grades.take(found, mode="clip") * (self.keys.take(found, mode="clip") == keys)


def graded(keys: Ints, *tables: PairTable) -> Ints:
    """A row of grades from each table."""
    order, grades = keys.argsort(), np.empty((len(tables), len(keys)), np.int64)
    ordered = keys[order]
    grades[:, order] = [table.grade(ordered) for table in tables]
    return grades


def are_likely(left_grades: Ints, right_grades: Ints) -> Flags:
    return _SURENESS[left_grades] + _SURENESS[right_grades] >= LIKELY_PARTS


def hash_of(part: str) -> int:
    return crc32(part.encode()) >> 1


def pair_keys(left: Ints, right: Ints) -> Ints:
    return left << 32 | right
