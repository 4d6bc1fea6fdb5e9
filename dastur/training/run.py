"""One tagger's training: its settings, its examples, and where it keeps its state."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from platformdirs import user_cache_path
from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, TypeAdapter, ValidationError

from dastur.errors import DasturError
from dastur.models.device import Place
from dastur.models.folder import Component, Settings
from dastur.models.taggers import layers_of
from dastur.storage.urls import locate
from dastur.text.words import Words

T = TypeVar("T")


class RecipeTable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Schedule(RecipeTable):
    epochs: PositiveInt = 10
    patience: PositiveInt | None = None
    """Stop after this many epochs with no gain on dev."""
    batch_words: PositiveInt = 1000
    learning_rate: PositiveFloat = 1e-3
    weight_decay: float = 0.01
    label_rate: PositiveFloat = 1
    """The learning rate of the weights that score each label, as a multiple of the others'."""
    hold_old_labels: bool = True
    """Whether fine-tuning leaves those weights alone for the labels that the model has."""


class TaggerRecipe(RecipeTable):
    kind: Literal["neural", "mle", "crf", "hmm"] = "neural"
    tasks: list[str] = ["pos"]
    inputs: list[str] = []
    """Layers that the tagger reads beside the words."""
    seed: int = 0
    model: Settings = {}
    schedule: Schedule = Schedule()


def parse(kind: type[T], settings: Settings) -> T:
    """Check one of a recipe's tables."""
    try:
        return TypeAdapter(kind).validate_python(settings, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise DasturError(f"The recipe's {place} is wrong: {first['msg']}.") from None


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


class Checkpoints:
    """A folder in the user's cache, so that the same command resumes. Success removes it."""

    def __init__(self, out: str) -> None:
        name = hashlib.sha256(locate(out)[1].encode()).hexdigest()[:16]
        self._folder = user_cache_path("dastur") / "checkpoints" / name

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None:
            shutil.rmtree(self._folder)

    def attach(self, run: TrainingRun) -> TrainingRun:
        """Name the checkpoint after the recipe and the data, so that a change starts afresh."""
        digest = hashlib.sha256(run.recipe.model_dump_json(exclude={"text"}).encode())
        for array in run.start.arrays.values() if run.start else ():
            digest.update(array.tobytes())
        for examples in [*run.train, *run.dev]:
            words = examples.words
            digest.update(repr((examples.tasks, examples.share)).encode() + words.offsets.tobytes())
            for column in [words.column, *(words.layers[name] for name in sorted(words.layers))]:
                digest.update(repr(column.labels).encode() + column.ids.tobytes())
        return replace(run, checkpoint=self._folder / f"{digest.hexdigest()[:16]}.pt")
