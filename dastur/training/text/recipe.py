"""The settings of the text layer's training."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from dastur.training.run import RecipeTable, TaggerRecipe


class TextSource(RecipeTable):
    path: str
    raw: bool = False
    """JSON Lines, rather than a labelled corpus."""
    tasks: list[str] = []
    """Which of the splitter's decisions to train on it, if not all."""
    pairs: Literal["treebank", "edited", "web", "news"] | None = None
    """The table that counts its pairs of words. It is `web` for raw text, or else `edited`."""
    copies: PositiveInt = 1
    """How many copies to make of it, each with other typing errors."""
    share: PositiveFloat = 1


class TextRecipe(RecipeTable):
    """What the lexicon and the splitter are trained on."""

    treebanks: list[str]
    word_list: str
    verb_stems: list[str]
    train: list[TextSource]
    dev: list[TextSource]
    formal: list[str] = []
    """Raw edited text, whose words are counted with those of the labelled corpora."""
    informal: list[str] = []
    """Raw colloquial text, whose words are counted apart."""
    vocabulary: list[str] = []
    """More raw text, which only helps to choose the precomputed forms."""
    precomputed_forms: int = 0
    """How many of the commonest forms to analyse ahead of time."""
    splitter: TaggerRecipe
