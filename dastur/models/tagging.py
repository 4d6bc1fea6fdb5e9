"""A model's taggers as processors."""

from collections.abc import Callable, Collection
from functools import partial

from dastur.models.chain import Labeller, Processor
from dastur.models.device import Place
from dastur.models.folder import Component, Location, ModelFolder, folders_of
from dastur.models.settings import Settings
from dastur.models.taggers import Tagger, layers_of
from dastur.text.segmentation.clitics import with_clitics_spelt_out

# The components that hold a model's taggers. A later one overrides an earlier one.
TAGGERS = ("helper", "tagger")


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
        return lambda words: tagger.tag(with_clitics_spelt_out(words), wanted)

    gives = settings.get("gives") or [x for task in tasks for x in layers_of(task)]
    return Processor(settings["inputs"], gives, load)
