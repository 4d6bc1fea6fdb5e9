"""Sentences of words as arrays, so that work on a word is done once however often it occurs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from dastur.text.arrays import Flags, Floats, Ints, distinct, offsets_of, where

# Fewer words than this convert faster one by one.
FEW_WORDS = 128


class Column(NamedTuple):
    """One label for each word: its place in `labels`, and how sure of it the labeller is."""

    labels: Sequence[Any]
    ids: Ints
    confidence: Floats | None = None

    @classmethod
    def of(cls, values: Iterable[Any]) -> "Column":
        return cls(*distinct(values))

    @classmethod
    def of_flags(cls, flags: Flags, confidence: Floats | None = None) -> "Column":
        return cls((False, True), flags.astype(np.int8), confidence)

    @classmethod
    def filled(cls, label: Any, length: int) -> "Column":
        return cls([label], np.zeros(length, np.int64))

    def merged(self) -> "Column":
        """The same labels, with none listed twice."""
        if len({*self.labels}) == len(self.labels):
            return self
        labels, ids = distinct(self.labels)
        return Column(labels, ids[self.ids], self.confidence)

    def compacted(self) -> "Column":
        """The same labels, less those that no word has."""
        used = np.zeros(len(self.labels), bool)
        used[self.ids] = True
        kept, ids = where(used), np.empty(len(used), np.int64)
        ids[kept] = np.arange(len(kept))
        return Column(Column(self.labels, kept).to_list(), ids[self.ids], self.confidence)

    def map(self, function: Callable[[Any], Any]) -> "Column":
        return Column([*map(function, self.labels)], self.ids, self.confidence)

    def flags(self, test: Callable[[Any], object] = bool) -> Flags:
        """Whether each word's label passes a test."""
        return np.fromiter(map(test, self.labels), bool, len(self.labels)).take(self.ids)

    def take(self, places: Ints) -> "Column":
        return Column(self.labels, self.ids[places])

    def replaced(self, places: Ints, others: "Column") -> "Column":
        """With other labels at some places."""
        if not len(places):
            return self
        ids = self.ids.astype(np.int64)
        ids[places] = len(self.labels) + others.ids
        return Column([*self.labels, *others.labels], ids, self.confidence)

    def to_numpy(self, dtype: type) -> np.ndarray:
        return np.array(self.labels, dtype).take(self.ids, 0)

    def to_arrow(self, kind: pa.DataType) -> pa.Array:
        if len(self.ids) < FEW_WORDS:
            return pa.array(self.to_list(), kind)
        return pa.array(self.labels, kind).take(self.ids)

    def to_list(self) -> list[Any]:
        return [*map(self.labels.__getitem__, self.ids.tolist())]


def applied(function: Callable[..., Any], *columns: Column) -> Column:
    """A function of several columns, which is called once for each distinct case."""
    if len(columns[0].ids) < FEW_WORDS:
        labels = [*map(function, *map(Column.to_list, columns))]
        return Column(labels, np.arange(len(labels)))
    keys = np.zeros(len(columns[0].ids), np.int64)
    for column in columns:
        keys = keys * len(column.labels) + column.ids
    encoded = pa.array(keys).dictionary_encode()
    ids, examples = encoded.indices.to_numpy(), np.empty(len(encoded.dictionary), np.int64)
    examples[ids] = np.arange(len(ids))
    return Column([*map(function, *(x.take(examples).to_list() for x in columns))], ids)


@dataclass(frozen=True)
class Words:
    vocabulary: Sequence[str]
    ids: Ints
    """Each word's place in the vocabulary."""
    offsets: Ints
    """Where each sentence starts, and then where the last one ends."""
    layers: Mapping[str, Column] = field(default_factory=dict)
    """What is known about the words so far."""

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> Self:
        vocabulary, ids = distinct(chain.from_iterable(sentences))
        return cls(vocabulary, ids, offsets_of([len(sentence) for sentence in sentences]))

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def column(self) -> Column:
        return Column(self.vocabulary, self.ids)

    def respell(self, spell: Callable[[str], str]) -> Self:
        vocabulary, ids, _ = self.column.map(spell).merged()
        return replace(self, vocabulary=vocabulary, ids=ids)

    def with_layers(self, layers: Mapping[str, Column]) -> Self:
        return type(self)(self.vocabulary, self.ids, self.offsets, {**self.layers, **layers})

    def by_sentence(self, column: Column) -> Iterator[list[Any]]:
        values = column.to_list()
        return (values[start:end] for start, end in pairwise(self.offsets.tolist()))
