"""Counting which pairs of parts clean text joins with a half-space, and which it spaces."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dastur.text.arrays import Ints, code_points
from dastur.text.letters import HALF_SPACE
from dastur.text.normaliser import Normaliser
from dastur.text.segmentation.features import Features
from dastur.text.segmentation.pairs import (
    GLUED_PAIR,
    LEFT_PART,
    OFTEN,
    RIGHT_PART,
    SPACED_PAIR,
    SPELT_PAIRS,
    STEM_PAIR,
    PairTable,
    are_likely,
    graded,
    hash_of,
    pair_keys,
)
from dastur.text.segmentation.scanning import scan

# Where the steps of sureness start: as shares of a pair's uses, and of a part's distinct pairs.
PAIR_SHARES = (0.02, 0.15, 0.4, 0.65, 0.9)
PART_SHARES = (0.01, 0.04, 0.12, 0.35, 0.7)
# A word counts as two glued parts if each is this frequent alone.
FREQUENT = 10


class PairCounts(NamedTuple):
    """A key for each use of a pair in one text."""

    table: str
    joined: Ints
    spaced: Ints
    joined_stems: Ints
    spaced_stems: Ints
    glued: Ints


def count_pairs(texts: Sequence[str], table: str, normaliser: Normaliser) -> PairCounts:
    frequencies = normaliser.lexicon.written
    scanned = scan([text.replace(HALF_SPACE, " ") for text in texts], "lines")
    features = Features(scanned, normaliser.analyses(scanned.forms.vocabulary), {})
    chosen = np.flatnonzero(features.joinable)
    is_joined = code_points("\n".join(texts))[scanned.starts[chosen] - 1] == ord(HALF_SPACE)
    words, stems = (features.keys(field, chosen) for field in ("first_part", "first_stem"))
    uses = np.bincount(scanned.forms.ids).tolist()
    glued = [
        (hash_of(word[:cut]), hash_of(word[cut:]), count)
        for word, count in zip(scanned.forms.vocabulary, uses, strict=True)
        for cut in range(2, len(word) - 2)
        if frequencies.get(word[:cut], 0) >= FREQUENT and frequencies.get(word[cut:], 0) >= FREQUENT
    ]
    left, right, counts = np.array(glued, np.int64).reshape(-1, 3).T
    return PairCounts(
        table,
        *(words[is_joined], words[~is_joined], stems[is_joined], stems[~is_joined]),
        np.repeat(pair_keys(left, right), counts),
    )


def pair_tables(counts: Sequence[PairCounts]) -> dict[str, PairTable]:
    tables = {}
    for name in SPELT_PAIRS:
        own = [each for each in counts if each.table == name]
        joined, spaced = _all(x.joined for x in own), _all(x.spaced for x in own)
        tables[name] = PairTable.of(joined, spaced, PAIR_SHARES)
    glued, spaced = _all(x.glued for x in counts), _all(x.spaced for x in counts)
    tables[GLUED_PAIR] = PairTable.of(glued, spaced, PAIR_SHARES)
    joined, spaced = _all(x.joined_stems for x in counts), _all(x.spaced_stems for x in counts)
    tables[STEM_PAIR] = PairTable.of(joined, spaced, PAIR_SHARES)
    joined, (spaced, uses) = np.unique_counts(joined).values, np.unique_counts(spaced)
    grades = []
    for name, part in ((LEFT_PART, 1), (RIGHT_PART, 0)):
        # A key's two parts are the halves of its 64 bits.
        with_half_space, with_space = (x >> 32 * part & 0xFFFFFFFF for x in (joined, spaced))
        tables[name] = PairTable.of(with_half_space, with_space, PART_SHARES)
        grades.append(graded(with_space, tables[name])[0])
    kept = are_likely(*grades) & (tables[STEM_PAIR].grade(spaced) == 0)
    often = 1 + np.digitize(uses[kept], OFTEN).astype(np.uint8)
    tables[SPACED_PAIR] = PairTable(spaced[kept], often)
    return tables


def _all(keys: Iterable[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.int64), *keys])
