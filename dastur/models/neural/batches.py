"""A padded batch of words as torch's modules see it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from dastur.models.inference.windows import PaddedBatch, Windows
from dastur.text.arrays import offsets_of
from dastur.text.words import Column


def round_up(length: int) -> int:
    """Round up to three binary digits. A kernel is compiled or chosen for each shape."""
    step = 1 << max(length.bit_length() - 3, 0)
    return -(-length // step) * step


def with_few_shapes(windows: Windows) -> Windows:
    """Repeat the last window, up to a round number of rows."""
    count = len(windows.starts)
    return windows.take(np.arange(round_up(count)).clip(max=count - 1))


class PaddedRows(Protocol):
    """All that a block may know of a batch if it is to be exported."""

    @property
    def lengths(self) -> Tensor: ...

    @property
    def mask(self) -> Tensor: ...


def mask_of(lengths: Tensor, width: int) -> Tensor:
    return torch.arange(width, device=lengths.device) < lengths[:, None]


@dataclass(frozen=True)
class TensorBatch(PaddedBatch):
    device: torch.device

    @property
    def width(self) -> int:
        return round_up(super().width)

    @cached_property
    def lengths(self) -> Tensor:
        return self.tensor(self.windows.lengths)

    @cached_property
    def mask(self) -> Tensor:
        return mask_of(self.lengths, self.width)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def sentences(self, column: Column | None = None) -> list[tuple[Any, ...]]:
        """Each window's words, or their labels in a column."""
        labels, ids, _ = column or self.words.column
        spans = zip(self.windows.starts.tolist(), self.windows.ends.tolist(), strict=True)
        return [tuple(map(labels.__getitem__, ids[start:end].tolist())) for start, end in spans]

    def in_rows(self, vectors: Tensor) -> Tensor:
        """From a vector for each of the windows' words, end to end, to the rows of the batch."""
        shifts = offsets_of(self.windows.lengths)[:-1] - self.windows.starts
        return torch.nn.functional.embedding(self.tensor(self.places + shifts[:, None]), vectors)

    def used(self, column: Column) -> Column:
        """The labels that occur here, and each cell's place among them."""
        used, cells = np.unique(column.ids[self.places], return_inverse=True)
        return Column([column.labels[i] for i in used.tolist()], cells)
