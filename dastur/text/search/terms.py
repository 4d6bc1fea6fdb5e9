"""One analysis for documents and queries. docs/search.md describes the terms.

No tagger takes part. A two-word query gives one too little context, and a word that is analysed
in one way in the query and another in the document is not found.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from dastur.text.cache import cached
from dastur.text.data import word_list
from dastur.text.letters import DIGITS, HALF_SPACE, HALF_SPACE_STAND_INS, HAMZA_ABOVE, HAMZA_SEATS
from dastur.text.lexicon import LONGEST_WORD
from dastur.text.morphology.suffixes import follows_any_word, is_suffixes
from dastur.text.morphology.verb_forms import DURATIVE
from dastur.text.search.stemmer import Stemmer
from dastur.text.spelling import is_persian

GRAM_LETTERS = 4
# A word has several n-grams, so its stem and its pairs are repeated to hold their own.
REPEATS = 2
# Pairs are most of the index's vocabulary. More letters of the second stem rank no better.
PAIR_LETTERS = 3

_TOKEN = regex.compile(
    r"\p{Latin}[\p{Latin}\p{M}]*"
    rf"|\p{{L}}[[\p{{L}}--\p{{Latin}}]\p{{M}}{HALF_SPACE}\u200d{HALF_SPACE_STAND_INS}]*"
    r"|\d{1,3}(?:[,،٬]\d{3})+(?!\d)|\d+",
    regex.V1,
)

STOP_WORDS = word_list("stop_words")
_is_suffix = cached(is_suffixes)

_FOLDING = str.maketrans(
    HAMZA_SEATS
    | dict(zip(DIGITS, "0123456789", strict=True))
    | {"آ": "ا"}
    | dict.fromkeys(f" ء٬{HAMZA_ABOVE}{HALF_SPACE}\u200d{HALF_SPACE_STAND_INS}", "")
)
# Persian says these letters alike, so they are what people get wrong.
_HOMOPHONES = str.maketrans("صثذضظطغح", "سسزززتقه")


class WordTerms(NamedTuple):
    stems: list[str]
    grams: list[str]


class TermAnalyser:
    def __init__(self, stemmer: Stemmer) -> None:
        self._stemmer, self._normalise = stemmer, stemmer.normaliser.normalise
        self._word_terms = cached(self._analyse)

    def terms(self, text: str) -> list[str]:
        """The stems, then the pairs of neighbouring stems, and then the letter n-grams."""
        words = [*map(self._word_terms, self._words(text))]
        stems = [stem for word in words for stem in word.stems]
        pairs = [f"{first}_{second[:PAIR_LETTERS]}" for first, second in pairwise(stems)]
        return (stems + pairs) * REPEATS + [gram for word in words for gram in word.grams]

    def _words(self, text: str) -> Iterator[str]:
        """Each word in standard spelling, with the affixes that were typed apart from it."""
        word = ""
        for token in map(self._normalise, _TOKEN.findall(text)):
            if self._are_one_word(word, token):
                word = self._normalise(word + HALF_SPACE + token)
            else:
                yield word
                word = token
        yield word

    def _are_one_word(self, first: str, second: str) -> bool:
        if first in DURATIVE:
            return self._stemmer.as_verb(first + second) is not None
        if not _is_suffix(second) or len(first) >= LONGEST_WORD or not is_persian(first):
            return False
        return first.endswith(("ه", "ی")) or follows_any_word(second)

    def _analyse(self, word: str) -> WordTerms:
        word = word.removesuffix(HAMZA_ABOVE)
        if not (letters := _folded(self._stemmer.respelt(word))) or letters in STOP_WORDS:
            return WordTerms([], [])
        if past := self._stemmer.past_stem(word):
            return WordTerms([_folded(past)], _grams(letters))
        if not (verb := self._stemmer.as_verb(word)):
            return WordTerms(self._stems(word), _grams(letters))
        if not verb.colloquial:
            return WordTerms([_folded(verb.lemma)], _grams(letters))
        # The whole word stays too, as it may be a name: برن is "they go", and Bern.
        return WordTerms([_folded(verb.lemma)], [*_grams(_folded(verb.formal)), f"#{letters}"])

    def _stems(self, word: str) -> list[str]:
        """A compound has a stem for each part, as it is often typed with a space."""
        first, *others = word.split(HALF_SPACE)
        parts = [first, *(part for part in others if not _is_suffix(part))]
        stems = (_folded(self._stemmer.stem(part))[:LONGEST_WORD] for part in parts)
        return [stem for stem in stems if stem and stem not in STOP_WORDS]


def _grams(letters: str) -> list[str]:
    sounds = f"_{letters.translate(_HOMOPHONES)}_"
    starts = range(max(len(sounds) - GRAM_LETTERS + 1, 1))
    return [f"#{sounds[start : start + GRAM_LETTERS]}" for start in starts]


def _folded(word: str) -> str:
    """Without the differences of spelling that careful writers have among themselves."""
    return word.casefold().translate(_FOLDING)
