"""Puts the words of sentences into English order, by their trees and english_order.tsv."""

import csv
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from dastur.explore.words import WordColumns
from dastur.text.arrays import Flags, Ints, offsets_of, previous

ORDER_COLUMNS = ("norm", "upos", "xpos", "head", "deprel")

_OUTERMOST = 9
_ANY = "-"
# Tags, and placeholders that are filled in turn, would change their meaning if they moved.
_POSITIONAL = r"(?s)^(?:<.+>|%[-+.0-9]*[a-z]{1,3}|\{\})$"


def english_places(words: WordColumns) -> Ints:
    """Where each word goes. None leaves its sentence, and each phrase stays in one piece."""
    at, heads = np.arange(len(words)), words.heads
    sizes = np.ones(len(words), np.int64)
    for below, above in _ancestors(heads):
        sizes += np.bincount(above, sizes[below], len(words)).astype(np.int64)

    # A word stands twice: as a phrase among its head's dependents, and as the head of its own.
    families = np.concatenate([heads, at])
    places = np.concatenate([_places(words, heads, sizes), np.zeros_like(at)])
    distances = np.concatenate([np.abs(at - heads), np.zeros_like(at)]) * np.sign(places)
    members = np.lexsort([np.tile(at, 2), families])
    # A mark that stands before its head goes with the sibling that it follows.
    marks = np.concatenate([words.among("deprel", "punct") & (at < heads), np.zeros_like(at, bool)])
    follows = marks[members] & ~_firsts(families[members])
    leaders = members[_latest(~follows)]
    members = members[np.lexsort([distances[leaders], places[leaders], families[members]])]

    starts = offsets_of(np.concatenate([sizes, np.ones_like(at)])[members])[:-1]
    in_family = np.empty_like(starts)
    in_family[members] = starts - starts[_latest(_firsts(families[members]))]
    phrase_starts, in_phrase = np.split(in_family, 2)
    for below, above in _ancestors(heads):
        phrase_starts[below] += phrase_starts[above]

    positional = words.passing("norm", lambda norms: pc.match_substring_regex(norms, _POSITIONAL))
    return np.where(np.isin(words.owners, words.owners[positional]), at, phrase_starts + in_phrase)


def _places(words: WordColumns, heads: Ints, sizes: Ints) -> Ints:
    """Each word's place beside its head, by the first rule that matches it."""
    at = np.arange(len(words))
    is_subject = words.among("deprel", "nsubj", "nsubj:pass")
    subjects = np.zeros_like(at)
    subjects[heads[is_subject]] = at[is_subject]
    before = at < heads
    everywhere = np.ones_like(before)
    sides = {_ANY: everywhere, "before": before, "after": ~before, "front": at < subjects[heads]}

    @cache
    def has(column: str, values: str) -> Flags:
        return everywhere if values == _ANY else words.among(column, *values.split())

    matches = [
        has("deprel", rule["relation"])
        & (has("upos", rule["word"]) | has("xpos", rule["word"]))
        & has("upos", rule["head"])[heads]
        & sides[rule["side"]]
        & (rule["longest"] == _ANY or sizes <= int(rule["longest"]))
        & (heads >= 0)
        for rule in _rules()
    ]
    places = [int(rule["place"]) for rule in _rules()]
    return np.select(matches, places, np.where(before, -_OUTERMOST, _OUTERMOST))


@cache
def _rules() -> list[dict[str, str]]:
    lines = Path(__file__).with_name("english_order.tsv").read_text("utf-8").splitlines()
    return [*csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t")]


def _ancestors(heads: Ints) -> Iterator[tuple[Ints, Ints]]:
    """The words that have an ancestor 1, 2, 4, 8... steps up, and those ancestors."""
    above = heads.copy()
    below = np.flatnonzero(above >= 0)
    for _ in range(len(heads).bit_length()):
        yield below, above[below]
        above[below] = above[above[below]]
        if not len(below := below[above[below] >= 0]):
            break


def _firsts(values: Ints) -> Flags:
    """Where each run of equal values starts."""
    return (values != previous(values)) | (np.arange(len(values)) == 0)


def _latest(flags: Flags) -> Ints:
    """For each item, the last place up to it that is flagged."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), 0))
