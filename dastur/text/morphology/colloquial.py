"""Turning a colloquial word other than a verb into formal Persian: کتابامو is کتاب‌هایم را."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from math import log2
from typing import NamedTuple

from dastur.text.letters import HALF_SPACE, NON_JOINING
from dastur.text.morphology.affixes import SPOKEN_PRONOUNS, ends_in_silent_he, word_set
from dastur.text.morphology.nominals import uninflected
from dastur.text.morphology.spoken_words import PREPOSITIONS, PRONOUNS, SPOKEN, SPOKEN_HOMOGRAPHS
from dastur.text.morphology.word_classes import WordClasses

# What each suffix, or each change to a stem, costs in bits. A stem gains its frequency's logarithm.
SUFFIX_COST = 3
# A word is only changed if its reading gains at least this.
LEAST_GAIN = -1
# A word is likelier whole than as a host and a clitic: نشونه is نشانه before it is نشان است.
WHOLE_GAIN = 4

_STRETCHED = re.compile(r"(.)\1{2,}|([او])\2$")
_RAISED = re.compile("(?<=.)و(?=[نم])")


class Formal(NamedTuple):
    text: str
    host: str
    """The formal word without its clitics, whose lemma is the lemma of the whole."""


class _Suffixes(NamedTuple):
    plural: str
    pronoun: str
    """A possessive pronoun, or the ی of the article or of ezafe."""
    last: str
    """The object marker, the copula or "too"."""


# These take no possessor, so a م after one is هم, "too".
_TAKE_TOO = word_set(
    "آن این آن‌ها این‌ها همین همان من تو او ما شما باز هنوز الان حالا شاید اگر اینجا "
    "آنجا خیلی بعدش خودم خودت خودش خودمان خودتان خودشان"
)
_PLURAL_PRONOUNS = word_set("آن این همین همان ما شما بعضی خیلی آنقدر آنجا کجا")
_FORMAL_WORDS = frozenset([*SPOKEN.values(), *SPOKEN_HOMOGRAPHS.values()])
_LISTED_FREQUENCY = 100
_ARTICLES = ("", "ی", "یی", "ای")
_LAST_WORDS = {
    "و": "را",
    "رو": "را",
    "ه": "است",
    "س": "است",
    "م": "هم",
    "ن": "هستند",
    "ین": "هستید",
}
_SUFFIXES: dict[str, list[_Suffixes]] = defaultdict(list)
for _parts in product(
    ("", "ا", "ها"), ("", "ی", "یی", "ای", "م", "ت", "ش", *SPOKEN_PRONOUNS), ("", *_LAST_WORDS)
):
    _SUFFIXES["".join(_parts)].append(_Suffixes(*_parts))
_LONGEST = max(map(len, _SUFFIXES))


def formal_word(word: str, classes: WordClasses) -> Formal | None:
    """The formal form of a word that is taken to be colloquial, if it has another."""
    if listed := SPOKEN.get(word) or SPOKEN_HOMOGRAPHS.get(word):
        return Formal(listed, listed.partition(" ")[0])
    if classes.frequency(word) or uninflected(word, classes):
        return None
    if (plain := _STRETCHED.sub(r"\1\2", word)) != word and len(plain) > 1:
        known = Formal(plain, plain) if classes.frequency(plain) else None
        return formal_word(plain, classes) or known
    gain, formal = max(_readings(word, classes), default=(LEAST_GAIN, None))
    is_same = formal and formal.text.replace(HALF_SPACE, "") == word.replace(HALF_SPACE, "")
    return formal if gain > LEAST_GAIN and not is_same else None


def formal_clitic(host_norm: str, tag: str, host: str, clitic: str) -> tuple[str, str]:
    """A host and its clitic, given each one's formal form alone, as they are written together."""
    if clitic == "است" and host_norm in ("چی", "کی"):
        return host_norm, "ست"
    if host_norm == "ب" and clitic not in PRONOUNS:
        # The formal بدین and بدان.
        return host_norm, clitic
    if tag.startswith(("VERB", "AUX")):
        return host, clitic
    has_pronoun = host != host_norm and host_norm.endswith((*SPOKEN_PRONOUNS,))
    if clitic == "م" and (host in _TAKE_TOO or has_pronoun or not tag.startswith("PRON")):
        return host, "هم"
    is_pronoun = tag.startswith("PRON") and clitic in PRONOUNS
    return _with_pronoun(host, clitic) if is_pronoun else (host, clitic)


def lowered(word: str) -> list[str]:
    """Speech turns ا into و before ن and م. Each way to turn one back: تموم gives تمام."""
    matches = _RAISED.finditer(word) if len(word) > 3 else ()
    return [f"{word[: match.start()]}ا{word[match.end() :]}" for match in matches]


def _with_pronoun(host: str, pronoun: str) -> tuple[str, str]:
    """A formal host and a clitic pronoun, each as it is written beside the other."""
    pronoun = SPOKEN_PRONOUNS.get(pronoun, pronoun)
    if host in PREPOSITIONS:
        # "In" and "with" are mostly said of things.
        return host, "آن" if (host, pronoun) == ("در", "ش") else PRONOUNS[pronoun]
    if host == "هم":
        host = "همه"
    if host.endswith("ا") or host in ("رو", "مو", "جلو", "پهلو"):
        return host + "ی", pronoun
    return host, "ا" * (len(pronoun) == 1 and ends_in_silent_he(host)) + pronoun


def _readings(word: str, classes: WordClasses) -> Iterator[tuple[float, Formal]]:
    """Each way to read a word as a real stem with suffixes, and what it gains."""
    for cut in range(max(2, len(word) - _LONGEST - 1), len(word) + 1):
        spelling, ending = word[:cut], word[cut:]
        if spelling.endswith(HALF_SPACE) or HALF_SPACE in ending[1:2] + spelling[-2]:
            continue
        for suffixes in _SUFFIXES.get(ending.replace(HALF_SPACE, ""), ()):
            if not _can_follow(spelling, suffixes, is_apart=ending.startswith(HALF_SPACE)):
                continue
            for stem, changes in _stems(spelling, suffixes, classes):
                if _takes(stem, suffixes, classes) and (frequency := _frequency(stem, classes)):
                    cost = SUFFIX_COST * (changes + sum(map(bool, suffixes)))
                    gain = log2(frequency) + min(cut, 5) + WHOLE_GAIN * (not ending)
                    yield gain - cost, _joined(stem, suffixes)


def _frequency(stem: str, classes: WordClasses) -> float:
    """A formal plural or comparative can be a stem too: مشکلاتشون."""
    if stem in _FORMAL_WORDS:
        return max(classes.frequency(stem), _LISTED_FREQUENCY)
    return classes.frequency(stem) or classes.frequency(uninflected(stem, classes) or "") / 4


def _takes(stem: str, suffixes: _Suffixes, classes: WordClasses) -> bool:
    if suffixes.last == "ین":
        return stem in classes.adjectives
    if suffixes.last == "ن":
        return stem in classes.adjectives or (len(stem) > 3 and stem in classes.nouns)
    if suffixes.plural:
        return classes.is_nominal(stem) or stem in _PLURAL_PRONOUNS
    if suffixes.last == "ه" and stem.endswith("ان"):
        # انه makes an adjective or an adverb: اقتدارگرایانه.
        return classes.frequency(stem) > 0
    return len(stem) > 2 or classes.is_nominal(stem) or stem in (*_TAKE_TOO, *PREPOSITIONS)


def _can_follow(stem: str, suffixes: _Suffixes, is_apart: bool) -> bool:
    """Each suffix has one shape after a vowel, and another after a consonant."""
    plural, pronoun, last = suffixes
    if plural == "ا" and (stem[-1] == "ا" or is_apart):
        return False
    before = (stem + plural)[-1]
    if (pronoun == "یی" and before not in "او") or (pronoun == "ای" and before not in "هی"):
        return False
    before = (stem + plural + pronoun)[-1]
    if last in ("رو", "س"):
        return before in "اهیو"
    if last in ("ن", "ین"):
        return not pronoun and not plural
    if last == "م":
        return pronoun not in _ARTICLES or SPOKEN.get(stem, stem) in _TAKE_TOO
    return last not in ("و", "ه") or before not in "ا"


def _stems(spelling: str, suffixes: _Suffixes, classes: WordClasses) -> Iterator[tuple[str, int]]:
    """The formal words that a spelling may stand for, each with the number of changes made."""
    spellings = [(spelling, 0)]
    if suffixes.pronoun not in _ARTICLES or suffixes.plural:
        # A silent ه is lost before a pronoun or a plural: خونم, بچها.
        spellings.append((spelling + "ه", 1))
    for spelt, changes in spellings:
        if spelt in SPOKEN or (spelt in SPOKEN_HOMOGRAPHS and len(spelt) > 3):
            yield SPOKEN.get(spelt) or SPOKEN_HOMOGRAPHS[spelt], 0
            continue
        if not changes or spelt in classes.nouns or spelt in classes.adjectives or spelt == "همه":
            yield spelt, changes
        if spelt[0] == "ا":
            yield "آ" + spelt[1:], changes + 1
        for written in lowered(spelt):
            yield written, changes + 1
            if written[0] == "ا":
                yield "آ" + written[1:], changes + 2
    # The Arabic adverb is spelt as it is said: واقعن.
    base = spelling[:-1] if spelling.endswith("ن") and not any(suffixes) else ""
    if (
        len(base) > 2
        and base[-1] != "ی"
        and base + "ا" in classes.others
        and _frequency(base, classes)
    ):
        yield base + "ا", -1


def _joined(stem: str, suffixes: _Suffixes) -> Formal:
    plural, pronoun, last = suffixes
    host = text = attached(stem, "ها") if plural else stem
    if pronoun and pronoun in _ARTICLES:
        is_apart = pronoun != "ی" and (ends_in_silent_he(host) or host[-1] == "ی")
        text = attached(host, "ای") if is_apart else host + pronoun.removeprefix("ا")
    elif pronoun and not (pronoun == "م" and not last and stem in _TAKE_TOO):
        first, second = _with_pronoun(host, pronoun)
        if host in PREPOSITIONS:
            text = f"{first} {second}"
        else:
            text = attached(first, second) if ends_in_silent_he(first) else first + second
    elif pronoun:
        last = "م"
    return Formal(f"{text} {_LAST_WORDS[last]}" if last else text, stem)


def attached(first: str, last: str) -> str:
    """Two parts of one word, with a half-space where the first would otherwise join the last."""
    return first + last if first[-1] in NON_JOINING else first + HALF_SPACE + last
