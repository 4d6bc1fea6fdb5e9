"""The lemma of a noun or an adjective. It is always a real word, or else the word itself."""

import re

from dastur.text.letters import HALF_SPACE
from dastur.text.morphology.plurals import BROKEN, BROKEN_HOMOGRAPHS, INVARIABLE
from dastur.text.morphology.stems import VERBS
from dastur.text.morphology.word_classes import WordClasses

# Without تر these are other words: به is "to", and بر is "on".
COMPARATIVES_ONLY = ("بهتر", "برتر", "فراتر", "مهتر", "کهتر")

# A word that ends in any other letter has no suffix.
LAST_OF_SUFFIXES = frozenset("اینترشمد")

# Only the plural of a participle ends so: دوندگان, کشته‌شدگان.
_PARTICIPLE_PLURALS = ("ندگان", "شدگان", "زدگان", "یدگان", "فتگان", "ختگان", "شتگان", "ستگان")

_PRONOUN = "(?:[متش](?:ان)?)"
_PLURAL = re.compile(f"(..+?)({HALF_SPACE}?)ها(ی(?:ی|{_PRONOUN})?|ئی|ست)?")
_COMPARED = re.compile(f"(..+?)({HALF_SPACE}?)تر(?:ین|ی)?")
_AFTER_SHORT_VOWEL = re.compile(f"(.+[هی]){HALF_SPACE}(?:ا[یمتش]|یی|ئی|[متش]ان|اند|ای[مد])")
_AFTER_LONG_VOWEL = re.compile(f"(.+[او])(?:ی(?:ی|{_PRONOUN})?|ئی)")
_WITH_CLITIC = re.compile(f"(...+?){HALF_SPACE}?(?:{_PRONOUN}|ند|ی[مد])")
# The last parts that make an agent, and with ی its activity: گلزن, گلزنی.
_AGENTS = frozenset(verb.present.removesuffix("ی") for verb in VERBS) | {"گر", "مند", "بان", "ور"}

# With ات, a singular in ه or ت wins over a bare one unless it is this many times rarer.
_RARER = 25
# An unknown word that seems to end in a clitic is mostly a name, unless its host is this frequent.
_COMMON = 30


def noun_lemma(word: str, is_plural: bool, classes: WordClasses) -> str:
    """`is_plural` is what the word's tag says."""
    is_plural = is_plural or word.endswith(_PARTICIPLE_PLURALS)
    if not is_plural and word in classes.nouns:
        return word
    if singular := _listed_singular(word, is_plural, classes):
        return singular
    if word[-1] not in LAST_OF_SUFFIXES or word in INVARIABLE:
        return word
    if is_plural and word[-1] == "ی" and (singular := _listed_singular(word[:-1], True, classes)):
        return singular
    if word in classes.nouns:
        # Word lists file some plurals as singular nouns, but دوران and پایان are no plurals.
        may_be_plural = len(word) > 4 and word.endswith(("ات", "دگان"))
        return (may_be_plural and singular_of(word, classes)) or word
    if word in classes.adjectives and not is_plural:
        return word
    if stem := _before_ha(word, is_plural, classes):
        return BROKEN.get(stem) or _positive(stem, False, classes) or stem
    if is_plural and (singular := singular_of(word, classes)):
        return singular
    for stem in _hosts(word, classes):
        if singular := _listed_singular(stem, is_plural, classes):
            return singular
        if word == stem + ("یی" if stem[-1] in "او" else "ی") and _is_derived(word, stem, classes):
            return word
        if stem in INVARIABLE or classes.is_nominal(stem):
            return stem
        if is_plural and (singular := singular_of(stem, classes)):
            return singular
    return _positive(word, False, classes) or word


def adjective_lemma(word: str, is_compared: bool, classes: WordClasses) -> str:
    """The ی of خوبی is an article and goes, but that of غذایی makes the adjective and stays."""
    if word not in classes.adjectives and (singular := _listed_singular(word, False, classes)):
        return singular
    if word[-1] not in LAST_OF_SUFFIXES:
        return word
    if positive := _positive(word, is_compared, classes):
        return positive
    if word in classes.adjectives:
        return word
    for stem in _hosts(word, classes):
        if word in classes.nouns and stem in classes.nouns:
            return word
        if stem in classes.adjectives or stem.endswith(("شده", "نده")):
            return stem
        if word == stem + "ی" and stem[-1] == "ا" and classes.is_nominal(stem):
            return stem
    return _before_ha(word, False, classes) or word


def uninflected(word: str, classes: WordClasses) -> str | None:
    """The lemma, if the word is a plural or a comparative as formal Persian writes them."""
    if word in INVARIABLE:
        return word
    if singular := _listed_singular(word, True, classes):
        return singular
    if word.endswith("ان"):
        return singular_of(word, classes)
    stem = _before_ha(word, False, classes) or _positive(word, False, classes)
    return stem if stem and (classes.is_nominal(stem) or classes.frequency(stem)) else None


def singular_of(word: str, classes: WordClasses) -> str | None:
    """The real word that a plural in ان, ات, ین or ون is made from."""
    stem, suffix = word[:-2].removesuffix(HALF_SPACE), word[-2:]
    if len(stem) < 2 or word in INVARIABLE:
        return None
    if suffix == "ات":
        return _before_at(stem, classes)
    if suffix == "ان":
        if word.endswith(_PARTICIPLE_PLURALS):
            return stem[:-1] + "ه"
        # A silent ه turns into گ, and a long vowel takes a glide: ستارگان, دانشجویان.
        stems = [stem, *[stem[:-1] + "ه"] * (stem.endswith("گ") and len(stem) > 2)]
        stems += [stem[:-1]] * stem.endswith(("ای", "وی"))
    else:
        stems = [stem] * (suffix in ("ین", "ون") and len(stem) > 3)
    real = [x for x in stems if classes.is_nominal(x) or _is_agent(x, classes)]
    return max(real, key=classes.frequency, default=None)


def _listed_singular(word: str, is_plural: bool, classes: WordClasses) -> str | None:
    if singular := BROKEN.get(word):
        return singular
    if is_plural:
        return BROKEN_HOMOGRAPHS.get(word) or classes.plurals.get(word)
    # A compound is what its last part is: بی‌ثبات is no plural.
    singular = classes.plurals.get(word)
    return None if singular and word.rpartition(HALF_SPACE)[2] in classes.nouns else singular


def _before_at(stem: str, classes: WordClasses) -> str | None:
    """ات takes the place of a final ه or ت: کلمات is from کلمه, and not from کلم, "cabbage"."""
    stems = {stem + "ه": _RARER, stem + "ت": _RARER, stem: 1}
    if stem.endswith(f"{HALF_SPACE}ج"):
        return stem[:-2]
    if stem.endswith("ج") and len(stem) > 3:
        stems |= {stem[:-1]: 1, stem[:-1] + "ه": _RARER}
    counts = {x: classes.nouns.get(x.rpartition(HALF_SPACE)[2], 0) * stems[x] for x in stems}
    return max(filter(counts.get, counts), key=counts.__getitem__, default=None)


def _before_ha(word: str, is_plural: bool, classes: WordClasses) -> str | None:
    """Any word takes ها, so its stem need not be known."""
    if "ها" not in word or not (match := _PLURAL.fullmatch(word)):
        return None
    stem, half_space, ending = match.groups()
    if half_space:
        return stem
    if HALF_SPACE in stem[-2:] or classes.frequency(stem + "ها") > classes.frequency(stem):
        return None
    if classes.frequency(stem) or classes.frequency(stem + "ه") == 0:
        is_sure = classes.is_nominal(stem) or (len(stem) > 2 and (is_plural or ending))
        return stem if is_sure else None
    return stem + "ه"


def _positive(word: str, is_compared: bool, classes: WordClasses) -> str | None:
    if "تر" not in word or not (match := _COMPARED.fullmatch(word)):
        return None
    stem, half_space = match.groups()
    if stem + "تر" in COMPARATIVES_ONLY:
        return stem + "تر"
    if half_space or (is_compared and (classes.frequency(stem) or classes.is_nominal(stem))):
        return stem
    return stem if stem in classes.adjectives and not classes.frequency(stem + "تر") else None


def _hosts(word: str, classes: WordClasses) -> list[str]:
    """What may be left when the article, a written ezafe or an uncut clitic is taken off."""
    if word in classes.others and not word.endswith("ای"):
        return []
    if HALF_SPACE in word[-4:] and (match := _AFTER_SHORT_VOWEL.fullmatch(word)):
        return [match[1]]
    hosts = [match[1]] if (match := _AFTER_LONG_VOWEL.fullmatch(word)) else []
    if word[-1] == "ی":
        return [*hosts, word[:-1]] if len(word) > 2 and word[-2] not in "اوه" else hosts
    match = _WITH_CLITIC.fullmatch(word) if word[-1] in "متشند" else None
    return [*hosts, match[1]] if match and classes.frequency(match[1]) >= _COMMON else hosts


def _is_derived(word: str, stem: str, classes: WordClasses) -> bool:
    """Whether a final ی makes a new noun, from an adjective or an agent: گمنامی, خاک‌برداری."""
    last, last_stem = (x.rpartition(HALF_SPACE)[2] for x in (word, stem))
    if stem in classes.adjectives and stem not in classes.nouns:
        return True
    if stem not in classes.nouns and last != word:
        return last in classes.nouns or last_stem not in classes.nouns or _is_agent(stem, classes)
    return _is_agent(stem, classes)


def _is_agent(stem: str, classes: WordClasses) -> bool:
    return any(
        stem[cut:] in _AGENTS and (stem[cut - 1] == HALF_SPACE or stem[:cut] in classes.nouns)
        for cut in range(2, len(stem) - 1)
    )
