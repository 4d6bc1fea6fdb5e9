"""Reading a word as a form of a verb: preverb, prefix, stem and ending."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log2
from typing import NamedTuple

from dastur.text.data import rows
from dastur.text.letters import HALF_SPACE
from dastur.text.morphology.verb_forms import (
    COPULAS,
    DURATIVE,
    GLIDES,
    IMPERATIVE_ENDINGS,
    INTRANSITIVE,
    PAST_ENDINGS,
    PREFIXED,
    PRESENT_ENDINGS,
    PREVERBS,
    VERBS,
    Conjugation,
)

# What makes a reading less likely, in bits. A verb itself costs the logarithm of its rank.
AS_SAID = 1.5
UNUSUAL = 3
ARCHAIC = 5
# A reading that costs more than this is seldom the right one.
EVERYDAY = 12


class _Stem(NamedTuple):
    cost: float
    lemma: str
    written: str
    is_past: bool
    colloquial: bool
    endings: Mapping[str, str]
    needs_marker: bool = False


def _without(endings: Mapping[str, str], *starts: str) -> dict[str, str]:
    return {ending: person for ending, person in endings.items() if not ending.startswith(starts)}


# These spoken past stems are found only after a prefix: نذاشت, می‌نداخت.
_BOUND = ("ذاشت", "زاشت", "خاست", "نداخت")
_SPOKEN_STEMS = {stem: spoken.split() for stem, spoken in rows("spoken_stems")}
_MARKERS = ("", "ب", "ن", "م", *DURATIVE)
# Before a vowel a marker takes a glide, and the vowel loses its seat: نیامد, بیفتد, میاور.
_GLIDED_MARKERS = {"بی": ["ب"], "نی": ["ن"], "می": ["می", "م"], "نمی": ["نمی"]}
# Speech says ور for بر, and stands up with وا: ورداشت, وایساد, وامیسته.
_SPOKEN_PREVERBS = {"ورداشت": "بر", "واایستاد": ""}
_PREFIXES = {
    preverb + marker: (preverb, marker)
    for preverb in PREVERBS
    for marker in (*_MARKERS, *_GLIDED_MARKERS)
}
_PREFIX_STARTS = {prefix[:end] for prefix in _PREFIXES for end in range(len(prefix) + 1)}
_NOT_PAST = PRESENT_ENDINGS | IMPERATIVE_ENDINGS
_WRITTEN = {x: y for x, y in _NOT_PAST.items() if x[:1] == y[:1] and x != "ن"}
_IN_YEH = {x: y for x, y in _NOT_PAST.items() if x.startswith("ی")}
_AFTER_SPOKEN_STEM = _without(_NOT_PAST, "د")
_AFTER_ONE_LETTER = _without(PRESENT_ENDINGS, "د")
_AFTER_SPOKEN_VOWEL = _without(PRESENT_ENDINGS, "ه", "ند", "ت") | {"یین": "ید"}
_ENDINGS = {*_NOT_PAST, *PAST_ENDINGS, "یین"}


class Verbs:
    def __init__(self, listed: Sequence[Sequence[str]] = ()) -> None:
        """Index the common verbs, and after them any other `listed` ones."""
        self._stems: dict[str, list[_Stem]] = defaultdict(list)
        self._glided: dict[str, list[_Stem]] = defaultdict(list)
        self._prefixed = set(PREFIXED)
        self._add_defective()
        self.verbs = [*VERBS, *self._rare(listed)]
        pasts = set()
        for rank, (past, present) in enumerate(self.verbs):
            cost = log2(rank + 2) + ARCHAIC * (rank >= len(VERBS))
            # A present stem that a commoner verb has is nearly always that verb's.
            shared = UNUSUAL * any(not x.is_past for x in self._stems.get(present, ()))
            self._add_present(_Stem(cost + shared, past, present, False, False, _NOT_PAST))
            if past not in pasts:
                pasts.add(past)
                self._add_past(_Stem(cost, past, past, True, False, PAST_ENDINGS))
        spellings = [*self._stems, *self._glided]
        self._beginnings = {stem[:end] for stem in spellings for end in range(1, len(stem) + 1)}

    def readings(self, word: str) -> list[Conjugation]:
        """Every way to read a word as a verb, likeliest first."""
        letters = word.replace(HALF_SPACE, "")
        readings = [*self._readings(letters)]
        if (cut := word.find(HALF_SPACE)) > 0:
            # A half-space falls between the parts: می‌ره is no form of میر, "to die".
            readings = [x for x in readings if _is_parted_at(cut, x)]
        return sorted(readings)

    def lemma_of_infinitive(self, word: str) -> str | None:
        """برگشت for برگشتن, or None for a word that is no infinitive."""
        readings = (x for x in self.readings(word) if x.is_past and x.ending == "ن")
        return next((x.lemma for x in readings if not x.marker), None)

    def _readings(self, word: str) -> Iterator[Conjugation]:
        for start in range(len(word)):
            prefix = word[:start]
            if prefix not in _PREFIX_STARTS:
                return
            if prefix not in _PREFIXES:
                continue
            preverb, written = _PREFIXES[prefix]
            for end in range(start + 1, len(word) + 1):
                spelling, ending = word[start:end], word[end:]
                if spelling not in self._beginnings:
                    break
                if ending not in _ENDINGS:
                    continue
                for marker, stem in self._stems_after(written, spelling):
                    if ending not in stem.endings or not _fits(marker, stem, ending, preverb):
                        continue
                    if not preverb or self._takes(preverb, stem, bool(marker or ending)):
                        yield self._conjugation(prefix, preverb, marker, stem, spelling, ending)

    def _takes(self, preverb: str, stem: _Stem, is_inflected: bool) -> bool:
        """Any common verb may take a preverb, but most words that look so are none: برپا."""
        if preverb + stem.lemma in self._prefixed or preverb + stem.lemma in _SPOKEN_PREVERBS:
            return True
        return not stem.colloquial and stem.cost < EVERYDAY and (is_inflected or stem.is_past)

    def _stems_after(self, written: str, spelling: str) -> Iterator[tuple[str, _Stem]]:
        needs_glide = written in ("ب", "ن", "م") and spelling[0] in "آا" and spelling[:3] != "ایس"
        if written in _MARKERS and not needs_glide:
            yield from ((written, stem) for stem in self._stems.get(spelling, ()))
        for marker in _GLIDED_MARKERS.get(written, ()):
            yield from ((marker, stem) for stem in self._glided.get(spelling, ()))

    def _conjugation(
        self, prefix: str, preverb: str, marker: str, stem: _Stem, spelling: str, ending: str
    ) -> Conjugation:
        person = stem.endings[ending]
        colloquial = stem.colloquial
        cost = stem.cost + AS_SAID * (colloquial or person != ending)
        if preverb == "" and stem.written == "ایست" and spelling.startswith("وا"):
            # The وا of وایسا stands where the standard has ب.
            marker = marker or "ب"
        if preverb + stem.lemma in _SPOKEN_PREVERBS:
            preverb, colloquial = _SPOKEN_PREVERBS[preverb + stem.lemma], True
        elif preverb:
            cost += 1 if preverb + stem.lemma in self._prefixed else 2 * ARCHAIC
        if stem.is_past:
            cost += 2 * ARCHAIC * (marker == "ب")
        elif not marker and not preverb:
            # Only the commonest verbs, which compounds are made with, often go without a marker.
            cost += 1.5 if ending and stem.cost < 3 else UNUSUAL
        cost += UNUSUAL * (marker in ("م", "همی") or person == "های")
        if person == "هاست":
            cost -= UNUSUAL
        elif person.endswith(("ش", "ت", "ن")):
            cost += ARCHAIC * (1 + (stem.lemma in INTRANSITIVE and person != "ش"))
        cost += UNUSUAL * (stem.colloquial and ending == "ند" and not stem.is_past)
        lemma = preverb + stem.lemma
        return Conjugation(
            *(cost, lemma, stem.written, stem.is_past, colloquial),
            *(prefix, spelling, ending, preverb, marker, person),
        )

    def _rare(self, listed: Sequence[Sequence[str]]) -> Iterator[tuple[str, str]]:
        """Lists of stems also hold infinitives, stray spellings and verbs with their preverbs."""
        known, pasts = {*VERBS}, {past for past, _ in VERBS}
        taken = {*self._stems, *(spoken for past in pasts for spoken in _spoken_stems(past))}
        for past, present in listed:
            present += "ی" * present.endswith(("ا", "آ"))
            if (past, present) in known or (past, present + "ی") in known:
                continue
            if past not in pasts and any(past.removeprefix(x) in pasts for x in PREVERBS):
                self._prefixed.add(past)
            elif _is_sound(past, present) and past not in taken:
                known.add((past, present))
                yield past, present

    def _add_defective(self) -> None:
        """The copulas take the endings of a past stem, and باید has no persons."""
        persons = _without(PAST_ENDINGS, "ه") | {"ش": ""}
        for written, lemma in COPULAS.items():
            self._add_past(_Stem(0, lemma, written, True, False, persons))
        self._add("بای", _Stem(0, "بایست", "بای", False, False, {"د": "د"}))
        endings = {ending: ending for ending in ("", "ی", "ه")}
        self._add("بایست", _Stem(0, "بایست", "بایست", True, False, endings))

    def _add_past(self, stem: _Stem) -> None:
        self._add(stem.written, stem)
        for spoken in _spoken_stems(stem.written):
            self._add(spoken, stem._replace(colloquial=True, needs_marker=spoken in _BOUND))
        if stem.written.endswith("اند"):
            # Every causative has a longer past stem too: رساند, رسانید.
            longer = stem.written[:-1] + "ید"
            self._add(longer, stem._replace(cost=stem.cost + 2, lemma=longer, written=longer))

    def _add_present(self, stem: _Stem) -> None:
        # Speech always shortens these stems, so دهه, "decade", and نشون, "sign", are no verbs.
        is_shortened = stem.written in ("شو", "رو", "ده", "آی")
        self._add(stem.written, stem._replace(endings=_WRITTEN) if is_shortened else stem)
        if stem.written.endswith(GLIDES):
            # The imperative drops the glide, and an older spelling has ئ for it: بگو, بگوئید.
            self._add(stem.written[:-1], stem._replace(endings=IMPERATIVE_ENDINGS))
            self._add(stem.written[:-1] + "ئ", stem._replace(endings=_IN_YEH))
        for spoken in _spoken_stems(stem.written):
            endings = _AFTER_SPOKEN_STEM if len(spoken) > 1 else _AFTER_ONE_LETTER
            if spoken.endswith(("ا", "آ")) and stem.written != "ایست":
                endings = _AFTER_SPOKEN_VOWEL
            bound = spoken != "ش" and not spoken.startswith("وا")
            self._add(spoken, stem._replace(colloquial=True, endings=endings, needs_marker=bound))

    def _add(self, spelling: str, stem: _Stem) -> None:
        self._stems[spelling].append(stem)
        if stem.written in COPULAS or not spelling.startswith(("آ", "ا")):
            return
        seatless = "ا" + spelling[1:]
        self._glided[seatless].append(stem)
        if spelling.startswith("آ"):
            # Many leave the madda out: اوردم.
            self._stems[seatless].append(stem._replace(cost=stem.cost + 1, colloquial=True))
        else:
            self._glided[spelling[1:]].append(stem)
        if spelling.startswith("ایس"):
            # One ی serves both parts of وامیسته.
            self._glided[spelling[2:]].append(stem._replace(colloquial=True, cost=stem.cost + 2))


def _is_parted_at(cut: int, verb: Conjugation) -> bool:
    after_prefix = cut == len(verb.prefix) and verb.marker in ("", *DURATIVE)
    return after_prefix or cut == len(verb.preverb) or cut >= len(verb.prefix + verb.spelling)


def _spoken_stems(stem: str) -> list[str]:
    head, found, tail = stem.rpartition("ان")
    raised = [f"{head}ون{tail}"] if head and found and tail in ("", "د", "ست") else []
    return _SPOKEN_STEMS.get(stem, raised)


def _is_sound(past: str, present: str) -> bool:
    return (past + present).isalpha() and past.endswith(("د", "ت")) and present not in COPULAS


def _fits(marker: str, stem: _Stem, ending: str, preverb: str) -> bool:
    """Whether the parts can make one word."""
    if stem.written in COPULAS:
        return not marker and not preverb
    if stem.needs_marker and not marker and not (preverb and len(stem.written) > 3):
        return False
    if marker == "همی" and (stem.colloquial or stem.endings[ending] != ending):
        return False
    is_imperative = not stem.is_past and ending in IMPERATIVE_ENDINGS
    if marker == "م":
        return not stem.is_past and not stem.colloquial and ending in ("", "ید")
    if marker in DURATIVE and is_imperative:
        return stem.written == "توان" and not ending
    return not is_imperative or not ending or bool(marker or preverb) or stem.lemma == "کرد"
