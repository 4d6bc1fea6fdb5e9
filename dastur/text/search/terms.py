"""One analysis for documents and queries. docs/search.md describes the terms.

No tagger takes part. A two-word query gives one too little context, and a word that is analysed
in one way in the query and another in the document is not found.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from dastur.text.cache import cached
from dastur.text.letters import DIGITS, HALF_SPACE, HALF_SPACE_STAND_INS, HAMZA_ABOVE, HAMZA_SEATS
from dastur.text.lexicon import LONGEST_WORD
from dastur.text.morphology.affixes import DURATIVE, NOMINAL_SUFFIXES
from dastur.text.morphology.verbs import Conjugation
from dastur.text.normaliser import Normaliser
from dastur.text.search.stop_words import STOP_WORDS

GRAM_LETTERS = 4
# A word has several grams and a pair has none, so a pair is repeated to hold its own.
PAIR_WEIGHT = 2
# Pairs are most of the index's vocabulary. More letters of each stem add to it and rank no better.
PAIR_LETTERS = 4

_TOKEN = regex.compile(
    rf"\p{{L}}[\p{{L}}\p{{M}}{HALF_SPACE}\u200d{HALF_SPACE_STAND_INS}]*"
    r"|\d{1,3}(?:[,،٬]\d{3})+(?!\d)|\d+"
)

# The suffixes that people type after a space, and those that they type so only after ه or ی.
_DETACHED = {suffix for suffix in NOMINAL_SUFFIXES if suffix.startswith("ها")} | {"تر", "ترین"}
_DETACHED_AFTER_VOWEL = {"ی", "ای", "ام", "ات", "اش", "ایم", "اید", "اند"}
_AFFIXES = {*DURATIVE, *_DETACHED, *_DETACHED_AFTER_VOWEL}

_FOLDING = str.maketrans(
    HAMZA_SEATS
    | dict(zip(DIGITS, "0123456789", strict=True))
    | {"آ": "ا"}
    | dict.fromkeys(f" ء٬{HAMZA_ABOVE}{HALF_SPACE}\u200d{HALF_SPACE_STAND_INS}", "")
)
# Persian says these letters alike, so they are what people get wrong.
_HOMOPHONES = str.maketrans("صثذضظطغح", "سسزززتقه")


class WordTerms(NamedTuple):
    stems: tuple[str, ...]
    grams: tuple[str, ...]


class TermAnalyser:
    def __init__(self, normaliser: Normaliser) -> None:
        self._normaliser = normaliser
        self._word_terms = cached(self._analyse)

    def terms(self, text: str) -> list[str]:
        """The stems, then the pairs of neighbouring stems, and then the letter n-grams."""
        words = [*map(self._word_terms, self._words(text))]
        stems = [stem for word in words for stem in word.stems]
        pairs = [f"{a[:PAIR_LETTERS]}_{b[:PAIR_LETTERS]}" for a, b in pairwise(stems)]
        return stems + pairs * PAIR_WEIGHT + [gram for word in words for gram in word.grams]

    def _words(self, text: str) -> Iterator[str]:
        """Each word in standard spelling, with the affixes that were typed apart from it."""
        word = ""
        for token in map(self._normaliser.normalise, _TOKEN.findall(text)):
            if (word in DURATIVE or token in _AFFIXES) and self._are_one_word(word, token):
                word = self._normaliser.normalise(word + HALF_SPACE + token)
            else:
                yield word
                word = token
        yield word

    def _are_one_word(self, first: str, second: str) -> bool:
        if first in DURATIVE:
            return self._as_verb(first + second) is not None
        after_vowel = first.endswith(("ه", "ی")) and second in _DETACHED_AFTER_VOWEL
        is_host = first[-1:].isalpha() and len(first) < LONGEST_WORD
        return is_host and (after_vowel or second in _DETACHED)

    def _analyse(self, word: str) -> WordTerms:
        word = word.removesuffix(HAMZA_ABOVE)
        verb = self._as_verb(word)
        letters = _folded(verb.formal if verb and verb.colloquial else word)
        if not letters or not STOP_WORDS.isdisjoint([letters, _folded(word)]):
            return WordTerms((), ())
        stems = map(_folded, [verb.lemma] if verb else self._stems(word))
        sounds = f"_{letters.translate(_HOMOPHONES)}_"
        starts = range(max(len(sounds) - GRAM_LETTERS + 1, 1))
        return WordTerms(
            tuple(stem[:LONGEST_WORD] for stem in stems if stem),
            tuple(f"#{sounds[start : start + GRAM_LETTERS]}" for start in starts),
        )

    def _stems(self, word: str) -> list[str]:
        """A compound has a stem for each part, as it is often typed with a space."""
        parts = (part for part in word.split(HALF_SPACE) if part not in _AFFIXES)
        return [self._normaliser.analyse(p).stem for p in parts if _folded(p) not in STOP_WORDS]

    def _as_verb(self, word: str) -> Conjugation | None:
        lexicon = self._normaliser.lexicon
        return None if word in lexicon.bases else next(iter(lexicon.verbs.readings(word)), None)


def _folded(word: str) -> str:
    """Without the differences of spelling that careful writers have among themselves."""
    return word.casefold().translate(_FOLDING)
