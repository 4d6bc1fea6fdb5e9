"""One reading of a word as a form of a verb."""

from typing import NamedTuple

from dastur.text.letters import HALF_SPACE
from dastur.text.morphology import affixes

NEGATIVE = ("ن", "نمی", "م")
# The ends of the present stems whose last letter is only a glide: نمای, آی, گوی.
GLIDES = ("ای", "آی", "وی")


class Conjugation(NamedTuple):
    """One reading of a word. Readings sort with the likeliest first."""

    cost: float
    lemma: str
    """The past stem, after the preverb if there is one."""
    stem: str
    """As formal Persian has it."""
    is_past: bool
    has_spoken_stem: bool
    prefix: str
    """All that comes before the stem, as it was written."""
    ending: str
    preverb: str
    marker: str
    """The prefix of mood or negation, with no glide: ب, ن, م, می, نمی, همی or none."""
    person: str
    """The ending as formal Persian has it."""

    @property
    def colloquial(self) -> bool:
        return self.has_spoken_stem or self.person != self.ending

    @property
    def negated(self) -> bool:
        return self.marker in NEGATIVE or self.stem == "نیست"

    @property
    def is_imperative(self) -> bool:
        return not self.is_past and self.person in affixes.IMPERATIVE_ENDINGS

    @property
    def may_be_infinitive(self) -> bool:
        """رفتن is "to go" and, in speech, "they went"."""
        return self.is_past and self.ending.startswith("ن") and self.marker in ("", "ن")

    @property
    def formal(self) -> str:
        """The form as formal Persian spells it."""
        stem, marker, person = self.stem, self.marker, self.person
        if self.is_imperative and not person and stem != "شوی" and stem.endswith(GLIDES):
            stem = stem[:-1]
        if marker in affixes.DURATIVE:
            marker += HALF_SPACE
        elif marker and stem.startswith(("آ", "ا")) and not stem.startswith("ای"):
            stem = "ی" + stem.removeprefix("ا").replace("آ", "ا", 1)
        if person in affixes.PERFECT_ENDINGS:
            person = "ه" + (" " if person == "هاست" else HALF_SPACE) + person[1:]
        return self.preverb + marker + stem + person
