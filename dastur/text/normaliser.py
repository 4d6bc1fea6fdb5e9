"""All that a word's form alone decides, worked out once and remembered."""

from functools import partial

from dastur.text.arrays import transposed
from dastur.text.cache import cached
from dastur.text.half_spaces import mend
from dastur.text.lexicon import Lexicon
from dastur.text.morphology.analysis import Analysis, analyse
from dastur.text.spelling import standardise
from dastur.text.words import Column, Words


class Normaliser:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.normalise = cached(lambda form: mend(standardise(form), lexicon))
        self.analyse = cached(partial(analyse, lexicon=lexicon))

    def morphology(self, words: Words) -> dict[str, Column]:
        """The four parts of each word."""
        parts = transposed([*map(self.analyse, words.vocabulary)], len(Analysis._fields))
        return {
            name: Column(part, words.ids)
            for name, part in zip(Analysis._fields, parts, strict=True)
        }

    def annotations(self, words: Words) -> dict[str, Column]:
        return {"morphology": words.column.map(lambda word: self.analyse(word).annotation).merged()}
