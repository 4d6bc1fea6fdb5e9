"""Recognising the forms of a verb from its two stems."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dastur.text.letters import HALF_SPACE
from dastur.text.morphology import affixes


class Verb(NamedTuple):
    past: str
    present: str
    colloquial: bool


class Conjugation(NamedTuple):
    """One reading of a word. The fields before `stem` rank readings, likeliest first."""

    colloquial: bool
    rank: int
    stem: str
    lemma: str
    is_past: bool
    prefix: str
    ending: str


class _Stem(NamedTuple):
    rank: int
    verb: Verb
    is_past: bool
    endings: frozenset[str]


_PREFIXES = {
    preverb + prefix: prefix for preverb in affixes.PREVERBS for prefix in affixes.VERB_PREFIXES
}
_PREFIX_STARTS = {prefix[:end] for prefix in _PREFIXES for end in range(len(prefix) + 1)}
_IMPERATIVE_PREFIXES = ("ب", "ن", "بی", "نی")


# The copulas have one stem, with the endings of a past one. The last is a gap in hazm's list.
IRREGULAR = (
    *(Verb(stem, "", colloquial=False) for stem in ("است", "هست", "نیست")),
    Verb("نشست", "شین", colloquial=True),
)

# How speech changes a past stem: می‌توانستم is said می‌تونستم.
_SPOKEN = {"انست": "ونست", "اند": "وند", "آمد": "اومد", "گذاشت": "ذاشت"}


class Verbs:
    def __init__(self, verbs: Sequence[Verb]) -> None:
        """Index the verbs, which come most frequent first."""
        self._stems: dict[str, list[_Stem]] = defaultdict(list)
        self._glided: dict[str, list[_Stem]] = defaultdict(list)
        for rank, verb in enumerate([*IRREGULAR, *verbs]):
            self._add(verb.past, _Stem(rank, verb, True, affixes.PAST_ENDINGS))
            if verb.present:
                self._add(verb.present, _Stem(rank, verb, False, _present_endings(verb)))
            for written, spoken in _SPOKEN.items():
                if verb.past.endswith(written):
                    stem = _Stem(rank, verb._replace(colloquial=True), True, affixes.PAST_ENDINGS)
                    self._add(verb.past.removesuffix(written) + spoken, stem)
        spellings = [*self._stems, *self._glided]
        self._endings = {""}.union(*{x.endings for stems in self._stems.values() for x in stems})
        self._beginnings = {stem[:end] for stem in spellings for end in range(1, len(stem) + 1)}

    def _add(self, spelling: str, stem: _Stem) -> None:
        self._stems[spelling].append(stem)
        if spelling.startswith(("آ", "ا")) and stem.verb not in IRREGULAR:
            self._glided["ا" + spelling[1:]].append(stem)
            if spelling.startswith("ا"):
                self._glided[spelling[1:]].append(stem)

    def readings(self, word: str) -> list[Conjugation]:
        """Every way to read a word as a verb, likeliest first."""
        return sorted(self._readings(word.replace(HALF_SPACE, "")))

    def _readings(self, word: str) -> Iterator[Conjugation]:
        for start in range(len(word)):
            if word[:start] not in _PREFIX_STARTS:
                return
            if (prefix := _PREFIXES.get(word[:start])) is None:
                continue
            for end in range(start + 1, len(word) + 1):
                spelling, ending = word[start:end], word[end:]
                if spelling not in self._beginnings:
                    break
                if ending not in self._endings:
                    continue
                for rank, verb, is_past, endings in self._stems_after(prefix, spelling):
                    if ending in endings or (not ending and prefix in _IMPERATIVE_PREFIXES):
                        stem = verb.past if is_past else verb.present
                        yield Conjugation(
                            verb.colloquial, rank, stem, verb.past, is_past, word[:start], ending
                        )

    def _stems_after(self, prefix: str, spelling: str) -> list[_Stem]:
        plain = [] if prefix in ("بی", "نی") else self._stems.get(spelling, [])
        return plain + self._glided.get(spelling, []) if prefix in affixes.GLIDED else plain


def _present_endings(verb: Verb) -> frozenset[str]:
    after_alef = verb.present.endswith(("ا", "آ"))
    if verb.colloquial:
        return affixes.COLLOQUIAL_ENDINGS | ({"د", "ین", "یین"} if after_alef else set())
    endings = affixes.PRESENT_ENDINGS | affixes.COLLOQUIAL_ENDINGS
    return endings | affixes.GLIDED_ENDINGS if after_alef or verb.present.endswith("و") else endings
