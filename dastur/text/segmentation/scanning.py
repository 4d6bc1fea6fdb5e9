"""The tokens of many documents as arrays, and the gaps between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from dastur.options import SentenceMode
from dastur.text.arrays import (
    Ints,
    code_points,
    distinct_spans,
    offsets_of,
    owners,
    places,
    previous,
    spans,
    transposed,
    where,
    with_end,
)
from dastur.text.cache import cached
from dastur.text.letters import ALPHABET, HALF_SPACE_STAND_INS
from dastur.text.segmentation.tokens import PLAIN_WORD, tokenise
from dastur.text.words import Column, Words

LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
PARAGRAPH_SEPARATOR = "\u2029"

_LINE_BREAK = re.compile(f"\r\n|[{LINE_BREAKS}]")

# The kind of each character up to the last white space in Unicode. Those after it are all other.
_OTHER, _SPACE, _LETTER, _MARK = range(4)
_CHARACTERS = np.array([_SPACE * chr(point).isspace() for point in range(0x3002)], np.uint8)
_CHARACTERS[code_points(HALF_SPACE_STAND_INS.replace("\ufeff", ""))] = _OTHER
_CHARACTERS[code_points(ALPHABET + "يك")] = _LETTER
_CHARACTERS[code_points(".،؛:؟!»")] = _MARK


class Gap:
    """What stands before a token. These are no enum, as NumPy is slow to compare with one."""

    NOTHING = 0
    SPACE = 1
    WIDE_SPACE = 2
    SOFT_BREAK = 3
    SURE_BREAK = 4
    """A sentence is sure to start here."""
    COUNT = 5


@dataclass(frozen=True)
class Scan:
    text: str
    """The documents, with a line break between each two."""
    documents: Ints
    """Where each document starts in the text."""
    starts: Ints
    ends: Ints
    gaps: Ints
    forms: Words
    """The tokens as written, in passages that run from one sure break to the next."""


def scan(documents: Sequence[str], mode: SentenceMode) -> Scan:
    text = "\n".join(documents)
    points = code_points(text)
    starts, ends, forms = _tokens(text, points, *_runs(points))
    gaps = _gaps(text, points, starts, ends, mode)
    document_starts = offsets_of([len(document) + 1 for document in documents])[:-1]
    firsts = starts.searchsorted(document_starts)
    gaps[firsts[firsts < len(gaps)]] = Gap.SURE_BREAK
    passages = with_end(where(gaps == Gap.SURE_BREAK), len(gaps))
    return Scan(text, document_starts, starts, ends, gaps, Words(forms.labels, forms.ids, passages))


def scan_words(sentences: Sequence[Sequence[str]]) -> Scan:
    """Each list of words as a document, with spaces between its words."""
    forms, texts = Words.of(sentences), [*map(" ".join, sentences)]
    documents = offsets_of([len(text) + 1 for text in texts])[:-1]
    lengths = forms.column.map(len).to_numpy(np.int64)
    packed = offsets_of(lengths + 1)
    starts = packed[:-1] + (documents - packed[forms.offsets[:-1]])[owners(forms.offsets)]
    gaps = np.where(places(forms.offsets), Gap.SPACE, Gap.SURE_BREAK)
    return Scan("\n".join(texts), documents, starts, starts + lengths, gaps, forms)


def _runs(points: Ints) -> tuple[Ints, Ints]:
    """The spans between white space. A mark after a word is its own run, so that fewer differ."""
    kinds = _CHARACTERS.take(points, mode="clip")
    is_space = np.concatenate([[True], kinds == _SPACE, [True]])
    edges = where(is_space[1:] != is_space[:-1])
    lasts = edges[1::2] - 1
    marks = lasts[(kinds[lasts] == _MARK) & (lasts - edges[::2] > 1)]
    marks = marks[(kinds[marks - 1] == _LETTER) & (kinds[marks - 2] == _LETTER)]
    edges = np.concatenate([edges, marks, marks])
    edges.sort(kind="stable")
    return edges[::2], edges[1::2]


def _tokens(text: str, points: Ints, run_starts: Ints, run_ends: Ints) -> tuple[Ints, Ints, Column]:
    """Each distinct run is tokenised once. Most are one plain word."""
    runs, run_ids = distinct_spans(text, points, run_starts, run_ends)
    cut = {
        i: found
        for i, run in enumerate(runs)
        if not PLAIN_WORD.fullmatch(run) and (found := _cut(run)) != ((0, run),)
    }
    if not cut:
        return run_starts, run_ends, Column(runs, run_ids)
    token_starts, spellings = transposed([*chain.from_iterable(cut.values())], 2)
    others, counts, first_tokens = np.array([*cut]), np.ones(len(runs), int), np.arange(len(runs))
    counts[others] = [*map(len, cut.values())]
    first_tokens[others] = len(runs) + offsets_of(counts[others])[:-1]

    counts = counts[run_ids]
    tokens = spans(first_tokens[run_ids], counts)
    starts = run_starts.repeat(counts) + np.array([0] * len(runs) + token_starts)[tokens]
    forms = Column([*runs, *spellings], tokens).compacted().merged()
    return starts, starts + forms.map(len).to_numpy(np.int64), forms


@cached
def _cut(run: str) -> tuple[tuple[int, str], ...]:
    return tuple((start, run[start:end]) for start, end in tokenise(run))


def _gaps(text: str, points: Ints, starts: Ints, ends: Ints, mode: SentenceMode) -> Ints:
    before = previous(ends)
    is_apart = starts > before
    gaps = is_apart.astype(np.int8)
    if len(others := where(is_apart & ((starts > before + 1) | (points[before] != ord(" "))))):
        between = Column(*distinct_spans(text, points, before[others], starts[others]))
        gaps[others] = between.map(lambda each: _gap(each, mode)).to_numpy(np.int8)
    return gaps


def _gap(between: str, mode: SentenceMode) -> int:
    """Besides white space, only invisible characters lie between tokens."""
    if lines := len(_LINE_BREAK.findall(between)) + between.count(PARAGRAPH_SEPARATOR):
        is_sure = mode == "lines" or (mode == "unwrap" and lines > 1)
        return Gap.SURE_BREAK if is_sure else Gap.SOFT_BREAK
    if spaces := sum(map(str.isspace, between)):
        return Gap.WIDE_SPACE if spaces > 2 or "\t" in between else Gap.SPACE
    return Gap.NOTHING
