"""A model's taggers as processors."""

import re
from collections.abc import Callable, Collection
from functools import partial

from dastur.models.chain import Labeller, Processor
from dastur.models.device import Place
from dastur.models.folder import Component, Location, ModelFolder, folders_of
from dastur.models.settings import Settings
from dastur.models.taggers import Tagger, layers_of
from dastur.text.arrays import where
from dastur.text.morphology.tags import Tag, with_clitics_spelt_out
from dastur.text.words import Column, Words, applied

# The components that hold a model's taggers. A later one overrides an earlier one.
TAGGERS = ("helper", "tagger")
# Punctuation and emoji. The signs of percent, degree and money are read as nouns.
_MARK = re.compile(r"(?:_|[^\w%٪°$€£﷼])+")
_MARK_LABELS = {"tag": Tag("PUNCT", "DELM").label, "ezafe": False, "deprel": "punct"}
# A mark may be the root, and a user's corpus may have tags of its own for marks.
_FIT_FOR_MARKS = ("root", "PUNCT", "SYM")


def tagger_processors(model: Location, device: Place) -> list[Processor]:
    """The bundled model's, and then those of `model`, which take over their layers."""
    return [
        tagger_processor(folder.settings(name), partial(folder.read, name), device)
        for folder in reversed(folders_of(model))
        for name in TAGGERS
        if name in folder
    ]


def has_transformer(model: Location) -> bool:
    folder = ModelFolder(model)
    shapes = (folder.settings(name).get("shape") for name in TAGGERS if name in folder)
    return any(x["encoder"] or x["context"]["kind"] == "encoder" for x in shapes if x)


def tagger_processor(settings: Settings, read: Callable[[], Component], device: Place) -> Processor:
    tasks = settings["tasks"]

    def load(layers: Collection[str]) -> Labeller:
        wanted = [task for task in tasks if set(layers_of(task)) & set(layers)]
        tagger = Tagger.load(read(), device)
        return lambda words: _with_marks(tagger.tag(with_clitics_spelt_out(words), wanted), words)

    gives = settings.get("gives") or [x for task in tasks for x in layers_of(task)]
    return Processor(settings["inputs"], gives, load)


def _with_marks(columns: dict[str, Column], words: Words) -> dict[str, Column]:
    """No corpus holds every mark, so each is given the labels that all marks have."""
    at = where(words.column.flags(lambda word: not word.isalpha() and _MARK.fullmatch(word)))
    for layer, label in _MARK_LABELS.items():
        if layer in columns and label in (column := columns[layer]).labels:
            unfit = applied(lambda x: not str(x).startswith(_FIT_FOR_MARKS), column.take(at))
            column.ids[at[unfit.flags()]] = column.labels.index(label)
    return columns
