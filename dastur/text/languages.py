"""Which language each sentence is in.

Counting kinds of words settles nearly every Persian sentence. Only the rest are shown to
py3langid, which is no faster than all our layers together and takes a third of a second to load.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache
from operator import itemgetter
from threading import Lock

import numpy as np
import regex

from dastur.text.arrays import Ints, owners
from dastur.text.letters import ALPHABET, HALF_SPACE, LOOK_ALIKES
from dastur.text.lexicon import Lexicon
from dastur.text.segmentation.splitter import Proposal
from dastur.text.words import Column

PERSIAN, UNDETERMINED = "fa", "und"


class WordKind(IntEnum):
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
    OTHER_SCRIPT = 7
    CAPITALISED = 8
    """In another script too, and probably a name, which Persian text is full of."""
    UNSPACED = 9
    """A whole clause of a script that has no spaces, such as Chinese."""


ARABIC_SCRIPT = slice(WordKind.ONLY_PERSIAN, WordKind.OTHER_SCRIPT)
# The words in a token of each kind, and how many of them speak for another script.
WORDS = np.array([0, 1, 1, 1, 1, 1, 1, 1, 1, 4])
OTHER_WORDS = np.array([0, 0, 0, 0, 0, 0, 0, 1, 1 / 3, 4])
# What a word of each kind adds to the log-odds that a sentence in the Arabic script is Persian.
EVIDENCE = np.array([0, 2, 1, 0.25, -0.5, -2.5, -5, 0, 0, 0])
ENOUGH_EVIDENCE = 1.75
PRIOR = 1.5
# A sentence of fewer words, unless they leave no doubt, takes the language of its document.
ENOUGH_WORDS = 4
# How often careful writers use a common word.
COMMON_COUNT = 100

# Common in both Arabic and Persian, so they vouch for neither.
SHARED_WORDS = frozenset(["و", "من", "ما", "یا", "علی", "ان", "کل", "بعد", "قبل", "حتی", "الله"])
NEIGHBOURING_WORDS = frozenset(
    [
        *("فی", "عن", "مع", "عند", "لا", "لم", "لن", "لیس", "هل", "ماذا", "لماذا", "اذا", "ثم"),
        *(
            "هذا",
            "أنت",
            "أنا",
            "هذه",
            "ذلک",
            "تلک",
            "هو",
            "انا",
            "انت",
            "نحن",
            "لک",
            "لها",
            "لقد",
            "کان",
        ),
        *("کا", "اور", "گیا", "آپ", "ایک", "کیا", "کرنا", "کرو", "میرا", "اپنی", "گئی"),
    ]
)

# py3langid tells apart varieties that one sentence is too short to show.
MACROLANGUAGES = {"ary": "ar", "arz": "ar", "pcm": "en", "sdh": "ku", "uzs": "uz"}
# It gives a language that it does not know, such as Kashmiri, the name of the nearest one. So a
# name is believed only if the sentence has no letter beyond Persian's and these.
OWN_LETTERS = {
    "ar": "",
    "uz": "ۉۆېۀ",
    "ur": "ٹڈڑںھہۂۃےۓ",
    "ps": "ټځڅډړږښګڼۍېۀے",
    "ku": "ڕڤڵۆێەھہ",
    "ug": "ڭھۆۇۈۋېە",
}
LEAST_PROBABILITY = 0.25
LEAST_PROBABILITY_WITHOUT_OWN_LETTERS = 0.6
LONGEST_SAMPLE = 1000

_PLAIN = re.compile(f"[{ALPHABET}يكى{HALF_SPACE}]+")
_ADDRESS = re.compile(r"[#@/:]|\w\.\w\w")
_ARABIC_LETTER = regex.compile(r"[\p{L}&&\p{scx=Arabic}--ـ]", regex.V1)
_LETTER = regex.compile(r"[\p{L}--\p{scx=Arabic}]", regex.V1)
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{4}"
)
_ALIEN = regex.compile(
    rf"[[\p{{L}}&&[\u0600-\u08ff]\u0656-\u065f]--[{ALPHABET}يكىۀٱـ]]|^ء[\u064e-\u0650]$", regex.V1
)
_ARABIC_SPELLING = re.compile("ة|^[أإ]|^[وب]?ال..|[\u064c\u064d\u0651]")
_NOT_IN_ARABIC = re.compile(f"[پچژگ{HALF_SPACE}]")
PERSIAN_KEYS = str.maketrans("يكى", "یکی")
_LOADING = Lock()


class LanguageDetector:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def __call__(self, proposal: Proposal) -> Column:
        """The language of each sentence."""
        scan, offsets = proposal.scan, proposal.tokens.offsets
        counts = self._counts(proposal)
        doubtful = np.flatnonzero(~_is_plainly_persian(counts))
        if not len(doubtful):
            return Column([PERSIAN], np.zeros(len(counts), np.int64))

        def text(first: int, last: int) -> str:
            start, end = scan.starts[offsets[first]], scan.ends[offsets[last + 1] - 1]
            return scan.text[start : min(end, start + LONGEST_SAMPLE)]

        lengths = counts @ WORDS
        languages = np.where(lengths > 0, PERSIAN, "").astype(object)
        for i in doubtful[lengths[doubtful] > 0].tolist():
            is_telling = lengths[i] >= ENOUGH_WORDS or counts[i] @ EVIDENCE < -ENOUGH_WORDS
            language = _judge(counts[i], text(i, i)) if is_telling else ""
            # A formula or a list of names is in no language of its own.
            is_open = language == UNDETERMINED and not counts[i, WordKind.ALIEN]
            languages[i] = "" if is_open else language

        # A list of words may be empty, and is then a document of its own.
        starts = np.append(scan.starts, len(scan.text))[offsets[:-1]]
        documents = np.searchsorted(scan.documents, starts, "right")
        for document in np.unique(documents[(languages == "") & (np.diff(offsets) > 0)]).tolist():
            first, stop = np.searchsorted(documents, [document, document + 1]).tolist()
            own = languages[first:stop]
            usual = _most_used(own, lengths[first:stop]) or _judge(
                counts[first:stop].sum(axis=0), text(first, stop - 1)
            )
            if usual not in (PERSIAN, *OWN_LETTERS):
                # A few Persian words amid English are not English.
                for i in np.flatnonzero((own == "") & counts[first:stop, ARABIC_SCRIPT].any(1)):
                    own[i] = _judge(counts[first + i], text(first + i, first + i))
            own[own == ""] = usual
        return Column.of(language or PERSIAN for language in languages)

    def _counts(self, proposal: Proposal) -> Ints:
        """How many words of each kind each sentence has."""
        forms = proposal.forms
        norms = np.zeros(len(forms.vocabulary), np.int64)
        norms[forms.ids] = proposal.tokens.ids
        spellings = Column(proposal.tokens.vocabulary, norms).to_list()
        kinds = np.frombuffer(bytes(map(self._kind, forms.vocabulary, spellings)), np.uint8)
        shape = (len(forms.offsets) - 1, len(WordKind))
        cells = owners(forms.offsets) * len(WordKind) + kinds[forms.ids]
        return np.bincount(cells, minlength=math.prod(shape)).reshape(shape)

    def _kind(self, form: str, norm: str) -> WordKind:
        is_plain = _PLAIN.fullmatch(form)
        if not is_plain:
            if _ADDRESS.search(form):
                return WordKind.NO_WORD
            if _UNSPACED.search(form):
                return WordKind.UNSPACED
            if _LETTER.search(form):
                return WordKind.OTHER_SCRIPT if form == form.lower() else WordKind.CAPITALISED
            if not _ARABIC_LETTER.search(form):
                return WordKind.NO_WORD
        count = self._lexicon.attested.get(norm, 0)
        if not is_plain and (alien := set(_ALIEN.findall(form))):
            # Some keyboards type Persian with Urdu or Kurdish letters.
            is_mistyped = count >= COMMON_COUNT and alien <= LOOK_ALIKES.keys()
            return WordKind.UNKNOWN if is_mistyped else WordKind.ALIEN
        is_known = count or norm in self._lexicon.bases
        if _NOT_IN_ARABIC.search(norm if len(form) > 4 else form):
            return WordKind.ONLY_PERSIAN if is_known else WordKind.KNOWN
        if norm.replace(HALF_SPACE, "") in NEIGHBOURING_WORDS:
            return WordKind.NEIGHBOURING
        # A word that had to be respelt, as from ي to ی, may as well be Arabic.
        if count >= COMMON_COUNT * (1 if form == norm else 5) and norm not in SHARED_WORDS:
            return WordKind.COMMON
        if count < COMMON_COUNT / 4 and _ARABIC_SPELLING.search(form):
            return WordKind.NEIGHBOURING
        return WordKind.KNOWN if is_known else WordKind.UNKNOWN


def _is_in_other_script(counts: Ints) -> np.ndarray:
    """Persian often borrows English words, and English seldom Persian ones."""
    return counts @ OTHER_WORDS > 2 * counts[..., ARABIC_SCRIPT].sum(axis=-1)


def _is_plainly_persian(counts: Ints) -> np.ndarray:
    common = counts[..., WordKind.ONLY_PERSIAN] + counts[..., WordKind.COMMON]
    words = counts[..., ARABIC_SCRIPT].sum(axis=-1)
    quotes_arabic = (common >= 4) & (3 * common >= words) & (counts[..., WordKind.ALIEN] == 0)
    return ((counts @ EVIDENCE >= ENOUGH_EVIDENCE) | quotes_arabic) & ~_is_in_other_script(counts)


def _most_used(languages: Sequence[str], lengths: Ints) -> str | None:
    words: Counter[str] = Counter()
    for language, length in zip(languages, lengths.tolist(), strict=True):
        words[language] += length
    del words[""]
    return max(words, key=words.__getitem__, default=None)


def _judge(counts: Ints, text: str) -> str:
    if _is_in_other_script(counts):
        return _name(_probabilities(_ARABIC_LETTER.sub("", text)), text)
    is_a_word_or_two = counts @ WORDS <= 2 and counts @ EVIDENCE > -2
    if _is_plainly_persian(counts) or is_a_word_or_two:
        return PERSIAN
    probabilities = _probabilities(text)
    # Arabic's own ي and ك are some evidence, but much Persian is typed with them too.
    retyped = text.translate(PERSIAN_KEYS)
    second = probabilities if retyped == text else _probabilities(retyped)
    opinion = 0.55 * _log_odds(probabilities[PERSIAN]) + 0.45 * _log_odds(second[PERSIAN])
    return PERSIAN if counts @ EVIDENCE + opinion + PRIOR >= 0 else _name(probabilities, text)


def _name(probabilities: dict[str, float], text: str) -> str:
    """Of a text that is not Persian."""
    language, probability = max(probabilities.items(), key=itemgetter(1))
    letters, own = set(_ALIEN.findall(text)), set(OWN_LETTERS.get(language, ""))
    least = LEAST_PROBABILITY_WITHOUT_OWN_LETTERS if own and not letters else LEAST_PROBABILITY
    fits = letters <= own or language not in OWN_LETTERS
    is_language = language not in (PERSIAN, "zxx")  # zxx is numbers and markup.
    return language if is_language and fits and probability >= least else UNDETERMINED


def _log_odds(probability: float) -> float:
    return math.log(max(probability, 1e-4) / max(1 - probability, 1e-4))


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
