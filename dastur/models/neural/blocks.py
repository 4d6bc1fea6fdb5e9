"""What the blocks of a network have in common, and the kinds that a recipe can name."""

from collections.abc import Sequence
from inspect import signature
from pkgutil import resolve_name
from typing import Any

import torch
from torch import Tensor, nn

from dastur.errors import DasturError
from dastur.models.device import Place
from dastur.models.folder import Settings
from dastur.text.words import Words

# By name, so that transformers and gensim load only for the models that use them.
KINDS = {
    "hashed": "embedders:HashedAffixes",
    "char-cnn": "embedders:CharacterCnn",
    "pieces": "embedders:Pieces",
    "vectors": "embedders:Vectors",
    "bilstm": "contexts:BiLstm",
    "convolutions": "contexts:GatedConvolutions",
    "window": "contexts:WindowPerceptron",
    "encoder": "pretrained.encoders:Encoder",
    "frozen-encoder": "pretrained.encoders:FrozenEncoder",
    "adapted-encoder": "pretrained.encoders:AdaptedEncoder",
    "softmax": "heads:Softmax",
    "spans": "heads:Spans",
    "tree": "heads:Biaffine",
    "decoder": "heads:AttentiveDecoder",
}

Prepared = tuple[Settings, dict[str, Tensor]]


class Block(nn.Module):
    size: int
    """The width of the vectors that it gives."""
    dropout: float = 0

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

    def dropped(self, states: Tensor) -> Tensor:
        """Dropout with one mask a sentence, which regularises better and draws fewer numbers."""
        if not self.training or not self.dropout:
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), self.dropout)


def prepare(recipe: Settings, corpora: Sequence[Words]) -> Prepared:
    settings, weights = _call(_class(recipe).prepare, recipe, corpora)
    return {"kind": recipe["kind"]} | settings, weights


def build(settings: Settings, *arguments: Any) -> Any:
    return _call(_class(settings), settings, *arguments)


def _class(settings: Settings) -> type[Block]:
    if (kind := settings.get("kind", "")) not in KINDS:
        raise DasturError(f"The recipe names a block {kind!r}. Choose from {', '.join(KINDS)}.")
    return resolve_name(f"dastur.models.neural.{KINDS[kind]}")


def _call(function: Any, settings: Settings, *arguments: Any) -> Any:
    options = dict(settings)
    kind = options.pop("kind")
    try:
        signature(function).bind(*arguments, **options)
    except TypeError as error:
        raise DasturError(f"The recipe's settings for {kind} are wrong: {error}.") from None
    return function(*arguments, **options)
