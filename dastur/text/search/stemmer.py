"""The lemma of a word that has no context, as a word of a query or a pattern has none."""

from dataclasses import dataclass

from dastur.text.analysis import likeliest
from dastur.text.cache import cached
from dastur.text.lexicon import standard_spelling
from dastur.text.morphology.readings import Reading
from dastur.text.morphology.verb_forms import Conjugation
from dastur.text.normaliser import Normaliser


@dataclass
class Stemmer:
    """Its methods take words in standard spelling."""

    normaliser: Normaliser

    def __post_init__(self) -> None:
        self._reading = cached(self._likeliest)

    def as_verb(self, word: str) -> Conjugation | None:
        return self._reading(word).verb

    def past_stem(self, infinitive: str) -> str | None:
        return self.normaliser.analyser.verbs.lemma_of_infinitive(infinitive)

    def stem(self, word: str) -> str:
        return self._reading(word).lemma

    def respelt(self, word: str) -> str:
        """With the one spelling that all those of its stem share."""
        stem = self._reading(word).stem
        return word.replace(stem, standard_spelling(stem), 1)

    def _likeliest(self, word: str) -> Reading:
        return likeliest(self.normaliser.analyser.readings(word), word)
