"""Where words meet a tagger: what it reads, its tags, and how well a reading agrees with one."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dastur.text.arrays import where
from dastur.text.data import rows
from dastur.text.words import Column, Words

VERBAL = ("VERB", "AUX")
NEGATION = "Polarity=Neg"

CLITICS = {(norm, upos): (lemma, formal) for norm, upos, lemma, formal in rows("clitics")}
SPELT_OUT = {norm: formal for (norm, _), (_, formal) in CLITICS.items() if formal in ("است", "را")}

# What a reading costs, in bits, if its word's tag says otherwise.
VERB_OR_NOT, OTHER_CLASS, NEAR_CLASS, OTHER_NUMBER = 8, 7, 4, 4
OTHER_TENSE, OTHER_MOOD = 6, 2.5
ARTICLE_WITH_EZAFE, NO_EZAFE, UNCUT = 6, 2, 2

_NOMINAL = ("NOUN", "ADJ", "ADV", "NUM", "PRON", "X")
_IS_PAST = {"V_PA": True, "V_PP": True, "V_PRS": False, "V_SUB": False, "V_IMP": False}


class Tag(NamedTuple):
    """The three columns of CoNLL-U that a tagger predicts as one."""

    upos: str
    xpos: str = "_"
    feats: str = "_"

    @staticmethod
    @lru_cache(4096)
    def of(label: str) -> "Tag":
        return Tag(*label.split("\t"))

    @property
    def label(self) -> str:
        """As a model stores it, and as the layer `tag` holds it."""
        return "\t".join(self)

    @property
    def is_verbal(self) -> bool:
        return self.upos in VERBAL

    @property
    def has_polarity(self) -> bool:
        """UD Seraji tags the participle of a passive as an adjective."""
        return self.is_verbal or self.xpos == "ADJ_INO"

    def with_polarity(self, negated: bool) -> "Tag":
        features = {*self.feats.split("|")} - {"_", NEGATION} | {*[NEGATION] * negated}
        return self._replace(feats="|".join(sorted(features, key=str.lower)) or "_")


TAG_LAYERS = Tag._fields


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
    if not len(cut := where(formals.flags())):
        return words
    vocabulary, ids, _ = words.column.replaced(cut, formals.take(cut).compacted())
    return replace(words, vocabulary=vocabulary, ids=ids)


@lru_cache(1 << 16)
def disagreement(shape: str, is_plural: bool, tag: Tag, has_ezafe: bool | None) -> float:
    """How far a reading is from what the tagger says of its word, in bits."""
    kind, _, ending = shape.replace("PROPN", "NOUN").partition(" ")
    upos = tag.upos.replace("PROPN", "NOUN")
    if kind == "VERB":
        return _as_verb(ending, tag)
    if tag.is_verbal:
        return UNCUT if ending == "copula" else VERB_OR_NOT
    cost = UNCUT * (ending in ("possessor", "object", "too")) + 2 * UNCUT * (ending == "copula")
    if kind != upos and not (kind == "X" and upos in _NOMINAL):
        cost += NEAR_CLASS if kind in _NOMINAL and upos in _NOMINAL else OTHER_CLASS
    if upos == "NOUN" and is_plural != ("Number=Plur" in tag.feats):
        cost += OTHER_NUMBER
    if has_ezafe and ending in ("article", "definite", "copula"):
        cost += ARTICLE_WITH_EZAFE
    cost += NO_EZAFE * (ending == "ezafe" and has_ezafe is False)
    return cost + 5 * (tag.xpos == "ADJ_INO")


def _as_verb(own: str, tag: Tag) -> float:
    if not tag.is_verbal:
        return VERB_OR_NOT * ((own, tag.xpos) != ("V_PP", "ADJ_INO"))
    if tag.xpos not in _IS_PAST or own == tag.xpos:
        return 0
    is_other_tense = _IS_PAST[own] != _IS_PAST[tag.xpos] or (own, tag.xpos) == ("V_PRS", "V_IMP")
    return OTHER_TENSE if is_other_tense else OTHER_MOOD
