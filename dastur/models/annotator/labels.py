"""From split text to its columns. The processors run only on the words that need them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from dastur.models.dictionary import corrections
from dastur.models.processors import NO_CORRECTIONS, ProcessorChain
from dastur.text.arrays import (
    Flags,
    Floats,
    Ints,
    following,
    lengths_of,
    offsets_of,
    owners,
    places,
    where,
)
from dastur.text.dictionary import DictionaryMatcher
from dastur.text.segmentation.assembly import Segmentation
from dastur.text.spans import OUTSIDE, well_formed
from dastur.text.words import Column, Words

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Shown(NamedTuple):
    """The words that the processors are shown: not those of other languages, and of the sentences
    that are nothing but marks, each distinct mark only once and on its own."""

    words: Ints
    offsets: Ints
    sources: Ints
    """For every word, the place of the shown word whose labels it takes, or -1."""
    marks: Ints
    """The words of the sentences that are nothing but marks."""


@dataclass(frozen=True)
class WordLabeller:
    chain: ProcessorChain
    columns: Sequence[str]
    dictionary: DictionaryMatcher | None

    def __call__(
        self, split: Segmentation, persian: Flags, plain: Segmentation
    ) -> tuple[dict[str, Column], Floats | None]:
        """The columns and the confidence of all the words, given which sentences are Persian.
        `plain` is the text as it would be split without the dictionary."""
        columns = {"norm": split.norms.column}
        if "upos" in self.columns:
            columns["upos"] = Column.filled("X", len(split.norms))
        shown = _select(split.norms, persian)
        if not len(shown.words):
            return columns, None
        layers = self._layers(split, shown, plain)
        for name in ("norm", *self.columns):
            columns[name] = _spread(layers[name], shown, columns.get(name))
        if len(shown.marks) and "head" in columns:
            # The first mark is the root, as each was on its own, and the others hang on it.
            later = shown.marks[places(split.norms.offsets)[shown.marks] > 0]
            for name, label in (("head", 1), ("deprel", "punct")):
                labels, ids, _ = columns[name]
                ids[later] = len(labels)
                columns[name] = Column([*labels, label], ids)
        probabilities = [x.confidence for x in layers.values() if x.confidence is not None]
        if not probabilities:
            return columns, None
        least = reduce(np.minimum, probabilities).round(2)
        return columns, np.where(shown.sources < 0, np.nan, least[shown.sources])

    def _layers(self, split: Segmentation, shown: Shown, plain: Segmentation) -> dict[str, Column]:
        norms, clitics = _only(split.norms, shown), split.clitics[shown.words]
        known = {
            "clitic": Column.of_flags(clitics),
            "pieces": split.pieces.take(shown.words),
            "speech": split.speech.take(shown.words),
        }
        correct = NO_CORRECTIONS
        if self.dictionary:
            entries = self.dictionary.entries(_only(split.forms, shown), clitics)
            given = corrections(entries)
            norms = given["norm"](norms).compacted()
            read_again = partial(self._plain_names, split, shown, norms, plain)
            correct = {**given, "entity": lambda names: given["entity"](read_again(names))}
        words = Words(norms.labels, norms.ids, shown.offsets, known)
        layers = {**self.chain(words, correct).layers, "norm": norms}
        if "ezafe" in self.columns:
            written = split.written_ezafe[shown.words]
            layers["ezafe"] = _with_certain_ezafe(layers["ezafe"], written, following(clitics))
        return layers

    def _plain_names(
        self,
        split: Segmentation,
        shown: Shown,
        norms: Column,
        plain: Segmentation,
        names: Column,
    ) -> Column:
        """The tagger seldom knows a name whose words the dictionary has joined or respelt. So the
        sentences that it changed take their names from the plain text."""
        starts, ends = split.starts[shown.words], split.ends[shown.words]
        firsts, stops = plain.ends.searchsorted(starts, "right"), plain.starts.searchsorted(ends)
        differs = (plain.starts[firsts] != starts) | (plain.ends[firsts] != ends)
        differs |= plain.norms.column.to_numpy(object)[firsts] != norms.to_numpy(object)
        if not differs.any():
            return names
        sentences = owners(split.norms.offsets)[shown.words]
        changed = np.bincount(sentences[differs], minlength=len(split.sentence_starts)) > 0
        again = _select(plain.norms, changed)
        found = replace(self, dictionary=None)._layers(plain, again, plain)["entity"]
        plain_tags, tags = _spread(found, again, None).to_list(), names.to_list()
        for at in where(changed[sentences]).tolist():
            tag = next((x for x in plain_tags[firsts[at] : stops[at]] if x and x != OUTSIDE), None)
            is_cut = plain.starts[firsts[at]] < starts[at]
            tags[at] = f"I{tag[1:]}" if tag and is_cut else tag
        return Column.of(well_formed(tags))._replace(confidence=names.confidence)


def _select(norms: Words, persian: Flags) -> Shown:
    sentences, lengths = owners(norms.offsets), lengths_of(norms.offsets)
    is_word = norms.column.flags(lambda word: word[0].isalpha() or _LETTER_OR_DIGIT.search(word))
    has_words = np.bincount(sentences, is_word, len(lengths)) > 0
    if (persian & has_words).all():
        every = np.arange(len(norms))
        return Shown(every, norms.offsets, every, every[:0])
    words = where((persian & has_words)[sentences])
    marks = where((persian & ~has_words)[sentences])
    sources = np.full(len(norms), -1)
    sources[words] = np.arange(len(words))
    lengths = lengths[persian & has_words]
    if len(marks):
        _, firsts, same = np.unique(norms.ids[marks], return_index=True, return_inverse=True)
        sources[marks] = len(words) + same
        words, lengths = np.append(words, marks[firsts]), np.append(lengths, np.ones_like(firsts))
    return Shown(words, offsets_of(lengths), sources, marks)


def _is_whole(shown: Shown) -> bool:
    return len(shown.words) == len(shown.sources) and not len(shown.marks)


def _only(words: Words, shown: Shown) -> Column:
    if _is_whole(shown):
        return words.column
    return Column(words.vocabulary, words.ids[shown.words]).compacted()


def _spread(column: Column, shown: Shown, others: Column | None) -> Column:
    """A column for every word. One with no source takes its label from `others`, or is null."""
    if _is_whole(shown):
        return column
    labels, ids, _ = others or ([None], 0, None)
    own = column.ids[shown.sources].astype(np.int64)
    return Column(
        [*column.labels, *labels], np.where(shown.sources < 0, len(column.labels) + ids, own)
    )


def _with_certain_ezafe(predicted: Column, written: Flags, is_host: Flags) -> Column:
    """An ezafe that is written is read, and none comes between a word and its clitic."""
    confidence = predicted.confidence
    if confidence is not None:
        confidence = np.where(written | is_host, np.float32(1), confidence)
    return Column.of_flags(written | (predicted.flags() & ~is_host), confidence)
