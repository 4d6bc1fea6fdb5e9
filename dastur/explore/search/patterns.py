"""A pattern, and its matches among many sentences at once."""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from dastur.explore.search.conditions import Condition, Conditions, all_of
from dastur.explore.search.syntax import Item, read_items
from dastur.explore.words import WordColumns
from dastur.storage.dataset.reader import Reader
from dastur.text.arrays import Flags, Ints

NO_MATCH = -1


class Step(NamedTuple):
    """From `least` to `most` words that meet a condition."""

    condition: Condition
    least: int
    most: int
    with_next: Condition | None
    """One word that meets this stands for both this step and the next."""


class Pattern:
    def __init__(self, text: str, reader: Reader) -> None:
        items, conditions = read_items(text), Conditions(reader)
        self._steps = [_step(*pair, conditions) for pair in zip_longest(items, items[1:])]
        tests = [x for step in self._steps for x in (step.condition, step.with_next) if x]
        self.columns = {column for condition in tests for column in condition.columns}

    def matches(self, words: WordColumns) -> tuple[Ints, Ints]:
        """Each match's first word, and the one after its last.

        A match is the longest from its first word, and none lies inside another. Going from the
        last step to the first, `ends` says how far the rest of the pattern can reach from each
        position. That takes a few passes over the words for a step, whatever its repeat.
        """
        # Each sentence ends in a position that no condition meets, so no match leaves it.
        breaks = words.offsets[1:]
        positions: Ints = np.arange(len(words) + len(breaks), dtype=np.int32)

        def fits(condition: Condition) -> Flags:
            return np.insert(condition.holds(words), breaks, False)

        ends = skipping_one = positions
        for step in reversed(self._steps):
            reach = _reach(fits(step.condition), step.least, step.most, ends, positions)
            if step.with_next:
                reach = np.maximum(
                    reach, _reach(fits(step.with_next), 1, 1, skipping_one, positions)
                )
            ends, skipping_one = reach, ends
        starts = np.flatnonzero(ends > positions)
        starts = starts[np.diff(ends[starts], prepend=NO_MATCH) > 0]
        passed = np.searchsorted(breaks + np.arange(len(breaks)), starts)
        return starts - passed, ends[starts] - passed


def _reach(fits: Flags, least: int, most: int, ends: Ints, positions: Ints) -> Ints:
    """Where a match ends that takes some fitting words and then goes on as `ends` says.

    A later start never ends earlier. So it is best to take as many words as still leave a match.
    """
    if least == most == 1:
        return np.where(fits, np.roll(ends, -1), NO_MATCH)
    next_misfit = np.minimum.accumulate(np.where(fits, len(fits), positions)[::-1])[::-1]
    last_viable = np.maximum.accumulate(np.where(ends != NO_MATCH, positions, NO_MATCH))
    stops = last_viable[positions + np.minimum(next_misfit - positions, most)]
    return np.where(stops - positions >= least, ends[stops], NO_MATCH)


def _step(item: Item, following: Item | None, conditions: Conditions) -> Step:
    if not isinstance(item.test, str):
        return Step(all_of([*map(conditions.of, item.test)]), item.least, item.most, None)
    with_next = None
    if following and isinstance(following.test, str) and item.is_single and following.is_single:
        with_next = conditions.as_one_word(item.test, following.test)
    return Step(conditions.any_form_of(item.test), item.least, item.most, with_next)
