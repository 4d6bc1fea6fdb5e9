"""Storing and loading the trained parts of the text layer."""

import zlib
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import cache
from math import log2
from typing import Any

import numpy as np
import orjson

from dastur.models.device import Place
from dastur.models.folder import Component, Location, folder_with, folders_of
from dastur.models.taggers import Tagger
from dastur.text.letters import HALF_SPACE
from dastur.text.lexicon import SEEN_ONCE, Lexicon
from dastur.text.morphology.choice import ContextModel
from dastur.text.morphology.lemmas import Lemmatiser
from dastur.text.morphology.suffixes import is_suffixes
from dastur.text.normaliser import FormTable, Normaliser
from dastur.text.search import TermAnalyser
from dastur.text.segmentation.pairs import PAIRS, PairTable
from dastur.text.segmentation.splitter import BoundaryClassifier, Splitter


def load_normaliser(model: Location = None) -> Normaliser:
    """Forms that another release precomputed are ignored, as its rules may differ from ours."""
    folder = folder_with("lexicon", model)
    lexicon = lexicon_of(folder.read("lexicon"))
    if tables := _lemma_tables(model):
        return Normaliser(_with_lemma_tables(lexicon, tables))
    is_bundled = folder.checksums == folder_with("lexicon", None).checksums
    if "forms" not in folder or not (is_bundled or folder.settings("forms") == _release()):
        return Normaliser(lexicon)
    files = {name: array.tobytes() for name, array in folder.read("forms").arrays.items()}
    return Normaliser(lexicon, FormTable(files))


def load_splitter(model: Location, normaliser: Normaliser, device: Place) -> Splitter:
    folder = folder_with("splitter", model)
    arrays, network = folder.read("pairs").arrays, folder.read("splitter")
    pairs = {
        kind: PairTable(arrays[f"{kind}.keys"], arrays[f"{kind}.grades"])
        for kind in PAIRS
        if f"{kind}.keys" in arrays
    }
    tag, settings = Tagger.load(network, device).tag, network.settings
    classifier = BoundaryClassifier(tag, settings["tasks"], settings["inputs"])
    return Splitter(normaliser, pairs, classifier, _load_context(model))


def load_lemmatiser(model: Location, normaliser: Normaliser) -> Lemmatiser:
    return Lemmatiser(normaliser, _load_context(model), own_lemmas(model))


def own_lemmas(model: Location) -> dict[str, str]:
    """The lemmas that a model has learned from a user's corpus, by `lemma_keys`."""
    folder = next((folder for folder in folders_of(model) if "lemmas" in folder), None)
    tables = _lemma_tables(model)
    decided = {key.partition(" ")[2]: lemma for key, lemma in tables.get("decided", {}).items()}
    nominal = {
        f"{word} False": lemma for word, lemma in (tables.get("plurals", {}) | decided).items()
    }
    return nominal | (folder.settings("lemmas")["seen"] if folder else {})


def lexicon_of(component: Component) -> Lexicon:
    packed = component.arrays.get("tables")
    tables = component.settings if packed is None else orjson.loads(zlib.decompress(packed.data))
    return Lexicon(**tables) if "costs" in tables else _earlier_lexicon(tables)


def lexicon_component(lexicon: Lexicon) -> Component:
    tables = {each.name: getattr(lexicon, each.name) for each in fields(lexicon)}
    return Component({}, {"tables": np.frombuffer(zlib.compress(orjson.dumps(tables)), np.uint8)})


def forms_component(table: FormTable) -> Component:
    return Component(_release(), {x: np.frombuffer(y, np.uint8) for x, y in table.files.items()})


def context_component(model: ContextModel) -> Component:
    return Component({"shapes": model.shapes, "cues": model.cues}, {"scores": model.scores})


def _load_context(model: Location) -> ContextModel:
    component = folder_with("context", model).read("context")
    return ContextModel(**component.settings, scores=component.arrays["scores"])


def _release() -> dict[str, str]:
    from importlib.metadata import version

    return {"release": version("dastur")}


def _earlier_lexicon(tables: Mapping[str, Any]) -> Lexicon:
    """Releases 0.1.0 and 0.2.0 stored uninflected words and their counts in place of costs."""
    written, classes = tables["attested"], tables.get("classes", {})
    return Lexicon(
        costs={x: {classes.get(x, "X"): _cost(written.get(x, 0))} for x in tables["bases"]},
        written=written,
        spoken=tables.get("informal", {}),
        verbs=[(past, present) for past, present, spoken in tables["verb_stems"] if not spoken],
        compounds={
            glued: word
            for glued, word in tables["respellings"].items()
            if not is_suffixes(word.rpartition(HALF_SPACE)[2])
        },
        phrases=tables.get("phrases", {}),
    )


def _lemma_tables(model: Location) -> dict[str, Any]:
    """Release 0.2.0 kept word classes apart from the lexicon, and a user could train their own."""
    folder = folders_of(model)[0]
    return folder.settings("morphology") if "morphology" in folder else {}


def _with_lemma_tables(lexicon: Lexicon, tables: Mapping[str, Any]) -> Lexicon:
    classes = {"others": "X", "adjectives": "ADJ", "nouns": "NOUN"}
    costs = {x: {upos: _cost(n)} for name, upos in classes.items() for x, n in tables[name].items()}
    return replace(lexicon, costs=costs | dict(lexicon.costs))


def _cost(count: int) -> float:
    return SEEN_ONCE - log2(count + 1)


def search_terms(text: str) -> list[str]:
    return term_analyser().terms(text).split()


@cache
def term_analyser() -> TermAnalyser:
    """Never on a model's own lexicon, so that a query fits an index whichever model made either."""
    return TermAnalyser(load_normaliser())
