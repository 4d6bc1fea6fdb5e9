"""The one network of every neural recipe: word vectors, a context, and a head for each task."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dastur.models.device import Place
from dastur.models.folder import Settings
from dastur.models.inference.config import GRAPH, Labels, NetworkConfig
from dastur.models.inference.prediction import Predictions
from dastur.models.inference.windows import PaddedBatch
from dastur.models.neural import blocks
from dastur.models.neural.batches import TensorBatch, round_up, with_few_shapes
from dastur.models.neural.blocks import Block
from dastur.models.neural.contexts import Widths
from dastur.models.neural.heads import Head
from dastur.text.arrays import Ints
from dastur.text.words import Column

# Words in a batch at inference. On a CPU, the batch should stay in the cache.
MAX_TOKENS = {"cpu": 2048, "cuda": 32768}
# What model format 1 calls these weights.
STORED_NAMES = {"inverse_temperature": "sharpness", "scales": "steps"}


class Network(nn.Module):
    def __init__(self, config: NetworkConfig, labels: Labels) -> None:
        super().__init__()
        self.config, self.labels = config, labels
        self.words, self.inputs = _embedders(config.words), _embedders(config.inputs)
        width = _total_size(self.words)
        self.project = nn.Sequential()
        if config.width:
            self.project.extend([nn.Linear(width, config.width), nn.LayerNorm(config.width)])
        widths = Widths(config.width or width, _total_size(self.inputs))
        self.encoder = blocks.build(config.encoder, widths.word) if config.encoder else None
        self.context = blocks.build(config.context, widths)
        self.heads = nn.ModuleDict()
        for task in labels:
            self.heads[task] = blocks.build(config.heads[task], *labels[task], self.context.size)

    @property
    def device(self) -> torch.device:
        return next(self.heads.parameters()).device

    @property
    def max_tokens(self) -> int:
        return MAX_TOKENS[self.device.type]

    @property
    def threads(self) -> int:
        """One batch's trees are decoded while a GPU scores the next."""
        return 2 if self.device.type == "cuda" else 1

    def loss(self, batch: TensorBatch, tasks: Sequence[str]) -> Tensor:
        states = self.states(batch)
        return torch.stack([self.head(task).loss(states, batch) for task in tasks]).sum()

    def states(self, batch: TensorBatch) -> Tensor:
        columns = [batch.used(column) for column in self.config.columns(batch.words)]
        tables = [self._word_vectors(columns[0].labels), *self._input_vectors(columns[1:])]
        return self._read(batch, tables, [column.ids for column in columns])

    @torch.inference_mode()
    def embed(self, columns: Sequence[Column]) -> list[Tensor]:
        """Words are embedded a batch at a time, and a batch that does not fit is halved."""
        words, *inputs = columns
        size = self.max_tokens
        while True:
            try:
                with _out_of_memory_as_such():
                    vectors = [
                        self._word_vectors(words.labels[i : i + size])
                        for i in range(0, len(words.labels), size)
                    ]
                    return [torch.cat(vectors), *self._input_vectors(inputs)]
            except MemoryError:
                if (size := size // 2) == 0:
                    raise

    @torch.inference_mode()
    def predict(
        self, padded: PaddedBatch, tables: Sequence[Tensor], tasks: Collection[str]
    ) -> dict[str, Predictions]:
        batch = TensorBatch(padded.words, with_few_shapes(padded.windows), self.device)
        cells = [column.ids[batch.places] for column in self.config.columns(batch.words)]
        with _out_of_memory_as_such():
            states = self._read(batch, tables, cells)
            predictions = {task: self.head(task).predict(states, batch) for task in tasks}
        rows, columns = padded.places.shape
        return {task: tuple(x[:rows, :columns] for x in predictions[task]) for task in tasks}

    def _word_vectors(self, words: Sequence[str]) -> Tensor:
        # An encoder reads the words itself, and has no embedder.
        nothing = next(self.heads.parameters()).new_zeros(len(words), 0)
        vectors = torch.cat([nothing, *(embed(words) for embed in self.words.values())], dim=-1)
        vectors = functional.pad(vectors, (0, 0, 0, round_up(len(words)) - len(words)))
        return self.project(vectors)[: len(words)]

    def _input_vectors(self, columns: Sequence[Column]) -> list[Tensor]:
        return [embed(x.labels) for embed, x in zip(self.inputs.values(), columns, strict=True)]

    def _read(self, batch: TensorBatch, tables: Sequence[Tensor], cells: Sequence[Ints]) -> Tensor:
        vectors = [*map(functional.embedding, map(batch.tensor, cells), tables)]
        if self.encoder:
            vectors[0] = vectors[0] + self.encoder(batch)
        return self.context(torch.cat(vectors, dim=-1) if self.inputs else vectors[0], batch)

    def blocks(self) -> list[Block]:
        return [module for module in self.modules() if isinstance(module, Block)]

    def head(self, task: str) -> Head:
        head = self.heads[task]
        assert isinstance(head, Head)
        return head


@contextmanager
def _out_of_memory_as_such() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise MemoryError(str(error)) from None


def _embedders(parts: Mapping[str, Settings]) -> nn.ModuleDict:
    return nn.ModuleDict({name: blocks.build(part) for name, part in parts.items()})


def _total_size(embedders: nn.ModuleDict) -> int:
    return sum(part.size for part in embedders.values() if isinstance(part, Block))


def load_network(
    config: NetworkConfig, labels: Labels, arrays: Mapping[str, np.ndarray], device: Place
) -> Network:
    with torch.random.fork_rng(devices=[]):
        network = Network(config, labels)
    network.load_state_dict(saved_weights(arrays))
    for block in network.blocks():
        block.loaded(device)
    if device == "cuda":
        return network.to(device, torch.float16).eval()
    return network.to(torch.bfloat16 if _has_bfloat16(network.device) else torch.float32).eval()


def saved_weights(arrays: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
    weights = {name: x for name, x in arrays.items() if not name.startswith(GRAPH)}
    in_code = {stored: name for name, stored in STORED_NAMES.items()}
    return {_renamed(name, in_code): torch.from_numpy(x) for name, x in weights.items()}


def weights_to_save(network: Network) -> dict[str, np.ndarray]:
    return {_renamed(name, STORED_NAMES): x.numpy() for name, x in network.state_dict().items()}


def _renamed(path: str, names: Mapping[str, str]) -> str:
    module, dot, name = path.rpartition(".")
    return module + dot + names.get(name, name)


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device))
