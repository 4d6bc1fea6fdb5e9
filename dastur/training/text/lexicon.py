"""Building the text layer's lexicon by counting in treebanks, a word list and clean text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from dastur.corpora.sentence import Sentence
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, NON_JOINING
from dastur.text.lexicon import Lexicon
from dastur.text.morphology import affixes
from dastur.text.morphology.verbs import Verb
from dastur.text.normaliser import Normaliser
from dastur.text.segmentation.clitics import SHORT_HOSTS
from dastur.text.segmentation.missing_spaces import LEADING, TRAILING, is_one_word
from dastur.text.spelling import is_persian, standardise
from dastur.text.words import Words

Row = tuple[str, str, str, str]
"""A treebank's word, with its UPOS, XPOS and lemma."""

VERBAL = ("VERB", "AUX")
INFLECTED = ("N_PL", "ADJ_CMPR", "ADJ_SUP")

# A word is respelt when at least this share of its uses have the half-space. The standard
# asks for one before a plural suffix, however many leave it out.
RESPELL_SHARE = 0.5
PLURAL_SHARE = 0.1
# The rare words of a corpus are the best guide to the words that it lacks.
RARE = 3
# Two words are taken to lack a space if they are met this much more often with it than without.
PHRASE_RATIO = 5
PHRASE_USES = 3
OFTEN = 15
FUNCTION_WORDS = {*LEADING, *TRAILING, *SHORT_HOSTS, "این", "آن"}

# The word list's parts of speech, by their first word.
UPOS = {"noun": "NOUN", "adjective": "ADJ", "adverb": "ADV", "pronoun": "PRON", "numeral": "NUM"}


def build_lexicon(
    clean: Words,
    informal: Words,
    treebanks: Sequence[Sentence],
    word_list: Mapping[str, str],
    verbs: Sequence[Verb],
) -> Lexicon:
    """The words of clean and informal text are standardised. `word_list` gives parts of speech."""
    counts, informal_counts, rows = _counts(clean), _counts(informal), [*_rows(treebanks)]
    # The list has عالیه as an Arabic feminine, but on the web it nearly always means "is great".
    word_list = {
        word: kind
        for word, kind in word_list.items()
        if not (word.endswith("ه") and word_list.get(word[:-1]) == "adjective")
        or informal_counts[word] <= 3 * counts[word]
    }
    respellings = _respellings(counts, word_list)
    bases = _bases(rows, word_list)
    attested = {
        word: count
        for word, count in counts.most_common()
        if (count > 1 or word in bases) and word not in respellings
    }
    lemmas = Counter(lemma for _, upos, _, lemma in rows if upos in VERBAL)
    first_parts, last_parts = _compound_parts(counts, bases | attested.keys())
    lexicon = Lexicon(
        bases=frozenset(bases - respellings.keys()),
        attested=attested,
        verb_stems=sorted(verbs, key=lambda verb: -lemmas[verb.past]),
        respellings=respellings,
        first_parts=first_parts,
        last_parts=last_parts,
        classes=_classes(rows, word_list),
        informal={word: count for word, count in informal_counts.most_common() if count > 1},
    )
    phrases = _phrases([clean, informal], counts + informal_counts, Normaliser(lexicon))
    return replace(lexicon, phrases=phrases)


def _counts(words: Words) -> Counter[str]:
    """Of Persian words, whether or not an ezafe is written on them."""
    plain: Counter[str] = Counter()
    for word, count in zip(words.vocabulary, np.bincount(words.ids).tolist(), strict=True):
        if is_persian(word):
            plain[word.removesuffix(HAMZA_ABOVE)] += count
    return plain


def _respellings(counts: Counter[str], word_list: Mapping[str, str]) -> dict[str, str]:
    listed = [word for word, kind in word_list.items() if kind != "verb"]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in (counts + Counter(listed * 2)).items():
        spellings[word.replace(HALF_SPACE, "")][word] = count
    respellings = {}
    for glued, uses in spellings.items():
        total = uses.total()
        del uses[glued]
        for spelling, _ in uses.most_common(1):
            is_plural = HALF_SPACE + "ها" in spelling
            if uses.total() >= total * (PLURAL_SHARE if is_plural else RESPELL_SHARE):
                respellings[glued] = spelling
    return respellings


def _bases(rows: Sequence[Row], word_list: Mapping[str, str]) -> set[str]:
    """The listed words and the treebanks' own, less those that are mostly met inflected."""
    plain: Counter[str] = Counter()
    inflected: Counter[str] = Counter()
    for word, upos, xpos, lemma in rows:
        if upos in VERBAL or (xpos in INFLECTED and lemma != word):
            inflected[word] += 1
        elif lemma == word and xpos not in INFLECTED:
            plain[word] += 1
    listed = {word for word, kind in word_list.items() if kind != "verb"}
    seen = {word for word, count in plain.items() if count > 1 and is_persian(word)}
    return {
        word
        for word in listed | seen
        if plain[word] >= inflected[word] and not _has_detached_suffix(word)
    }


def _classes(rows: Sequence[Row], word_list: Mapping[str, str]) -> dict[str, str]:
    """A word that the treebanks use once is left out, so that their text is like unseen text."""
    listed = {word: UPOS.get(kind.partition("_")[0]) for word, kind in word_list.items()}
    tags = Counter((word, upos) for word, upos, _, _ in rows if is_persian(word))
    seen = {word: upos for (word, upos), count in reversed(tags.most_common()) if count > 1}
    return {word: upos for word, upos in sorted((listed | seen).items()) if upos}


def _phrases(
    texts: Sequence[Words], counts: Counter[str], normaliser: Normaliser
) -> dict[str, int]:
    """The pairs with a common word that cannot be mistaken for one word."""
    uses: Counter[tuple[str, str]] = Counter()
    for words in texts:
        pairs = pairwise(words.column.to_list())
        uses.update(pair for pair in pairs if pair[0] in LEADING or pair[1] in TRAILING)
    phrases = {}
    for (first, last), count in reversed(uses.most_common()):
        glued = first + last
        if count < max(PHRASE_USES, PHRASE_RATIO * counts[glued]) or first[-1] not in NON_JOINING:
            continue
        # Short words make names by chance, and after a noun و may be the spoken object marker.
        is_short = len(glued) < 5 + (first in ("با", "بر", "تا", "یا")) - (
            count >= OFTEN and "و" in (first, last)
        )
        is_short &= first == last or not {first, last} <= FUNCTION_WORDS
        is_marker = last == "و" and normaliser.lexicon.classes.get(first) not in VERBAL
        if is_short or is_marker or not (is_persian(first) and is_persian(last)):
            continue
        if not is_one_word(glued, normaliser):
            phrases[glued] = len(first)
    return dict(sorted(phrases.items()))


def _has_detached_suffix(word: str) -> bool:
    _, half_space, last = word.rpartition(HALF_SPACE)
    return bool(half_space) and last.startswith(("ها", "تر")) and last in affixes.NOMINAL_SUFFIXES


def _compound_parts(counts: Counter[str], known: set[str]) -> list[dict[str, float]]:
    """For first parts and for last ones: how often a half-space parts one from a known word."""
    apart: list[Counter[str]] = [Counter(), Counter()]
    either: list[Counter[str]] = [Counter(), Counter()]
    for word in (word for word, count in counts.items() if count <= RARE):
        for cut in range(2, len(word) - 1):
            halves = word[:cut], word[cut:].removeprefix(HALF_SPACE)
            for side in (0, 1):
                if halves[1 - side] in known:
                    either[side][halves[side]] += 1
                    apart[side][halves[side]] += word[cut] == HALF_SPACE
    return [
        {
            part: round(count / (either[side][part] + 1), 2)
            for part, count in apart[side].items()
            if 2 * count > either[side][part] + 1
        }
        for side in (0, 1)
    ]


def _rows(treebanks: Sequence[Sentence]) -> Iterable[Row]:
    for sentence in treebanks:
        labels = (sentence.labels(layer) for layer in ("upos", "xpos", "lemma"))
        for form, upos, xpos, lemma in zip(sentence.forms, *labels, strict=True):
            yield standardise(form), upos, xpos, lemma and standardise(lemma.partition("#")[0])
