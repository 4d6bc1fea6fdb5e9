"""Choosing among each word's readings, by its neighbours and the register of its sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from dastur.text.arrays import Flags, Floats, Ints, lengths_of, offsets_of, owners, spans, where
from dastur.text.normaliser import Analyses
from dastur.text.words import Column

# The log-odds, in bits, that a sentence is colloquial before any of its words is seen, and the
# bounds on those odds, as writers mix the registers.
SPEECH_PRIOR, SURELY_WRITTEN, SURELY_SPOKEN = -0.5, -14, 4
# A word is changed only if the change is this probable.
SURE_CHANGE = 0.8
# Scores are stored as whole numbers of this many bits.
STEP = 0.125

AS_TYPED = -1
EDGE = "edge"
"""The neighbour of a sentence's first and last words."""


@dataclass(frozen=True)
class ContextModel:
    """For each shape of reading, the evidence for it from each cue before it and after it."""

    shapes: Sequence[str]
    cues: Sequence[str]
    scores: Ints
    """By side, shape and cue. The last shape and the last cue stand for unknown ones."""

    def shape_ids(self, shapes: Sequence[str]) -> Ints:
        return _ids(shapes, self._shapes)

    def neighbours(self, cues: Column, offsets: Ints) -> Ints:
        """The cue before each word, and the one after it."""
        ids, edge = _ids(cues.labels, self._cues)[cues.ids], self._cues.get(EDGE, -1)
        around = np.empty((2, len(ids) + 1), np.int64)
        around[0, 1:], around[1, :-2] = ids, ids[1:]
        around[0][offsets], around[1][offsets - 1] = edge, edge
        return around[:, :-1]

    @cached_property
    def _shapes(self) -> dict[str, int]:
        return {shape: i for i, shape in enumerate(self.shapes)}

    @cached_property
    def _cues(self) -> dict[str, int]:
        return {cue: i for i, cue in enumerate(self.cues)}


def _ids(labels: Sequence[str], index: dict[str, int]) -> Ints:
    return np.fromiter(map(index.get, labels, repeat(-1)), np.int64, len(labels))


def speech_odds(evidence: Floats, offsets: Ints) -> Column:
    """For each word, the log-odds that its sentence is colloquial, by the other words."""
    sentences = owners(offsets)
    totals = np.bincount(sentences, evidence, len(offsets) - 1)[sentences]
    odds = np.rint(SPEECH_PRIOR + totals - evidence).clip(SURELY_WRITTEN, SURELY_SPOKEN)
    return Column(range(SURELY_WRITTEN, SURELY_SPOKEN + 1), odds.astype(np.int8) - SURELY_WRITTEN)


class Rivals:
    """The readings of the words whose readings differ, end to end."""

    def __init__(self, analyses: Analyses, ids: Ints, is_change: Flags) -> None:
        """`ids` gives each word's analysis, and `is_change` the readings that alter their word."""
        self._analyses, self._ids, self._is_change = analyses, ids, is_change
        starts, counts = analyses.offsets[:-1], lengths_of(analyses.offsets)
        may_change = np.logical_or.reduceat(is_change, starts)
        self._firsts = starts[ids]
        doubtful = where((may_change & (counts > 1))[ids])
        self._counts = counts[ids[doubtful]]
        self.rows = spans(self._firsts[doubtful], self._counts)
        """Each reading's place among those of the analyses."""
        self.words = doubtful.repeat(self._counts)
        """The word that each is a reading of."""
        self._starts = offsets_of(self._counts)[:-1]

    def in_context(self, model: ContextModel, offsets: Ints) -> Floats:
        """The neighbours' evidence for each reading, in bits."""
        shapes = model.shape_ids(self._analyses["shape"].tolist())[self.rows]
        cues = Column(self._analyses["cue"].tolist(), self._ids)
        before, after = model.neighbours(cues, offsets).take(self.words, axis=1)
        return STEP * model.scores[0][shapes, before] + STEP * model.scores[1][shapes, after]

    def probabilities(self, speech: Column, evidence: Floats | float) -> Floats:
        """Of each reading, given each word's odds of speech and other evidence in bits."""
        written, spoken = (self._analyses[x][self.rows] for x in ("in_writing", "in_speech"))
        odds = speech.take(self.words).to_numpy(np.float32)
        weights = np.exp2(evidence - written) + np.exp2(evidence - spoken + odds)
        return weights / self._spread(np.add, weights)

    def choose(self, probabilities: Floats, same: str) -> Ints:
        """Each word's reading, or AS_TYPED. The field `same` groups those with one result."""
        chosen = self._firsts.copy()
        if len(self.rows):
            groups = self._starts.repeat(self._counts) + self._analyses[same][self.rows]
            together = np.bincount(groups, probabilities)[groups]
            ranks = together + probabilities / 1000
            best = where(ranks == self._spread(np.maximum, ranks))[::-1]
            is_sure = together[best] >= SURE_CHANGE
            chosen[self.words[best]] = np.where(is_sure, self.rows[best], AS_TYPED)
        return np.where(self._is_change[chosen], chosen, AS_TYPED)

    def _spread(self, operator: np.ufunc, values: Floats) -> Floats:
        return operator.reduceat(values, self._starts).repeat(self._counts)
