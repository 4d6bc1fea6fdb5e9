"""The standard spelling and the morphology of a word, as far as its form alone decides them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from dastur.text.analysis import FormAnalyser
from dastur.text.arrays import transposed, where
from dastur.text.cache import cached
from dastur.text.lexicon import Lexicon
from dastur.text.morphology.analyser import Analyser
from dastur.text.morphology.readings import Parts
from dastur.text.morphology.tags import TAG_LAYERS, Tag
from dastur.text.precomputed import Analyses, FormTable, key_of
from dastur.text.words import Column, Words


class Normaliser:
    def __init__(self, lexicon: Lexicon, table: FormTable | None = None) -> None:
        self.lexicon, self.table = lexicon, table or FormTable()
        self.analyser = Analyser(lexicon)
        self.analyse = cached(FormAnalyser(self.analyser))
        self._last: tuple[Sequence[str], Analyses] | None = None

    def analyses(self, forms: Sequence[str]) -> Analyses:
        """Several steps in a row ask about one vocabulary, so the last answer is kept."""
        if (last := self._last) and last[0] is forms:
            return last[1]
        rows = self.table.rows(forms)
        new = [self.analyse(key_of(forms[i])) for i in where(rows < 0).tolist()]
        self._last = last = forms, Analyses(self.table, rows, new)
        return last[1]

    def precomputed(self, forms: Iterable[str]) -> FormTable:
        keys = sorted(forms)
        return FormTable.of(keys, Normaliser(self.lexicon).analyses(keys))

    def normalise(self, form: str) -> str:
        """The likeliest norm. In context, the splitter may choose another."""
        return self.analyse(form).norm

    def morphology(self, words: Words) -> dict[str, Column]:
        """The four parts of each word."""
        analyses = self.analyses(words.vocabulary)
        return {name: Column(analyses[name].tolist(), words.ids) for name in Parts._fields}

    def annotations(self, words: Words) -> dict[str, Column]:
        parts = (column.labels for column in self.morphology(words).values())
        labels = [each.annotation for each in map(Parts, *parts)]
        return {"morphology": Column(labels, words.ids).merged()}

    def tag_layers(self, words: Words) -> dict[str, Column]:
        """The three parts of each tag. A verb's form says whether it is negated."""
        labels, ids, confidence = words.layers["tag"]
        ids = 3 * ids + 1 + self.analyses(words.vocabulary)["polarity"][words.ids]
        parts = zip(TAG_LAYERS, _parts_by_polarity(tuple(labels)), strict=True)
        return {layer: Column(each, ids, confidence) for layer, each in parts}


@lru_cache(16)
def _parts_by_polarity(labels: tuple[str, ...]) -> list[list[str]]:
    """For each tag in turn, its parts where the word's polarity is -1, 0 and 1."""
    tags = [
        tag.with_polarity(polarity < 0) if polarity and tag.has_polarity else tag
        for tag in map(Tag.of, labels)
        for polarity in (-1, 0, 1)
    ]
    return transposed(tags, len(TAG_LAYERS))
