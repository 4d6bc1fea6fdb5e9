"""What a tagger is trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dastur.errors import DasturError
from dastur.models.device import Place
from dastur.models.folder import Component
from dastur.models.taggers import layers_of
from dastur.text.words import Words
from dastur.training.tagger_recipe import TaggerRecipe


@dataclass(frozen=True)
class Examples:
    """One corpus, and what to learn from it."""

    words: Words
    tasks: Sequence[str]
    share: float = 1


@dataclass(frozen=True)
class TrainingRun:
    recipe: TaggerRecipe
    train: Sequence[Examples]
    dev: Sequence[Examples]
    device: Place
    checkpoint: Path | None = None
    start: Component | None = None
    """A neural tagger to go on training, whose network replaces the recipe's."""

    @property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(task for examples in self.train for task in examples.tasks))

    def only_layer(self) -> str:
        """For the kinds of tagger that learn one label a word."""
        layers = [layer for task in self.tasks for layer in layers_of(task)]
        if len(layers) > 1:
            raise DasturError(f"A tagger of kind {self.recipe.kind} learns one task, and no tree.")
        return layers[0]

    def sentences(self, *layers: str) -> Iterator[tuple[list[Any], ...]]:
        """For each training sentence, its words and then their labels in each layer."""
        for words in (examples.words for examples in self.train):
            columns = [words.column, *(words.layers[layer] for layer in layers)]
            yield from zip(*map(words.by_sentence, columns), strict=True)


def is_auxiliary(task: str) -> bool:
    return "@" in task
