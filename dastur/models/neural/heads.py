"""Blocks that turn vectors into labels, one for each task."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dastur.models.inference.decoding import IMPOSSIBLE, parse, relations_among
from dastur.models.inference.prediction import Predictions
from dastur.models.neural.batches import PaddedRows, TensorBatch
from dastur.models.neural.blocks import Block
from dastur.models.neural.contexts import BiLstm, Widths, neighbours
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
            return _summed_loss(scores, batch.tensor(self.gold(batch)))
        allowed = np.array([[x.startswith(gold or ()) for x in self.labels] for gold in golds])
        known = batch.labelled & (allowed.sum(axis=1) > 0)[cells]
        probabilities = scores[batch.tensor(known)].float().log_softmax(dim=-1)
        right = probabilities.masked_fill(batch.tensor(~allowed[cells[known]]), -np.inf)
        return -right.logsumexp(dim=-1).sum()

    def predict(self, states: Tensor, batch: TensorBatch) -> Predictions:
        return _as_arrays(self(states, batch))

    def forward(self, states: Tensor, _: PaddedRows) -> tuple[Tensor, ...]:
        return _likeliest(self.scores(states) * self.inverse_temperature)[:2]


class Spans(Softmax):
    """IOB tags. It gives all their probabilities, so that well-formed spans can be decoded."""

    def forward(self, states: Tensor, _: PaddedRows) -> tuple[Tensor, ...]:
        return ((self.scores(states) * self.inverse_temperature).float().softmax(dim=-1),)


class Biaffine(Head):
    """The dependency parser: biaffine scores for arcs, after Dozat and Manning 2017."""

    # Arcs longer than this are scored alike for their length.
    FARTHEST = 24

    by_label = ("relations.weight", "relations.bias")

    def __init__(
        self,
        layer: str,
        labels: Sequence[str],
        width: int,
        size: int = 96,
        dropout: float = 0.2,
        layers: int = 0,
    ) -> None:
        """`layers` of BiLSTM are the parser's own, so the other heads do not pay for them."""
        super().__init__(layer, relations_among(labels), scorings=2)
        self.context = BiLstm(Widths(width, 0), width // 2, layers, dropout) if layers else None
        self.size, self.dropout = size, dropout
        self.views = nn.Linear(width, 4 * size)
        self.affinity = nn.Linear(size, size)
        self.lengths = nn.Linear(size, 2 * self.FARTHEST + 1)
        self.relations = nn.Linear(size, len(self.labels))
        nn.init.zeros_(self.affinity.weight)

    def loss(self, states: Tensor, batch: TensorBatch) -> Tensor:
        arcs, dependents, governors = self._arcs(states, batch)
        words, windows = batch.words, batch.windows
        column = words.layers["head"]
        heads = np.array([head or 0 for head in column.labels])[column.ids[batch.places]]
        first = words.offsets[np.searchsorted(words.offsets, windows.starts, side="right") - 1]
        heads = np.where(heads, first[:, None] + heads - 1, batch.places) - windows.starts[:, None]
        known = np.array([head is not None for head in column.labels])[column.ids[batch.places]]
        inside = batch.labelled & known & (heads >= 0) & (heads < windows.lengths[:, None])
        relations = self._relations(dependents, governors, batch.tensor(heads * inside))
        gold_arcs = batch.tensor(np.where(inside, heads, UNKNOWN))
        gold_relations = batch.tensor(np.where(inside, self.gold(batch), UNKNOWN))
        return _summed_loss(arcs, gold_arcs) + _summed_loss(relations, gold_relations)

    def predict(self, states: Tensor, batch: TensorBatch) -> Predictions:
        scores, dependents, governors = self(states, batch)

        def name_arcs(heads: Ints) -> Predictions:
            return _as_arrays(self.name_arcs(dependents, governors, batch.tensor(heads)))

        return parse(scores.cpu().numpy(), batch.windows.lengths, name_arcs)

    def forward(self, states: Tensor, rows: PaddedRows) -> tuple[Tensor, Tensor, Tensor]:
        arcs, dependents, governors = self._arcs(states, rows)
        return arcs.log_softmax(dim=-1), dependents, governors

    def name_arcs(self, dependents: Tensor, governors: Tensor, heads: Tensor) -> tuple[Tensor, ...]:
        return _likeliest(self._relations(dependents, governors, heads))

    def _arcs(self, states: Tensor, rows: PaddedRows) -> tuple[Tensor, Tensor, Tensor]:
        """Each word's score for each head, and the two views of it that label an arc."""
        states = self.context(states, rows) if self.context else states
        views = self.dropped(self.views(states))
        arc_dependent, arc_head, dependents, governors = views.split(self.size, dim=-1)
        arc_dependent, arc_head = functional.relu(arc_dependent), functional.relu(arc_head)
        place = torch.arange(states.shape[1], device=states.device)
        distance = _distances(place, place, self.FARTHEST)
        by_length = self.lengths(arc_dependent).gather(-1, distance.expand(states.shape[0], -1, -1))
        scores = (self.affinity(arc_dependent) @ arc_head.transpose(1, 2)).float() + by_length
        scores = scores * self.inverse_temperature[0] + IMPOSSIBLE * ~rows.mask[:, None]
        return scores, dependents, governors

    def _relations(self, dependents: Tensor, governors: Tensor, heads: Tensor) -> Tensor:
        rows = torch.arange(heads.shape[0], device=heads.device)[:, None] * heads.shape[1]
        chosen = functional.embedding(rows + heads, governors.flatten(0, 1))
        return self.relations(functional.relu(dependents + chosen)) * self.inverse_temperature[1]


class AttentiveDecoder(Head):
    """The convolutional decoder with multi-step attention of Rahmani and Sarmadi 2018, section 5.

    It predicts each tag from the tags before it, attending to the sentence in every layer.
    A tagger's output is aligned with its input, so attention gets a learned bias for each distance.
    """

    # Each layer reads its input at the last three places.
    HISTORY = (-2, -1, 0)
    # Words farther away than this are attended to alike.
    FARTHEST = 4

    def __init__(
        self,
        layer: str,
        labels: Sequence[Any],
        width: int,
        layers: int,
        positions: int,
        dropout: float,
    ) -> None:
        super().__init__(layer, labels)
        self.dropout, self.no_tag = dropout, len(labels)
        self.tags = nn.Embedding(len(labels) + 1, width)
        self.positions = nn.Parameter(torch.randn(positions, width) * 0.1)
        self.convolutions = nn.ModuleList(nn.Linear(3 * width, 2 * width) for _ in range(layers))
        self.queries = nn.ModuleList(nn.Linear(width, width) for _ in range(layers))
        nearness = -3.0 * torch.arange(-self.FARTHEST, self.FARTHEST + 1).abs()
        self.distances = nn.Parameter(nearness.repeat(layers, 1))
        self.scores = nn.Linear(width, len(labels))
        nn.init.normal_(self.tags.weight, std=0.1)

    def loss(self, states: Tensor, batch: TensorBatch) -> Tensor:
        gold = self.gold(batch)
        tags = np.where(gold == UNKNOWN, self.no_tag, gold)
        before = batch.tensor(np.pad(tags[:, :-1], ((0, 0), (1, 0)), constant_values=self.no_tag))
        scores = self._decode(before, 0, states, batch, self._no_past(states))
        return _summed_loss(scores, batch.tensor(gold))

    def predict(self, states: Tensor, batch: TensorBatch) -> Predictions:
        before = torch.full((len(states), 1), self.no_tag, device=states.device)
        past, steps = self._no_past(states), []
        for place in range(states.shape[1]):
            steps.append(self._decode(before, place, states, batch, past))
            before = steps[-1].argmax(dim=-1)
        return _as_arrays(_likeliest(torch.cat(steps, dim=1))[:2])

    def _no_past(self, states: Tensor) -> list[Tensor]:
        return [states.new_zeros(len(states), 2, states.shape[2])] * len(self.convolutions)

    def _decode(
        self, before: Tensor, start: int, states: Tensor, batch: TensorBatch, past: list[Tensor]
    ) -> Tensor:
        """Scores from `start` on. This updates `past`, each layer's last two inputs."""
        places = torch.arange(start, start + before.shape[1], device=states.device)
        words = torch.arange(states.shape[1], device=states.device)
        distance = _distances(places, words, self.FARTHEST)
        hidden = embedded = self.tags(before) + self.positions[places]
        for layer, convolution in enumerate(self.convolutions):
            read = torch.cat([past[layer], self.dropped(hidden)], dim=1)
            past[layer] = read[:, -2:]
            gated = functional.glu(convolution(neighbours(read, self.HISTORY)[:, 2:]))
            query = self.queries[layer](gated) + embedded
            affinity = query @ states.transpose(1, 2) / states.shape[2]
            affinity = affinity + self.distances[layer][distance]
            affinity = affinity.masked_fill(~batch.mask[:, None], -torch.inf)
            hidden = hidden + gated + affinity.softmax(dim=-1).to(states.dtype) @ states
        return self.scores(hidden) * self.inverse_temperature


def _distances(places: Tensor, others: Tensor, farthest: int) -> Tensor:
    """How far each of `others` lies after each place, as a row of a table of distances."""
    return (others - places[:, None]).clamp(-farthest, farthest) + farthest


def _summed_loss(scores: Tensor, gold: Tensor) -> Tensor:
    flat = scores.flatten(0, 1).float()
    return functional.cross_entropy(flat, gold.flatten(), ignore_index=UNKNOWN, reduction="sum")


def _likeliest(scores: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The best label in each cell, its probability, and the probabilities of all labels."""
    probabilities = scores.float().softmax(dim=-1)
    ids = probabilities.argmax(dim=-1, keepdim=True)
    return ids.squeeze(-1), probabilities.gather(-1, ids).squeeze(-1), probabilities


def _as_arrays(tensors: Sequence[Tensor]) -> Predictions:
    return tuple(tensor.cpu().numpy() for tensor in tensors)
