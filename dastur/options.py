"""The choices that the Python call, the commands and the Beam transforms share."""

from collections.abc import Collection, Iterable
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


def check_layers(layers: Collection[str] | str) -> tuple[str, ...]:
    """The layers in their standard order. A string names them with commas, as `--layers` does."""
    if not isinstance(layers, Iterable):
        raise DasturError(f"layers is a list such as ['pos', 'ezafe'], not {layers!r}.")
    names = layers.replace(",", " ").split() if isinstance(layers, str) else [*layers]
    if unknown := [name for name in names if name not in LAYERS]:
        raise DasturError(f"There is no layer {unknown[0]!r}. Choose from {', '.join(LAYERS)}.")
    return tuple(layer for layer in LAYERS if layer in names)
