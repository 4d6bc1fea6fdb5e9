"""The terms of a search index, for documents and queries alike. docs/search.md describes them.

No tagger takes part. A two-word query gives one too little context, and a word that is analysed
in one way in the query and another in the document is not found.
"""

from collections.abc import Callable
from typing import NamedTuple

import regex

from dastur.text.analysis import likeliest
from dastur.text.cache import LONGEST_KEY, cached
from dastur.text.data import word_list
from dastur.text.letters import DIGITS, HALF_SPACE, HALF_SPACE_STAND_INS, HAMZA_ABOVE, HAMZA_SEATS
from dastur.text.lexicon import LONGEST_WORD, standard_spelling
from dastur.text.morphology.readings import Reading
from dastur.text.morphology.suffixes import follows_any_word, is_suffixes
from dastur.text.morphology.verb_forms import DURATIVE
from dastur.text.normaliser import WORTH_READING, Normaliser
from dastur.text.spelling import is_persian, standardise

GRAM_LETTERS = 4
# A word has several n-grams, so its stem and its pairs are repeated to hold their own.
REPEATS = 2
# Pairs are most of the index's vocabulary. More letters of the second stem rank no better.
PAIR_LETTERS = 3
# An export meets a whole corpus's vocabulary, so it remembers more words than other caches do.
MOST_REMEMBERED = 200_000

_TOKEN = regex.compile(
    r"\p{Latin}[\p{Latin}\p{M}]*"
    rf"|\p{{L}}[[\p{{L}}--\p{{Latin}}]\p{{M}}{HALF_SPACE}\u200d{HALF_SPACE_STAND_INS}]*"
    r"|\d{1,3}(?:[,،٬]\d{3})+(?!\d)|\d+",
    regex.V1,
)

STOP_WORDS = word_list("stop_words")
_is_suffix, _follows_any_word = cached(is_suffixes), cached(follows_any_word)

_FOLDING = str.maketrans(
    HAMZA_SEATS
    | dict(zip(DIGITS, "0123456789", strict=True))
    | {"آ": "ا"}
    | dict.fromkeys(f" ء٬{HAMZA_ABOVE}{HALF_SPACE}\u200d{HALF_SPACE_STAND_INS}", "")
)
# Persian says these letters alike, so they are what people get wrong.
_HOMOPHONES = str.maketrans("صثذضظطغح", "سسزززتقه")


class _Likeliest(NamedTuple):
    """What the terms need of a word's likeliest reading, by the names of the precomputed forms."""

    norm: str
    stem: str
    likeliest_lemma: str
    verb_lemma: str
    formal_verb: str


class _Word(NamedTuple):
    """A word's share of each kind of term, written so that a text's shares are simply joined."""

    stems: str
    pairs: str
    """For each stem, the end of the pair before it and the start of the next: "کتا کتاب_"."""
    grams: str
    norm: str
    is_prefix: bool
    is_suffix: bool


class _Remembered(dict[str, _Word]):
    """A cache whose hits run no Python code."""

    def __init__(self, work_out: Callable[[str], _Word]) -> None:
        self._work_out = work_out

    def __missing__(self, key: str) -> _Word:
        word = self._work_out(key)
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        if len(key) <= LONGEST_KEY:
            self[key] = word
        return word


class TermAnalyser:
    def __init__(self, normaliser: Normaliser) -> None:
        self.normaliser = normaliser
        self._rows: dict[str, int] = {}
        self._columns: list[list[str]] = []
        self._worked_out, self._work_out = 0, cached(self._from_readings)
        self._by_norm = by_norm = _Remembered(self._analyse)
        self._by_form = _Remembered(lambda form: by_norm[self._likeliest(standardise(form)).norm])

    def terms(self, text: str) -> str:
        """The stems, the pairs of neighbouring stems and the letter n-grams, parted by spaces."""
        stems, pairs, grams, *_ = zip(*self._words(text), strict=True)
        # The first stem ends no pair, and the last starts none.
        chain = "".join(pairs)
        whole_pairs = chain[chain.find(" ") + 1 : chain.rfind(" ") + 1]
        return (("".join(stems) + whole_pairs) * REPEATS + "".join(grams))[:-1]

    def reading(self, word: str) -> Reading:
        """The likeliest, of a word in standard spelling that has no context."""
        return likeliest(self.normaliser.analyser.readings(word), word)

    def past_stem(self, infinitive: str) -> str | None:
        verbs = self.normaliser.analyser.verbs
        return verbs.lemma_of_infinitive(infinitive) if "ن" in infinitive[-2:] else None

    def _words(self, text: str) -> list[_Word]:
        """Each word, with the affixes that were typed apart from it."""
        words = [last := self._by_norm[""]]
        for word in map(self._by_form.__getitem__, _TOKEN.findall(text)):
            if (word.is_suffix or last.is_prefix) and self._are_one(last.norm, word.norm):
                words[-1] = last = self._by_form[last.norm + HALF_SPACE + word.norm]
            else:
                words.append(last := word)
        return words

    def _are_one(self, first: str, second: str) -> bool:
        """Either the first is a verb's prefix, or the second is a suffix."""
        if first in DURATIVE:
            return bool(self._likeliest(first + second).verb_lemma)
        if len(first) >= LONGEST_WORD or not is_persian(first):
            return False
        return first.endswith(("ه", "ی")) or _follows_any_word(second)

    def _likeliest(self, word: str) -> _Likeliest:
        if (row := self._rows.get(word)) is None:
            return self._work_out(word)
        return _Likeliest._make([column[row] for column in self._columns])

    def _read_table(self) -> None:
        """Only for Persian words does it hold a lemma."""
        column = self.normaliser.table.column
        rows = column("likeliest_lemma").nonzero()[0]
        self._columns = [column(name)[rows].tolist() for name in _Likeliest._fields]
        self._rows = dict(zip(column("word")[rows].tolist(), range(len(rows)), strict=True))

    def _from_readings(self, word: str) -> _Likeliest:
        self._worked_out += 1
        if self._worked_out == WORTH_READING and self.normaliser.table.files:
            self._read_table()
        best = self.reading(word)
        norm, verb = word if len(best.pieces) == 1 else best.norm, best.verb
        formal_verb = verb.formal if verb and verb.colloquial else ""
        return _Likeliest(norm, best.stem, best.lemma, verb.lemma if verb else "", formal_verb)

    def _analyse(self, norm: str) -> _Word:
        stems, grams = self._stems_and_grams(norm.removesuffix(HAMZA_ABOVE))
        pairs = "".join([f"{stem[:PAIR_LETTERS]} {stem}_" for stem in stems])
        return _Word(
            " ".join([*stems, ""]), pairs, grams, norm, norm in DURATIVE, is_suffixes(norm)
        )

    def _stems_and_grams(self, word: str) -> tuple[list[str], str]:
        _, stem, _, verb_lemma, formal_verb = self._likeliest(word)
        # A word takes the one spelling that all those of its stem share.
        letters = _folded(word.replace(stem, standard_spelling(stem), 1))
        if not letters or letters in STOP_WORDS:
            return [], ""
        if past := self.past_stem(word):
            return [_folded(past)], _grams(letters)
        if formal_verb:
            # The whole word stays too, as it may be a name: برن is "they go", and Bern.
            return [_folded(verb_lemma)], f"{_grams(_folded(formal_verb))}#{letters} "
        return [_folded(verb_lemma)] if verb_lemma else self._stems(word), _grams(letters)

    def _stems(self, word: str) -> list[str]:
        """A compound has a stem for each part, as it is often typed with a space."""
        first, *others = word.split(HALF_SPACE)
        parts = [first, *(part for part in others if not _is_suffix(part))]
        stems = [_folded(self._likeliest(part).likeliest_lemma)[:LONGEST_WORD] for part in parts]
        return [stem for stem in stems if stem and stem not in STOP_WORDS]


def _grams(letters: str) -> str:
    sounds = f"_{letters.translate(_HOMOPHONES)}_"
    starts = range(max(len(sounds) - GRAM_LETTERS + 1, 1))
    return "".join([f"#{sounds[start : start + GRAM_LETTERS]} " for start in starts])


def _folded(word: str) -> str:
    """Without the differences of spelling that careful writers have among themselves."""
    return word.casefold().translate(_FOLDING)
