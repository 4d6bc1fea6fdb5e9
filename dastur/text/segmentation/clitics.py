"""Cutting a clitic off its host, in the raw text."""

from dataclasses import replace

import numpy as np
import regex

from dastur.text.letters import HALF_SPACE
from dastur.text.morphology.affixes import PERSONS
from dastur.text.normaliser import Normaliser
from dastur.text.spelling import standardise
from dastur.text.words import Column, Words

# With vowel marks and tatweel, a clitic of three letters can be typed far longer.
LONGEST_FORM = 16

_LAST_VISIBLE = regex.compile(r"(?r)[^\s\p{Cf}]")
_LETTER = regex.compile(r"[^\s\p{Cf}\p{M}ـ]")


# In speech the copula and the object marker are clitics, and one of them looks like "and".
SPELT_OUT = {"ه": "است", "و": "را"}


def with_clitics_spelt_out(words: Words) -> Words:
    """The words as a tagger reads them. The layer `clitic` tells which were cut off a host."""
    if "clitic" not in words.layers or not words.layers["clitic"].ids.any():
        return words
    cut = np.flatnonzero(words.layers["clitic"].to_numpy(bool))
    clitics = Column.of(
        SPELT_OUT.get(words.vocabulary[i], words.vocabulary[i]) for i in words.ids[cut]
    )
    ids = words.ids.copy()
    ids[cut] = len(words.vocabulary) + clitics.ids
    return replace(words, vocabulary=[*words.vocabulary, *clitics.labels], ids=ids)


def cut_clitic(form: str, clitic: str, normaliser: Normaliser) -> tuple[int, int] | None:
    """Where the host ends and the clitic starts, if the word can end in that clitic."""
    for cut in range(len(form) - len(clitic), max(0, len(form) - LONGEST_FORM), -1):
        if _LETTER.match(form, cut) and standardise(form[cut:]) == clitic:
            last = _LAST_VISIBLE.search(form, 0, cut)
            if last and _can_host(normaliser.normalise(form[: last.end()]), clitic, normaliser):
                return last.end(), cut
    return None


def _can_host(host: str, clitic: str, normaliser: Normaliser) -> bool:
    """The noun ارتش, the verb ماندیم and the unknown name هامیلتون only seem to have a clitic."""
    lexicon, whole = normaliser.lexicon, host + clitic
    if len(host) < 3:
        return True
    if whole in lexicon.bases and lexicon.attested.get(whole, 0) > lexicon.attested.get(host, 0):
        return False
    if host in lexicon.bases:
        return True
    if clitic in PERSONS and any(x.ending == clitic for x in lexicon.verbs.readings(whole)):
        return False
    stem = normaliser.analyse(host).stem
    return lexicon.knows(stem) or lexicon.knows(stem.rpartition(HALF_SPACE)[2])
