"""What the text layer knows about words. A model learns it and passes it in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

from dastur.text.letters import HALF_SPACE
from dastur.text.morphology import affixes
from dastur.text.morphology.verbs import Verb, Verbs

# No word is this long. Anything longer is left unanalysed, so no input costs more than linear time.
LONGEST_WORD = 40

_SUFFIX_ENDS = {x[start:] for x in affixes.NOMINAL_SUFFIXES for start in range(len(x) + 1)}


@dataclass(frozen=True)
class Lexicon:
    bases: frozenset[str]
    """Uninflected words other than verbs."""
    attested: Mapping[str, int]
    """Words that careful writers use, with their frequencies."""
    verb_stems: Sequence[Verb]
    """Most frequent first."""
    respellings: Mapping[str, str]
    """From a word without its half-spaces to the word with them."""
    first_parts: Mapping[str, float]
    last_parts: Mapping[str, float]
    """How often a rare word that begins, or ends, in this way is a compound."""

    @classmethod
    def from_json(cls, tables: Mapping[str, Any]) -> Self:
        verbs = [Verb(*verb) for verb in tables["verb_stems"]]
        return cls(**{**tables, "bases": frozenset(tables["bases"]), "verb_stems": verbs})

    def to_json(self) -> dict[str, Any]:
        tables = {field.name: getattr(self, field.name) for field in fields(self)}
        return tables | {"bases": sorted(self.bases)}

    @cached_property
    def verbs(self) -> Verbs:
        return Verbs(self.verb_stems)

    def knows(self, word: str) -> bool:
        return word in self.attested or word in self.bases


def nominal_splits(word: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a word into a stem and the suffixes of a noun, longest stem first.

    No cut leaves a lone letter beside a half-space: مرحله‌ای is not مرحل and های.
    """
    for cut in range(len(word) - 1, 1, -1):
        suffix = word[cut:].replace(HALF_SPACE, "")
        if suffix not in _SUFFIX_ENDS:
            return
        if suffix in affixes.NOMINAL_SUFFIXES:
            stem, near = word[:cut], word[cut - 2 : cut] + word[cut + 1 : cut + 2]
            if HALF_SPACE not in near and affixes.can_follow(stem, suffix):
                yield stem, suffix
