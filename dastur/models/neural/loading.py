"""Making a network from saved weights."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from dastur.models.device import Place
from dastur.models.inference.config import GRAPH, Labels, NetworkConfig
from dastur.models.neural.network import Network
from dastur.models.neural.precision import inference_precision


def load_network(
    shape: NetworkConfig, labels: Labels, arrays: Mapping[str, np.ndarray], device: Place
) -> Network:
    with torch.random.fork_rng(devices=[]):
        network = Network(shape, labels)
    network.load_state_dict(saved_weights(arrays))
    return network.to(device, inference_precision(torch.device(device))).eval()


def saved_weights(arrays: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(x) for name, x in arrays.items() if not name.startswith(GRAPH)}
