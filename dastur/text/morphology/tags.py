"""Where words meet a tagger. A tag is UPOS, XPOS and features, with tabs between."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from dastur.text.arrays import transposed
from dastur.text.data import rows
from dastur.text.morphology.verb_forms import VERBAL, with_polarity
from dastur.text.normaliser import Normaliser
from dastur.text.words import Column, Words, applied

TAG_LAYERS = ("upos", "xpos", "feats")

CLITICS = {(norm, upos): (lemma, formal) for norm, upos, lemma, formal in rows("clitics")}
SPELT_OUT = {norm: formal for (norm, _), (_, formal) in CLITICS.items() if formal in ("است", "را")}

# What a reading costs, in bits, if its word's tag says otherwise.
VERB_OR_NOT, OTHER_CLASS, NEAR_CLASS, OTHER_NUMBER = 8, 7, 4, 4
OTHER_TENSE, OTHER_MOOD = 6, 2.5
ARTICLE_WITH_EZAFE, NO_EZAFE, UNCUT = 6, 2, 2

_NOMINAL = ("NOUN", "ADJ", "ADV", "NUM", "PRON", "X")
_IS_PAST = {"V_PA": True, "V_PP": True, "V_PRS": False, "V_SUB": False, "V_IMP": False}


def with_clitics_spelt_out(words: Words) -> Words:
    """The words as a tagger reads them: where one was cut, each piece is its formal form."""
    if "pieces" in words.layers:
        formals = words.layers["pieces"]
    elif "clitic" in words.layers:
        spelt_out = words.column.map(lambda word: SPELT_OUT.get(word, ""))
        is_clitic = words.layers["clitic"].to_numpy(bool)
        formals = Column([*spelt_out.labels, ""], np.where(is_clitic, words.ids, -1))
    else:
        return words
    cut = np.flatnonzero(formals.map(bool).to_numpy(bool))
    if not len(cut):
        return words
    vocabulary, ids, _ = words.column.replaced(cut, formals.take(cut).compacted())
    return replace(words, vocabulary=vocabulary, ids=ids)


def tag_layers(words: Words, normaliser: Normaliser) -> dict[str, Column]:
    """The three parts of each tag. A verb's form says whether it is negated."""
    predicted = words.layers["tag"]
    polarity = Column((0, 1, -1), normaliser.analyses(words.vocabulary)["polarity"][words.ids] % 3)
    tags = applied(_parts, predicted, polarity)
    return {
        layer: Column(labels, tags.ids, predicted.confidence)
        for layer, labels in zip(TAG_LAYERS, transposed(tags.labels, 3), strict=True)
    }


@lru_cache(4096)
def _parts(tag: str, polarity: int) -> tuple[str, str, str]:
    upos, xpos, feats = tag.split("\t")
    if polarity and (upos in VERBAL or xpos == "ADJ_INO"):
        feats = with_polarity(feats, polarity < 0)
    return upos, xpos, feats


@lru_cache(1 << 16)
def disagreement(shape: str, is_plural: bool, tag: str, has_ezafe: bool | None) -> float:
    """How far a reading is from what the tagger says of its word, in bits."""
    kind, _, ending = shape.replace("PROPN", "NOUN").partition(" ")
    upos, xpos, feats = tag.replace("PROPN", "NOUN").split("\t")
    if kind == "VERB":
        return _as_verb(ending, upos, xpos)
    if upos in VERBAL:
        return UNCUT if ending == "copula" else VERB_OR_NOT
    cost: float = UNCUT * (ending in ("possessor", "object", "too")) + 2 * UNCUT * (
        ending == "copula"
    )
    if kind != upos and not (kind == "X" and upos in _NOMINAL):
        cost += NEAR_CLASS if kind in _NOMINAL and upos in _NOMINAL else OTHER_CLASS
    if upos == "NOUN" and is_plural != ("Number=Plur" in feats):
        cost += OTHER_NUMBER
    if has_ezafe and ending in ("article", "definite", "copula"):
        cost += ARTICLE_WITH_EZAFE
    return cost + NO_EZAFE * (ending == "ezafe" and has_ezafe is False) + 5 * (xpos == "ADJ_INO")


def _as_verb(own: str, upos: str, xpos: str) -> float:
    if upos not in VERBAL:
        return VERB_OR_NOT * ((own, xpos) != ("V_PP", "ADJ_INO"))
    if xpos not in _IS_PAST or own == xpos:
        return 0
    is_other_tense = _IS_PAST[own] != _IS_PAST[xpos] or (own, xpos) == ("V_PRS", "V_IMP")
    return OTHER_TENSE if is_other_tense else OTHER_MOOD
