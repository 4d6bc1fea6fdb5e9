"""The choices that the Python call, the commands and the Beam transforms share."""

from collections.abc import Collection
from typing import Literal

from dastur.errors import DasturError

Device = Literal["auto", "cpu", "cuda"]
SentenceMode = Literal["lines", "unwrap", "none"]

LAYER_COLUMNS = {
    "pos": ("upos", "xpos", "feats"),
    "lemma": ("lemma",),
    "morphology": ("prefix", "stem", "variation", "suffix"),
    "ezafe": ("ezafe",),
    "tree": ("head", "deprel"),
    "roles": ("role", "phrase_role"),
    "formal": ("formal",),
    "lexeme": ("lexeme",),
    "entities": ("entity",),
}
LAYERS = tuple(LAYER_COLUMNS)


def check_layers(layers: Collection[str]) -> tuple[str, ...]:
    """The layers in their standard order."""
    if unknown := set(layers) - set(LAYERS):
        raise DasturError(f"There is no layer {min(unknown)!r}. Choose from {', '.join(LAYERS)}.")
    return tuple(layer for layer in LAYERS if layer in layers)
