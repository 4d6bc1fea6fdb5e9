"""The processors that give each layer."""

from dastur.models.chain import Processor
from dastur.models.device import Place
from dastur.models.folder import Location
from dastur.models.lemmas import LEMMA_NEEDS, Lemmatiser
from dastur.models.retagging import TAG_LAYERS, Retagger
from dastur.models.tagging import tagger_processors
from dastur.text.morphology.analysis import Analysis
from dastur.text.normaliser import Normaliser
from dastur.text.syntax.lexemes import LEXEME_LAYERS, LEXEME_NEEDS, read_lexemes
from dastur.text.syntax.roles import ROLE_NEEDS, read_roles


def model_processors(model: Location, normaliser: Normaliser, device: Place) -> list[Processor]:
    lexicon, taggers = normaliser.lexicon, tagger_processors(model, device)
    return [
        Processor((), Analysis._fields, lambda _: normaliser.morphology),
        Processor((), ("morphology",), lambda _: normaliser.annotations),
        Processor(("tag",), (*TAG_LAYERS, *LEMMA_NEEDS), lambda _: Retagger(lexicon)),
        Processor(
            (*LEMMA_NEEDS, "entity"),
            ("lemma", "formal"),
            lambda _: Lemmatiser.load(model, lexicon.verbs),
        ),
        Processor(ROLE_NEEDS, ("role", "phrase_role"), lambda _: read_roles),
        Processor(LEXEME_NEEDS, LEXEME_LAYERS, lambda _: read_lexemes),
        *taggers,
    ]
