"""The one interface of every tagger, and the two kinds that take only a few lines."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from pkgutil import resolve_name
from typing import Self

import numpy as np

from dastur.models.device import Place
from dastur.models.folder import Component
from dastur.models.inference.config import NetworkConfig
from dastur.models.inference.prediction import Backend, predict
from dastur.text.words import Column, Words

# By name, so that a kind's libraries load only when it is used.
KINDS = {
    "neural": "dastur.models.taggers:NeuralTagger",
    "mle": "dastur.models.taggers:MostLikelyTagger",
    "crf": "dastur.models.taggers.crf:CrfTagger",
    "hmm": "dastur.models.taggers.hmm:HmmTagger",
}


def layers_of(task: str) -> tuple[str, ...]:
    """The layers that a task predicts. The last holds its labels."""
    name = task.partition("@")[0]
    named_otherwise = {"tree": ("head", "deprel"), "pos": ("xpos",), "entities": ("entity",)}
    return named_otherwise.get(name, (name,))


class Tagger(ABC):
    def __init__(self, component: Component, device: Place) -> None:
        self.layer = layers_of(component.settings["tasks"][0])[-1]
        """What a tagger of one task predicts."""

    @abstractmethod
    def tag(self, words: Words, tasks: Collection[str]) -> dict[str, Column]:
        """The layers of the given tasks, for normalised words that have the tagger's inputs."""

    @classmethod
    def load(cls, component: Component, device: Place) -> Self:
        return resolve_name(KINDS[component.settings["kind"]])(component, device)


class NeuralTagger(Tagger):
    """A network, which runs as exported graphs if it can, and otherwise in torch."""

    backend: Backend

    def __init__(self, component: Component, device: Place) -> None:
        super().__init__(component, device)
        config, labels = NetworkConfig(**component.settings["shape"]), component.settings["labels"]
        if config.exported and device == "cpu":
            from dastur.models.inference.onnx import OnnxBackend

            self.backend = OnnxBackend(config, labels, component.arrays)
        else:
            from dastur.models.neural.network import load_network

            self.backend = load_network(config, labels, component.arrays, device)

    def tag(self, words: Words, tasks: Collection[str]) -> dict[str, Column]:
        return predict(self.backend, words, tasks)


class MostLikelyTagger(Tagger):
    """The maximum likelihood tagger of Oroumchian et al. 2006, section 3."""

    def __init__(self, component: Component, device: Place) -> None:
        super().__init__(component, device)
        self._seen, self._unseen = component.settings["seen"], component.settings["unseen"]

    def tag(self, words: Words, tasks: Collection[str]) -> dict[str, Column]:
        predictions = words.column.map(lambda word: self._seen.get(word, self._unseen))
        confidence = predictions.map(lambda pair: pair[1]).to_numpy(np.float32)
        return {self.layer: predictions.map(lambda pair: pair[0])._replace(confidence=confidence)}
