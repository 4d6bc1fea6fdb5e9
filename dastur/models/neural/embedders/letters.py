"""Vectors for words from their letters. An embedder sees each distinct word once."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from dastur.models.inference.hashing import hashed_rows, letters_of
from dastur.models.neural.blocks import Block


class HashedAffixes(Block):
    """The sum of hashed vectors for a word, its shape, and its first and last letters."""

    def __init__(self, rows: int, size: int, forget: float = 0.0) -> None:
        super().__init__()
        self.size, self.forget = size, forget
        self.table = nn.EmbeddingBag(rows, size, mode="sum")
        nn.init.normal_(self.table.weight, std=0.02)

    def forward(self, words: Sequence[str]) -> Tensor:
        rows = hashed_rows(words, self.table.num_embeddings)
        ids = torch.from_numpy(rows).to(self.table.weight.device)
        if self.training:
            # Some words get another's spelling rows, which is just what befalls an unseen word.
            forgotten = torch.rand(len(ids), 1, device=ids.device) < self.forget
            others = torch.randint_like(ids[:, :2], self.table.num_embeddings)
            ids[:, :2] = torch.where(forgotten, others, ids[:, :2])
        return self.table(ids)


class CharacterCnn(Block):
    """Doostmohammadi et al. 2020, section 3.1: two convolutions, each followed by max pooling."""

    LETTERS = 16
    ROWS = 509

    def __init__(self, letter_size: int, filters: Sequence[int], dropout: float) -> None:
        super().__init__()
        self.letters = nn.Embedding(self.ROWS, letter_size, padding_idx=0)
        self.layers = nn.Sequential()
        length = self.LETTERS
        for before, after in zip([letter_size, *filters], filters, strict=False):
            self.layers.extend([nn.Conv1d(before, after, 2, padding=1), nn.ReLU(), nn.MaxPool1d(2)])
            length = (length + 1) // 2
        self.layers.extend([nn.Flatten(), nn.Dropout(dropout)])
        self.size = filters[-1] * length

    def forward(self, words: Sequence[str]) -> Tensor:
        # Words are aligned at their ends, where Persian inflects.
        points, _ = letters_of([word[-self.LETTERS :].rjust(self.LETTERS, "\0") for word in words])
        ids = torch.from_numpy(points.astype(np.int64) % self.ROWS).view(-1, self.LETTERS)
        return self.layers(self.letters(ids.to(self.letters.weight.device)).transpose(1, 2))
