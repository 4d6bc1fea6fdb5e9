"""The lemma of a word that has no context, as a word of a query or a pattern has none."""

from dastur.text.lexicon import LONGEST_WORD
from dastur.text.morphology.colloquial import formal_word
from dastur.text.morphology.nominals import COMPARATIVES_ONLY, noun_lemma
from dastur.text.morphology.plurals import BROKEN
from dastur.text.morphology.verbs import Conjugation
from dastur.text.morphology.word_classes import WordClasses
from dastur.text.normaliser import Normaliser
from dastur.text.spelling import is_persian


class Stemmer:
    """Its methods take words in standard spelling. A listed word is taken to be uninflected."""

    def __init__(self, normaliser: Normaliser, classes: WordClasses) -> None:
        self.normaliser, self._classes = normaliser, classes
        self._lexicon = normaliser.lexicon

    def as_verb(self, word: str) -> Conjugation | None:
        if word in self._lexicon.bases:
            return None
        return next(iter(self._lexicon.verbs.readings(word)), None)

    def past_stem(self, infinitive: str) -> str | None:
        return self._lexicon.verbs.lemma_of_infinitive(infinitive)

    def stem(self, word: str) -> str:
        """The lemma of a word that is no verb, in formal Persian."""
        if len(word) > LONGEST_WORD or not is_persian(word):
            return word
        if formal := formal_word(word, self._classes):
            word = formal.host
        if word in self._lexicon.bases or word in COMPARATIVES_ONLY:
            return BROKEN.get(word, word)
        lemma = noun_lemma(word, True, self._classes)
        if lemma != word or self._classes.frequency(word):
            return lemma
        return self.normaliser.analyse(word).stem
