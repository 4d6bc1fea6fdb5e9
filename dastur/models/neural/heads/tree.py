"""The dependency parser: biaffine scores for arcs, after Dozat and Manning 2017."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dastur.models.inference.prediction import Predictions
from dastur.models.inference.trees import IMPOSSIBLE, parse, relations_among
from dastur.models.neural.batches import Rows, TensorBatch
from dastur.models.neural.encoders import BiLstm, Widths, drop_features
from dastur.models.neural.heads.labels import UNKNOWN, Head, as_arrays, likeliest, summed_loss
from dastur.text.arrays import Ints

# Arcs longer than this are scored alike for their length.
FARTHEST = 24


class Biaffine(Head):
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
        self.lengths = nn.Linear(size, 2 * FARTHEST + 1)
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
        return summed_loss(arcs, gold_arcs) + summed_loss(relations, gold_relations)

    def predict(self, states: Tensor, batch: TensorBatch) -> Predictions:
        scores, dependents, governors = self(states, batch)

        def name_arcs(heads: Ints) -> Predictions:
            return as_arrays(self.name_arcs(dependents, governors, batch.tensor(heads)))

        return parse(scores.cpu().numpy(), batch.windows.lengths, name_arcs)

    def forward(self, states: Tensor, rows: Rows) -> tuple[Tensor, Tensor, Tensor]:
        arcs, dependents, governors = self._arcs(states, rows)
        return arcs.log_softmax(dim=-1), dependents, governors

    def name_arcs(self, dependents: Tensor, governors: Tensor, heads: Tensor) -> tuple[Tensor, ...]:
        return likeliest(self._relations(dependents, governors, heads))

    def _arcs(self, states: Tensor, rows: Rows) -> tuple[Tensor, Tensor, Tensor]:
        """Each word's score for each head, and the two views of it that label an arc."""
        states = self.context(states, rows) if self.context else states
        views = drop_features(self.views(states), self.dropout, self.training)
        arc_dependent, arc_head, dependents, governors = views.split(self.size, dim=-1)
        arc_dependent, arc_head = functional.relu(arc_dependent), functional.relu(arc_head)
        place = torch.arange(states.shape[1], device=states.device)
        distance = (place - place[:, None]).clamp(-FARTHEST, FARTHEST) + FARTHEST
        by_length = self.lengths(arc_dependent).gather(-1, distance.expand(states.shape[0], -1, -1))
        scores = (self.affinity(arc_dependent) @ arc_head.transpose(1, 2)).float() + by_length
        return (
            scores * self.inverse_temperature[0] + IMPOSSIBLE * ~rows.mask[:, None],
            dependents,
            governors,
        )

    def _relations(self, dependents: Tensor, governors: Tensor, heads: Tensor) -> Tensor:
        rows = torch.arange(heads.shape[0], device=heads.device)[:, None] * heads.shape[1]
        chosen = functional.embedding(rows + heads, governors.flatten(0, 1))
        return self.relations(functional.relu(dependents + chosen)) * self.inverse_temperature[1]
