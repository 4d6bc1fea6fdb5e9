"""The tokens of many documents as arrays, and the gaps between them."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain

import numpy as np

from dastur.options import SentenceMode
from dastur.text.arrays import (
    Ints,
    code_points,
    distinct,
    offsets_of,
    owners,
    places,
    spans,
    transposed,
)
from dastur.text.cache import cached
from dastur.text.segmentation.tokens import tokenise
from dastur.text.words import Column, Words

LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"

_IS_SPACE = np.zeros(sys.maxunicode + 1, bool)
_IS_SPACE[[point for point in range(0x3001) if chr(point).isspace()]] = True


class Gap(IntEnum):
    """What stands before a token."""

    NOTHING = 0
    SPACE = 1
    WIDE_SPACE = 2
    SOFT_BREAK = 3
    SURE_BREAK = 4
    """A sentence is sure to start here."""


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
    is_space = _IS_SPACE.take(points)
    run_starts = np.flatnonzero(np.diff(is_space, prepend=True, append=True))[::2]

    runs, run_ids = distinct(text.split())
    cut_runs = [*map(_cut, runs)]
    first_tokens = offsets_of([*map(len, cut_runs)])
    token_starts, spellings = transposed([*chain.from_iterable(cut_runs)], 2)
    counts = np.diff(first_tokens)[run_ids]
    tokens = spans(first_tokens[run_ids], counts)
    run = owners(offsets_of(counts))
    starts = run_starts[run] + np.array(token_starts, np.int64)[tokens]
    forms = Column(spellings, tokens).merged()
    ends = starts + forms.map(len).to_numpy(np.int64)

    document_starts = offsets_of([len(document) + 1 for document in documents])[:-1]
    gaps = np.where(np.diff(run, prepend=0) > 0, Gap.SPACE, Gap.NOTHING)
    _widen(gaps, starts, points, np.flatnonzero(is_space), mode)
    gaps[_count_before(starts, document_starts - 1) > 0] = Gap.SURE_BREAK
    passages = np.append(np.flatnonzero(gaps == Gap.SURE_BREAK), len(gaps))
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


def _widen(gaps: Ints, starts: Ints, points: Ints, spaces: Ints, mode: SentenceMode) -> None:
    """Mark the gaps that hold more than a space or two."""
    kinds = points[spaces]
    tabs = spaces[kinds == ord("\t")]
    third_spaces = spaces[2:][spaces[2:] - spaces[:-2] == 2]
    gaps[_count_before(starts, np.append(tabs, third_spaces)) > 0] = Gap.WIDE_SPACE
    breaks = spaces[np.isin(kinds, [*map(ord, LINE_BREAKS)])]
    before = points[np.maximum(breaks - 1, 0)]
    breaks = breaks[(points[breaks] != ord("\n")) | (before != ord("\r"))]
    lines = _count_before(starts, np.append(breaks, spaces[kinds == ord("\u2029")]))
    gaps[lines > 0] = Gap.SOFT_BREAK
    if mode != "none":
        gaps[lines >= (1 if mode == "lines" else 2)] = Gap.SURE_BREAK


def _count_before(starts: Ints, positions: Ints) -> Ints:
    """How many of the positions lie in the gap before each token."""
    return np.bincount(np.searchsorted(starts, positions), minlength=len(starts) + 1)[:-1]


@cached
def _cut(run: str) -> tuple[tuple[int, str], ...]:
    return tuple((start, run[start:end]) for start, end in tokenise(run))
