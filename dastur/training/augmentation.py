"""Slips of spelling in the training words, so that a tagger learns to read through them."""

from dataclasses import replace

import numpy as np

from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.words import Column, Words


def misspelt(words: Words, share: float, seed: int) -> Words:
    """Two slips that the text layer cannot always mend: a lost half-space, an unwritten ezafe."""
    if not share:
        return words
    spellings = [
        word.replace(lost, "") or word
        for lost in ("", HALF_SPACE, HAMZA_ABOVE)
        for word in words.vocabulary
    ]
    # Writers leave an ezafe unwritten far more often than they lose a half-space for good.
    slips = np.random.default_rng(seed).choice(
        3, len(words), p=[1 - share, 0.2 * share, 0.8 * share]
    )
    vocabulary, ids, _ = Column(spellings, words.ids + slips * len(words.vocabulary)).merged()
    return replace(words, vocabulary=vocabulary, ids=ids)
