"""The one loop that labels words in batches, whatever computes the scores."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any, Protocol, TypeVar

import numpy as np

from dastur.models.inference.config import Labels, NetworkConfig
from dastur.models.inference.decoding import span_column, tree_columns
from dastur.models.inference.windows import PaddedBatch, Windows
from dastur.text.arrays import where
from dastur.text.words import Column, Words

Predictions = tuple[np.ndarray, ...]
"""A head's arrays of results, each with an entry for each word."""

T = TypeVar("T")


class Backend(Protocol):
    config: NetworkConfig
    labels: Labels

    @property
    def max_tokens(self) -> int:
        """The words in a batch."""

    @property
    def threads(self) -> int:
        """The batches to work on at once."""

    def embed(self, columns: Sequence[Column]) -> list[Any]:
        """For each column, a table with a vector for each of its labels."""

    def predict(
        self, padded: PaddedBatch, tables: Sequence[Any], tasks: Collection[str]
    ) -> dict[str, Predictions]:
        """Raises MemoryError if the batch is too large."""


def predict(backend: Backend, words: Words, tasks: Collection[str]) -> dict[str, Column]:
    tables = backend.embed(backend.config.columns(words))

    def predicted(windows: Windows) -> list[tuple[PaddedBatch, dict[str, Predictions]]]:
        padded = PaddedBatch(words, windows)
        try:
            return [(padded, backend.predict(padded, tables, tasks))]
        except MemoryError:
            if len(padded.places) == 1:
                raise
        return [*chain.from_iterable(map(predicted, windows.packed(padded.places.size // 2)))]

    # A few sentences differ widely in length, and padding costs as much as words do.
    batches = [*backend.config.windows(words).packed(backend.max_tokens, backend.max_tokens // 5)]
    done = [*chain.from_iterable(_map(predicted, batches, backend.threads))]
    # Each word's place among the cells of all the batches.
    labelled = where(np.concatenate([padded.labelled for padded, _ in done], axis=None))
    cells = np.empty(len(words), np.int64)
    cells[np.concatenate([padded.places for padded, _ in done], axis=None)[labelled]] = labelled

    columns: dict[str, Column] = {}
    for task in tasks:
        by_batch = zip(*[predictions[task] for _, predictions in done], strict=True)
        arrays = [
            np.concatenate([x.reshape(-1, *x.shape[2:]) for x in parts]).take(cells, 0)
            for parts in by_batch
        ]
        layer, labels = backend.labels[task]
        if (kind := backend.config.heads[task]["kind"]) == "tree":
            columns |= tree_columns(arrays, labels, words)
        elif kind == "spans":
            columns[layer] = span_column(arrays[0], labels, words.offsets)
        else:
            columns[layer] = Column(labels, *arrays)
    return columns


def _map(function: Callable[[Windows], T], batches: Sequence[Windows], threads: int) -> Iterator[T]:
    if min(threads, len(batches)) < 2:
        yield from map(function, batches)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, batches)
