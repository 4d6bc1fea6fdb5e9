"""An exported network on a CPU: tables in numpy, and the rest in ONNX Runtime."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import onnxruntime

from dastur.models.device import cpu_threads
from dastur.models.folder import Settings
from dastur.models.inference.config import GRAPH, Labels, NetworkConfig
from dastur.models.inference.decoding import parse
from dastur.models.inference.lookups import LOOKUPS
from dastur.models.inference.prediction import Predictions
from dastur.models.inference.windows import PaddedBatch
from dastur.text.arrays import Floats, Ints
from dastur.text.cache import BatchCache
from dastur.text.words import Column

# The numbers that a batch's vectors may hold. The batch should stay in the core's cache.
BATCH_NUMBERS = 100_000


class OnnxBackend:
    def __init__(
        self, config: NetworkConfig, labels: Labels, arrays: Mapping[str, np.ndarray]
    ) -> None:
        self.config, self.labels = config, labels
        self.max_tokens = BATCH_NUMBERS // (
            config.width or config.context.get("size") or config.context["sizes"][0]
        )
        self._words, self._inputs = (
            [_Table(part, arrays[f"{place}.{name}.table.weight"]) for name, part in parts.items()]
            for place, parts in (("words", config.words), ("inputs", config.inputs))
        )
        self._graphs = {
            name.removeprefix(GRAPH): _Graph(array.tobytes())
            for name, array in arrays.items()
            if name.startswith(GRAPH)
        }
        self._cache = BatchCache[bytes]()

    @property
    def threads(self) -> int:
        return cpu_threads()

    def embed(self, columns: Sequence[Column]) -> list[Floats]:
        words, *inputs = (column.labels for column in columns)
        stored = self._cache(words, lambda new: self._vectors([words[i] for i in new]))
        vectors = np.frombuffer(b"".join(stored), np.float32).reshape(len(words), -1)
        return [vectors, *(table(x) for table, x in zip(self._inputs, inputs, strict=True))]

    def _vectors(self, words: Sequence[str]) -> Iterator[bytes]:
        for start in range(0, len(words), self.max_tokens):
            batch = words[start : start + self.max_tokens]
            vectors = np.concatenate([table(batch) for table in self._words], axis=-1)
            [vectors] = self._graphs["project"](vectors) if self.config.width else [vectors]
            yield from map(np.ndarray.tobytes, vectors)

    def predict(
        self, padded: PaddedBatch, tables: Sequence[Floats], tasks: Collection[str]
    ) -> dict[str, Predictions]:
        columns = zip(tables, self.config.columns(padded.words), strict=True)
        vectors = [table.take(column.ids.take(padded.places), 0) for table, column in columns]
        lengths = padded.windows.lengths
        [states] = self._graphs["context"](lengths, *vectors)
        return {task: self._predict(task, states, lengths) for task in tasks}

    def _predict(self, task: str, states: Floats, lengths: Ints) -> Predictions:
        outputs = self._graphs[f"heads.{task}"](lengths, states)
        if self.config.heads[task]["kind"] != "tree":
            return tuple(outputs)
        scores, *views = outputs
        return parse(scores, lengths, partial(self._graphs[f"heads.{task}.name_arcs"], *views))


class _Table:
    def __init__(self, part: Settings, vectors: np.ndarray) -> None:
        self._lookup, self._vectors = LOOKUPS[part["kind"]](part), vectors.astype(np.float32)
        self._of_range = lru_cache(4)(self._of)

    def __call__(self, keys: Sequence[Any]) -> Floats:
        """An input that is a number has the same labels in every call."""
        return self._of_range(keys) if isinstance(keys, range) else self._of(keys)

    def _of(self, keys: Sequence[Any]) -> Floats:
        vectors = self._vectors.take(self._lookup(keys).T, axis=0)
        return np.add.reduce(vectors) if len(vectors) > 1 else vectors[0]


class _Graph:
    def __init__(self, content: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Batches seldom repeat a shape, and a plan would be kept for each.
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        self._names = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, dict(zip(self._names, inputs, strict=True)))
