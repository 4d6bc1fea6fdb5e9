"""The n-gram HMM for roles of Rezaei et al. 2021.

The paper adds frequencies up. Here transitions and emissions are smoothed probabilities.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from dastur.models.device import Place
from dastur.models.folder import Component
from dastur.models.taggers import Tagger
from dastur.text.cache import cached
from dastur.text.lexicon import LONGEST_WORD
from dastur.text.words import Column, Words

EDGE = " "
# The letters that a word could hold, over which the last resort of the smoothing is uniform.
LETTERS = 100


class HmmTagger(Tagger):
    def __init__(self, component: Component, device: Place) -> None:
        super().__init__(component, device)
        settings, arrays = component.settings, component.arrays
        self._order, self._roles = settings["order"], settings["labels"]
        self._filter = settings["inputs"][0]
        self._given_pos = dict(zip(settings["tags"], arrays["tags"], strict=True))
        self._transitions = arrays["transitions"]
        self._grams = dict(zip(settings["grams"], arrays["grams"], strict=True))
        self._kinds: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(self._roles)))
        self._totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(self._roles)))
        for gram, counts in self._grams.items():
            self._kinds[gram[:-1]] += counts > 0
            self._totals[gram[:-1]] += counts
        self._spelling = cached(self._letter_probabilities)

    def tag(self, words: Words, tasks: Collection[str]) -> dict[str, Column]:
        anything = np.ones(len(self._roles))
        by_pos = words.layers[self._filter].map(lambda tag: self._given_pos.get(tag, anything))
        emissions = words.column.map(self._spelling).to_numpy(float) * by_pos.to_numpy(float)
        sentences = np.split(emissions, words.offsets[1:-1])
        paths = [viterbi(self._transitions, each) for each in sentences if len(each)]
        probabilities = np.concatenate([posteriors(self._transitions, each) for each in sentences])
        ids = np.concatenate(paths)
        confidence = probabilities[np.arange(len(ids)), ids].astype(np.float32)
        return {self.layer: Column(self._roles, ids, confidence)}

    def _letter_probabilities(self, word: str) -> np.ndarray:
        """For each role, by Witten-Bell interpolation, and scaled so that the best is 1."""
        total = np.zeros(len(self._roles))
        for gram in letter_grams(word, self._order):
            probability = np.full(len(self._roles), 1 / LETTERS)
            for start in reversed(range(len(gram))):
                if (history := gram[start:-1]) in self._totals:
                    count = self._grams.get(gram[start:], 0)
                    probability = witten_bell(
                        count, self._totals[history], self._kinds[history], probability
                    )
            total += np.log(probability)
        return np.exp(total - total.max()) + np.finfo(np.float32).tiny


def letter_grams(word: str, order: int) -> Iterator[str]:
    padded = EDGE * (order - 1) + word[:LONGEST_WORD] + EDGE
    return (padded[start : start + order] for start in range(len(padded) - order + 1))


def witten_bell(count: Any, total: np.ndarray, kinds: np.ndarray, lower: np.ndarray) -> np.ndarray:
    weight = np.maximum(kinds, 1)
    return (count + weight * lower) / (total + weight)


def viterbi(transitions: np.ndarray, emissions: np.ndarray) -> np.ndarray:
    """The likeliest states, given P(c | a, b) and each word's probability in each state."""
    best, pointers = _start(transitions), []
    for emission in np.pad(emissions, ((0, 0), (0, 1))):
        extended = best[..., None] * transitions
        pointers.append(extended.argmax(axis=0))
        best = _scaled(extended.max(axis=0) * emission)
    before, state = np.unravel_index((best * transitions[..., -1]).argmax(), best.shape)
    path = []
    for pointer in reversed(pointers):
        path.append(state)
        before, state = pointer[before, state], before
    return np.array(path[::-1])


def posteriors(transitions: np.ndarray, emissions: np.ndarray) -> np.ndarray:
    """The probability of each state at each word, by the forward-backward algorithm."""
    emissions = np.pad(emissions, ((0, 0), (0, 1)))
    forward = [_start(transitions)]
    for emission in emissions:
        forward.append(_scaled((forward[-1][..., None] * transitions).sum(axis=0) * emission))
    backward, probabilities = transitions[..., -1], np.empty_like(emissions)
    for place in reversed(range(len(emissions))):
        probabilities[place] = _scaled((forward[place + 1] * backward).sum(axis=0))
        backward = _scaled((transitions * (backward * emissions[place])).sum(axis=2))
    return probabilities


def _start(transitions: np.ndarray) -> np.ndarray:
    start = np.zeros(transitions.shape[:2])
    start[-1, -1] = 1
    return start


def _scaled(probabilities: np.ndarray) -> np.ndarray:
    return probabilities / probabilities.sum()
