"""Word vectors: learning them with gensim or GloVe, and their files.

Each module imports its own libraries, as gensim and torch take seconds to load.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from dastur.models.embeddings.settings import METHODS, EmbeddingSettings, Method

if TYPE_CHECKING:
    import numpy as np


def vectors_from(
    source: str, sentences: list[list[str]], size: int
) -> tuple[list[str], np.ndarray]:
    """Words, most frequent first, and a row of float32 for each.

    Args:
        source: A method to learn from the sentences with, the same way each time. Or else a path
            or URL of `dastur embed`'s output or of a word2vec text file, which has its own size.
    """
    from dastur.models.embeddings.counts import count_pairs, count_words, vocabulary_of
    from dastur.models.embeddings.files import read_vectors

    if source not in METHODS:
        return read_vectors(source)

    import pyarrow as pa

    # A tagger needs a vector for every word that it is trained on.
    settings = EmbeddingSettings(method=cast("Method", source), size=size, min_count=1, plain=True)
    corpus = pa.array(sentences, pa.list_(pa.string()))
    vocabulary = vocabulary_of([count_words(corpus)], settings.min_count)
    words = vocabulary["word"].to_pylist()
    if source == "glove":
        from dastur.models.embeddings.glove import fit_glove

        pairs = count_pairs(corpus, vocabulary, settings.window)
        return words, fit_glove([lambda: pairs], len(words), settings)

    from dastur.models.embeddings.word2vec import fit_word2vec

    return words, fit_word2vec(sentences, vocabulary, settings).wv[words]
