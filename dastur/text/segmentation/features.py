"""What the decider of joins, clitics and sentence ends is shown about each token."""

from collections.abc import Mapping, Sequence
from sys import intern
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from dastur.text.arrays import Flags, Ints, owners, previous, transposed
from dastur.text.cache import cached
from dastur.text.letters import HALF_SPACE
from dastur.text.normaliser import Normaliser
from dastur.text.segmentation.scanning import Gap, Scan
from dastur.text.spelling import is_persian, standardise
from dastur.text.words import Column, Words

# Edited text and the web disagree about many compounds, so each has its own table.
PAIRS = ("edited_pair", "web_pair", "stem_pair")
FEATURES = ("gap", "reading", *PAIRS)

# Five steps of how often a pair is joined, by five of how surely, and one for never.
GRADES = 26


class PairTable(NamedTuple):
    """Pairs of parts that have been seen with a half-space between, graded by how surely."""

    keys: Ints
    grades: Ints

    @classmethod
    def of(cls, joined: Ints, spaced: Ints) -> Self:
        keys, together = np.unique(joined, return_counts=True)
        spaced = np.sort(spaced)
        apart = np.searchsorted(spaced, keys, "right") - np.searchsorted(spaced, keys, "left")
        often = np.digitize(together, [2, 4, 10, 40])
        surely = np.digitize(together / (together + apart), [0.15, 0.4, 0.65, 0.9])
        return cls(keys, (1 + 5 * often + surely).astype(np.uint8))

    def grade(self, keys: Ints) -> Column:
        # Searches in order stay in the cache.
        order, grades = np.argsort(keys), np.empty(len(keys), np.int64)
        ordered = keys[order]
        found = np.searchsorted(self.keys, ordered).clip(max=len(self.keys) - 1)
        grades[order] = self.grades[found] * (self.keys[found] == ordered)
        return Column(range(GRADES), grades)


class TokenFeatures(NamedTuple):
    """About one form. Its parts lie between half-spaces, and are given as hashes."""

    norm: str
    is_persian: bool = False
    has_half_space: bool = False
    first_part: int = 0
    first_stem: int = 0
    last_part: int = 0
    reading: str = ""
    """Whether it has a verb's prefix, a known stem and a known spelling, and then its suffix."""


class Features:
    def __init__(self, normaliser: Normaliser) -> None:
        self._normaliser = normaliser
        self._facts = cached(self._work_out)

    def gather(self, scan: Scan, tables: Sequence[PairTable]) -> tuple[Words, Flags]:
        """The normalised tokens with their clues, and those that could join the one before."""
        forms = scan.forms
        facts = self._columns(forms)
        persian = facts["is_persian"].to_numpy(bool)
        is_space = (scan.gaps == Gap.SPACE) | (scan.gaps == Gap.SOFT_BREAK)
        joinable = persian & previous(persian) & is_space
        # A writer who types half-spaces elsewhere in the passage probably means this space.
        careful = np.logical_or.reduceat(facts["has_half_space"].to_numpy(bool), forms.offsets[:-1])
        words, stems = (keys * joinable for keys in _pair_keys(facts))
        clues = [
            Column(range(2 * len(Gap)), 2 * scan.gaps + careful[owners(forms.offsets)]),
            facts["reading"].merged(),
            *map(PairTable.grade, tables, [words, words, stems]),
        ]
        norms, ids, _ = facts["norm"].merged()
        return Words(norms, ids, forms.offsets, dict(zip(FEATURES, clues, strict=True))), joinable

    def pair_keys(self, forms: Words) -> tuple[Ints, Ints]:
        """For each token, a key for it with the one before, and one for its stem with that."""
        return _pair_keys(self._columns(forms))

    def _columns(self, forms: Words) -> dict[str, Column]:
        columns = transposed([*map(self._facts, forms.vocabulary)], len(TokenFeatures._fields))
        return {
            name: Column(x, forms.ids)
            for name, x in zip(TokenFeatures._fields, columns, strict=True)
        }

    def _work_out(self, form: str) -> TokenFeatures:
        norm, lexicon = self._normaliser.normalise(form), self._normaliser.lexicon
        if not is_persian(norm):
            return TokenFeatures(norm)
        prefix, stem, _, suffix = self._normaliser.analyse(norm)
        first, last = norm.partition(HALF_SPACE)[0], norm.rpartition(HALF_SPACE)[2]
        known = f"{bool(prefix):d}{stem in lexicon.bases:d}{norm in lexicon.attested:d}"
        return TokenFeatures(
            norm,
            is_persian=True,
            has_half_space=HALF_SPACE in norm and HALF_SPACE in standardise(form),
            first_part=_hash(first),
            first_stem=_hash(first if prefix else min(first, stem, key=len)),
            last_part=_hash(last),
            reading=intern(known + suffix[-4:]),
        )


def _hash(part: str) -> int:
    return crc32(part.encode()) >> 1


def _pair_keys(facts: Mapping[str, Column]) -> tuple[Ints, Ints]:
    before = previous(facts["last_part"].to_numpy(np.int64)) << 32
    words, stems = (facts[name].to_numpy(np.int64) for name in ("first_part", "first_stem"))
    return before | words, before | stems
