"""Cutting sentences into windows, and packing windows of like length into batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dastur.text.arrays import Flags, Ints, lengths_of, offsets_of, owners, places
from dastur.text.words import Words


class Windows(NamedTuple):
    """Ranges of words. Each is read whole, and labelled only from `firsts` up to `lasts`."""

    starts: Ints
    ends: Ints
    firsts: Ints
    lasts: Ints

    @classmethod
    def over(cls, offsets: Ints, longest: int, margin: int) -> "Windows":
        """Cut each long sentence into equal windows, with `margin` words of context each side."""
        lengths = lengths_of(offsets)
        counts = -(-lengths // longest)
        if (counts == 1).all():
            return cls(offsets[:-1], offsets[1:], offsets[:-1], offsets[1:])
        sentence, place = owners(offsets_of(counts)), places(offsets_of(counts))
        start, length, count = offsets[sentence], lengths[sentence], counts[sentence]
        firsts = start + length * place // count
        lasts = start + length * (place + 1) // count
        starts = np.maximum(firsts - margin, start)
        return cls(starts, np.minimum(lasts + margin, start + length), firsts, lasts)

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    def take(self, chosen: Ints | slice) -> "Windows":
        return Windows(*(column[chosen] for column in self))

    def packed(self, max_tokens: int, max_padding: float = np.inf) -> Iterator["Windows"]:
        """Groups that fill at most `max_tokens` places once padded, longest first."""
        ordered = self.take((-self.lengths).argsort(kind="stable"))
        lengths, start = ordered.lengths, 0
        while start < len(lengths):
            fitting = lengths[start : start + max(1, max_tokens // int(lengths[start]))]
            end = start + int((fitting[0] - fitting).cumsum().searchsorted(max_padding, "right"))
            yield ordered.take(slice(start, end))
            start = end


@dataclass(frozen=True)
class PaddedBatch:
    """Windows as the rows of a matrix, padded on the right."""

    words: Words
    windows: Windows

    @property
    def width(self) -> int:
        return int(self.windows.lengths.max())

    @cached_property
    def _cells(self) -> Ints:
        return self.windows.starts[:, None] + np.arange(self.width)

    @cached_property
    def places(self) -> Ints:
        """Each cell's place in `words`. Padding repeats its row's last word."""
        return np.minimum(self._cells, self.windows.ends[:, None] - 1)

    @cached_property
    def labelled(self) -> Flags:
        """The cells that are neither padding nor margin."""
        firsts, lasts = self.windows.firsts[:, None], self.windows.lasts[:, None]
        return (self._cells >= firsts) & (self._cells < lasts)
