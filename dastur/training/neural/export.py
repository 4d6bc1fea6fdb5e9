"""Tracing a trained network's modules into ONNX graphs in integers."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dastur.errors import DasturError
from dastur.models.inference.config import NetworkConfig
from dastur.models.inference.lookups import LOOKUPS
from dastur.models.neural.batches import PaddedRows, TensorBatch, mask_of
from dastur.models.neural.contexts import BiLstmLayer
from dastur.models.neural.heads import Biaffine
from dastur.models.neural.network import Network
from dastur.text.words import Words
from dastur.training.neural.kernels import LinearKernel, LstmKernel

EXPORTABLE = {*LOOKUPS, "bilstm", "convolutions", "window", "softmax", "spans", "tree"}
KERNELS: dict[type, Callable[..., nn.Module]] = {nn.Linear: LinearKernel, BiLstmLayer: LstmKernel}

# The windows of each corpus that show the range of each layer's input.
SAMPLE_WINDOWS = 64
# The share of values at each end that may be clipped, which makes the steps finer for the rest.
CLIPPED = 1e-5


def check_exportable(config: NetworkConfig) -> None:
    parts = [
        *config.words.values(),
        *config.inputs.values(),
        config.context,
        *config.heads.values(),
    ]
    for part in filter(None, [*parts, config.encoder]):
        if part["kind"] not in EXPORTABLE:
            raise DasturError(f"{part['kind']} cannot be exported. Set model.exported=false.")


@torch.no_grad()
def export(network: Network, corpora: Sequence[Words]) -> dict[str, bytes]:
    """The graphs by name. This leaves the network fit for nothing else."""
    for name, (lowest, highest) in _input_ranges(network.eval(), corpora).items():
        layer = network.get_submodule(name)
        network.set_submodule(name, KERNELS[type(layer)](layer, lowest, highest))

    def cells(size: int) -> Tensor:
        return torch.zeros(3, 7, size)

    def read(lengths: Tensor, *vectors: Tensor) -> Tensor:
        return network.context(torch.cat(vectors, dim=-1), _rows(lengths, vectors[0]))

    lengths, config = torch.tensor([7, 5, 2]), network.config
    word = sum(part["size"] for part in config.words.values())
    sizes = [config.width or word, *(part["size"] for part in config.inputs.values())]
    graphs = {"context": _trace(network.context, read, lengths, *map(cells, sizes))}
    if config.width:
        graphs["project"] = _trace(network.project, network.project, torch.zeros(3, word))
    for task, head in network.heads.items():

        def score(lengths: Tensor, states: Tensor, head: nn.Module = head) -> Any:
            return head(states, _rows(lengths, states))

        graphs[f"heads.{task}"] = _trace(head, score, lengths, cells(network.context.size))
        if isinstance(head, Biaffine):
            arcs = cells(head.size), cells(head.size), torch.zeros(3, 7, dtype=torch.int64)
            graphs[f"heads.{task}.name_arcs"] = _trace(head, head.name_arcs, *arcs)
    return graphs


def _input_ranges(network: Network, corpora: Sequence[Words]) -> dict[str, tuple[float, float]]:
    """The projection of words is left in floats, as it runs once for each distinct word."""
    layers = {
        layer: name
        for name, layer in network.named_modules()
        if type(layer) in KERNELS and name.startswith(("context", "heads"))
    }
    seen: dict[nn.Module, list[Tensor]] = {layer: [] for layer in layers}
    for layer in layers:
        layer.register_forward_pre_hook(lambda x, given: seen[x].append(given[0].flatten()))
    for words in corpora:
        windows = network.config.windows(words)
        step = 1 + len(windows.starts) // SAMPLE_WINDOWS
        for packed in windows.take(slice(None, None, step)).packed(256):
            batch = TensorBatch(words, packed, network.device)
            states = network.states(batch)
            for task in network.heads:
                network.head(task).predict(states, batch)
    ranges = {}
    for layer, name in layers.items():
        lowest, highest = np.quantile(torch.cat(seen[layer]).numpy(), [CLIPPED, 1 - CLIPPED])
        ranges[name] = min(float(lowest), 0), max(float(highest), 1e-3)
    return ranges


def _rows(lengths: Tensor, states: Tensor) -> PaddedRows:
    return SimpleNamespace(lengths=lengths, mask=mask_of(lengths, states.shape[1]))


class _Traced(nn.Module):
    def __init__(self, owner: nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.owner, self.function = owner, function

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(*inputs)


def _trace(owner: nn.Module, function: Callable[..., Any], *inputs: Tensor) -> bytes:
    """Any input may have more or fewer rows and columns than these, but not other features."""
    free = torch.export.Dim.AUTO
    axes = tuple(dict.fromkeys(range(x.dim() - x.is_floating_point()), free) for x in inputs)
    with _quietly():
        module = _Traced(owner, function).eval()
        program = torch.onnx.export(module, inputs, dynamic_shapes=(axes,), verbose=False)
    assert program
    model = program.model_proto
    # The exporter's notes hold the paths of our source files.
    graph = model.graph
    for each in [
        graph,
        *graph.node,
        *graph.value_info,
        *graph.initializer,
        *graph.input,
        *graph.output,
    ]:
        del each.metadata_props[:]
    return model.SerializeToString()


@contextmanager
def _quietly() -> Iterator[None]:
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
