"""What all heads share, and the heads that give each word one label."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dastur.models.inference.prediction import Predictions
from dastur.models.neural.batches import Rows, TensorBatch
from dastur.models.neural.blocks import Block
from dastur.text.arrays import Ints

UNKNOWN = -100


class Head(Block):
    inverse_temperature: Tensor
    """What each of its `scorings` is multiplied by, so that its probabilities are calibrated."""

    by_label: tuple[str, ...] = ("scores.weight", "scores.bias")
    """Its weights that have a row for each label."""

    def __init__(self, layer: str, labels: Sequence[Any], scorings: int = 1) -> None:
        super().__init__()
        self.register_buffer("inverse_temperature", torch.ones(scorings))
        self.layer, self.labels = layer, labels
        self._ids = {label: i for i, label in enumerate(labels)}

    def gold(self, batch: TensorBatch) -> Ints:
        """The number of each cell's true label, or UNKNOWN."""
        column = batch.words.layers[self.layer]
        ids = np.array([self._ids.get(label, UNKNOWN) for label in column.labels])
        return np.where(batch.labelled, ids[column.ids[batch.places]], UNKNOWN)

    def loss(self, states: Tensor, batch: TensorBatch) -> Tensor:
        """The sum over the batch's labelled words."""
        raise NotImplementedError

    def predict(self, states: Tensor, batch: TensorBatch) -> Predictions:
        raise NotImplementedError


class Softmax(Head):
    def __init__(self, layer: str, labels: Sequence[Any], width: int) -> None:
        super().__init__(layer, labels)
        self.scores = nn.Linear(width, len(labels))

    def loss(self, states: Tensor, batch: TensorBatch) -> Tensor:
        """A gold label may be a tuple of prefixes, which allows each label that starts so."""
        scores = self.scores(states) * self.inverse_temperature
        golds, cells, _ = batch.used(batch.words.layers[self.layer])
        if not any(isinstance(gold, tuple) for gold in golds):
            return summed_loss(scores, batch.tensor(self.gold(batch)))
        allowed = np.array([[x.startswith(gold or ()) for x in self.labels] for gold in golds])
        known = batch.labelled & (allowed.sum(axis=1) > 0)[cells]
        probabilities = scores[batch.tensor(known)].float().log_softmax(dim=-1)
        right = probabilities.masked_fill(batch.tensor(~allowed[cells[known]]), -np.inf)
        return -right.logsumexp(dim=-1).sum()

    def predict(self, states: Tensor, batch: TensorBatch) -> Predictions:
        return as_arrays(self(states, batch))

    def forward(self, states: Tensor, _: Rows) -> tuple[Tensor, ...]:
        return likeliest(self.scores(states) * self.inverse_temperature)[:2]


class Spans(Softmax):
    """IOB tags. It gives all their probabilities, so that well-formed spans can be decoded."""

    def forward(self, states: Tensor, _: Rows) -> tuple[Tensor, ...]:
        return ((self.scores(states) * self.inverse_temperature).float().softmax(dim=-1),)


def summed_loss(scores: Tensor, gold: Tensor) -> Tensor:
    flat = scores.flatten(0, 1).float()
    return functional.cross_entropy(flat, gold.flatten(), ignore_index=UNKNOWN, reduction="sum")


def likeliest(scores: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The best label in each cell, its probability, and the probabilities of all labels."""
    probabilities = scores.float().softmax(dim=-1)
    ids = probabilities.argmax(dim=-1, keepdim=True)
    return ids.squeeze(-1), probabilities.gather(-1, ids).squeeze(-1), probabilities


def as_arrays(tensors: Sequence[Tensor]) -> Predictions:
    return tuple(tensor.cpu().numpy() for tensor in tensors)
