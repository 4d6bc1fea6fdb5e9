"""The ezafe that raw text spells: a plural ends in های with it, and in ها without."""

from dataclasses import replace

import numpy as np
import orjson

from dastur.corpora.files import read_lines
from dastur.corpora.formats.annotated import stored_words
from dastur.corpora.sentence import sentences_among
from dastur.models.annotator import Annotator
from dastur.text.arrays import owners
from dastur.text.words import Column, Words

SPELT = {"های": True, "ها": False}
# The singular of سال‌ها پیش, "years ago", would be سالِ پیش, "last year".
AGO = frozenset(["پیش", "قبل", "بعد"])
PRONOUNS = frozenset(["آن", "این", "همان", "همین"])
# The other plurals stay as they are, unlabelled, so that sentences still read as prose.
HIDDEN_SHARE = 0.8
LONGEST_SENTENCE = 50


def raw_documents(url: str) -> list[str]:
    """The texts of a corpus in JSON Lines, less every tenth, which is held out for benchmarks."""
    records = enumerate(filter(None, read_lines(url)))
    return [orjson.loads(record)["text"] for number, record in records if number % 10]


def spelt_ezafe(texts: list[str]) -> Words:
    """Sentences whose plurals are made singular, and labelled with the ezafe that they had."""
    rows = Annotator(None, device="cpu", layers=["morphology"], sentences="lines").annotate(texts)
    words = stored_words(rows, ["stem", "suffix", "clitic"])
    stems, suffixes, clitics = (words.layers[x] for x in ("stem", "suffix", "clitic"))
    is_ago = words.column.map(AGO.__contains__).to_numpy(bool)
    hidden = (
        suffixes.map(SPELT.__contains__).to_numpy(bool)
        & ~stems.map(PRONOUNS.__contains__).to_numpy(bool)
        & ~np.roll(clitics.to_numpy(bool) | is_ago, -1)
        & (np.random.default_rng(0).random(len(words)) < HIDDEN_SHARE)
    )
    ids = np.where(hidden, len(words.vocabulary) + stems.ids, words.ids)
    ezafe = np.where(hidden, suffixes.map(lambda x: SPELT.get(x, False)).to_numpy(int), 2)
    words = replace(
        words,
        vocabulary=[*words.vocabulary, *stems.labels],
        ids=ids,
        layers={"ezafe": Column([False, True, None], ezafe)},
    )
    kept = np.zeros(len(words.offsets) - 1, bool)
    kept[owners(words.offsets)[hidden]] = True
    return sentences_among(words, kept & (np.diff(words.offsets) <= LONGEST_SENTENCE))
