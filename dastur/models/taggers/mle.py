"""The maximum likelihood tagger of Oroumchian et al. 2006, section 3."""

from collections.abc import Collection

import numpy as np

from dastur.models.device import Place
from dastur.models.folder import Component
from dastur.models.taggers import Tagger
from dastur.text.words import Column, Words


class MostLikelyTagger(Tagger):
    def __init__(self, component: Component, device: Place) -> None:
        super().__init__(component, device)
        self._seen, self._unseen = component.settings["seen"], component.settings["unseen"]

    def tag(self, words: Words, tasks: Collection[str]) -> dict[str, Column]:
        predictions = words.column.map(lambda word: self._seen.get(word, self._unseen))
        confidence = predictions.map(lambda pair: pair[1]).to_numpy(np.float32)
        return {self.layer: predictions.map(lambda pair: pair[0])._replace(confidence=confidence)}
