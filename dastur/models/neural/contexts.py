"""Blocks that read each word among its neighbours. Padding never reaches a real word."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from dastur.models.neural.batches import PaddedRows
from dastur.models.neural.blocks import Block


class Widths(NamedTuple):
    """A context reads, for each word, its own vector and then those of its input layers."""

    word: int
    inputs: int


class BiLstmLayer(nn.Module):
    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, size, batch_first=True)
        self.backwards = nn.LSTM(width, size, batch_first=True)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        # Each row is reversed within its own length, so that its padding stays at the end.
        rows, columns = (torch.arange(size, device=states.device) for size in states.shape[:2])
        mirror = rows[:, None] * len(columns) + (lengths[:, None] - 1 - columns) % len(columns)

        def reverse(states: Tensor) -> Tensor:
            return functional.embedding(mirror, states.flatten(0, 1))

        # Autocast would run cuDNN's LSTM in float16, whose small gradients vanish.
        with torch.autocast("cuda", enabled=False):
            if states.is_cuda:
                states = states.to(next(self.parameters()).dtype)
            backwards = reverse(self.backwards(reverse(states))[0])
            return torch.cat([self.forwards(states)[0], backwards], dim=-1)


class BiLstm(Block):
    """Bidirectional LSTM layers, each added to its input where their widths agree."""

    def __init__(self, widths: Widths, size: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.size, self.dropout = 2 * size, dropout
        widths_in = [sum(widths), *[self.size] * (layers - 1)]
        self.layers = nn.ModuleList(BiLstmLayer(width, size) for width in widths_in)

    def forward(self, states: Tensor, rows: PaddedRows) -> Tensor:
        for layer in self.layers:
            read = layer(self.dropped(states), rows.lengths)
            states = read + states if states.shape[-1] == self.size else read
        return self.dropped(states)


class GatedConvolutions(Block):
    """Residual convolutions with gated linear units, after Gehring et al. 2017."""

    def __init__(
        self,
        widths: Widths,
        size: int,
        dilations: Sequence[int],
        dropout: float,
        positions: int = 0,
    ) -> None:
        super().__init__()
        self.size, self.dilations, self.dropout = size, dilations, dropout
        self.project = nn.Linear(sum(widths), size)
        self.positions = nn.Parameter(torch.randn(positions, size) * 0.1) if positions else None
        self.layers = nn.ModuleList(nn.Linear(3 * size, 2 * size) for _ in dilations)

    def forward(self, states: Tensor, rows: PaddedRows) -> Tensor:
        states, length = self.project(states), states.shape[1]
        if self.positions is not None:
            states = states + self.positions[:length]
        for layer, step in zip(self.layers, self.dilations, strict=True):
            read = self.dropped(states) * rows.mask[..., None]
            states = states + functional.glu(layer(neighbours(read, (-step, 0, step))))
        return states


class WindowPerceptron(Block):
    """Passban et al. 2016, section 3: tanh layers over nearby words and the word's own inputs."""

    def __init__(
        self, widths: Widths, offsets: Sequence[int], sizes: Sequence[int], dropout: float
    ) -> None:
        super().__init__()
        self.size, self.offsets, self.widths, self.dropout = sizes[-1], offsets, widths, dropout
        self.layers = nn.Sequential()
        for before, after in pairwise([len(offsets) * widths.word + widths.inputs, *sizes]):
            self.layers.extend([nn.Linear(before, after), nn.Tanh()])

    def forward(self, states: Tensor, rows: PaddedRows) -> Tensor:
        states = self.dropped(states)
        words, inputs = (states * rows.mask[..., None]).split(list(self.widths), dim=-1)
        return self.layers(torch.cat([neighbours(words, self.offsets), inputs], dim=-1))


def neighbours(states: Tensor, offsets: Sequence[int]) -> Tensor:
    """For each word, the vectors at those offsets side by side, with zeros past the ends."""
    reach, length = max(map(abs, offsets)), states.shape[1]
    padded = functional.pad(states, (0, 0, reach, reach))
    return torch.cat([padded[:, reach + step : reach + step + length] for step in offsets], dim=-1)
