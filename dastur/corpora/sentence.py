"""A labelled sentence, whatever file it came from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from dastur.text.arrays import Flags, offsets_of
from dastur.text.words import Column, Words


class Token(NamedTuple):
    """A word as written, before its clitics are split off."""

    form: str
    words: int
    space_after: bool


@dataclass
class Sentence:
    forms: list[str]
    layers: dict[str, list[Any]]
    """One label for each word, by layer. None stands where the corpus does not say."""
    tokens: list[Token] = field(default_factory=list)
    text: str = ""

    @property
    def clitics(self) -> list[bool]:
        """Whether each word was split off the one before it."""
        flags = [place > 0 for token in self.tokens for place in range(token.words)]
        return flags or self.layers.get("clitic") or [False] * len(self.forms)

    def labels(self, layer: str) -> list[Any]:
        return self.layers.get(layer) or [None] * len(self.forms)


class SentenceViews(Sequence[Sentence]):
    """Millions of words, which stay in arrays until a sentence is asked for."""

    def __init__(self, words: Words) -> None:
        self.words = words

    def __len__(self) -> int:
        return len(self.words.offsets) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        span = np.arange(*self.words.offsets[index : index + 2])
        layers = {name: column.take(span).to_list() for name, column in self.words.layers.items()}
        return Sentence(self.words.column.take(span).to_list(), layers)


def paragraphs_of(lines: Iterable[str]) -> Iterator[list[tuple[int, str]]]:
    """The runs of lines between blank ones, each line with its number."""
    runs = groupby(enumerate(lines, 1), key=lambda line: bool(line[1].strip()))
    return ([*run] for is_filled, run in runs if is_filled)


def words_of(sentences: Sequence[Sentence]) -> Words:
    """The sentences as arrays, with every layer that any of them has."""
    if isinstance(sentences, SentenceViews):
        return sentences.words
    names = dict.fromkeys(name for sentence in sentences for name in sentence.layers)
    layers = {name: Column.of(x for each in sentences for x in each.labels(name)) for name in names}
    return Words.of([sentence.forms for sentence in sentences]).with_layers(layers)


def sentences_among(words: Words, kept: Flags) -> Words:
    lengths = np.diff(words.offsets)
    places = np.flatnonzero(np.repeat(kept, lengths))
    vocabulary, ids, _ = words.column.take(places).compacted()
    layers = {name: column.take(places).compacted() for name, column in words.layers.items()}
    return Words(vocabulary, ids, offsets_of(lengths[kept]), layers)
