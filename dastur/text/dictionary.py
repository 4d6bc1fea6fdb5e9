"""A user's own words, and finding them among the tokens of a text."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dastur.text.arrays import Flags, following
from dastur.text.cache import cached
from dastur.text.letters import HALF_SPACE
from dastur.text.morphology.suffixes import is_suffixes
from dastur.text.morphology.verb_forms import DURATIVE
from dastur.text.segmentation.assembly import Proposal
from dastur.text.segmentation.tokens import tokenise
from dastur.text.spelling import standardise
from dastur.text.words import Column


class DictionaryEntry(NamedTuple):
    form: str
    norm: str
    lemma: str | None
    upos: str | None
    entity: str | None
    """The type of name that it is, or O for none."""


class DictionaryMatcher:
    """Matches a form whatever keyboard typed it, and with a space in place of a half-space."""

    def __init__(self, entries: Iterable[DictionaryEntry]) -> None:
        self._standardise = cached(standardise)
        self._by_spelling: dict[str, DictionaryEntry] = {}
        self._by_parts: dict[str, DictionaryEntry] = {}
        self._beginnings: set[str] = set()
        for entry in entries:
            parts = _parts(entry.form)
            self._by_spelling[standardise(entry.form)] = entry
            self._by_parts[HALF_SPACE.join(parts)] = entry
            self._beginnings.update(HALF_SPACE.join(parts[:n]) for n in range(1, len(parts)))

    def protect(self, proposal: Proposal, allowed: Flags) -> tuple[Proposal, Flags]:
        """Make one word of each match among the allowed tokens, and say which tokens those are."""
        spellings = proposal.forms.column.map(self._standardise)
        starts = spellings.flags(lambda x: x in self._by_spelling or x in self._beginnings)
        offsets, labels, ids = proposal.tokens.offsets, spellings.labels, spellings.ids
        joins, matched = np.append(proposal.joins, False), np.zeros(len(allowed), bool)
        # کتاب ها is still one word, although the dictionary has only کتاب.
        inflects = joins[:-1] & spellings.flags(is_suffixes)
        inflects[1:] |= joins[1:-1] & spellings.flags(DURATIVE.__contains__)[:-1]
        takes_suffix = following(inflects)
        done = 0
        for first in np.flatnonzero(starts & allowed & ~inflects).tolist():
            end = offsets[np.searchsorted(offsets, first, "right")]
            length = first >= done and self._longest(labels[ids[i]] for i in range(first, end))
            if length:
                done = first + length
                joins[first], joins[first + 1 : done] = False, True
                if not takes_suffix[done - 1]:
                    joins[done], matched[first:done] = False, True
        return replace(proposal, joins=joins[:-1]), matched

    def entries(self, forms: Column, clitics: Flags) -> Column:
        """The entry of each word, or None. A clitic that is spelt like a form is not that word."""
        entries = [*map(self._entry, forms.labels), None]
        return Column(entries, np.where(clitics, len(entries) - 1, forms.ids))

    def _entry(self, form: str) -> DictionaryEntry | None:
        entry = self._by_spelling.get(self._standardise(form))
        if entry is None and len(form.split()) > 1:
            return self._by_parts.get(HALF_SPACE.join(_parts(form)))
        return entry

    def _longest(self, spellings: Iterable[str]) -> int:
        """How many of these tokens make the longest form that starts with the first."""
        key, longest = "", 0
        for count, spelling in enumerate(spellings, 1):
            key = f"{key}{HALF_SPACE}{spelling}" if key else spelling
            if key in (self._by_parts if count > 1 else self._by_spelling):
                longest = count
            if key not in self._beginnings:
                break
        return longest


def in_standard_letters(text: str) -> str:
    """With Persian letters and digits. Its spaces stay where they are."""
    return " ".join(map(standardise, text.split()))


def _parts(form: str) -> list[str]:
    runs = form.replace(HALF_SPACE, " ").split()
    return [standardise(run[start:end]) for run in runs for start, end in tokenise(run)]
