"""Where a training keeps its state, so that the same command resumes it."""

import hashlib
import shutil
from dataclasses import replace
from typing import Self

from platformdirs import user_cache_path

from dastur.storage.urls import locate
from dastur.training.examples import TrainingRun


class Checkpoints:
    """A folder in the user's cache for one output. It is removed when the training succeeds."""

    def __init__(self, out: str) -> None:
        name = hashlib.sha256(locate(out)[1].encode()).hexdigest()[:16]
        self._folder = user_cache_path("dastur") / "checkpoints" / name

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None:
            shutil.rmtree(self._folder)

    def attach(self, training: TrainingRun) -> TrainingRun:
        """Name the checkpoint after the recipe and the data, so that a change starts afresh."""
        digest = hashlib.sha256(training.recipe.model_dump_json(exclude={"text"}).encode())
        for array in training.start.arrays.values() if training.start else ():
            digest.update(array.tobytes())
        for examples in [*training.train, *training.dev]:
            words = examples.words
            digest.update(repr((examples.tasks, examples.share)).encode() + words.offsets.tobytes())
            for column in [words.column, *(words.layers[name] for name in sorted(words.layers))]:
                digest.update(repr(column.labels).encode() + column.ids.tobytes())
        return replace(training, checkpoint=self._folder / f"{digest.hexdigest()[:16]}.pt")
