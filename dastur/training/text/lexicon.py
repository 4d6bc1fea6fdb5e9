"""Counting the lexicon in treebanks, a word list and raw text.

A word is a stem as far as text uses it more than its other readings would explain.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import log2

import numpy as np

from dastur.corpora.sentence import Sentence
from dastur.text.data import word_list
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, NON_JOINING
from dastur.text.lexicon import SEEN_ONCE, Lexicon
from dastur.text.morphology.analyser import Analyser
from dastur.text.morphology.readings import Reading
from dastur.text.morphology.suffixes import is_suffixes
from dastur.text.morphology.tags import VERBAL
from dastur.text.spelling import is_persian, standardise
from dastur.text.words import Words

# Words are bursty, so a reading is taken to explain this many times the uses that its cost
# foretells. Only what is left makes a stem. Regular inflection explains nearly any number.
LISTED, UNLISTED, REGULAR = 2, 16, 500
# A listed word counts as this many uses more, and its count as this many uses in a treebank.
LISTED_USES, COUNT_WEIGHT = 1, 1.5
# Edited text quotes speech, so this many uses there do not make a colloquial word a stem.
QUOTED = 2
# A compound is respelt when at least this share of its uses in careful text have the half-space.
RESPELL_SHARE = 0.5
# Two words are taken to lack a space if they are met this much more often with it than without.
PHRASE_RATIO, PHRASE_USES = 5, 4

# The word list's parts of speech.
UPOS = {
    "noun_singular": "NOUN",
    "adjective": "ADJ",
    "adverb": "ADV",
    "pronoun": "PRON",
    "numeral": "NUM",
    "adposition": "ADP",
    "conjunction": "SCONJ",
    "interjection": "INTJ",
    "foreign": "X",
}
_INFLECTED = "inflected"


def build_lexicon(
    careful: Words,
    written: Words,
    spoken: Words,
    treebanks: Sequence[Sentence],
    listed: Mapping[str, set[str]],
    verbs: Sequence[tuple[str, str]],
) -> Lexicon:
    """The words of the texts are standardised. `listed` gives the word list's parts of speech."""
    counts = [_counts(words) for words in (written, spoken)]
    uses, together = _uses(treebanks), counts[0] + counts[1]
    classes = {word: {UPOS[x] for x in kinds if x in UPOS} for word, kinds in listed.items()}
    costs: dict[str, dict[str, float]] = {}
    compounds = _compounds(_counts(careful), classes)
    phrases = _phrases([written, spoken], together, listed)
    frequent = [{x: n for x, n in each.most_common() if n > 1} for each in counts]
    lexicon = Lexicon(costs, frequent[0], frequent[1], verbs, compounds, phrases)
    analyser = Analyser(lexicon)
    for glued, compound in compounds.items():
        for each in counts:
            each[compound] += each.pop(glued, 0)
        classes[compound] = classes.get(compound, set()) | classes.pop(glued, set())
    words = {*lexicon.written, *lexicon.spoken, *filter(classes.get, classes), *uses}
    # A word's other readings have shorter stems, which by then are known.
    for word in sorted(words - compounds.keys() - phrases.keys(), key=lambda x: (len(x), x)):
        if HALF_SPACE + "ها" in word and is_suffixes(word.rpartition(HALF_SPACE)[2]):
            continue
        seen, is_listed = (counts[0][word], counts[1][word]), bool(classes.get(word))
        is_plural = "noun_plural" in listed.get(word, ()) and not is_listed
        rivals = [x for x in analyser.foretold(word) if not x.is_stem(word)]
        # The list files every participle as an adjective, the negated ones too.
        is_listed &= not any(x.verb and x.verb.negated and x.verb.is_perfect for x in rivals)
        own = _unexplained(word, seen, rivals, lexicon, is_listed, is_plural)
        if shares := _by_class(own, sum(seen), classes.get(word, set()), uses.get(word)):
            costs[word] = {x: round(SEEN_ONCE - log2(n), 2) for x, n in shares.items()}
    return lexicon


def _unexplained(
    word: str,
    seen: Sequence[int],
    rivals: Sequence[Reading],
    lexicon: Lexicon,
    is_listed: bool,
    is_plural: bool,
) -> float:
    """How many of a word's uses its other readings leave over."""

    def burstiness(reading: Reading) -> float:
        if is_listed:
            return LISTED
        is_sure = is_plural or "ها" in reading.norm or len(reading.stem) > 4
        is_apart = HALF_SPACE in word[len(reading.stem) :]
        is_regular = reading.verb or (reading.is_plural and is_sure)
        return REGULAR if is_regular or is_apart else UNLISTED

    left = (
        count
        - size * sum(burstiness(x) * 2 ** -min(x[:2][register], x.in_speech + 7) for x in rivals)
        for register, (count, size) in enumerate(zip(seen, lexicon.sizes, strict=True))
    )
    written, spoken = (max(count, 0) for count in left)
    if any(x.in_speech < x.in_writing and x.cost() < 34 for x in rivals):
        # Speech is burstier still, so only edited text vouches for a word that looks colloquial.
        written = max(written - QUOTED * (seen[1] > 0), 0)
        spoken = min(spoken, 3 * written)
    return written + spoken + LISTED_USES * is_listed


def _by_class(
    own: float, seen: int, listed: set[str], uses: Counter[str] | None
) -> dict[str, float]:
    """A stem's uses in each class. Where treebanks have the word, they say how many are its own."""
    weights = Counter(dict.fromkeys(sorted(listed), 0.5))
    if uses:
        share = (uses.total() - uses[_INFLECTED] + COUNT_WEIGHT * min(own / (seen + 1), 1)) / (
            uses.total() + COUNT_WEIGHT
        )
        own = (seen + 1) * share
        weights.update({upos: n for upos, n in uses.items() if upos != _INFLECTED})
    total = weights.total()
    shares = {upos: own * n / total for upos, n in weights.items() if n > total / 40}
    return (shares or {"X": own}) if own >= 1 else {}


def _counts(words: Words) -> Counter[str]:
    """Of Persian words, whether or not an ezafe is written on them."""
    plain: Counter[str] = Counter()
    for word, count in zip(words.vocabulary, np.bincount(words.ids).tolist(), strict=True):
        if is_persian(word):
            plain[word.removesuffix(HAMZA_ABOVE)] += count
    return plain


def _uses(treebanks: Sequence[Sentence]) -> dict[str, Counter[str]]:
    """How often treebanks have each token as a stem of each class, and how often inflected."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in treebanks:
        for word, upos in _stem_classes(sentence):
            if is_persian(word):
                uses[word][upos] += 1
    return uses


def _stem_classes(sentence: Sentence) -> Iterator[tuple[str, str]]:
    labels = zip(sentence.labels("upos"), sentence.labels("lemma"), strict=True)
    for form, length, _ in sentence.tokens:
        word = standardise(form).removesuffix(HAMZA_ABOVE)
        (upos, lemma), *clitics = (next(labels) for _ in range(length))
        if clitics or upos in VERBAL:
            yield word, _INFLECTED
        elif lemma:
            # A treebank may reduce غذایی, "dietary", to غذا, or respell a lemma.
            is_derived = upos in ("ADJ", "ADV") and word.endswith("ی")
            is_shorter = len(standardise(lemma).replace(HALF_SPACE, "")) < len(
                word.replace(HALF_SPACE, "")
            )
            if not (is_derived and is_shorter):
                yield (
                    word,
                    _INFLECTED if is_shorter and (upos != "PROPN" or word.endswith("ای")) else upos,
                )
        elif word[-1] not in "اینترمشدوه":
            yield word, upos


def _compounds(careful: Counter[str], classes: Mapping[str, set[str]]) -> dict[str, str]:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in (careful + Counter([*filter(classes.get, classes)] * 2)).items():
        spellings[word.replace(HALF_SPACE, "")][word] = count
    return {
        glued: word
        for glued, uses in spellings.items()
        for word, count in uses.most_common(1)
        if word != glued and count >= RESPELL_SHARE * uses.total() + 0.5
        if not is_suffixes(word.rpartition(HALF_SPACE)[2]) and not word.startswith(("می‌", "نمی‌"))
    }


def _phrases(
    texts: Sequence[Words], counts: Counter[str], listed: Mapping[str, object]
) -> dict[str, int]:
    """The pairs with a common word that cannot be mistaken for one word."""
    before, after = word_list("glued_before"), word_list("glued_after")
    common = before | after | word_list("telling") | {"این"}
    uses: Counter[tuple[str, str]] = Counter()
    for words in texts:
        pairs = pairwise(words.column.to_list())
        uses.update(pair for pair in pairs if pair[0] in common or pair[1] in after)
    phrases = {}
    for (first, last), count in reversed(uses.most_common()):
        glued = first + last
        if count < max(PHRASE_USES, PHRASE_RATIO * counts[glued]) or first[-1] not in NON_JOINING:
            continue
        # Short words make names by chance, and after a noun و may be the spoken object marker.
        least = 3 if {first, last} <= common else 4 if first in before and count > 30 else 5
        is_sure = len(glued) >= least + (first not in before and last != "را") and last != "و"
        if is_sure and glued not in listed and is_persian(first) and is_persian(last):
            phrases[glued] = len(first)
    return dict(sorted(phrases.items()))
