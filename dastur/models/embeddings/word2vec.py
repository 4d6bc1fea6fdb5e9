"""CBOW, skip-gram and fastText, with gensim."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from gensim.models import FastText, Word2Vec

from dastur.models.embeddings.settings import EmbeddingSettings

# fastText hashes letter n-grams into two million rows, which a small vocabulary leaves unused.
BUCKETS_A_WORD = 20
MOST_BUCKETS = 2_000_000


def fit_word2vec(
    corpus: list[list[str]] | Path,
    vocabulary: pa.Table,
    settings: EmbeddingSettings,
    threads: int = 1,
) -> np.ndarray:
    """A vector for each word of the vocabulary. Only one thread gives the same ones each time.

    Args:
        corpus: Sentences, or a file with one on each line, which gensim streams without Python.
    """
    options = {
        "vector_size": settings.size,
        "window": settings.window,
        "sg": settings.method != "cbow",
        "min_count": 1,
        "seed": settings.seed,
        "workers": threads,
    }
    if settings.method == "fasttext":
        model = FastText(bucket=min(BUCKETS_A_WORD * len(vocabulary), MOST_BUCKETS), **options)
    else:
        model = Word2Vec(**options)
    words, counts = vocabulary["word"].to_pylist(), vocabulary["count"].to_pylist()
    model.build_vocab_from_freq(dict(zip(words, counts, strict=True)))
    if isinstance(corpus, Path):
        with corpus.open("rb") as lines:
            total = sum(line.count(b" ") + 1 for line in lines)
        model.train(corpus_file=str(corpus), total_words=total, epochs=settings.epochs)
    else:
        model.train(corpus, total_examples=len(corpus), epochs=settings.epochs)
    return model.wv[words]
