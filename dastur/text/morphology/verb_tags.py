"""Where a verb's form and its tag meet. A tag is UPOS, XPOS and features, with tabs between."""

from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, NON_JOINING
from dastur.text.morphology.affixes import CLITIC_COPULAS, DURATIVE, word_set
from dastur.text.morphology.verbs import COPULAS, Conjugation, Verbs

VERBAL = ("VERB", "AUX")
NEGATION = "Polarity=Neg"

TaggedWord = tuple[str, str, Conjugation | None]
"""A word, its tag and, if that is a verb's or a participle's, its reading."""

# What a reading costs, in bits, if the tag gives it another tense, mood, or person or number.
OTHER_TENSE, OTHER_MOOD, OTHER_PERSON = 6, 2.5, 1

_LIGHT_VERBS = word_set("کرد شد داد داشت گرفت برد آورد آمد یافت گذاشت نمود گردید")
_TENSES = {"V_PA": True, "V_PP": True, "V_PRS": False, "V_SUB": False, "V_IMP": False}
_PERSONS = {"م": "Sing 1", "ی": "Sing 2", "یم": "Plur 1", "ید": "Plur 2", "ند": "Plur 3"}


def reading_for(word: str, tag: str, verbs: Verbs) -> Conjugation | None:
    """The likeliest reading of a word that is tagged as a verb."""
    word = word.removesuffix(HAMZA_ABOVE)
    if word in CLITIC_COPULAS:
        return None
    readings = verbs.all_readings(word) or _compound_readings(word, verbs)
    if len(readings) < 2:
        return readings[0] if readings else None
    _, xpos, feats = tag.split("\t")
    return min(readings, key=lambda reading: reading.cost + _disagreement(reading, xpos, feats))


def _compound_readings(word: str, verbs: Verbs) -> list[Conjugation]:
    """The readings of a compound that is written as one word: نگه‌می‌دارد, قرارنداد."""
    for cut in range(2, len(word) - 1):
        first, last = word[:cut], word[cut:]
        first += HALF_SPACE * (first == "نگه")
        if first[-1] == HALF_SPACE:
            readings = [x for x in verbs.readings(last) if x.marker != "ب" or not x.colloquial]
        elif first[-1] in NON_JOINING and cut > 2:
            # Nothing shows that a word ends here, so only an unmistakable form counts.
            sure = (x for x in verbs.readings(last) if x.is_past or x.marker in DURATIVE)
            readings = [x for x in sure if x.lemma in _LIGHT_VERBS and not x.has_spoken_stem]
        else:
            continue
        if readings and first[:-1] not in DURATIVE and last not in CLITIC_COPULAS:
            return [x._replace(lemma=first + x.lemma, preverb=first + x.preverb) for x in readings]
    return []


def with_polarity(word: str, tag: str, reading: Conjugation | None) -> str:
    """The tag of a verb, negative just if its form is. An unknown form keeps the tag it has."""
    if reading is None and not word.startswith("نمی"):
        return tag
    upos, xpos, feats = tag.split("\t")
    features = {*feats.split("|")} - {"_", NEGATION}
    if reading is None or reading.negated:
        features.add(NEGATION)
    return f"{upos}\t{xpos}\t{'|'.join(sorted(features, key=str.lower)) or '_'}"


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
    own, (number, person) = _xpos(reading), _person(reading).split()
    is_other_tense = _TENSES[own] != _TENSES[xpos] or (own, xpos) == ("V_PRS", "V_IMP")
    others = (f"Number={number}" not in feats) + (f"Person={person}" not in feats)
    return (OTHER_TENSE if is_other_tense else OTHER_MOOD * (own != xpos)) + OTHER_PERSON * others
