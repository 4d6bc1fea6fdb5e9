"""Where a verb's form and its tag meet. A tag is UPOS, XPOS and features, with tabs between."""

from collections.abc import Callable

from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.morphology.affixes import CLITIC_COPULAS, DURATIVE
from dastur.text.morphology.verbs import COPULAS, Conjugation, Verbs

VERBAL = ("VERB", "AUX")
NEGATION = "Polarity=Neg"

# What a reading costs, in bits, if the tag gives it another tense, or only another mood or person.
OTHER_TENSE, OTHER_MOOD = 4, 1.5

_TENSES = {"V_PA": True, "V_PP": True, "V_PRS": False, "V_SUB": False, "V_IMP": False}
_PERSONS = {"م": "Sing 1", "ی": "Sing 2", "یم": "Plur 1", "ید": "Plur 2", "ند": "Plur 3"}


def reading_for(word: str, tag: str, verbs: Verbs) -> Conjugation | None:
    """The likeliest reading of a word that is tagged as a verb.

    A compound that is written as one word is read by its last part: نگه‌می‌دارد.
    """
    word = word.removesuffix(HAMZA_ABOVE)
    if word in CLITIC_COPULAS:
        return None
    readings = verbs.all_readings(word)
    if not readings:
        first, _, last = word.partition(HALF_SPACE)
        if not last or first in DURATIVE or not (readings := verbs.readings(last)):
            return None
        first += HALF_SPACE
        readings = [x._replace(lemma=first + x.lemma, preverb=first + x.preverb) for x in readings]
    if len(readings) == 1:
        return readings[0]
    _, xpos, feats = tag.split("\t")
    return min(readings, key=lambda reading: reading.cost + _disagreement(reading, xpos, feats))


def with_polarity(word: str, tag: str, verbs: Verbs) -> str:
    """The tag of a verb, negative just if its form is. An unknown form keeps the tag it has."""
    reading = reading_for(word, tag, verbs)
    if reading is None and not word.startswith("نمی"):
        return tag
    upos, xpos, feats = tag.split("\t")
    features = {*feats.split("|")} - {"_", NEGATION}
    if reading is None or reading.negated:
        features.add(NEGATION)
    return f"{upos}\t{xpos}\t{'|'.join(sorted(features, key=str.lower)) or '_'}"


def can_only_be_verb(word: str, verbs: Verbs, is_word: Callable[[str], bool]) -> Conjugation | None:
    """The reading of a form that nothing but a verb has: one in می‌, or a prohibitive in م.

    `is_word` tells a word of another class, such as مدار, "orbit", from a prohibitive.
    """
    for reading in verbs.readings(word)[:1]:
        if reading.marker in DURATIVE and word.startswith(reading.prefix + HALF_SPACE):
            return reading
        if reading.marker == "م" and not is_word(word):
            return reading
    return None


def tag_of(reading: Conjugation) -> str:
    """The tag that UD Seraji would give a main verb of this form."""
    xpos = _xpos(reading)
    number, person = _person(reading).split()
    features = {f"Number={number}", f"Person={person}", *[NEGATION] * reading.negated}
    features |= {
        "V_PA": {"Tense=Past"},
        "V_PP": {"VerbForm=Part"},
        "V_PRS": {"Tense=Pres"},
        "V_SUB": {"Mood=Sub", "Tense=Pres"},
        "V_IMP": {"Mood=Imp"},
    }[xpos]
    return f"VERB\t{xpos}\t{'|'.join(sorted(features))}"


def _xpos(reading: Conjugation) -> str:
    if reading.stem in COPULAS:
        return "V_PRS"
    if reading.is_past:
        return "V_PP" if reading.person.startswith("ه") else "V_PA"
    if reading.marker in DURATIVE or reading.lemma == "داشت":
        return "V_PRS"
    return "V_IMP" if reading.is_imperative or reading.marker == "م" else "V_SUB"


def _person(reading: Conjugation) -> str:
    ending = reading.person.removeprefix("ها")
    unmarked = "Sing 2" if reading.is_imperative else "Sing 3"
    return _PERSONS.get(ending[:2]) or _PERSONS.get(ending[:1], unmarked)


def _disagreement(reading: Conjugation, xpos: str, feats: str) -> float:
    if xpos not in _TENSES:
        return 0
    own = _xpos(reading)
    if _TENSES[own] != _TENSES[xpos]:
        return OTHER_TENSE
    return OTHER_MOOD * ((own != xpos) + (f"Person={_person(reading)[-1]}" not in feats))
