"""What the blocks of a network have in common, and the kinds that a recipe can name."""

from collections.abc import Sequence
from inspect import signature
from pkgutil import resolve_name
from typing import Any

from torch import Tensor, nn

from dastur.errors import DasturError
from dastur.models.device import Place
from dastur.models.settings import Settings
from dastur.text.words import Words

# By name, so that transformers and gensim load only for the models that use them.
KINDS = {
    "hashed": "embedders.letters:HashedAffixes",
    "char-cnn": "embedders.letters:CharacterCnn",
    "pieces": "embedders.pieces:Pieces",
    "vectors": "embedders.vectors:Vectors",
    "bilstm": "encoders:BiLstm",
    "convolutions": "encoders:GatedConvolutions",
    "window": "encoders:WindowPerceptron",
    "encoder": "pretrained.encoders:Encoder",
    "frozen-encoder": "pretrained.encoders:FrozenEncoder",
    "adapted-encoder": "pretrained.adapters:AdaptedEncoder",
    "softmax": "heads.labels:Softmax",
    "spans": "heads.labels:Spans",
    "tree": "heads.tree:Biaffine",
    "decoder": "heads.decoder:AttentiveDecoder",
}

Prepared = tuple[Settings, dict[str, Tensor]]


class Block(nn.Module):
    size: int
    """The width of the vectors that it gives."""

    @classmethod
    def prepare(cls, corpora: Sequence[Words], *_: Any, **recipe: Any) -> Prepared:
        """Turn a recipe's settings into the constructor's, and any pretrained weights.

        The results are saved, so a trained model needs neither corpora nor downloads.
        """
        return recipe, {}

    def trained(self, words: Words) -> None:
        """Take any measurements on the training text that `loaded` will need."""

    def loaded(self, device: Place) -> None:
        """Get ready to predict, once the weights are in. It will not be trained again."""


def prepare(recipe: Settings, corpora: Sequence[Words]) -> Prepared:
    kind, options = _split(recipe)
    settings, weights = _call(kind, _class(kind).prepare, corpora, **options)
    return {"kind": kind} | settings, weights


def build(settings: Settings, *arguments: Any) -> Any:
    kind, options = _split(settings)
    return _call(kind, _class(kind), *arguments, **options)


def _split(settings: Settings) -> tuple[str, Settings]:
    options = dict(settings)
    return options.pop("kind", ""), options


def _class(kind: str) -> type[Block]:
    if kind not in KINDS:
        raise DasturError(f"The recipe names a block {kind!r}. Choose from {', '.join(KINDS)}.")
    return resolve_name(f"dastur.models.neural.{KINDS[kind]}")


def _call(kind: str, function: Any, *arguments: Any, **options: Any) -> Any:
    try:
        signature(function).bind(*arguments, **options)
    except TypeError as error:
        raise DasturError(f"The recipe's settings for {kind} are wrong: {error}.") from None
    return function(*arguments, **options)
