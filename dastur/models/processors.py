"""The processors that give each layer."""

from collections.abc import Collection

from dastur.models.chain import Labeller, Processor
from dastur.models.device import Place
from dastur.models.folder import Location, folder_with
from dastur.models.lemmas import Lemmatiser
from dastur.models.tagging import tagger_processors
from dastur.text.morphology.analysis import Analysis
from dastur.text.normaliser import Normaliser
from dastur.text.syntax.lexemes import LEXEME_NEEDS, read_lexemes
from dastur.text.syntax.roles import read_roles
from dastur.text.words import Column, Words

TAG_LAYERS = ("upos", "xpos", "feats")


def model_processors(model: Location, normaliser: Normaliser, device: Place) -> list[Processor]:
    def load_lemmatiser(_: Collection[str]) -> Labeller:
        return Lemmatiser(folder_with("lemmas", model).read("lemmas"), normaliser).lemmatise

    return [
        Processor((), Analysis._fields, lambda _: normaliser.morphology),
        Processor((), ("morphology",), lambda _: normaliser.annotations),
        Processor(("tag",), TAG_LAYERS, lambda _: _split_tags),
        Processor(("tag",), ("lemma",), load_lemmatiser),
        Processor(("upos", "head", "deprel"), ("role", "phrase_role"), lambda _: read_roles),
        Processor(("tag",), ("formal",), lambda _: lambda words: {"formal": words.column}),
        Processor(LEXEME_NEEDS, ("lexeme",), lambda _: read_lexemes),
        *tagger_processors(model, device),
    ]


def _split_tags(words: Words) -> dict[str, Column]:
    """One label holds all three, so that they always agree."""
    tags = words.layers["tag"]
    parts = zip(*(tag.split("\t") for tag in tags.labels), strict=True)
    return {
        layer: tags._replace(labels=part) for layer, part in zip(TAG_LAYERS, parts, strict=True)
    }
