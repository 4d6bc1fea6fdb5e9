"""The convolutional decoder with multi-step attention of Rahmani and Sarmadi 2018, section 5."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dastur.models.inference.prediction import Predictions
from dastur.models.neural.batches import TensorBatch
from dastur.models.neural.encoders import drop_features, neighbours
from dastur.models.neural.heads.labels import UNKNOWN, Head, as_arrays, likeliest, summed_loss

# Each layer reads its input at the last three places.
HISTORY = (-2, -1, 0)
# Words farther away than this are attended to alike.
FARTHEST = 4


class AttentiveDecoder(Head):
    """Predicts each tag from the tags before it, attending to the sentence in every layer.

    A tagger's output is aligned with its input, so attention gets a learned bias for each distance.
    """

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
        nearness = -3.0 * torch.arange(-FARTHEST, FARTHEST + 1).abs()
        self.distances = nn.Parameter(nearness.repeat(layers, 1))
        self.scores = nn.Linear(width, len(labels))
        nn.init.normal_(self.tags.weight, std=0.1)

    def loss(self, states: Tensor, batch: TensorBatch) -> Tensor:
        gold = self.gold(batch)
        tags = np.where(gold == UNKNOWN, self.no_tag, gold)
        before = batch.tensor(np.pad(tags[:, :-1], ((0, 0), (1, 0)), constant_values=self.no_tag))
        return summed_loss(
            self._decode(before, 0, states, batch, self._no_past(states)), batch.tensor(gold)
        )

    def predict(self, states: Tensor, batch: TensorBatch) -> Predictions:
        before = torch.full((len(states), 1), self.no_tag, device=states.device)
        past, steps = self._no_past(states), []
        for place in range(states.shape[1]):
            steps.append(self._decode(before, place, states, batch, past))
            before = steps[-1].argmax(dim=-1)
        return as_arrays(likeliest(torch.cat(steps, dim=1))[:2])

    def _no_past(self, states: Tensor) -> list[Tensor]:
        return [states.new_zeros(len(states), 2, states.shape[2])] * len(self.convolutions)

    def _decode(
        self, before: Tensor, start: int, states: Tensor, batch: TensorBatch, past: list[Tensor]
    ) -> Tensor:
        """Scores from `start` on. This updates `past`, each layer's last two inputs."""
        places = torch.arange(start, start + before.shape[1], device=states.device)
        distance = torch.arange(states.shape[1], device=states.device) - places[:, None]
        distance = distance.clamp(-FARTHEST, FARTHEST) + FARTHEST
        hidden = embedded = self.tags(before) + self.positions[places]
        for layer, (convolution, query) in enumerate(
            zip(self.convolutions, self.queries, strict=True)
        ):
            read = torch.cat(
                [past[layer], drop_features(hidden, self.dropout, self.training)], dim=1
            )
            past[layer] = read[:, -2:]
            gated = functional.glu(convolution(neighbours(read, HISTORY)[:, 2:]))
            affinity = (query(gated) + embedded) @ states.transpose(1, 2) / states.shape[2]
            affinity = (affinity + self.distances[layer][distance]).masked_fill(
                ~batch.mask[:, None], -torch.inf
            )
            hidden = hidden + gated + affinity.softmax(dim=-1).to(states.dtype) @ states
        return self.scores(hidden) * self.inverse_temperature
