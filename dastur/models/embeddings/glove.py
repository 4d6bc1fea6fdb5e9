"""GloVe (Pennington et al. 2014): vectors whose dot products fit the logarithms of pair counts."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from scipy.sparse import coo_array
from torch import Tensor

from dastur.models.embeddings.settings import EmbeddingSettings
from dastur.models.embeddings.whitening import whitening

# A pair's weight in the loss grows with its count, as count ** POWER, up to this count.
FULL_COUNT = 10
POWER = 0.75
LEARNING_RATE = 0.05
BATCH_PAIRS = 2048


class _Side:
    """The words, or their contexts: a vector and a bias for each, and AdaGrad's sums for both."""

    def __init__(self, words: int, size: int, random: torch.Generator) -> None:
        self.vectors = (torch.rand(words, size, generator=random) - 0.5) / size**0.5
        self.biases = torch.zeros(words)
        self._vector_squares, self._bias_squares = torch.full((2, words), 0.01)

    def descend(self, rows: Tensor, errors: Tensor, partners: Tensor) -> None:
        """Each row's gradient is its error times its partner's vector, which this uses up."""
        squares = errors.square()
        lengths = torch.linalg.vector_norm(partners, dim=1).square() / partners.shape[1]
        self._vector_squares.index_add_(0, rows, squares * lengths)
        self._bias_squares.index_add_(0, rows, squares)
        steps = -LEARNING_RATE * errors
        partners *= (steps * self._vector_squares[rows].rsqrt())[:, None]
        self.vectors.index_add_(0, rows, partners)
        self.biases.index_add_(0, rows, steps * self._bias_squares[rows].rsqrt())


def fit_glove(
    shards: Sequence[Callable[[], coo_array]], words: int, settings: EmbeddingSettings
) -> np.ndarray:
    """A vector for each word. Gradients are written out, as autograd's sparse ones are slow.

    Args:
        shards: Each loads some of the pairs, so that only one shard is in memory at a time.
    """
    random = torch.Generator().manual_seed(settings.seed)
    centres, contexts = (_Side(words, settings.size, random) for _ in range(2))
    for _ in range(settings.epochs):
        for shard in torch.randperm(len(shards), generator=random).tolist():
            for rows, columns, counts in _batches(shards[shard](), random):
                centre = centres.vectors.index_select(0, rows)
                context = contexts.vectors.index_select(0, columns)
                biases = centres.biases[rows] + contexts.biases[columns]
                errors = torch.linalg.vecdot(centre, context) + biases - counts.log()
                errors *= (counts / FULL_COUNT).clamp(max=1) ** POWER
                centres.descend(rows, errors, context)
                contexts.descend(columns, errors, centre)
    vectors = (centres.vectors + contexts.vectors).numpy()
    return vectors if settings.plain else whitening(vectors)(vectors)


def _batches(half: coo_array, random: torch.Generator) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Every pair in both directions, shuffled."""
    pairs = (half + half.T).tocoo()
    rows, columns, counts = map(torch.from_numpy, (pairs.row, pairs.col, pairs.data))
    for batch in torch.randperm(len(counts), generator=random).split(BATCH_PAIRS):
        yield rows[batch].long(), columns[batch].long(), counts[batch].float()
