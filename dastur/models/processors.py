"""A model as steps that each need some layers and give others, run only as far as is asked."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from graphlib import TopologicalSorter

from dastur.errors import DasturError
from dastur.models.device import Place
from dastur.models.folder import Component, Location, ModelFolder, folder_with, folders_of
from dastur.models.lemmas import Lemmatiser
from dastur.models.settings import Settings
from dastur.models.taggers import Tagger, layers_of
from dastur.text.morphology.analysis import Analysis
from dastur.text.normaliser import Normaliser
from dastur.text.syntax.roles import read_roles
from dastur.text.words import Column, Words

TAG_LAYERS = ("upos", "xpos", "feats")

# The components that hold a model's taggers. A later one overrides an earlier one.
TAGGERS = ("helper", "tagger")

Labeller = Callable[[Words], Mapping[str, Column]]


@dataclass(frozen=True, eq=False)
class Processor:
    needs: Sequence[str]
    gives: Sequence[str]
    load: Callable[[Collection[str]], Labeller]
    """Given the layers that are wanted of the step."""


class ProcessorChain:
    """The steps that give some layers, loaded and in order."""

    def __init__(self, steps: Iterable[Processor], layers: Collection[str]) -> None:
        givers = {layer: step for step in steps for layer in step.gives}
        wanted: dict[Processor, set[str]] = {}
        pending = list(layers)
        while pending:
            layer = pending.pop()
            if layer not in givers:
                raise DasturError(f"No model gives the layer {layer!r}.")
            if givers[layer] not in wanted:
                pending.extend(givers[layer].needs)
            wanted.setdefault(givers[layer], set()).add(layer)
        order = TopologicalSorter({step: [givers[need] for need in step.needs] for step in wanted})
        self._steps = [(step.load(wanted[step]), wanted[step]) for step in order.static_order()]

    def __call__(self, words: Words) -> Words:
        for labeller, layers in self._steps:
            columns = labeller(words)
            words = words.with_layers({layer: columns[layer] for layer in layers})
        return words


def model_processors(model: Location, normaliser: Normaliser, device: Place) -> list[Processor]:
    """The bundled model's steps, and then those of `model`, which take over their layers."""

    def load_lemmatiser(_: Collection[str]) -> Labeller:
        return Lemmatiser(folder_with("lemmas", model).read("lemmas"), normaliser).lemmatise

    return [
        Processor((), Analysis._fields, lambda _: normaliser.morphology),
        Processor((), ("morphology",), lambda _: normaliser.annotations),
        Processor(("tag",), TAG_LAYERS, lambda _: _split_tags),
        Processor(("tag",), ("lemma",), load_lemmatiser),
        Processor(("upos", "head", "deprel"), ("role", "phrase_role"), lambda _: read_roles),
        *(
            tagger_processor(folder.settings(name), partial(folder.read, name), device)
            for folder in reversed(folders_of(model))
            for name in TAGGERS
            if name in folder
        ),
    ]


def has_transformer(model: Location) -> bool:
    folder = ModelFolder(model)
    shapes = (folder.settings(name).get("shape") for name in TAGGERS if name in folder)
    return any(x["encoder"] or x["context"]["kind"] == "encoder" for x in shapes if x)


def tagger_processor(settings: Settings, read: Callable[[], Component], device: Place) -> Processor:
    tasks = settings["tasks"]

    def load(layers: Collection[str]) -> Labeller:
        wanted = [task for task in tasks if set(layers_of(task)) & set(layers)]
        return partial(Tagger.load(read(), device).tag, tasks=wanted)

    gives = settings.get("gives") or [x for task in tasks for x in layers_of(task)]
    return Processor(settings["inputs"], gives, load)


def _split_tags(words: Words) -> dict[str, Column]:
    """One label holds all three, so that they always agree."""
    tags = words.layers["tag"]
    parts = zip(*(tag.split("\t") for tag in tags.labels), strict=True)
    return {
        layer: tags._replace(labels=part) for layer, part in zip(TAG_LAYERS, parts, strict=True)
    }
