"""The inflections of written and colloquial Persian, spelt without half-spaces."""

from itertools import product

from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE


def _sequences(*slots: str) -> frozenset[str]:
    """Every way to take one entry from each slot, in order. A dash is the empty entry."""
    choices = (slot.replace("-", "").split(" ") for slot in slots)
    return frozenset(map("".join, product(*choices)))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def pairs(entries: str) -> dict[str, str]:
    """A table from entries of the form `key/value`. An underscore stands for a space."""
    return dict(entry.replace("_", " ").split("/") for entry in entries.split())


PREVERBS = ("", "بر", "در", "باز", "فرا", "فرو", "وا", "ور")
DURATIVE = ("می", "نمی", "همی")

PERFECT_ENDINGS = _sequences("ه", "ام ای است ایم اید اند")
CLITIC_COPULAS = _sequences("- ا ی", "م ی یم ید ند ین ن") | {"ست", "س", "ه"}
SPOKEN_PRONOUNS = {"مون": "مان", "تون": "تان", "شون": "شان"}
_OBJECTS = {x: x for x in ("", "ش", "ت", "شان", "تان", "مان")} | SPOKEN_PRONOUNS


def _with_objects(written: str, spoken: dict[str, str]) -> dict[str, str]:
    """From each ending, alone or with an object pronoun after it, to its written form."""
    persons = {person: person for person in _sequences(written)} | spoken
    return {
        person + pronoun: persons[person] + _OBJECTS[pronoun]
        for person, pronoun in product(persons, _OBJECTS)
    }


_SPOKEN_PERSONS = {"ین": "ید", "ن": "ند"}
# The spoken third person is ه, and ت before an object: می‌بینه, می‌بینتش.
PRESENT_ENDINGS = _with_objects("م ی د یم ید ند", _SPOKEN_PERSONS) | {"ه": "د"}
PRESENT_ENDINGS |= {f"ت{x}": f"د{written}" for x, written in _OBJECTS.items() if x}
IMPERATIVE_ENDINGS = _with_objects("-", {})
PAST_ENDINGS = _with_objects("- م ی یم ید ند", _SPOKEN_PERSONS)
PAST_ENDINGS |= {ending: ending for ending in (*PERFECT_ENDINGS, "ه")}
PAST_ENDINGS |= {"هم": "هام", "هن": "هاند", "هان": "هاند", "هاین": "هاید", "هست": "هاست"}

_POSSESSORS = "م ت ش مان تان شان مون تون شون"
_COPULAS = "ست ند یم ید"
# The clitics that formal Persian too writes in one word with their host.
BOUND_FORMS = _sequences("- ا ی", "م ی ت ش یم ید ند مان تان شان") | {"ست"}
_AFTER_CONSONANT = _sequences(f"- ی {_POSSESSORS} {_COPULAS}")
_AFTER_LONG_VOWEL = _sequences("ی", f"- ی {_POSSESSORS} ند") | {"ئی"}
_AFTER_SHORT_VOWEL = _sequences("ا", "ی م ت ش ند یم ید") | {HAMZA_ABOVE}
_PLURALS = {"ها" + ending for ending in _AFTER_CONSONANT | _AFTER_LONG_VOWEL} | {
    plural + ending for plural in ("ان", "ات") for ending in _AFTER_CONSONANT
}
_COMPARATIVES = {
    degree + ending for degree in ("تر", "ترین") for ending in _AFTER_CONSONANT | _PLURALS
}

# What may follow a noun or an adjective, by its last letter.
_AFTER_ANY = frozenset(_AFTER_CONSONANT | _PLURALS | _COMPARATIVES) - {""}
_AFTER_ALEF = _AFTER_ANY | _AFTER_LONG_VOWEL | {"یان" + ending for ending in _AFTER_CONSONANT}
_AFTER = {
    "ا": _AFTER_ALEF - {"ان", "ات"},
    "و": _AFTER_ALEF | _AFTER_SHORT_VOWEL,
    "ه": _AFTER_ANY | _AFTER_SHORT_VOWEL,
    "ی": _AFTER_ANY | _AFTER_SHORT_VOWEL,
}
NOMINAL_SUFFIXES = _AFTER_ALEF | _AFTER_SHORT_VOWEL


# The standard writes the comparatives of these as one piece: بهتر, بیشتر.
_COMPARED_WHOLE = frozenset(["به", "بیش", "پیش", "کم", "که", "مه"])


# A final ه is usually a vowel. It is a consonant after ا, and in these common words.
_SOUNDED_HE = word_set(
    "گروه کوه انبوه اندوه شکوه وجوه توجه متوجه وجه فقه فقیه شبیه تشبیه تنبیه توجیه مشابه تشابه "
    "مرفه گره زره ده الله"
)


def ends_in_silent_he(word: str) -> bool:
    last = word.rpartition(HALF_SPACE)[2]
    return last.endswith("ه") and not last.endswith(("اه", "آه")) and last not in _SOUNDED_HE


def can_follow(stem: str, suffix: str) -> bool:
    return suffix in _AFTER.get(stem[-1], _AFTER_ANY)


def stands_apart(stem: str, suffix: str) -> bool:
    """Whether standard spelling puts a half-space between the two."""
    if stem[-1] in "هی" and suffix in _AFTER_SHORT_VOWEL:
        # After ی, the ending ات is nearly always the Arabic plural: جزئیات.
        return suffix != HAMZA_ABOVE and stem[-1] + suffix != "یات"
    return suffix.startswith("ها") or (suffix.startswith("تر") and stem not in _COMPARED_WHOLE)
