"""Variations on the training sentences, so that a tagger learns to read through them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from dastur.corpora.sentence import Sentence
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.words import Column, Words


def renamed(sentences: Sequence[Sentence], copies: int) -> Iterator[Sentence]:
    """Each person's first name gives way to any other, so that every name is met in every place."""
    named = [(sentence, places) for sentence in sentences if (places := _first_names(sentence))]
    names = sorted({sentence.forms[place] for sentence, places in named for place in places})
    random = Random(0)
    for sentence, places in named * copies:
        forms = [random.choice(names) if i in places else x for i, x in enumerate(sentence.forms)]
        yield replace(sentence, forms=forms)


def _first_names(sentence: Sentence) -> list[int]:
    """A name after a title, as in آقای کریمی, is a surname."""
    labels = zip(*map(sentence.labels, ("entity", "deprel", "ezafe")), strict=True)
    return [
        place
        for place, (name, relation, ezafe) in enumerate(labels)
        if name == "B-PER" and relation != "flat" and not ezafe
    ]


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
