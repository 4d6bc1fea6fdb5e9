"""Vectors for words from a large encoder's input embeddings, without the encoder."""

import json
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from dastur.errors import DasturError
from dastur.models.inference.lookups import WORD_START, PieceRows
from dastur.models.neural.blocks import Block, Prepared
from dastur.text.letters import ALPHABET
from dastur.text.words import Words


class Pieces(Block):
    """The mean of the frozen vectors of a word's SentencePiece pieces."""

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
