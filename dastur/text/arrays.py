"""Array helpers. Ragged data is runs of items end to end, with the offsets where they start."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count, pairwise
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]

# Fewer spans than this are compared faster as strings.
FEW_SPANS = 200

T = TypeVar("T")


def where(flags: np.ndarray) -> Ints:
    """`np.flatnonzero`, whose wrappers cost more than its work on the words of one sentence."""
    return flags.nonzero()[0]


def offsets_of(lengths: Ints | Sequence[int]) -> Ints:
    """Where each run starts, and then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    return np.add.accumulate(offsets)


def lengths_of(offsets: Ints) -> Ints:
    return offsets[1:] - offsets[:-1]


def owners(offsets: Ints) -> Ints:
    """For each item, the number of its run."""
    return np.arange(len(offsets) - 1).repeat(lengths_of(offsets))


def places(offsets: Ints) -> Ints:
    """For each item, its place in its run, from 0."""
    return np.arange(offsets[-1]) - offsets[:-1].repeat(lengths_of(offsets))


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges that start and last so, end to end."""
    shifts = (starts + lengths - np.add.accumulate(lengths)).repeat(lengths)
    return shifts + np.arange(len(shifts))


def previous(values: np.ndarray) -> np.ndarray:
    """Each item's neighbour before it. The first has a zero."""
    shifted = np.zeros(len(values), values.dtype)
    shifted[1:] = values[:-1]
    return shifted


def following(values: np.ndarray) -> np.ndarray:
    """Each item's neighbour after it. The last has a zero."""
    shifted = np.zeros(len(values), values.dtype)
    shifted[:-1] = values[1:]
    return shifted


def with_end(starts: Ints, end: int) -> Ints:
    """The offsets of runs that start so, and of which the last ends so."""
    return np.concatenate([starts, [end]])


def distinct(values: Iterable[T]) -> tuple[list[T], Ints]:
    """The distinct values in the order met, and each value's place among them."""
    index: dict[T, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(index.__getitem__, values), np.int64)
    return [*index], ids


def distinct_spans(text: str, points: Ints, starts: Ints, ends: Ints) -> tuple[list[str], Ints]:
    """`distinct` for spans of a text, in order. With its code points, Arrow finds the repeats."""
    if len(starts) < FEW_SPANS:
        return distinct(slices(text, starts, ends))
    edges = np.column_stack([starts, ends]).ravel() * points.itemsize
    buffers = [None, pa.py_buffer(edges), pa.py_buffer(points)]
    with_gaps = pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers)
    encoded = with_gaps.take(np.arange(0, len(edges), 2)).dictionary_encode()
    _, offsets, content = encoded.dictionary.buffers()
    cuts = np.frombuffer(offsets, np.int64, len(encoded.dictionary) + 1) // points.itemsize
    joined = str(content[: cuts[-1] * points.itemsize], "utf-32-le")
    return [joined[a:b] for a, b in pairwise(cuts.tolist())], encoded.indices.to_numpy()


def slices(text: str, starts: Ints, ends: Ints) -> list[str]:
    return [text[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]


def transposed(rows: Sequence[tuple[Any, ...]], width: int) -> list[list[Any]]:
    """The columns of the rows. Unlike zip(*rows), this makes no object for each row."""
    return [[*map(itemgetter(place), rows)] for place in range(width)]


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def respelt(column: pa.Array, spell: Callable[[Any], str], missing: str = "_") -> pa.Array:
    """A column as text, which is worked out once for each distinct value."""
    encoded = pc.dictionary_encode(column)
    spellings = pa.array(map(spell, encoded.dictionary.to_pylist()), pa.string())
    return spellings.take(encoded.indices).fill_null(missing)
