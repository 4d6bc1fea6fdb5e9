"""Evening out the directions of trained vectors, a few of which otherwise rule every cosine."""

from collections.abc import Callable

import numpy as np

# A small vocabulary leaves directions unused, and their noise must not be blown up.
LEAST_VARIANCE = 0.01


def whitening(vectors: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The map that takes off their mean, and takes each principal variance to its square root.

    Making the variances equal would score no better on similarity, and worse on analogies.
    """
    mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    centred = vectors - mean
    variances, directions = np.linalg.eigh(centred.T @ centred)
    scales = (variances / variances.mean()).clip(min=LEAST_VARIANCE) ** -0.25
    matrix = (directions * scales) @ directions.T
    return lambda rows: (rows - mean) @ matrix
