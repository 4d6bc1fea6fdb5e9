"""Temperature scaling (Guo et al. 2017), so that a label of probability 0.9 is right that often."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from dastur.models.neural.batches import TensorBatch
from dastur.models.neural.heads.labels import Head
from dastur.models.neural.network import Network
from dastur.training.examples import Examples, is_auxiliary

INVERSE_TEMPERATURES = np.geomspace(0.1, 1.6, 49).tolist()
MOST_BATCHES = 30


@torch.no_grad()
def calibrate(network: Network, dev: Sequence[Examples]) -> None:
    """Choose each head's inverse_temperature by its loss on dev. No label changes."""
    read: dict[str, list[tuple[Tensor, TensorBatch]]] = {}
    for examples in dev:
        packed = [*network.config.windows(examples.words).packed(network.max_tokens)]
        for windows in packed[:: 1 + len(packed) // MOST_BATCHES]:
            batch = TensorBatch(examples.words, windows, network.device)
            states = network.states(batch)
            for task in filter(lambda task: not is_auxiliary(task), examples.tasks):
                read.setdefault(task, []).append((states, batch))
    for task, batches in read.items():
        _fit(network.head(task), batches)


def _fit(head: Head, batches: Sequence[tuple[Tensor, TensorBatch]]) -> None:
    for inverse_temperature in head.inverse_temperature:
        losses = []
        for value in INVERSE_TEMPERATURES:
            inverse_temperature.fill_(value)
            losses.append(sum(head.loss(*each).item() for each in batches))
        inverse_temperature.fill_(INVERSE_TEMPERATURES[int(np.argmin(losses))])
