"""Persian annotation, from raw text to documents, Arrow and Parquet."""

from __future__ import annotations

from collections.abc import Collection
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING

from dastur.errors import DasturError
from dastur.options import LAYERS, Device, SentenceMode

if TYPE_CHECKING:
    from dastur.models.annotator import Annotator
    from dastur.models.annotator.documents import Document, Sentence
    from dastur.models.annotator.words import Span, Word
    from dastur.models.dictionary import Dictionary
    from dastur.storage.dataset.snapshot import read
    from dastur.storage.schema import SCHEMA

__version__ = "0.3.0"
__all__ = [
    "SCHEMA",
    "Annotator",
    "DasturError",
    "Document",
    "Sentence",
    "Span",
    "Word",
    "load",
    "read",
]

# These are imported when they are first named, so that `dastur --help` needs no NumPy.
_HOMES = {
    "Annotator": "dastur.models.annotator",
    "Document": "dastur.models.annotator.documents",
    "Sentence": "dastur.models.annotator.documents",
    "Span": "dastur.models.annotator.words",
    "Word": "dastur.models.annotator.words",
    "SCHEMA": "dastur.storage.schema",
    "read": "dastur.storage.dataset.snapshot",
}


def load(
    model: str | PathLike[str] | None = None,
    *,
    device: Device = "auto",
    layers: Collection[str] | str = LAYERS,
    sentences: SentenceMode = "lines",
    dictionary: str | PathLike[str] | Dictionary | None = None,
) -> Annotator:
    """Load a bundled model, or the one in a folder or at an fsspec URL.

    Args:
        model: "fast" (the default), "accurate", or a folder from `dastur train`.
        device: "cpu", "cuda", or "auto" for a GPU where there is one and it helps.
        layers: The layers to fill. The fields of the others are None.
        sentences: What ends a sentence, besides its punctuation. "lines": any line break.
            "unwrap": a blank line. "none": a document is one sentence, whatever it holds.
        dictionary: A CSV or TSV of your own words, with the column `form` and any of `norm`,
            `lemma`, `upos` and `entity`.
    """
    from dastur.models.annotator import Annotator

    return Annotator(
        model, device=device, layers=layers, sentences=sentences, dictionary=dictionary
    )


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'dastur' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
