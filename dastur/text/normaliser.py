"""The standard spelling and the morphology of a word, as far as its form alone decides them."""

from functools import partial
from typing import NamedTuple

from dastur.text.half_spaces import mend
from dastur.text.lexicon import Lexicon
from dastur.text.morphology.analysis import Analysis, analyse
from dastur.text.precomputed import FormFunction, FormTable
from dastur.text.spelling import has_written_ezafe, standardise
from dastur.text.words import Column, Words


class Spelling(NamedTuple):
    norm: str
    written_ezafe: bool


class Normaliser:
    def __init__(self, lexicon: Lexicon, table: FormTable | None = None) -> None:
        self.lexicon, self.table = lexicon, table or FormTable()
        self.spell = FormFunction(self._spell, Spelling, self.table)
        self.analyse = FormFunction(
            partial(analyse, lexicon=lexicon), Analysis, self.table, exact=True
        )

    def normalise(self, form: str) -> str:
        """The likeliest norm. In context, the splitter may leave a doubtful word unmended."""
        return self.spell(form).norm

    def morphology(self, words: Words) -> dict[str, Column]:
        """The four parts of each word."""
        parts = self.analyse.columns(words.vocabulary)
        return {name: Column(part.tolist(), words.ids) for name, part in parts.items()}

    def annotations(self, words: Words) -> dict[str, Column]:
        return {"morphology": words.column.map(lambda word: self.analyse(word).annotation).merged()}

    def _spell(self, form: str) -> Spelling:
        norm = mend(standardise(form), self.lexicon)
        return Spelling(norm, has_written_ezafe(form, norm))
