"""What the text layer knows about words. It is counted in training and stored in a model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

from dastur.text.cache import cached
from dastur.text.letters import HALF_SPACE
from dastur.text.morphology import affixes
from dastur.text.morphology.verbs import Conjugation, Verb, Verbs

# No word is this long. Anything longer is left unanalysed, so no input costs more than linear time.
LONGEST_WORD = 40

_SUFFIX_ENDS = {x[start:] for x in affixes.NOMINAL_SUFFIXES for start in range(len(x) + 1)}


@dataclass(frozen=True)
class Lexicon:
    bases: frozenset[str]
    """Uninflected words other than verbs."""
    attested: Mapping[str, int]
    """Words that careful writers use, with their frequencies, commonest first."""
    verb_stems: Sequence[Verb]
    """Most frequent first."""
    respellings: Mapping[str, str]
    """From a word without its half-spaces to the word with them."""
    first_parts: Mapping[str, float]
    last_parts: Mapping[str, float]
    """How often a rare word that begins, or ends, in this way is a compound."""
    classes: Mapping[str, str] = field(default_factory=dict)
    """The commonest UPOS of a word."""
    informal: Mapping[str, int] = field(default_factory=dict)
    """The frequencies of words in colloquial text."""
    phrases: Mapping[str, int] = field(default_factory=dict)
    """Pairs of words as they look when typed with no space, and the length of the first."""

    @classmethod
    def from_json(cls, tables: Mapping[str, Any]) -> Self:
        verbs = [Verb(*verb) for verb in tables["verb_stems"]]
        return cls(**{**tables, "bases": frozenset(tables["bases"]), "verb_stems": verbs})

    def to_json(self) -> dict[str, Any]:
        tables = {each.name: getattr(self, each.name) for each in fields(self)}
        return tables | {"bases": sorted(self.bases), "verb_stems": [*map(list, self.verb_stems)]}

    @cached_property
    def verbs(self) -> Verbs:
        return Verbs(self.verb_stems)

    @cached_property
    def verb_readings(self) -> Callable[[str], list[Conjugation]]:
        """Cached, as the splitter asks several times about each new word."""
        return cached(self.verbs.readings)

    def knows(self, word: str) -> bool:
        return word in self.attested or word in self.bases

    def frequency(self, word: str) -> int:
        """In careful and in colloquial text together."""
        return self.attested.get(word, 0) + self.informal.get(word, 0)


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
