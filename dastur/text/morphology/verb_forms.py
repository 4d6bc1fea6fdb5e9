"""The parts of a verb's form, and what they make together: preverb, marker, stem and ending."""

from typing import NamedTuple

from dastur.text.data import rows
from dastur.text.letters import HALF_SPACE, attached
from dastur.text.morphology.tags import NEGATION, Tag

PREVERBS = ("", "بر", "در", "باز", "فرا", "فرو", "وا", "ور")
DURATIVE = ("می", "نمی", "همی")
NEGATIVE = ("ن", "نمی", "م")
# The ends of the present stems whose last letter is only a glide: نمای, آی, گوی.
GLIDES = ("ای", "آی", "وی")
COPULAS = {"است": "است", "هست": "هست", "نیست": "هست"}

_VERBS = rows("verbs")
VERBS = [(past, present) for past, presents, *_ in _VERBS for present in presents.split()]
PREFIXED = frozenset(x + past for past, _, preverbs, _ in _VERBS for x in preverbs.split())
INTRANSITIVE = frozenset(past for past, *_, intransitive in _VERBS if intransitive)


def _endings(tense: str) -> dict[str, str]:
    """From each ending, alone or with an object pronoun after it, to its formal shape."""
    table = [[cell.strip("-") for cell in row] for row in rows("verb_endings")]
    pronouns = [(written, formal) for written, formal, tenses, _ in table if tenses == "object"]
    after = {"never": [("", "")], "always": pronouns, "": [("", ""), *pronouns]}
    return {
        written + pronoun: formal + formal_pronoun
        for written, formal, tenses, takes_object in table
        if tense in tenses.split()
        for pronoun, formal_pronoun in after[takes_object]
    }


PRESENT_ENDINGS, PAST_ENDINGS, IMPERATIVE_ENDINGS = map(_endings, ("present", "past", "imperative"))
_OBJECTS = [formal for _, formal, tenses, _ in rows("verb_endings") if tenses == "object"]
_PERSONS = {"م": "Sing 1", "ی": "Sing 2", "یم": "Plur 1", "ید": "Plur 2", "ند": "Plur 3"}


class Conjugation(NamedTuple):
    """One reading of a word as a verb. They sort with the likeliest first."""

    cost: float
    lemma: str
    """The past stem, after the preverb if there is one."""
    stem: str
    """As formal Persian has it."""
    is_past: bool
    has_spoken_stem: bool
    prefix: str
    """All that comes before the stem, as it was written."""
    spelling: str
    """Of the stem."""
    ending: str
    preverb: str
    marker: str
    """The prefix of mood or negation, with no glide: ب, ن, م, می, نمی, همی or none."""
    person: str
    """The ending as formal Persian has it."""

    @property
    def has_subject_pronoun(self) -> bool:
        """Speech adds ش, "he", to a verb that can have no object: رفتش."""
        return self.is_past and self.person == "ش" and self.lemma in INTRANSITIVE

    @property
    def object(self) -> str:
        """The pronoun that it ends in, as formal Persian has it, if any."""
        is_bare = self.is_perfect or self.has_subject_pronoun
        return "" if is_bare else next((x for x in _OBJECTS if self.person.endswith(x)), "")

    @property
    def colloquial(self) -> bool:
        return self.has_spoken_stem or self.person != self.ending or self.has_subject_pronoun

    @property
    def negated(self) -> bool:
        return self.marker in NEGATIVE or self.stem == "نیست"

    @property
    def is_imperative(self) -> bool:
        return not self.is_past and self.person in IMPERATIVE_ENDINGS

    @property
    def is_personal(self) -> bool:
        """Whether it is of the first or the second person."""
        return self.is_imperative or self.person.removeprefix("ها").startswith(("م", "ی"))

    @property
    def is_perfect(self) -> bool:
        return self.is_past and self.person.startswith("ه")

    @property
    def norm(self) -> str:
        """With the half-spaces of standard spelling. In میام, one ی belongs to both parts."""
        body = self.spelling + self.ending
        if self.is_perfect and self.ending[1:2] == "ا":
            body = attached(self.spelling + "ه", self.ending[1:])
        is_apart = self.marker in DURATIVE and (self.stem[0] not in "آا" or body[0] == self.stem[0])
        return attached(self.prefix, body) if is_apart else self.prefix + body

    @property
    def formal(self) -> str:
        """The form as formal Persian spells it."""
        stem, marker, person = self.stem, self.marker, self.person
        if self.is_imperative and not person and stem != "شوی" and stem.endswith(GLIDES):
            stem = stem[:-1]
        if marker in DURATIVE:
            marker += HALF_SPACE
        elif marker and stem.startswith(("آ", "ا")) and not stem.startswith("ای"):
            stem = "ی" + stem.removeprefix("ا").replace("آ", "ا", 1)
        if self.is_perfect and person[1:2] == "ا":
            person = "ه" + (" " if person == "هاست" else HALF_SPACE) + person[1:]
        return self.preverb + marker + stem + person * (not self.has_subject_pronoun)

    @property
    def xpos(self) -> str:
        """As UD Seraji has it for a main verb."""
        if self.stem in COPULAS:
            return "V_PRS"
        if self.is_past:
            return "V_PP" if self.is_perfect else "V_PA"
        if self.marker in DURATIVE or (self.stem == "دار" and self.ending):
            return "V_PRS"
        return "V_IMP" if self.is_imperative or self.marker == "م" else "V_SUB"

    @property
    def tag(self) -> Tag:
        ending = self.person.removeprefix("ها")
        unmarked = "Sing 2" if self.is_imperative else "Sing 3"
        number, person = (_PERSONS.get(ending[:2]) or _PERSONS.get(ending[:1], unmarked)).split()
        features = {f"Number={number}", f"Person={person}", *[NEGATION] * self.negated}
        features |= {
            "V_PA": {"Tense=Past"},
            "V_PP": {"VerbForm=Part"},
            "V_PRS": {"Tense=Pres"},
            "V_SUB": {"Mood=Sub", "Tense=Pres"},
            "V_IMP": {"Mood=Imp"},
        }[self.xpos]
        return Tag("VERB", self.xpos, "|".join(sorted(features)))
