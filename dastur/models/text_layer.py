"""Storing and loading the trained parts of the text layer."""

import zlib

import numpy as np
import orjson

from dastur.models.device import Place
from dastur.models.folder import Component, Location, ModelFolder, folder_with, is_bundled
from dastur.models.taggers import Tagger
from dastur.text.lexicon import Lexicon
from dastur.text.normaliser import Normaliser
from dastur.text.precomputed import FormTable
from dastur.text.segmentation.pairs import PAIRS, PairTable
from dastur.text.segmentation.splitter import BoundaryClassifier, Splitter


def load_normaliser(model: Location = None) -> Normaliser:
    is_own = not is_bundled(model) and "lexicon" in ModelFolder(model)
    return normaliser_of(folder_with("lexicon", model).read("lexicon"), is_current=not is_own)


def load_splitter(model: Location, normaliser: Normaliser, device: Place) -> Splitter:
    folder = folder_with("splitter", model)
    arrays, network = folder.read("pairs").arrays, folder.read("splitter")
    pairs = {
        kind: PairTable(arrays[f"{kind}.keys"], arrays[f"{kind}.grades"])
        for kind in PAIRS
        if f"{kind}.keys" in arrays
    }
    # A network of release 0.1.0 has no features for a token's neighbours.
    reads_passages = "before" not in network.settings["inputs"]
    tag = Tagger.load(network, device).tag
    classifier = BoundaryClassifier(tag, network.settings["tasks"], reads_passages)
    return Splitter(normaliser, pairs, classifier)


def normaliser_of(component: Component, *, is_current: bool = False) -> Normaliser:
    """Forms that another release precomputed are ignored, as its rules may differ from ours."""
    if not component.arrays:  # Release 0.1.0 stored the lexicon alone, as plain JSON.
        return Normaliser(Lexicon.from_json(component.settings))
    tables = orjson.loads(zlib.decompress(component.arrays["tables"].data))
    is_current = is_current or component.settings["release"] == _release()
    forms = FormTable(component.arrays["forms"].tobytes() if is_current else b"")
    return Normaliser(Lexicon.from_json(tables), forms)


def lexicon_component(lexicon: Lexicon, forms: FormTable) -> Component:
    files = {"tables": zlib.compress(orjson.dumps(lexicon.to_json())), "forms": forms.content}
    return Component(
        {"release": _release()}, {name: np.frombuffer(x, np.uint8) for name, x in files.items()}
    )


def _release() -> str:
    from importlib.metadata import version

    return version("dastur")
