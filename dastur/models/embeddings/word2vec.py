"""CBOW, skip-gram and fastText, with gensim."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from gensim.models import FastText, Word2Vec
from gensim.models.fasttext import save_facebook_model

from dastur.models.embeddings.settings import EmbeddingSettings
from dastur.models.embeddings.whitening import whitening

# benchmarks/embed.py chose these. The threshold for thinning out a word is this share of the text,
# but at least about this count, or a short text would lose most of its words.
COMMON_SHARE = 1e-4
COMMON_COUNT = 100
LEARNING_RATES = {"cbow": 0.05, "skipgram": 0.05, "fasttext": 0.1}
NGRAM_LETTERS = {"min_n": 4, "max_n": 5}


def fit_word2vec(
    corpus: list[list[str]] | Path,
    vocabulary: pa.Table,
    settings: EmbeddingSettings,
    threads: int = 1,
) -> Word2Vec:
    """A model with each word of the vocabulary. Only one thread gives the same one each time.

    Args:
        corpus: Sentences, or a file with one on each line, which gensim streams without Python.
    """
    counts = dict(zip(vocabulary["word"].to_pylist(), vocabulary["count"].to_pylist(), strict=True))
    model = (FastText if settings.method == "fasttext" else Word2Vec)(
        vector_size=settings.size,
        window=settings.window,
        epochs=settings.epochs,
        min_count=1,
        seed=settings.seed,
        workers=threads,
        **_options(settings, len(counts), sum(counts.values())),
    )
    model.build_vocab_from_freq(counts)
    if isinstance(corpus, Path):
        with corpus.open("rb") as lines:
            model.corpus_total_words = total = sum(line.count(b" ") + 1 for line in lines)
        model.train(corpus_file=str(corpus), total_words=total, epochs=settings.epochs)
    else:
        model.train(corpus, total_examples=len(corpus), epochs=settings.epochs)
    if not settings.plain:
        _add_contexts_and_whiten(model)
    return model


def fasttext_file(model: FastText) -> bytes:
    """The model in fastText's own binary format."""
    save_facebook_model(model, file := BytesIO())
    return file.getvalue()


def _options(settings: EmbeddingSettings, words: int, tokens: int) -> dict[str, Any]:
    """fastText hashes n-grams into two million buckets, which a small vocabulary leaves unused."""
    is_fasttext = settings.method == "fasttext"
    if settings.plain:
        ngrams = {"bucket": min(20 * words, 2_000_000)} if is_fasttext else {}
        return {"sg": settings.method != "cbow", **ngrams}
    ngrams = {"bucket": min(10_000 + 2 * words, 500_000), **NGRAM_LETTERS} if is_fasttext else {}
    return {
        "sg": settings.method == "skipgram",
        "alpha": LEARNING_RATES[settings.method],
        "sample": max(COMMON_SHARE, COMMON_COUNT / (tokens + COMMON_COUNT)),
        **ngrams,
    }


def _add_contexts_and_whiten(model: Word2Vec) -> None:
    """A word's vector and its vector as a context are two views of it, and their sum is better."""
    vectors = model.wv
    contexts = model.syn1neg - model.syn1neg.mean(axis=0)
    whiten = whitening(vectors.vectors + contexts)
    if isinstance(model, FastText):
        # A word is the mean of its own row and its n-grams' rows, and the map keeps means.
        rows = np.array([[len(ngrams) + 1] for ngrams in vectors.buckets_word], np.float32)
        vectors.vectors_vocab = whiten(vectors.vectors_vocab + rows * contexts)
        vectors.vectors_ngrams = whiten(vectors.vectors_ngrams)
    vectors.vectors = whiten(vectors.vectors + contexts)
    # They no longer fit the words, so any further training must begin them anew.
    model.syn1neg[:] = 0
