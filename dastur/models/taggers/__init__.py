"""The one interface of every tagger, and the kinds that there are."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from pkgutil import resolve_name
from typing import Self

from dastur.models.device import Place
from dastur.models.folder import Component
from dastur.text.words import Column, Words

# By name, so that a kind's libraries load only when it is used.
KINDS = {
    "neural": "dastur.models.taggers.neural:NeuralTagger",
    "mle": "dastur.models.taggers.mle:MostLikelyTagger",
    "crf": "dastur.models.taggers.crf:CrfTagger",
    "hmm": "dastur.models.taggers.hmm:HmmTagger",
}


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


def layers_of(task: str) -> tuple[str, ...]:
    """The layers that a task predicts. The last holds its labels."""
    name = task.partition("@")[0]
    return {"tree": ("head", "deprel"), "pos": ("xpos",), "entities": ("entity",)}.get(
        name, (name,)
    )
