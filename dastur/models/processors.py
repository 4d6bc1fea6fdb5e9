"""Processors, which each need some layers and give others, and those of a model."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from graphlib import TopologicalSorter
from types import MappingProxyType

from dastur.errors import DasturError
from dastur.models.device import Place
from dastur.models.folder import TAGGERS, Component, Location, Settings, folders_of
from dastur.models.taggers import Tagger, layers_of
from dastur.models.text_layer import load_lemmatiser
from dastur.text.arrays import where
from dastur.text.morphology.lemmas import LEMMA_NEEDS
from dastur.text.morphology.readings import Parts
from dastur.text.morphology.tags import TAG_LAYERS, Tag, with_clitics_spelt_out
from dastur.text.normaliser import Normaliser
from dastur.text.syntax.lexemes import LEXEME_LAYERS, LEXEME_NEEDS, read_lexemes
from dastur.text.syntax.roles import ROLE_NEEDS, read_roles
from dastur.text.words import Column, Words, applied

Labeller = Callable[[Words], Mapping[str, Column]]
Corrections = Mapping[str, Callable[[Column], Column]]
NO_CORRECTIONS: Corrections = MappingProxyType({})

# Punctuation and emoji. The signs of percent, degree and money are read as nouns.
_MARK = re.compile(r"(?:_|[^\w%٪°$€£﷼])+")
_MARK_LABELS = {"tag": Tag("PUNCT", "DELM").label, "ezafe": False, "deprel": "punct"}
# A mark may be the root, and a user's corpus may have tags of its own for marks.
_FIT_FOR_MARKS = ("root", "PUNCT", "SYM")


@dataclass(frozen=True, eq=False)
class Processor:
    needs: Sequence[str]
    gives: Sequence[str]
    load: Callable[[Collection[str]], Labeller]
    """Given the layers that are wanted of the processor."""


class ProcessorChain:
    """The processors that give some layers, loaded and in order."""

    def __init__(self, processors: Iterable[Processor], layers: Collection[str]) -> None:
        givers = {layer: processor for processor in processors for layer in processor.gives}
        wanted: dict[Processor, set[str]] = {}
        pending = list(layers)
        while pending:
            layer = pending.pop()
            if layer not in givers:
                raise DasturError(f"No model gives the layer {layer!r}.")
            if givers[layer] not in wanted:
                pending.extend(givers[layer].needs)
            wanted.setdefault(givers[layer], set()).add(layer)
        order = TopologicalSorter(
            {processor: [givers[need] for need in processor.needs] for processor in wanted}
        )
        self._processors = [
            (processor.load(wanted[processor]), wanted[processor])
            for processor in order.static_order()
        ]

    def __call__(self, words: Words, corrections: Corrections = NO_CORRECTIONS) -> Words:
        """A layer is corrected as soon as it is given, so later processors build on that."""
        for labeller, layers in self._processors:
            columns = dict(labeller(words))
            for layer in layers.intersection(corrections):
                columns[layer] = corrections[layer](columns[layer])
            words = words.with_layers({layer: columns[layer] for layer in layers})
        return words


def model_processors(model: Location, normaliser: Normaliser, device: Place) -> list[Processor]:
    return [
        Processor((), Parts._fields, lambda _: normaliser.morphology),
        Processor((), ("morphology",), lambda _: normaliser.annotations),
        Processor(("tag",), TAG_LAYERS, lambda _: normaliser.tag_layers),
        Processor(LEMMA_NEEDS, ("lemma", "formal"), lambda _: load_lemmatiser(model, normaliser)),
        Processor(ROLE_NEEDS, ("role", "phrase_role"), lambda _: read_roles),
        Processor(LEXEME_NEEDS, LEXEME_LAYERS, lambda _: read_lexemes),
        *tagger_processors(model, device),
    ]


def tagger_processors(model: Location, device: Place) -> list[Processor]:
    """The bundled model's, and then those of `model`, which take over their layers."""
    return [
        tagger_processor(folder.settings(name), partial(folder.read, name), device)
        for folder in reversed(folders_of(model))
        for name in TAGGERS
        if name in folder
    ]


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
