"""An exported network on a CPU: tables in numpy, and the rest in ONNX Runtime."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnxruntime

from dastur.models.device import cpu_threads
from dastur.models.inference.config import GRAPH, Labels, NetworkConfig
from dastur.models.inference.lookups import LOOKUPS
from dastur.models.inference.prediction import Predictions
from dastur.models.inference.trees import parse
from dastur.models.inference.windows import PaddedBatch
from dastur.models.settings import Settings
from dastur.text.arrays import Floats, Ints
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

    @property
    def threads(self) -> int:
        return cpu_threads()

    def embed(self, columns: Sequence[Column]) -> list[Floats]:
        words, *inputs = (column.labels for column in columns)
        starts = range(0, len(words), self.max_tokens)
        vectors = np.concatenate([self._vectors(words[i : i + self.max_tokens]) for i in starts])
        return [vectors, *(table(x) for table, x in zip(self._inputs, inputs, strict=True))]

    def _vectors(self, words: Sequence[str]) -> Floats:
        vectors = np.concatenate([table(words) for table in self._words], axis=-1)
        return self._graphs["project"](vectors)[0] if self.config.width else vectors

    def predict(
        self, padded: PaddedBatch, tables: Sequence[Floats], tasks: Collection[str]
    ) -> dict[str, Predictions]:
        cells = (column.ids[padded.places] for column in self.config.columns(padded.words))
        vectors = [table.take(ids, axis=0) for table, ids in zip(tables, cells, strict=True)]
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

    def __call__(self, keys: Sequence[Any]) -> Floats:
        rows = self._lookup(keys)
        vectors = self._vectors.take(rows[:, 0], axis=0)
        for slot in rows.T[1:]:
            vectors += self._vectors.take(slot, axis=0)
        return vectors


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
