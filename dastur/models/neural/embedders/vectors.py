"""A table of vectors: one for each word, or for each value of an input layer."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from dastur.models.inference.lookups import KeyRows
from dastur.models.neural.blocks import Block, Prepared
from dastur.text.arrays import Floats
from dastur.text.words import Column, Words


class Vectors(Block):
    def __init__(
        self,
        keys: Sequence[Any],
        size: int,
        frozen: bool = False,
        unseen: Literal["zeros", "nearest"] = "zeros",
        forget: float = 0.0,
    ) -> None:
        """`forget` is the share of keys treated as unseen in training."""
        super().__init__()
        self.size, self.forget, self._rows = size, forget, KeyRows(keys, unseen)
        self.table = nn.Embedding(len(keys) + 1, size, padding_idx=0).requires_grad_(not frozen)
        nn.init.normal_(self.table.weight[1:], std=0.1)

    @classmethod
    def prepare(
        cls,
        corpora: Sequence[Words],
        *,
        size: int = 100,
        source: str = "random",
        layer: str | None = None,
        **options: Any,
    ) -> Prepared:
        """`source` is "random", a method to learn from the corpora with, or a file of vectors."""
        columns = [words.layers[layer] if layer else words.column for words in corpora]
        if source == "random":
            return {"keys": _by_frequency(columns), "size": size} | options, {}

        from dastur.models.embeddings import METHODS, vectors_from

        sentences = [
            sentence
            for words, column in zip(corpora, columns, strict=True)
            for sentence in words.by_sentence(column)
        ]
        keys, vectors = vectors_from(source, sentences, size)
        table = np.pad(_spread(vectors), ((1, 0), (0, 0)))
        settings = {"keys": keys, "size": table.shape[1]} | options
        if source in METHODS and not layer:
            # A labelled corpus is too small for good vectors, and has none for an unseen word.
            settings |= {"frozen": False, "unseen": "zeros", "forget": options.get("forget", 0.1)}
        return settings, {"table.weight": torch.from_numpy(table)}

    def forward(self, keys: Sequence[Any]) -> Tensor:
        rows = torch.from_numpy(self._rows(keys)[:, 0])
        if self.training and self.forget:
            rows[torch.rand(len(rows)) < self.forget] = 0
        return self.table(rows.to(self.table.weight.device))


def _spread(vectors: Floats) -> Floats:
    """Even out directions and lengths. As trained, rare words lie too close to tell apart."""
    centred = _unit(vectors) - _unit(vectors).mean(axis=0)
    directions, strengths, _ = np.linalg.svd(centred, full_matrices=False)
    return _unit(directions * strengths**0.25) * np.float32(0.5 * directions.shape[1] ** 0.5)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)


def _by_frequency(columns: Sequence[Column]) -> list[Any]:
    counts = Counter(key for column in columns for key in column.to_list())
    return [key for key, _ in counts.most_common()]
