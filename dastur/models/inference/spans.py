"""From each word's probabilities for IOB tags to well-formed spans."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from dastur.models.inference.trees import IMPOSSIBLE
from dastur.text.arrays import Flags, Floats, Ints, lengths_of, previous, where
from dastur.text.spans import OUTSIDE, can_follow
from dastur.text.words import Column

# How far before a fault the tags are chosen again.
REACH = 3


def span_column(probabilities: Floats, labels: Sequence[str], offsets: Ints) -> Column:
    """The likeliest tags in which each I continues a span. A word outside any span has None."""
    allowed = _allowed(tuple(labels))
    ids = probabilities.argmax(axis=1)
    before = previous(ids)
    before[offsets[:-1][lengths_of(offsets) > 0]] = len(labels)
    is_outside = np.array([label == OUTSIDE for label in labels])
    done = 0
    for fault in where(~allowed[before, ids]).tolist():
        if fault >= done:
            sentence = np.searchsorted(offsets, fault, "right")
            start, done = _around(
                fault, ids, is_outside, max(done, offsets[sentence - 1]), offsets[sentence]
            )
            ids[start:done] = _viterbi(np.log(probabilities[start:done].clip(1e-9)), allowed)
    confidence = probabilities[np.arange(len(ids)), ids]
    return Column([None if x == OUTSIDE else x for x in labels], ids, confidence)


def _around(fault: int, ids: Ints, is_outside: Flags, first: int, last: int) -> tuple[int, int]:
    """A stretch that holds the fault, and that no span crosses into or out of."""
    start, end = max(fault - REACH, first), min(fault + 1, last)
    while start > first and not is_outside[ids[start]]:
        start -= 1
    while end < last and not is_outside[ids[end - 1 : end + 1]].all():
        end += 1
    return start, end


@lru_cache(8)
def _allowed(labels: tuple[str, ...]) -> Flags:
    """Which tag may follow which. The last row is for the start of a sentence."""
    return np.array([[can_follow(before, tag) for tag in labels] for before in (*labels, None)])


def _viterbi(scores: Floats, allowed: Flags) -> list[int]:
    moves = IMPOSSIBLE * ~allowed
    best, pointers = moves[-1] + scores[0], []
    for row in scores[1:]:
        extended = best[:, None] + moves[:-1]
        pointers.append(extended.argmax(axis=0))
        best = extended.max(axis=0) + row
    path = [best.argmax()]
    for pointer in reversed(pointers):
        path.append(pointer[path[-1]])
    return path[::-1]
