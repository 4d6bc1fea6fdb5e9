"""Which tokens the boundary classifier is asked about, and what it is shown about each."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dastur.text.analysis import HABITS, HALF_SPACED, Bond
from dastur.text.arrays import Flags, Ints, following, owners, previous, where
from dastur.text.normaliser import Analyses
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
    graded,
    pair_keys,
)
from dastur.text.segmentation.scanning import Gap, Scan
from dastur.text.segmentation.tokens import Kind
from dastur.text.words import Column, Words

# A passage is colloquial if its words give this many bits of evidence.
COLLOQUIAL_BITS = 4

DECISIONS = ("join", "end")
"""Whether a token joins the one before, and whether it ends a sentence."""

_OWN = ("reading", "word_class")
_STEPS = (-2, -1, 1, 2)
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
    def kinds(self) -> Ints:
        return self.field("kind")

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

    @property
    def suffixes_of_loanwords(self) -> Flags:
        is_latin = self.kinds == Kind.LATIN_WORD
        if not is_latin.any():
            return is_latin
        is_name = is_latin & self.scan.forms.column.flags(str.isalnum)
        return self.field("is_plural_suffix") & previous(is_name) & self._is_spaced

    @property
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
        return np.bincount(self._passages, self.field("speech"))[self._passages] > COLLOQUIAL_BITS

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
        is_word = (kinds >= Kind.WORD) & (kinds <= Kind.NUMBER)
        is_mark = ~is_word & ((kinds != Kind.CONTINUING) | (self.forms["norm"] == ":"))
        gaps = following(self.scan.gaps)
        return {
            "join": joins,
            "end": (is_mark[ids] | (gaps > Gap.SPACE)) & (gaps != Gap.SURE_BREAK),
        }

    def inputs(self, chosen: Ints) -> Words:
        """The chosen tokens with their features, each as a sentence of its own."""
        gaps, own, habits = self.scan.gaps, self.scan.forms.ids[chosen], self._habits(chosen)
        # The last label is that of a token outside the passage.
        fields = {x: Column.of([*self.forms[x].tolist(), ""]) for x in (*_OWN, "neighbour")}
        nearby = dict(zip(_STEPS, self._nearby(chosen), strict=True))
        layers = {name: fields[name].take(own) for name in _OWN}
        layers |= {name: fields[x].take(nearby[step]) for name, (x, step) in _NEARBY.items()}
        gaps_after = np.concatenate([gaps[1:], [Gap.SURE_BREAK]])[chosen]
        layers["gap"] = Column(range(2 * Gap.COUNT), 2 * gaps[chosen] + (habits & HALF_SPACED))
        layers["gap_after"] = Column(range(Gap.COUNT), gaps_after)
        layers["quoted"] = Column(range(2), self._is_quoted(chosen).astype(np.int64))
        layers["habits"] = Column(range(HABITS), habits)
        layers |= {name: Column(range(GRADES), x) for name, x in self._grades(chosen).items()}
        norms = self.norms.take(chosen).compacted()
        return Words(norms.labels, norms.ids, np.arange(len(chosen) + 1), layers)

    def keys(self, right: str, chosen: Ints) -> Ints:
        """For each chosen token, a key for that field of it with the last part before it."""
        ids = self.scan.forms.ids
        return pair_keys(self.forms["last_part"][ids[chosen - 1]], self.forms[right][ids[chosen]])

    @cached_property
    def stem_grades(self) -> Ints:
        chosen, grades = where(self.joinable), np.zeros(len(self.joinable), np.int64)
        [grades[chosen]] = self._graded(self.keys("first_stem", chosen), STEM_PAIR)
        return grades

    def _grades(self, chosen: Ints) -> dict[str, Ints]:
        ids, stems = self.scan.forms.ids, self.stem_grades
        of_pairs = [
            *self._graded(self.keys("first_part", chosen), *WORD_PAIRS),
            *self._graded(self.keys("first_stem", chosen), SPACED_PAIR),
            self._graded(self.forms["last_part"], LEFT_PART)[0][ids[chosen - 1]],
            self._graded(self.forms["first_stem"], RIGHT_PART)[0][ids[chosen]],
            previous(stems)[chosen],
        ]
        names = (*WORD_PAIRS, SPACED_PAIR, LEFT_PART, RIGHT_PART, "pair_before")
        grades = dict(zip(names, np.array(of_pairs) * self.joinable[chosen], strict=True))
        return grades | {STEM_PAIR: stems[chosen], "pair_after": following(stems)[chosen]}

    def _graded(self, keys: Ints, *names: str) -> Ints:
        return graded(keys, *[self.tables.get(name) or PairTable() for name in names])

    def _is_quoted(self, chosen: Ints) -> Flags:
        """Whether the last bracket before each chosen token, in its passage, is an opening one."""
        brackets = self.field("bracket")
        events = where((brackets != 0) | (self.scan.gaps == Gap.SURE_BREAK))
        return brackets[events[events.searchsorted(chosen, "right") - 1]] > 0

    def _nearby(self, chosen: Ints) -> Ints:
        """For each step, the form so far from each chosen token, or -1 outside its passage."""
        offsets, passages = self.scan.forms.offsets, self._passages[chosen]
        places = np.add.outer(_STEPS, chosen)
        inside = (places >= offsets[passages]) & (places < offsets[passages + 1])
        return np.where(inside, self.scan.forms.ids.take(places, mode="clip"), -1)

    def _habits(self, chosen: Ints) -> Ints:
        """A writer who types half-spaces elsewhere in the passage probably means this space."""
        shown = np.concatenate([self.field("habits"), [0]])
        return np.bitwise_or.reduceat(shown, self.scan.forms.offsets[:-1])[self._passages[chosen]]

    @cached_property
    def _passages(self) -> Ints:
        return owners(self.scan.forms.offsets)

    @cached_property
    def _is_spaced(self) -> Flags:
        return (self.scan.gaps == Gap.SPACE) | (self.scan.gaps == Gap.SOFT_BREAK)
