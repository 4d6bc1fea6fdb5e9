"""Sentences as lines of tokens, each with its factors: `norm|lemma|upos|ezafe|role` by default."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError
from dastur.explore.export import LineFormat, write_lines
from dastur.explore.results import open_output
from dastur.explore.translation import FOR_MARIAN, FOR_MOSES
from dastur.explore.translation.order import ORDER_COLUMNS, english_places
from dastur.explore.translation.tokens import (
    CLOSING,
    JOIN,
    JOINS_NEXT,
    OPENING,
    SPACE,
    Dialect,
    before_suffix,
    cut,
    escape,
    whole,
)
from dastur.explore.words import Frequencies, Selection, WordColumns
from dastur.text.arrays import Flags, Ints, offsets_of, owners, places, previous, respelt
from dastur.text.joining import HALF_SPACE_GAP, JOINED_FIELDS, NO_GAP, SPACE_GAP, gaps_before
from dastur.text.letters import HALF_SPACE

log = logging.getLogger(__name__)

MISSING = "none"
# Marian holds every word with every choice of factors in memory.
MOST_TOKENS = 100_000
# It numbers those in 32 bits, with a spare value for each factor.
MOST_COMBINATIONS = 2**32 - 1

_SPECIAL = ("</s>", "<unk>")
_GROUPS = {"lemma": "l", "upos": "u", "ezafe": "e", "role": "r"}

# As the first factor, these are the text itself, which `detokenize` can write again.
SPELLINGS = ("norm", "formal")
CUT_BY = ("lemma", "upos", "feats")

_PUNCTUATION = r"^(?:[\pP\pS]|\.+|&(?:quot|apos|plus);)$"


def _group_of(factor: str) -> str:
    """Marian knows a factor by how its values start, so no such start may begin another."""
    return f"{_GROUPS.get(factor, factor)}="


class Vocabulary:
    """Marian's `.fsv` file, as its doc/factors.md describes it. Threads may add to it at once."""

    def __init__(self, factors: Sequence[str]) -> None:
        self._tokens = Frequencies()
        self._labels = {group: {group + MISSING} for group in map(_group_of, factors[1:])}

    def add(self, tokens: pa.Array, labels: Sequence[pa.Array]) -> None:
        self._tokens.add(tokens)
        for known, column in zip(self._labels.values(), labels, strict=True):
            known.update(column.unique().to_pylist())

    def lines(self) -> Iterator[str]:
        """The commonest tokens come first, so the file can be cut short."""
        tokens = self._commonest()
        yield "_lemma"
        for group, values in self._labels.items():
            yield from (f"_{group}", *(f"{x} : _{group}" for x in sorted(values)), f"_has_{group}")
        yield from (f"{token} : _lemma" for token in _SPECIAL)
        has = "".join(f" _has_{group}" for group in self._labels)
        yield from (f"{token} : _lemma{has}" for token in tokens)

    def _commonest(self) -> list[str]:
        tokens = self._tokens.commonest_first()["value"]
        if len(tokens) > MOST_TOKENS:
            log.warning(
                "The vocabulary has the %d commonest tokens of %d. Marian reads the rest as <unk>.",
                *(MOST_TOKENS, len(tokens)),
            )
        tokens = tokens[:MOST_TOKENS].to_pylist()
        sizes = [len(tokens) + len(_SPECIAL), *map(len, self._labels.values())]
        if math.prod(size + 1 for size in sizes) > MOST_COMBINATIONS:
            raise DasturError(
                f"The factors have {' × '.join(map(str, sizes))} values, which is more than "
                "Marian can number. Name fewer with --factors."
            )
        return tokens


class Tokens(NamedTuple):
    """The first factor of each token, and the place of the word that it comes from."""

    texts: pa.Array
    words: Ints


@dataclass(frozen=True)
class FactoredFormat:
    factors: Sequence[str]
    dialect: Dialect
    reorder: bool = False
    vocabulary: Vocabulary | None = None
    """Is told of every token that is written."""

    @property
    def columns(self) -> list[str]:
        cut_by = CUT_BY if self.factors[0] == "formal" else ()
        return [*self.factors, *JOINED_FIELDS, *cut_by, *(ORDER_COLUMNS if self.reorder else ())]

    def lines(self, sentences: pa.Table) -> pa.Array:
        words = WordColumns(sentences)
        texts, sources = self._tokens(words)
        bounds = np.searchsorted(sources, words.offsets)
        labels = [self._factor(words, name) for name in self.factors[1:]]
        if self.vocabulary:
            self.vocabulary.add(texts, labels)
        if labels:
            texts = _concatenated(texts, _concatenated(*labels, by="|").take(sources), by="|")
        return _lines(texts.take(_order(words, sources)) if self.reorder else texts, bounds)

    def permutations(self, sentences: pa.Table) -> pa.Array:
        """For each reordered token, where it stood in its sentence, from 0."""
        words = WordColumns(sentences)
        sources = self._tokens(words).words
        bounds = np.searchsorted(sources, words.offsets)
        return _lines(pa.array(places(bounds)[_order(words, sources)]).cast(pa.string()), bounds)

    def _tokens(self, words: WordColumns) -> Tokens:
        name = self.factors[0]
        if name not in SPELLINGS:
            values = respelt(words[name], self._label, self._missing)
            marks = pc.if_else(words.among("clitic", True), JOIN, "")
            return Tokens(_concatenated(marks, values), np.arange(len(words)))
        norms = spellings = words.strings("norm")
        if name == "norm":
            pieces, kinds = _for_distinct(partial(whole, self.dialect), words["norm"])
        else:
            spellings = pc.coalesce(words.strings(name), norms)
            columns = (words[column] for column in CUT_BY)
            pieces, kinds = _for_distinct(partial(cut, self.dialect), spellings, *columns)
        gaps = gaps_before(words.structs, norms, spellings, places(words.offsets) > 0)
        return _marked(words, pc.split_pattern(pieces, " "), kinds, gaps)

    def _factor(self, words: WordColumns, name: str) -> pa.Array:
        group = _group_of(name) if self.dialect == "marian" else ""
        return respelt(words[name], lambda value: group + self._label(value), group + self._missing)

    def _label(self, value: str | bool) -> str:
        text = "_".join(value.split()) if isinstance(value, str) else str(int(value))
        return escape(self.dialect, text) or self._missing

    @property
    def _missing(self) -> str:
        return MISSING if self.dialect == "marian" else "_"


def write_factored(
    selection: Selection,
    output: str | None,
    *,
    aligned: bool,
    factors: Sequence[str] | None,
    reorder: bool,
    marian: bool,
    vocabulary: str | None,
) -> None:
    names = factors or (FOR_MARIAN if marian else FOR_MOSES)
    dialect: Dialect = "plain" if len(names) == 1 else "marian" if marian else "moses"
    format = FactoredFormat(names, dialect, reorder, Vocabulary(names) if vocabulary else None)
    if factors or reorder:  # A default factor that was not filled is just missing.
        selection.require(format.columns if factors else ["upos", "head"])
    with open_output(vocabulary) if vocabulary else nullcontext() as file:
        write_lines(
            selection, LineFormat(".factored", format.columns, format.lines), output, aligned
        )
        if aligned and reorder:
            orders = LineFormat(
                ".permutation", format.columns, format.permutations, _join_permutations
            )
            write_lines(selection, orders, output, aligned)
        if file and format.vocabulary:
            file.writelines(f"{line}\n".encode() for line in format.vocabulary.lines())


def _join_permutations(sentences: Iterable[bytes]) -> bytes:
    """The permutation of a line, from those of the sentences on it."""
    numbers: list[int] = []
    for sentence in sentences:
        before = len(numbers)
        numbers += [before + int(number) for number in sentence.split()]
    return " ".join(map(str, numbers)).encode()


def _for_distinct(spell: Callable[..., str], *columns: pa.Array) -> tuple[pa.Array, Ints]:
    """The spelling of each distinct row of the columns, and each row's place among those."""
    kinds = np.zeros(len(columns[0]), np.int64)
    for column in map(pc.dictionary_encode, columns):
        values = column.indices.fill_null(len(column.dictionary)).to_numpy()
        pairs = pc.dictionary_encode(values * np.int64(len(kinds)) + kinds)
        kinds = pairs.indices.to_numpy()
    examples = np.zeros(len(pairs.dictionary), np.int64)
    examples[kinds] = np.arange(len(kinds))
    rows = (column.take(examples).cast(pa.string()).to_pylist() for column in columns)
    return pa.array(map(spell, *rows), pa.string()), kinds


def _marked(words: WordColumns, pieces: pa.ListArray, kinds: Ints, gaps: Ints) -> Tokens:
    """Each word's pieces, with a mark wherever `detokenize` would not guess the text's spacing."""
    offsets = offsets_of(pieces.value_lengths().to_numpy()[kinds])
    sources, nth = owners(offsets), places(offsets)
    distinct, ids = pieces.flatten(), pieces.offsets.to_numpy()[kinds][sources] + nth
    texts = distinct.take(ids)

    def matching(pattern: str) -> Flags:
        return pc.match_substring_regex(distinct, pattern).to_numpy(zero_copy_only=False)[ids]

    inner = nth > 0
    gap = np.where(inner, SPACE_GAP, gaps[sources])
    is_cut = inner & (matching(rf"^\{JOIN}") | previous(matching(JOINS_NEXT)))
    follows = (inner | (places(words.offsets) > 0)[sources]) & ~is_cut
    touches = previous(matching(OPENING)) | matching(CLOSING)
    is_clitic = follows & (gap != SPACE_GAP) & words.among("clitic", True)[sources]
    is_mark = matching(_PUNCTUATION)

    # A mark goes on a clitic or on punctuation, so that other words and markup stay as they are.
    glued = follows & (gap == NO_GAP) & ~touches & ~is_clitic
    before = np.where(is_clitic | (glued & is_mark), 1, 0)
    after = np.roll(glued & ~is_mark & previous(is_mark), -1)
    alone = (glued & ~is_mark & ~previous(is_mark)) | (follows & (gap == SPACE_GAP) & touches)
    apart = np.flatnonzero(is_clitic & (gap == HALF_SPACE_GAP))
    hosts, clitics = (texts.take(at).to_pylist() for at in (apart - 1, apart))
    before[apart] = [1 if before_suffix(*pair) else 2 for pair in zip(hosts, clitics, strict=True)]

    marks = pa.array(["", JOIN, JOIN + HALF_SPACE])
    texts = _concatenated(marks.take(before), texts, marks.take(after.view(np.int8)))
    at = np.flatnonzero(alone)
    order = np.insert(np.arange(len(texts)), at, len(texts) + (gap[at] == SPACE_GAP))
    texts = pa.concat_arrays([texts, pa.array([JOIN, SPACE])]).take(order)
    return Tokens(texts, np.insert(sources, at, sources[at]))


def _order(words: WordColumns, sources: Ints) -> Ints:
    return np.argsort(english_places(words)[sources], kind="stable")


def _concatenated(*parts: pa.Array, by: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*parts, by)


def _lines(tokens: pa.Array, bounds: Ints) -> pa.Array:
    return pc.binary_join(pa.ListArray.from_arrays(bounds.astype(np.int32), tokens), " ")
