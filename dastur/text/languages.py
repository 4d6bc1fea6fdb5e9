"""Which language each sentence is in.

Counting the kinds of its words settles nearly every Persian sentence. Only the rest are shown to
py3langid, which is slow to load, and no faster than all our layers together.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from operator import itemgetter
from threading import Lock

import numpy as np
import regex

from dastur.text.arrays import Flags, Ints, owners
from dastur.text.cache import BatchCache
from dastur.text.data import word_list
from dastur.text.letters import ALPHABET, HALF_SPACE, LOOK_ALIKES, with_persian_keys
from dastur.text.lexicon import Lexicon
from dastur.text.segmentation.assembly import Proposal
from dastur.text.words import Column, Words

# A sentence of fewer words, unless they leave no doubt, takes the language of its document.
ENOUGH_WORDS = 4
# The log-odds that a sentence in the Arabic script is Persian, before anything is known of it.
PRIOR = 1.5
LONGEST_SAMPLE = 1000

_OPEN = ""

PERSIAN, AZERBAIJANI, UNDETERMINED = "fa", "az", "und"

# py3langid tells apart varieties that one sentence is too short to show.
MACROLANGUAGES = {"ary": "ar", "arz": "ar", "pcm": "en", "sdh": "ku", "uzs": "uz"}
# The letters that each language of the Arabic script has beyond Persian's.
OWN_LETTERS = {
    "ar": "",
    "az": "ۆۇێ",
    "ku": "ڕڤڵۆێەھہ",
    "ps": "ټځڅډړږښګڼۍېے",
    "ug": "ڭھۆۇۈۋېە",
    "ur": "ٹڈڑںھہۂۃےۓ",
    "uz": "ۉۆې",
}
# How much a language's probability counts against Persian in a text that has no such letter.
WEIGHTS_IN_PERSIAN_LETTERS = defaultdict(lambda: 0.03, ar=1.5, ur=1.0)
LEAST_PROBABILITY = 0.25
LEAST_PROBABILITY_WITHOUT_OWN_LETTERS = 0.6

_LOADING = Lock()


class LanguageDetector:
    def __init__(self, lexicon: Lexicon) -> None:
        self._count = WordCounter(lexicon)

    def __call__(self, proposal: Proposal) -> Column:
        """The language of each sentence."""
        scan, offsets = proposal.scan, proposal.tokens.offsets
        counts = self._count(proposal.forms, proposal.tokens)
        doubtful = ~is_plainly_persian(counts)
        if not doubtful.any():
            return Column.filled(PERSIAN, len(counts))

        def judge(first: int, stop: int) -> str:
            start, end = scan.starts[offsets[first]], scan.ends[offsets[stop] - 1]
            sample = scan.text[start : min(end, start + LONGEST_SAMPLE)]
            return _judge(counts[first:stop].sum(axis=0), sample)

        lengths = counts @ WORD_COUNTS
        languages = np.where(doubtful, _OPEN, PERSIAN).astype(object)
        is_telling = (lengths >= ENOUGH_WORDS) | (counts @ EVIDENCE < -ENOUGH_WORDS)
        for i in np.flatnonzero(doubtful & is_telling).tolist():
            # A formula or a list of names is in no language of its own.
            if (language := judge(i, i + 1)) != UNDETERMINED or counts[i, WordKind.ALIEN]:
                languages[i] = language

        # Only a given list of words can be an empty sentence.
        languages[np.diff(offsets) == 0] = PERSIAN
        starts = np.append(scan.starts, len(scan.text))[offsets[:-1]]
        documents = np.searchsorted(scan.documents, starts, "right")
        for document in set(documents[languages == _OPEN].tolist()):
            first, stop = np.searchsorted(documents, [document, document + 1]).tolist()
            own = languages[first:stop]
            usual = _most_used(own, lengths[first:stop]) or judge(first, stop)
            if usual not in (PERSIAN, *OWN_LETTERS):
                # A few Persian words amid English are not English.
                in_arabic_script = counts[first:stop, ARABIC_SCRIPT].any(axis=1)
                for i in np.flatnonzero((own == _OPEN) & in_arabic_script).tolist():
                    own[i] = judge(first + i, first + i + 1)
            own[own == _OPEN] = usual
        return Column.of(languages)


def _most_used(languages: Iterable[str], lengths: Ints) -> str | None:
    words: Counter[str] = Counter()
    for language, length in zip(languages, lengths.tolist(), strict=True):
        if language != _OPEN and length:
            words[language] += length
    return max(words, key=words.__getitem__, default=None)


def _judge(counts: Ints, text: str) -> str:
    if is_in_other_script(counts):
        return other_language(text, arabic_script=False)
    if is_azerbaijani(counts):
        return AZERBAIJANI
    if is_plainly_persian(counts) or (counts @ WORD_COUNTS <= 2 and not has_foreign_words(counts)):
        return PERSIAN
    # py3langid takes ي and ك for Arabic, but much Persian is typed with them. So they count only
    # where the words themselves speak against Persian.
    is_foreign = has_foreign_words(counts) or counts @ EVIDENCE < 0
    retyped = text if is_foreign else with_persian_keys(text)
    if counts @ EVIDENCE + odds_of_persian(retyped) + PRIOR >= 0:
        return PERSIAN
    return other_language(text, arabic_script=True)


class WordKind:
    NO_WORD = 0
    """A number, a sign, an address or a hashtag."""
    ONLY_PERSIAN = 1
    """A known word with a letter that Arabic lacks."""
    COMMON = 2
    KNOWN = 3
    UNKNOWN = 4
    NEIGHBOURING = 5
    """Spelt as only Arabic is, or a function word of Arabic or Urdu."""
    ALIEN = 6
    """With a letter that Persian lacks, as Urdu, Pashto and Kurdish have."""
    AZERBAIJANI = 7
    OTHER_SCRIPT = 8
    CAPITALISED = 9
    """In another script too, and probably a name, which Persian text is full of."""
    UNSPACED = 10
    """A whole clause of a script that has no spaces, such as Chinese."""


ARABIC_SCRIPT = slice(WordKind.ONLY_PERSIAN, WordKind.OTHER_SCRIPT)
# The words in a token of each kind, and how many of them speak for another script.
WORD_COUNTS = np.array([0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 4])
OTHER_WORDS = np.array([0, 0, 0, 0, 0, 0, 0, 0, 1, 1 / 3, 4])
# What a word of each kind adds to the log-odds that a sentence in the Arabic script is Persian.
EVIDENCE = np.array([0, 2, 1, 0.1, -0.5, -2.5, -5, -2.5, 0, 0, 0])
ENOUGH_EVIDENCE = 1.75
# How often the lexicon has seen a common word.
COMMON_COUNT = 100

SHARED_WORDS, NEIGHBOURING_WORDS = (
    word_list("shared_with_arabic"),
    word_list("neighbouring_languages"),
)
PERSIAN_WORDS, AZERBAIJANI_WORDS = word_list("only_persian"), word_list("azerbaijani_words")
AZERBAIJANI_ENDINGS = tuple(word_list("azerbaijani_endings"))

ALIEN_LETTER = regex.compile(
    rf"[[\p{{L}}&&[\u0600-\u08ff]\u0656-\u065f]--[{ALPHABET}يكىۀٱـ]]|^ء[\u064e-\u0650]$", regex.V1
)
ARABIC_LETTER = regex.compile(r"[\p{L}&&\p{scx=Arabic}--ـ]", regex.V1)
_NOT_IN_ARABIC = re.compile(f"[پچژگ{HALF_SPACE}]")
_PLAIN = re.compile(f"[{ALPHABET}يكى{HALF_SPACE}]+")
_ADDRESS = re.compile(r"[#@/:]|\w\.\w\w")
_OTHER_LETTER = regex.compile(r"[\p{L}--\p{scx=Arabic}]", regex.V1)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hira}\p{Kana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{4}")
# Arabic's article, its prefixes of the present and the future, and its own letters and marks.
_ARABIC_SPELLING = re.compile(
    "^[وب]?ال..|^لل..|^س?[يی][^کكا]..|ة|^[أإ]|ى$|[\u064c\u064d\u0651]|\u064bا"
)
# Azerbaijani writes the vowels e and ö with a hamza.
_AZERBAIJANI_VOWEL = re.compile("^[^م]ئ[^اویه]|^[^مسر]ؤ")


class WordCounter:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._cache = BatchCache[int]()

    def __call__(self, forms: Words, norms: Words) -> Ints:
        """The counts of each sentence."""

        def kinds_of(new: list[int]) -> list[int]:
            norm_ids = np.zeros(len(forms.vocabulary), np.int64)
            norm_ids[forms.ids] = norms.ids
            spelt = map(forms.vocabulary.__getitem__, new)
            return [*map(self._kind, spelt, Column(norms.vocabulary, norm_ids[new]).to_list())]

        kinds = np.array(self._cache(forms.vocabulary, kinds_of), np.int64)
        cells = owners(forms.offsets) * len(WORD_COUNTS) + kinds[forms.ids]
        counts = np.bincount(cells, minlength=(len(forms.offsets) - 1) * len(WORD_COUNTS))
        return counts.reshape(-1, len(WORD_COUNTS))

    def _kind(self, form: str, norm: str) -> int:
        count, common = self._lexicon.frequency(norm), COMMON_COUNT
        if with_persian_keys(form) != norm:
            # A word that had to be respelt may as well be another language's. So it must be
            # commoner, and colloquial text, which has every kind of short word, is no witness.
            count, common = self._lexicon.written.get(norm, 0), 5 * COMMON_COUNT
        if not _PLAIN.fullmatch(form):
            if _ADDRESS.search(form):
                return WordKind.NO_WORD
            if _UNSPACED.search(form):
                return WordKind.UNSPACED
            if _OTHER_LETTER.search(form):
                return WordKind.OTHER_SCRIPT if form == form.lower() else WordKind.CAPITALISED
            if not ARABIC_LETTER.search(form):
                return WordKind.NO_WORD
            if alien := set(ALIEN_LETTER.findall(form)):
                # Some keyboards type Persian with Urdu or Kurdish letters.
                is_mistyped = count >= common and alien <= LOOK_ALIKES.keys()
                return WordKind.UNKNOWN if is_mistyped else WordKind.ALIEN
        is_known = count or norm in self._lexicon.costs
        # A half-space that was only restored says little about a short word.
        if norm in AZERBAIJANI_WORDS or (not is_known and _looks_azerbaijani(norm)):
            return WordKind.AZERBAIJANI
        if norm in PERSIAN_WORDS or _NOT_IN_ARABIC.search(norm if len(form) > 4 else form):
            return WordKind.ONLY_PERSIAN if is_known else WordKind.KNOWN
        if norm.replace(HALF_SPACE, "") in NEIGHBOURING_WORDS:
            return WordKind.NEIGHBOURING
        if count >= common and norm not in SHARED_WORDS:
            return WordKind.COMMON
        if count < COMMON_COUNT / 4 and _ARABIC_SPELLING.search(form):
            return WordKind.NEIGHBOURING
        return WordKind.KNOWN if is_known else WordKind.UNKNOWN


def _looks_azerbaijani(word: str) -> bool:
    is_suffixed = len(word) > 5 and word.endswith(AZERBAIJANI_ENDINGS)
    return (is_suffixed and not word.startswith(("می", "نمی"))) or bool(
        _AZERBAIJANI_VOWEL.search(word)
    )


def has_foreign_words(counts: Ints) -> Flags:
    return counts[..., WordKind.NEIGHBOURING] + counts[..., WordKind.ALIEN] > 0


def is_azerbaijani(counts: Ints) -> Flags:
    """It is written in Persian's letters, and shares many words with it."""
    own = counts[..., WordKind.AZERBAIJANI]
    return (own >= 2) & (5 * own >= counts @ WORD_COUNTS) & (counts[..., WordKind.ALIEN] <= own)


def is_in_other_script(counts: Ints) -> Flags:
    """Persian often borrows English words, and English seldom Persian ones."""
    return counts @ OTHER_WORDS > 2 * counts[..., ARABIC_SCRIPT].sum(axis=-1)


def is_plainly_persian(counts: Ints) -> Flags:
    common = counts[..., WordKind.ONLY_PERSIAN] + counts[..., WordKind.COMMON]
    words = counts[..., ARABIC_SCRIPT].sum(axis=-1)
    quotes_arabic = (common >= 4) & (3 * common >= words) & (counts[..., WordKind.ALIEN] == 0)
    is_other = is_in_other_script(counts) | is_azerbaijani(counts)
    return ((counts @ EVIDENCE >= ENOUGH_EVIDENCE) | quotes_arabic) & ~is_other


def other_language(text: str, *, arabic_script: bool) -> str:
    """The language of a text that is not Persian.

    py3langid gives a language that it does not know, such as Kashmiri, the name of the nearest one.
    So a name is believed only if the text's letters fit it.
    """
    text = text if arabic_script else ARABIC_LETTER.sub("", text)
    language, probability = max(_probabilities(text).items(), key=itemgetter(1))
    letters, own = set(ALIEN_LETTER.findall(text)), set(OWN_LETTERS.get(language, ""))
    least = LEAST_PROBABILITY_WITHOUT_OWN_LETTERS if own and not letters else LEAST_PROBABILITY
    is_language = language not in (PERSIAN, "zxx")  # zxx is numbers and markup.
    return language if is_language and letters <= own and probability >= least else UNDETERMINED


def odds_of_persian(text: str) -> float:
    """Log-odds, for a text in the Arabic script."""
    others = dict(_probabilities(text))
    persian = others.pop(PERSIAN, 0)
    if not ALIEN_LETTER.search(text):
        others = {x: WEIGHTS_IN_PERSIAN_LETTERS[x] * each for x, each in others.items()}
    return math.log(max(persian, 1e-4) / max(sum(others.values()), 1e-4))


@lru_cache(4)
def _probabilities(text: str) -> dict[str, float]:
    with _LOADING:
        rank = _ranker()
    probabilities: dict[str, float] = defaultdict(float)
    for language, probability in rank(text)[:8]:
        probabilities[MACROLANGUAGES.get(language, language)] += probability
    return probabilities


@cache
def _ranker() -> Callable[[str], list[tuple[str, float]]]:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True).rank
