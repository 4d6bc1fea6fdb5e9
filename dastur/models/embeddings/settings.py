"""How vectors are learned. Help texts import this, so it imports nothing slow."""

from dataclasses import dataclass
from typing import Literal, get_args

Method = Literal["cbow", "skipgram", "fasttext", "glove"]
METHODS = get_args(Method)

Unit = Literal["word", "lemma", "morphology"]
UNIT_LAYERS = {"word": (), "lemma": ("lemma",), "morphology": ("morphology",)}


@dataclass(frozen=True, kw_only=True)
class EmbeddingSettings:
    """The window and the epochs are those of Passban et al. 2016.

    Attributes:
        plain: Train with gensim's own settings, and leave the vectors as trained, as papers do.
    """

    method: Method = "cbow"
    size: int = 100
    window: int = 10
    epochs: int = 10
    min_count: int = 5
    seed: int = 1
    plain: bool = False
