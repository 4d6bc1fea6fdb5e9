"""Saving the weights of a network, and making a network from them."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from dastur.models.device import Place
from dastur.models.inference.config import GRAPH, Labels, NetworkConfig
from dastur.models.neural.network import Network
from dastur.models.neural.precision import inference_precision

# What model format 1 calls these weights.
STORED_NAMES = {"inverse_temperature": "sharpness", "scales": "steps"}


def load_network(
    config: NetworkConfig, labels: Labels, arrays: Mapping[str, np.ndarray], device: Place
) -> Network:
    with torch.random.fork_rng(devices=[]):
        network = Network(config, labels)
    network.load_state_dict(saved_weights(arrays))
    for block in network.blocks():
        block.loaded(device)
    return network.to(device, inference_precision(torch.device(device))).eval()


def saved_weights(arrays: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
    weights = {name: x for name, x in arrays.items() if not name.startswith(GRAPH)}
    in_code = {stored: name for name, stored in STORED_NAMES.items()}
    return {_renamed(name, in_code): torch.from_numpy(x) for name, x in weights.items()}


def weights_to_save(network: Network) -> dict[str, np.ndarray]:
    return {_renamed(name, STORED_NAMES): x.numpy() for name, x in network.state_dict().items()}


def _renamed(path: str, names: Mapping[str, str]) -> str:
    module, dot, name = path.rpartition(".")
    return module + dot + names.get(name, name)
