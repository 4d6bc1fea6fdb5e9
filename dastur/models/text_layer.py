"""Loading the learned parts of the text layer from a model."""

from functools import partial

from dastur.models.device import Place
from dastur.models.folder import Component, Location, folder_with
from dastur.models.taggers import Tagger
from dastur.text.lexicon import Lexicon
from dastur.text.normaliser import Normaliser
from dastur.text.segmentation.features import PAIRS, PairTable
from dastur.text.segmentation.splitter import DECISIONS, Splitter


def load_normaliser(model: Location = None) -> Normaliser:
    return normaliser_of(folder_with("lexicon", model).read("lexicon"))


def normaliser_of(lexicon: Component) -> Normaliser:
    return Normaliser(Lexicon.from_json(lexicon.settings))


def load_splitter(model: Location, normaliser: Normaliser, device: Place) -> Splitter:
    folder = folder_with("splitter", model)
    arrays = folder.read("pairs").arrays
    pairs = [PairTable(arrays[f"{kind}.keys"], arrays[f"{kind}.grades"]) for kind in PAIRS]
    decider = Tagger.load(folder.read("splitter"), device)
    return Splitter(normaliser, pairs, partial(decider.tag, tasks=DECISIONS))
