"""The stems of Persian: those that training counted, and over them the rows of data/."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import log2
from typing import NamedTuple

from dastur.text.data import rows
from dastur.text.letters import HALF_SPACE

# No word is this long. Anything longer is left unanalysed, so no input costs more than linear time.
LONGEST_WORD = 40

# A cost is a negative logarithm of a probability, in bits. This is that of a word seen once.
SEEN_ONCE = 23.0
# What each later lemma in a row of words.tsv adds to the cost of the one before.
LESS_LIKELY = 2.0
# What each later row for the same word in irregular.tsv adds.
LATER_ROW = 1.5
# What it costs to write a word as it is spoken, in writing and in speech.
AS_SPOKEN = (13.0, 0.5)


class Stem(NamedTuple):
    """An uninflected word other than a verb, or a plural that no suffix explains."""

    norm: str
    formal: str
    lemma: str
    upos: str
    in_writing: float
    in_speech: float
    is_plural: bool = False


class Reviewed(NamedTuple):
    """A row of data/words.tsv."""

    lemmas: list[str]
    upos: list[str]


@dataclass(frozen=True)
class Lexicon:
    costs: Mapping[str, Mapping[str, float]]
    """For each stem, its cost in each class that it has. X is an unknown class."""
    written: Mapping[str, int]
    """The frequencies of words in edited text, commonest first."""
    spoken: Mapping[str, int]
    """The same in colloquial text."""
    verbs: Sequence[Sequence[str]] = ()
    """The past and present stems of verbs that data/verbs.tsv may lack."""
    compounds: Mapping[str, str] = field(default_factory=dict)
    """From a compound without its half-spaces to its usual spelling with them."""
    phrases: Mapping[str, int] = field(default_factory=dict)
    """Pairs of words as they look when typed with no space, and the length of the first."""

    def frequency(self, word: str) -> int:
        return self.written.get(word, 0) + self.spoken.get(word, 0)

    def knows(self, word: str) -> bool:
        return word in self.written or word in self.costs

    def lists(self, stem: str) -> bool:
        return stem in self.costs or stem in self.compounds or stem in _rows()

    def chattiness(self, word: str) -> float:
        """How much more colloquial text uses a word than edited text does, in bits."""
        written, spoken = self.sizes
        return log2(
            (self.spoken.get(word, 0) + 1) / (self.written.get(word, 0) * spoken / written + 1)
        )

    def stems(self, spelling: str) -> list[Stem]:
        """What a spelling stands for, if it is a listed stem, formal or colloquial."""
        if not self.lists(spelling):
            return []
        norm = spelling if spelling in reviewed_words() else self.compounds.get(spelling, spelling)
        spoken = spoken_stems().get(spelling, ())
        stems = [] if spelling in only_irregular() else self._formal_stems(norm)
        least = min((self._cost_of(*row) for row in spoken), default=0)
        for row, (formal, upos) in enumerate(spoken):
            written, said = (least + LATER_ROW * row + register for register in AS_SPOKEN)
            stems.append(Stem(spelling, formal, _lemma_of(formal), upos, written, said))
        return stems

    def _cost_of(self, formal: str, upos: str) -> float:
        """Of a word or a phrase that an irregular one stands for."""
        known = self.costs.get(formal, {}).get(upos)
        return known or min(self.cost_by_count(formal), SEEN_ONCE - 8)

    def cost_by_count(self, word: str) -> float:
        return SEEN_ONCE - log2(self.frequency(word) + 1)

    def _formal_stems(self, word: str) -> list[Stem]:
        costs, lemma = self.costs.get(word, {}), standard_spelling(word)
        if reviewed := reviewed_words().get(word):
            costs = {
                upos: self.cost_by_count(word) + LESS_LIKELY * (rank + 2 * place)
                for rank, own in enumerate(reviewed.lemmas)
                for place, upos in enumerate(reviewed.upos or costs or ["X"])
                if own == word
            }
        stems = [Stem(word, word, lemma, upos, cost, cost) for upos, cost in costs.items()]
        if not (plural := plurals().get(word)):
            return stems
        cost = self.cost_by_count(word)
        as_plural = Stem(word, word, plural.singular, "NOUN", cost, cost, True)
        as_singular = stems or [as_plural._replace(lemma=lemma, is_plural=False)]
        return [as_plural, *as_singular] if plural.is_homograph else [as_plural]

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """How many words of edited and of colloquial text were counted."""
        return sum(self.written.values()) + 1, sum(self.spoken.values()) + 1


class Plural(NamedTuple):
    singular: str
    is_homograph: bool


@cache
def plurals() -> dict[str, Plural]:
    """A plural in ا is also found with a final ء, and one with ئ also with ی."""
    return {
        spelling: Plural(standard_spelling(singular), bool(homograph))
        for plural, singular, homograph in rows("plurals")
        for spelling in (plural, plural.replace("ائ", "ای"), plural + "ء" * plural.endswith("ا"))
    }


@cache
def reviewed_words() -> dict[str, Reviewed]:
    return {
        word: Reviewed(lemmas.split() or [word], upos.split())
        for word, upos, lemmas in rows("words")
    }


@cache
def spoken_stems() -> dict[str, list[tuple[str, str]]]:
    """From an irregular word without clitics to each formal word that it may be, and its class."""
    stems = defaultdict(list)
    for written, formal, upos, *_ in rows("irregular"):
        if "+" not in written:
            stems[written].append((formal, upos))
    return dict(stems)


@cache
def only_irregular() -> frozenset[str]:
    """The irregular words that no formal word is spelt like."""
    table = [
        (written.replace("+", ""), homograph) for written, _, _, homograph, _ in rows("irregular")
    ]
    return frozenset({word for word, _ in table} - {word for word, homograph in table if homograph})


@cache
def _rows() -> frozenset[str]:
    return frozenset([*plurals(), *reviewed_words(), *spoken_stems()])


def _lemma_of(formal: str) -> str:
    """The lemma of a formal stem. That of a phrase is its first word's."""
    word = formal.partition(" ")[0]
    if word in plurals():
        return plurals()[word].singular
    reviewed = reviewed_words().get(word)
    return standard_spelling(reviewed.lemmas[0] if reviewed else word)


def standard_spelling(word: str) -> str:
    """The one spelling that the lemmas of all a word's accepted spellings have."""
    if known := _variants().get(word):
        return known
    if HALF_SPACE in word:
        return HALF_SPACE.join(map(standard_spelling, word.split(HALF_SPACE)))
    if word.endswith(("ائی", "وئی")):
        return f"{word[:-2]}یی"
    return f"{word[:-1]}ه" if word.endswith("ة") else word


@cache
def _variants() -> dict[str, str]:
    return {other: standard for standard, others in rows("variants") for other in others.split()}
