"""A network as a tagger. It runs as exported graphs if it can, and otherwise in torch."""

from collections.abc import Collection

from dastur.models.device import Place
from dastur.models.folder import Component
from dastur.models.inference.config import NetworkConfig
from dastur.models.inference.prediction import Backend, predict
from dastur.models.taggers import Tagger
from dastur.text.words import Column, Words


class NeuralTagger(Tagger):
    backend: Backend

    def __init__(self, component: Component, device: Place) -> None:
        super().__init__(component, device)
        config, labels = NetworkConfig(**component.settings["shape"]), component.settings["labels"]
        if config.exported and device == "cpu":
            from dastur.models.inference.onnx import OnnxBackend

            self.backend = OnnxBackend(config, labels, component.arrays)
        else:
            from dastur.models.neural.loading import load_network

            self.backend = load_network(config, labels, component.arrays, device)

    def tag(self, words: Words, tasks: Collection[str]) -> dict[str, Column]:
        return predict(self.backend, words, tasks)
