"""The processors that give each layer."""

from dastur.models.chain import Processor
from dastur.models.device import Place
from dastur.models.folder import Location
from dastur.models.tagging import tagger_processors
from dastur.models.text_layer import load_lemmatiser
from dastur.text.morphology.lemmas import LEMMA_NEEDS
from dastur.text.morphology.readings import Parts
from dastur.text.morphology.tags import TAG_LAYERS
from dastur.text.normaliser import Normaliser
from dastur.text.syntax.lexemes import LEXEME_LAYERS, LEXEME_NEEDS, read_lexemes
from dastur.text.syntax.roles import ROLE_NEEDS, read_roles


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
