"""The conditional random fields of Doostmohammadi et al. 2020, section 3.1."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
import pycrfsuite

from dastur.models.device import Place
from dastur.models.folder import Component
from dastur.models.taggers import Tagger
from dastur.text.words import Column, Words


@dataclass(frozen=True)
class CrfOptions:
    reach: int
    """How many words on each side are features."""
    affixes: int
    """The longest prefix and suffix that are features. With any, so are the sentence's edges."""
    l1: float
    l2: float
    iterations: int


class CrfTagger(Tagger):
    def __init__(self, component: Component, device: Place) -> None:
        super().__init__(component, device)
        self._settings = CrfOptions(**component.settings["features"])
        self._labels, self._inputs = component.settings["labels"], component.settings["inputs"]
        # CRFsuite reads the model in place, and holds one sentence at a time.
        self._model, self._lock = component.arrays["model"].tobytes(), Lock()
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(self._model)

    def tag(self, words: Words, tasks: Collection[str]) -> dict[str, Column]:
        ids, confidence = [], []
        columns = [words.column, *(words.layers[layer] for layer in self._inputs)]
        with self._lock:
            for sentence, *inputs in zip(*map(words.by_sentence, columns), strict=True):
                features = [*word_features(sentence, inputs, self._settings)]
                for place, label in enumerate(self._tagger.tag(features)):
                    ids.append(int(label))
                    confidence.append(self._tagger.marginal(label, place))
        return {self.layer: Column(self._labels, np.array(ids), np.array(confidence, np.float32))}


def word_features(
    words: Sequence[str], inputs: Sequence[Sequence[Any]], settings: CrfOptions
) -> Iterator[list[str]]:
    sizes, last = range(1, settings.affixes + 1), len(words) - 1
    for place, word in enumerate(words):
        near = range(max(place - settings.reach, 0), min(place + settings.reach, last) + 1)
        features = [f"{other - place} {words[other]}" for other in near]
        features += [f"input {number} {layer[place]}" for number, layer in enumerate(inputs)]
        if sizes:
            features += [f"prefix {word[:size]}" for size in sizes]
            features += [f"suffix {word[-size:]}" for size in sizes]
            features += [f"first {place == 0}", f"last {place == last}"]
        yield features
