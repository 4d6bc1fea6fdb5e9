"""Blocks that give a vector for each distinct word, or for each value of an input layer."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from dastur.errors import DasturError
from dastur.models.inference.lookups import WORD_START, KeyRows, PieceRows, hashed_rows, letters_of
from dastur.models.neural.blocks import Block, Prepared
from dastur.text.arrays import Floats
from dastur.text.letters import ALPHABET
from dastur.text.words import Words


class HashedAffixes(Block):
    """The sum of hashed vectors for a word, its shape, and its first and last letters."""

    def __init__(self, rows: int, size: int, forget: float = 0.0) -> None:
        super().__init__()
        self.size, self.forget = size, forget
        self.table = nn.EmbeddingBag(rows, size, mode="sum")
        nn.init.normal_(self.table.weight, std=0.02)

    def forward(self, words: Sequence[str]) -> Tensor:
        rows = hashed_rows(words, self.table.num_embeddings)
        # Random numbers are drawn in the order of memory, so a seed needs one layout.
        ids = torch.from_numpy(rows).contiguous().to(self.table.weight.device)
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


class Pieces(Block):
    """The mean of a large encoder's frozen input vectors for a word's SentencePiece pieces."""

    def __init__(self, pieces: Sequence[Sequence[Any]], size: int) -> None:
        super().__init__()
        self.size, self._rows = size, PieceRows(pieces)
        self.table = nn.EmbeddingBag.from_pretrained(torch.zeros(len(pieces), size), mode="sum")

    @classmethod
    def prepare(cls, corpora: Sequence[Words], *, encoder: str, size: int) -> Prepared:
        """Keep the Persian pieces, along their principal components."""
        from dastur.models.neural.pretrained.transformer import load_pretrained

        tokenizer, model = load_pretrained(encoder)
        unigram = json.loads(tokenizer.backend_tokenizer.to_str())["model"]
        if unigram["type"] != "Unigram":
            raise DasturError(f"{encoder} has no SentencePiece vocabulary to take pieces from.")
        pieces, letters = unigram["vocab"], set(ALPHABET + WORD_START)
        kept = [unigram["unk_id"], *(i for i, (p, _) in enumerate(pieces) if set(p) <= letters)]
        vectors = model.get_input_embeddings().weight.detach()[kept].float()
        vectors -= vectors.mean(dim=0)
        vectors = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:size].T
        settings = {"pieces": [pieces[i] for i in kept], "size": vectors.shape[1]}
        return settings, {"table.weight": vectors / vectors.std() * 0.2 / PieceRows.SLOTS}

    def forward(self, words: Sequence[str]) -> Tensor:
        return self.table(torch.from_numpy(self._rows(words)).to(self.table.weight.device))


class Vectors(Block):
    """A table with one vector for each key."""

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
            counts = Counter(key for column in columns for key in column.to_list())
            return {"keys": [key for key, _ in counts.most_common()], "size": size} | options, {}

        from dastur.models.embeddings import METHODS, vectors_from

        sentences = [*chain.from_iterable(map(Words.by_sentence, corpora, columns))]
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
