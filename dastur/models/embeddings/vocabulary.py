"""These have moved. This file goes once nothing imports it."""

from dastur.models.embeddings.counts import count_words, vocabulary_of

__all__ = ["count_words", "vocabulary_of"]
