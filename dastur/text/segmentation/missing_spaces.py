"""Finding the space that is missing beside a common word: درخانه is در and خانه."""

from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, NON_JOINING
from dastur.text.lexicon import Lexicon
from dastur.text.normaliser import Normaliser

# Writers leave a space out only after a letter that never joins, as they do not see the slip.
LEADING = ("و", "در", "از", "را", "با", "بر", "تا", "یا", "هر", "اگر", "اما")
TRAILING = ("را", "و", "در", "از", "که", "به", "با", "است")
# These are words of their own even after a half-space.
ALWAYS_APART = ("است", "را")

# An unknown word is cut only if it leaves a word this long, which is seldom there by chance.
LONG_WORD = 5
COMMON = 20


def glued_words(word: str, normaliser: Normaliser) -> tuple[str, ...]:
    """The words that make up a standardised word. Most often it is the only one."""
    lexicon = normaliser.lexicon
    for last in ALWAYS_APART:
        if word.endswith(HALF_SPACE + last):
            return word[: -len(last) - 1], last
    if word.endswith("هاست") and _is_participle(word[:-3], lexicon):
        return word[:-3], "است"
    if cut := lexicon.phrases.get(word.removesuffix(HAMZA_ABOVE)):
        return word[:cut], word[cut:]
    if lexicon.frequency(word) > 2 or word in lexicon.bases:
        return (word,)
    words = (
        _after_common(word, normaliser)
        or _before_common(word, lexicon)
        or _around_common(word, lexicon)
    )
    return words if words and not is_one_word(word, normaliser) else (word,)


def is_one_word(word: str, normaliser: Normaliser) -> bool:
    """Whether the lexicon explains a word as it stands: درختان, بازگشتند."""
    lexicon = normaliser.lexicon
    norm = normaliser.normalise(word)
    if norm in lexicon.bases or norm in lexicon.classes or word in lexicon.respellings:
        return True
    if readings := lexicon.verb_readings(word):
        # دراین is no verb, though it could be a spoken form of a rare one.
        return readings[0].is_past or bool(readings[0].marker) or not readings[0].colloquial
    return normaliser.analyse(norm).stem in lexicon.bases


def _is_participle(word: str, lexicon: Lexicon) -> bool:
    """کارهاست is a plural with a copula, and no form of کاشتن."""
    return any(x.is_past and x.ending == "ه" for x in lexicon.verb_readings(word)) and (
        lexicon.attested.get(word, 0) >= lexicon.attested.get(word + "ا", 0)
    )


def _after_common(word: str, normaliser: Normaliser) -> tuple[str, ...]:
    # با and بر are left out, as they make adjectives: باکیفیت.
    for first in ("و", "را", "در", "از"):
        if word.startswith(first) and len(rest := word[len(first) :]) >= LONG_WORD - 1:
            lexicon = normaliser.lexicon
            is_verb = _is_verb(rest, lexicon)
            stem = normaliser.analyse(normaliser.normalise(rest)).stem
            is_long = len(rest) >= LONG_WORD
            if (is_verb and (is_long or first == "را")) or (
                is_long and _is_common(stem, lexicon, 4)
            ):
                return first, rest
    return ()


def _before_common(word: str, lexicon: Lexicon) -> tuple[str, ...]:
    for last in ALWAYS_APART:
        if word.endswith(last) and _is_common(first := word.removesuffix(last), lexicon, 4):
            return first, last
    return ()


def _around_common(word: str, lexicon: Lexicon) -> tuple[str, ...]:
    """پدرومادر and غذاراخوردم lack two spaces."""
    for middle in ("و", "را"):
        cut = word.find(middle, 3)
        if cut > 0 and word[cut - 1] in NON_JOINING and _is_common(word[:cut], lexicon, 3):
            last = word[cut + len(middle) :]
            is_verb = middle == "را" and len(last) > 3 and _is_verb(last, lexicon)
            is_phrase = lexicon.phrases.get(word[cut:]) == len(middle)
            if is_verb or (is_phrase and _is_common(last, lexicon, 4)):
                return word[:cut], middle, last
    return ()


def _is_verb(word: str, lexicon: Lexicon) -> bool:
    return any(x.is_past or x.prefix for x in lexicon.verb_readings(word))


def _is_common(word: str, lexicon: Lexicon, letters: int) -> bool:
    return len(word) >= letters and lexicon.attested.get(word, 0) >= COMMON
