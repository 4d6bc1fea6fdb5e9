"""Which tokens the boundary classifier is asked about, and what it is shown about each."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dastur.text.analysis import HABITS, HALF_SPACED, Bond
from dastur.text.arrays import Flags, Ints, following, owners, previous
from dastur.text.precomputed import Analyses
from dastur.text.segmentation.pairs import (
    GRADES,
    LEFT_PART,
    PAIRS,
    RIGHT_PART,
    SPACED_PAIR,
    STEM_PAIR,
    STEPS,
    WORD_PAIRS,
    PairTable,
    pair_keys,
)
from dastur.text.segmentation.scanning import Gap, Scan
from dastur.text.segmentation.sentence_ends import Kind
from dastur.text.words import Column, Words

# A passage is colloquial if its words give this many bits of evidence.
SPOKEN = 4

DECISIONS = ("join", "end")
"""Whether a token joins the one before, and whether it ends a sentence."""

_OWN = ("reading", "word_class")
_NEARBY = {
    "second_before": ("neighbour", -2),
    "before": ("neighbour", -1),
    "after": ("neighbour", 1),
    "second_after": ("neighbour", 2),
    "class_before": ("word_class", -1),
    "class_after": ("word_class", 1),
}
_OTHERS = ("gap", "gap_after", "habits", "quoted", "pair_before", "pair_after")
FEATURES = (*_OWN, *_NEARBY, *PAIRS, *_OTHERS)


@dataclass(frozen=True)
class Features:
    scan: Scan
    forms: Analyses
    """Of each distinct form."""
    tables: Mapping[str, PairTable]

    def field(self, name: str) -> np.ndarray:
        """A field of `Analysis`, for each token."""
        return self.forms[name][self.scan.forms.ids]

    @cached_property
    def norms(self) -> Column:
        return Column(self.forms["norm"].tolist(), self.scan.forms.ids).merged()

    @cached_property
    def joinable(self) -> Flags:
        """Two Persian words with a space between. An ezafe ends a word, and است joins none."""
        persian = self.field("is_persian")
        is_copula = (self.forms["norm"] == "است")[self.scan.forms.ids]
        is_open = persian & ~self.field("written_ezafe")
        return persian & previous(is_open) & self._is_spaced & ~is_copula

    @cached_property
    def suffixes_of_loanwords(self) -> Flags:
        is_latin = self.field("kind") == Kind.LATIN_WORD
        is_name = (
            self.scan.forms.column.map(str.isalnum).to_numpy(bool) if is_latin.any() else False
        )
        return self.field("is_plural_suffix") & previous(is_latin & is_name) & self._is_spaced

    @cached_property
    def has_affix(self) -> Flags:
        """Whether a token is a suffix, or follows a prefix."""
        return self._bonds >= Bond.AFTER_VOWEL

    @property
    def is_common_compound(self) -> Flags:
        """Whether it was often seen joined to the token before, or either joins words freely."""
        return (self.stem_grades > 2 * STEPS) | (self._bonds == Bond.PRODUCTIVE)

    @property
    def is_colloquial(self) -> Flags:
        """Whether a token's passage is."""
        return np.bincount(self._passages, self.field("speech"))[self._passages] > SPOKEN

    @cached_property
    def _bonds(self) -> Ints:
        before = self.field("bond_before")
        before[(before == Bond.AFTER_VOWEL) & ~previous(self.field("ends_in_vowel"))] = Bond.FREE
        return np.maximum(before, previous(self.field("bond_after")))

    def candidates(self) -> dict[str, Flags]:
        """For each decision, the tokens at which it could be yes."""
        joins, ids = self.joinable, self.scan.forms.ids
        if STEM_PAIR in self.tables:
            # Two free words are joined only into an attested compound, or a plainly productive one.
            joins = joins & ((self.stem_grades > 0) | (self._bonds > Bond.FREE))
        kinds = self.forms["kind"]
        is_word = np.isin(kinds, [Kind.WORD, Kind.LATIN_WORD, Kind.NUMBER])
        is_mark = ~is_word & ((kinds != Kind.CONTINUING) | (self.forms["norm"] == ":"))
        gaps = following(self.scan.gaps)
        return {
            "join": joins,
            "end": (is_mark[ids] | (gaps > Gap.SPACE)) & (gaps != Gap.SURE_BREAK),
        }

    def inputs(self, chosen: Ints) -> Words:
        """The chosen tokens with their features, each as a sentence of its own."""
        gaps, ids, habits = self.scan.gaps, self.scan.forms.ids, self.habits[chosen]
        labelled = {
            name: Column.of(["", *self.forms[name].tolist()]) for name in (*_OWN, "neighbour")
        }

        def column(name: str, forms: Ints) -> Column:
            return Column(labelled[name].labels, labelled[name].ids[1 + forms])

        own = ids[chosen]
        layers = {name: column(name, own) for name in _OWN}
        nearby = {step: self._forms_at(chosen, step) for step in (-2, -1, 1, 2)}
        layers |= {name: column(field, nearby[step]) for name, (field, step) in _NEARBY.items()}
        layers["gap"] = _numbered(2 * len(Gap), 2 * gaps[chosen] + (habits & HALF_SPACED))
        gaps_after = np.append(gaps[1:], Gap.SURE_BREAK)[chosen]
        layers["gap_after"] = _numbered(len(Gap), gaps_after)
        layers["quoted"] = _numbered(2, self._is_quoted(chosen).astype(np.int64))
        layers["habits"] = _numbered(HABITS, habits)
        layers |= {name: _numbered(GRADES, grades) for name, grades in self._grades(chosen).items()}
        norms = Column(self.norms.labels, self.norms.ids[chosen]).compacted()
        return Words(norms.labels, norms.ids, np.arange(len(chosen) + 1), layers)

    def keys(self, right: str, chosen: Ints) -> Ints:
        """For each chosen token, a key for that field of it with the last part before it."""
        ids = self.scan.forms.ids
        return pair_keys(self.forms["last_part"][ids[chosen - 1]], self.forms[right][ids[chosen]])

    @cached_property
    def stem_grades(self) -> Ints:
        chosen, grades = np.flatnonzero(self.joinable), np.zeros(len(self.joinable), np.int64)
        grades[chosen] = self.tables[STEM_PAIR].grade(self.keys("first_stem", chosen))
        return grades

    def _grades(self, chosen: Ints) -> dict[str, Ints]:
        ids, joinable = self.scan.forms.ids, self.joinable[chosen]
        words, stems = (self.keys(x, chosen[joinable]) for x in ("first_part", "first_stem"))
        grades = {}
        for name, keys in (dict.fromkeys(WORD_PAIRS, words) | {SPACED_PAIR: stems}).items():
            grades[name] = np.zeros(len(chosen), np.int64)
            grades[name][joinable] = self.tables.get(name, PairTable()).grade(keys)
        left, right = self._part_grades
        return grades | {
            LEFT_PART: left[ids[chosen - 1]] * joinable,
            RIGHT_PART: right[ids[chosen]] * joinable,
            STEM_PAIR: self.stem_grades[chosen],
            "pair_before": previous(self.stem_grades)[chosen] * joinable,
            "pair_after": following(self.stem_grades)[chosen],
        }

    @cached_property
    def _part_grades(self) -> list[Ints]:
        parts = {LEFT_PART: "last_part", RIGHT_PART: "first_stem"}
        return [self.tables.get(x, PairTable()).grade(self.forms[parts[x]]) for x in parts]

    def _is_quoted(self, chosen: Ints) -> Flags:
        """Whether the last bracket before each chosen token, in its passage, is an opening one."""
        brackets = self.field("bracket")
        events = np.flatnonzero((brackets != 0) | (self.scan.gaps == Gap.SURE_BREAK))
        return brackets[events[np.searchsorted(events, chosen, "right") - 1]] > 0

    def _forms_at(self, chosen: Ints, step: int) -> Ints:
        """The form so many tokens from each chosen one, or -1 if that is outside its passage."""
        offsets, passages, places = self.scan.forms.offsets, self._passages[chosen], chosen + step
        inside = places >= offsets[passages] if step < 0 else places < offsets[passages + 1]
        return np.where(inside, self.scan.forms.ids.take(places, mode="clip"), -1)

    @cached_property
    def habits(self) -> Ints:
        """A writer who types half-spaces elsewhere in the passage probably means this space."""
        starts = self.scan.forms.offsets[:-1]
        habits = np.bitwise_or.reduceat(np.append(self.field("habits"), 0), starts)
        return habits[self._passages]

    @cached_property
    def _passages(self) -> Ints:
        return owners(self.scan.forms.offsets)

    @cached_property
    def _is_spaced(self) -> Flags:
        return (self.scan.gaps == Gap.SPACE) | (self.scan.gaps == Gap.SOFT_BREAK)


def _numbered(count: int, numbers: Ints) -> Column:
    """The classifier looks each label up, so a few tokens are better off with one label each."""
    if len(numbers) < count:
        return Column(numbers.tolist(), np.arange(len(numbers)))
    return Column(range(count), numbers)
