"""Lemmas from a word and its predicted tag: a table for seen words, and rules for the rest."""

from collections.abc import Iterator

import numpy as np

from dastur.models.folder import Component
from dastur.text.cache import cached
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.lexicon import LONGEST_WORD, Lexicon, nominal_splits
from dastur.text.normaliser import Normaliser
from dastur.text.spelling import is_persian
from dastur.text.words import Column, Words

VERBAL = ("VERB", "AUX")
PAST_TAGS = ("V_PA", "V_PP")
INFLECTIONS = {"Number=Plur": ("ها", "ان", "یان"), "Degree=Cmp": ("تر",), "Degree=Sup": ("ترین",)}
LONGEST_ENDING = 7


class Lemmatiser:
    def __init__(self, component: Component, normaliser: Normaliser) -> None:
        self._seen: dict[str, str] = component.settings["seen"]
        self._rules: dict[str, dict[str, float]] = component.settings["rules"]
        self._endings = {condition.rpartition(" ")[0] for condition in self._rules}
        self._normaliser = normaliser
        self._cached = cached(self._lemma)

    def lemmatise(self, words: Words) -> dict[str, Column]:
        tags = words.layers["tag"]
        pairs, ids = np.unique(words.ids * len(tags.labels) + tags.ids, return_inverse=True)
        word_ids, tag_ids = (part.tolist() for part in np.divmod(pairs, len(tags.labels)))
        norms, labels = words.vocabulary, tags.labels
        keys = (f"{labels[t]}\t{norms[w]}" for w, t in zip(word_ids, tag_ids, strict=True))
        lemmas = [*map(self._cached, keys)]
        return {"lemma": Column(lemmas, ids)}

    def _lemma(self, tag_and_norm: str) -> str:
        upos, xpos, feats, norm = tag_and_norm.split("\t", 3)
        if not is_persian(norm) or len(norm) > LONGEST_WORD:
            # CoNLL-U reads a lone underscore as no lemma at all.
            return norm if norm != "_" else "\N{FULLWIDTH LOW LINE}"
        word = norm.removesuffix(HAMZA_ABOVE)
        seen = self._seen.get(f"{word} {xpos}") or self._seen.get(f"{word} {upos in VERBAL}")
        if upos in VERBAL:
            return seen or self._past_stem(word, xpos) or word
        return seen or self._by_rule(word, xpos) or self._without_inflection(word, feats)

    def _past_stem(self, word: str, xpos: str) -> str | None:
        readings = self._normaliser.lexicon.verbs.readings(word)
        readings.sort(key=lambda reading: reading.is_past != (xpos in PAST_TAGS))
        return readings[0].lemma if readings else None

    def _by_rule(self, word: str, xpos: str) -> str | None:
        best, lemma = 0.5, None
        for kept, ending in endings_of(word, xpos):
            if ending in self._endings:
                condition = condition_of(word, kept, ending, self._normaliser.lexicon)
                for added, chance in self._rules.get(condition, {}).items():
                    if chance > best:
                        best, lemma = chance, kept + added
        return lemma

    def _without_inflection(self, word: str, feats: str) -> str:
        """Rules are learned from known stems. Of an unknown one, take off what its tag implies."""
        implied = [
            suffix for feature in feats.split("|") for suffix in INFLECTIONS.get(feature, ())
        ]
        if word not in self._normaliser.lexicon.bases:
            for stem, suffix in reversed([*nominal_splits(word)]):
                if suffix.startswith((*implied, "های")) and len(stem) > 2:
                    return stem
        return word


def endings_of(word: str, xpos: str) -> Iterator[tuple[str, str]]:
    """Each way to drop an ending: what is kept, and the tag with what is dropped."""
    for cut in range(max(2, len(word) - LONGEST_ENDING), len(word)):
        # نیمه‌نهایی is no plural of نیمه‌ن.
        if HALF_SPACE not in word[cut - 2 : cut]:
            yield word[:cut], f"{xpos} {word[cut:]}"


def condition_of(word: str, kept: str, ending: str, lexicon: Lexicon) -> str:
    """All that a rule may depend on: the ending, and which of the words involved are known."""
    bases = lexicon.bases
    known = (word in bases) + 2 * lexicon.knows(kept) + 4 * (kept + "ه" in bases)
    return f"{ending} {known + 8 * (kept in bases)}"
