"""Every reading of a word, formal or colloquial, with what it costs. Context plays no part.

A cost is a negative logarithm of a probability, in bits. A reading has one in writing and one in
speech. Whatever chooses among readings adds its own evidence to these.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from math import log2
from typing import NamedTuple

from dastur.text.data import rows, word_list
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, NON_JOINING, attached
from dastur.text.lexicon import (
    AS_SPOKEN,
    LATER_ROW,
    LESS_LIKELY,
    LONGEST_WORD,
    SEEN_ONCE,
    Lexicon,
    Stem,
    reviewed_words,
    only_irregular,
    standard_spelling,
)
from dastur.text.morphology.suffixes import (
    Attachment,
    clitic_gap,
    formalised,
    is_suffixes,
    spelt,
    splits,
)
from dastur.text.morphology.verb_forms import Conjugation
from dastur.text.morphology.verbs import Verbs
from dastur.text.spelling import is_persian

# A reading that costs this much more than another in both registers is dropped.
HOPELESS = 14
# A word that was never seen costs so much, and so much for each letter.
UNKNOWN, LETTER = 11.5, 3.6
# One that begins as a known word does costs at most so much more: رستورانت.
LOOK_ALIKE = 14
# Making a new word with ی, and a compound of a new first part and a known last one.
DERIVED, COMPOUND = 6.5, 12
# A part of a word is a word of its own if it was seen this often.
COMMON = 20
# A verb costs so much, and then its own cost times so much.
VERB, VERB_SCALE = 7, 1.25
# What its form adds to that, in writing and in speech.
COLLOQUIAL_VERB, PERSONAL, IMPERSONAL = (10, -2), (2, -0.5), (0, 1)
# Slips, in writing and in speech.
NO_MADDA, RAISED, STRETCHED = (7, 3), (15, 2.5), (12, 6)
MISSING_SPACE, STRAY_HALF_SPACE = 7, 6
# Many leave a half-space out, but few after a silent ه, as the word would be misread.
GLUED, GLUED_TO_HE = (1.5, 0), (4, 4)

_GLUED_BEFORE, _GLUED_AFTER = (tuple(word_list(f"glued_{x}")) for x in ("before", "after"))
_PRODUCTIVE = re.compile(
    f"({'|'.join(sorted(word_list('productive_first_parts')))})(....+)"
    f"|(...+?)({'|'.join(sorted(x for x in word_list('productive_last_parts') if len(x) > 2))})"
)
_TELLING = word_list("telling")
_STRETCH = re.compile(r"(.)\1{2,}|(?<=.)([او])\2(?=.?$)")
_RAISED = re.compile("(?<=.)و(?=[نم])")


class Piece(NamedTuple):
    """One of the words that a reading makes of a token."""

    norm: str
    formal: str
    """Empty if the word is left for its own readings to decide."""
    is_clitic: bool


class Parts(NamedTuple):
    """The shallow morphology of Passban et al. 2016, section 2.1."""

    prefix: str
    stem: str
    variation: str
    """How the stem changes inside the word: -ه+گ in ستارگان."""
    suffix: str

    @property
    def annotation(self) -> str:
        """The paper's symbolic vector, which leaves the stem out."""
        return f"{self.prefix}|{self.variation}|{self.suffix}"


class Reading(NamedTuple):
    in_writing: float
    in_speech: float
    norm: str
    lemma: str
    formal: str
    shape: str
    """What context is asked about: the class of its stem, and then what it ends in."""
    stem: str
    is_plural: bool = False
    pieces: tuple[Piece, ...] = ()
    """Its words, unless it is one word that a tagger can read as it is."""
    verb: Conjugation | None = None

    @property
    def cost(self) -> float:
        """Where the register is not known."""
        return min(self.in_writing, self.in_speech + 2)

    @property
    def parts(self) -> Parts:
        if verb := self.verb:
            body = self.norm[len(verb.prefix) :].removeprefix(HALF_SPACE)
            ending = body[len(verb.spelling) :] if verb.is_perfect else verb.ending
            return Parts(verb.prefix, verb.stem, variation(verb.stem, verb.spelling), ending)
        lost = not self.norm.startswith(self.stem)
        end = len(self.stem) - lost + (lost and self.norm[len(self.stem) - 1 :].startswith("گان"))
        suffix = self.norm[end:].removeprefix(HALF_SPACE)
        return Parts("", self.stem, variation(self.stem, self.norm[:end]), suffix)

    def is_stem(self, word: str) -> bool:
        """Whether it takes the word for an uninflected one, in formal Persian."""
        return self.stem == self.formal == word and not self.pieces and not self.verb

    def dearer(self, in_writing: float, in_speech: float) -> "Reading":
        return Reading(self[0] + in_writing, self[1] + in_speech, *self[2:])


class Analyser:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.verbs = lexicon, Verbs(lexicon.verbs)

    def readings(self, word: str) -> list[Reading]:
        """Of a standardised word, likeliest first. "As typed, and whole" is always among them."""
        if len(word) > LONGEST_WORD or not is_persian(word):
            return [_foreign(word)]
        readings = self.foretold(word)
        for norm in dict.fromkeys(x.norm for x in readings if len(x.norm) > len(word)):
            mended = _as_counted([x for x in readings if x.norm == norm], norm, self.lexicon)
            slip = GLUED_TO_HE if f"ه{HALF_SPACE}ا" in norm else GLUED
            readings = [x for x in readings if x.norm != norm] + [x.dearer(*slip) for x in mended]
        if word in reviewed_words():
            readings = _as_reviewed(readings, word, self.lexicon)
        else:
            readings = _as_counted(readings, word, self.lexicon)
        if not any(x.norm == x.formal == word and not x.pieces for x in readings):
            readings.append(self._unknown(word, readings))
        elif not self.lexicon.frequency(word) and not any(x.stem == word for x in readings):
            readings.append(self._unknown(word, readings))
        readings.sort(key=lambda reading: reading.cost)
        written, spoken = (min(x[register] for x in readings) + HOPELESS for register in (0, 1))
        return [
            x
            for x in readings
            if x.in_writing < written or x.in_speech < spoken or x.norm == x.lemma == word
        ]

    def foretold(self, word: str) -> list[Reading]:
        """The readings that stems and suffixes give, whatever is known of the word itself."""
        readings = self._as_one_word(word)
        if not any(x.norm == x.stem and x.cost < 20 for x in readings):
            readings += self._with_slips(word)
        return readings

    def _as_one_word(self, word: str) -> list[Reading]:
        irregular = [self._irregular(word, *row) for row in _with_clitics().get(word, ())]
        readings = [x.dearer(LATER_ROW * i, LATER_ROW * i) for i, x in enumerate(irregular)]
        if readings and word in only_irregular():
            return readings
        readings += [_inflected(stem, ()) for stem in self._stems(word)]
        for spelling, attachments in splits(word):
            first = attachments[0]
            stems = self._stems(spelling)
            if not stems and (first.was_apart or first.suffix.letters in ("ها", HAMZA_ABOVE)):
                stems = [_unknown_stem(spelling)] * (len(spelling) > 3 - 2 * first.was_apart)
            readings += [
                _inflected(stem, attachments)
                for stem in stems
                if all(stem.upos in x.suffix.on_class for x in attachments)
            ]
        readings += [_conjugated(verb, word) for verb in self.verbs.readings(word)]
        return readings + self._compound_verbs(word)

    def _stems(self, spelling: str) -> list[Stem]:
        """The listed stems that a spelling may stand for, and the new ones that it may be."""
        listed = self.lexicon.stems(spelling)
        stems = [*listed]
        for formal, costs in self._as_written(spelling):
            stems += [
                x._replace(norm=spelling, in_writing=x[4] + costs[0], in_speech=x[5] + costs[1])
                for x in self.lexicon.stems(formal)
                if x.upos != "X"
            ]
        return stems if listed else stems + self._new_stems(self.lexicon.compounds.get(spelling, spelling))

    def _as_written(self, spelling: str) -> Iterator[tuple[str, tuple[float, float]]]:
        """How formal Persian may spell a stem that is spelt as it is said, and at what cost."""
        if spelling[0] == "ا":
            yield "آ" + spelling[1:], NO_MADDA
        if len(spelling) < 4:
            return
        for raised in _RAISED.finditer(spelling):
            lowered = f"{spelling[: raised.start()]}ا{spelling[raised.end() :]}"
            yield lowered, RAISED
            if lowered[0] == "ا":
                yield "آ" + lowered[1:], RAISED
        if spelling[-1] == "ن":
            # An Arabic adverb has a tanwin: واقعن is واقعاً.
            if "ADV" in self.lexicon.costs.get(spelling[:-1] + "ا", ()):
                yield spelling[:-1] + "ا", RAISED
            for verb in self.verbs.readings(spelling) if spelling[-2] in "دت" else ():
                if verb.has_spoken_stem and verb.is_past and verb.ending == "ن":
                    yield verb._replace(person="ن").formal, AS_SPOKEN

    def _new_stems(self, spelling: str) -> list[Stem]:
        """A compound, which inflects as its last part does, or a word that ی derives from another."""
        first, _, last = spelling.rpartition(HALF_SPACE)
        if not first and (glued := _PRODUCTIVE.fullmatch(spelling)):
            first, last = filter(None, glued.groups())
            first *= min(map(self.lexicon.frequency, (first, last))) > COMMON
        stems = []
        if first and len(last) > 2 and not is_suffixes(last):
            stems += [
                _made(attached(first, x.norm), attached(first, x.formal), x, x.upos, COMPOUND)
                for x in self._stems(last)
            ]
        for base, attachments in splits(spelling, 3) if spelling[-1] == "ی" else ():
            if [x.suffix.slot for x in attachments] == ["article"]:
                for x in self.lexicon.stems(base)[:1] or [_unknown_stem(base)] * bool(first):
                    texts = spelt(x.norm, attachments)[0], formalised(x.formal, attachments)[0]
                    stems += [_made(*texts, x, upos, DERIVED) for upos in ("ADJ", "NOUN")]
        return stems

    def _compound_verbs(self, word: str) -> list[Reading]:
        """A verb that is written as one word with what it is compounded with: نگه‌می‌دارد."""
        first, _, rest = word.partition(HALF_SPACE)
        if first != "نگه" and word.startswith("نگهدا"):
            first, rest = "نگه", word[3:]
        if len(rest) < 3 or first not in self.lexicon.costs or first.endswith("می"):
            return []
        cost = 3 if first == "نگه" else COMPOUND + 2
        return [
            _conjugated(verb, rest)
            .dearer(cost, cost)
            ._replace(
                norm=word,
                lemma=attached(first, verb.lemma),
                formal=attached(first, verb.formal) if verb.colloquial else word,
                stem=word,
                verb=verb._replace(prefix=first + verb.prefix),
            )
            for verb in self.verbs.readings(rest)
            if (verb.is_past and verb.ending != "ه") or verb.marker or first == "نگه"
        ]

    def _irregular(self, word: str, written: list[str], formal: list[str], upos: str, is_written: bool) -> Reading:
        pieces = tuple(map(Piece, written, formal, (False, True)))
        text = word if formal == written else formal[0] + clitic_gap(*formal) + formal[1]
        cost = self.lexicon.cost_by_count(word)
        extra = 0 if is_written else AS_SPOKEN[0] - 3
        ending = formal[1] if formal[1] in _TELLING else "copula" * (formal[1] == "ست")
        shape = f"{upos} {ending}".strip()
        return Reading(cost + extra, cost, word, formal[0], text, shape, written[0], False, pieces)

    def _with_slips(self, word: str) -> Iterator[Reading]:
        """The readings that suppose a stretched letter, a stray half-space or a missing space."""
        if (plain := _STRETCH.sub(r"\1\2", word)) != word and len(plain) > 1:
            for reading in self._as_one_word(plain):
                yield reading.dearer(*STRETCHED)._replace(
                    norm=word, stem=word, pieces=(), verb=None
                )
        if HALF_SPACE in word and not all(map(self._is_morpheme, word.split(HALF_SPACE))):
            for reading in self._as_one_word(word.replace(HALF_SPACE, "")):
                yield reading.dearer(STRAY_HALF_SPACE, STRAY_HALF_SPACE)
        for words in self._phrases(word):
            readings = [min(self._as_one_word(x), key=_cost, default=None) for x in words]
            if all(readings):
                yield self._apart(word, [x for x in readings if x])

    def _is_morpheme(self, part: str) -> bool:
        return self.lexicon.frequency(part) > COMMON or is_suffixes(part)

    def _phrases(self, word: str) -> Iterator[tuple[str, ...]]:
        """Each way to put spaces around a common word, where a letter that never joins hides it."""
        if cut := self.lexicon.phrases.get(word):
            yield word[:cut], word[cut:]
            return
        for first in _GLUED_BEFORE:
            if word.startswith(first) and len(word) > len(first) + 3 - (len(first) > 2):
                yield first, word[len(first) :]
        for last in ("را", "است", "و"):
            first = word.removesuffix(last)
            if first != word and len(first) > 3 and first[-1] in f"{NON_JOINING}{HALF_SPACE}":
                yield first.removesuffix(HALF_SPACE), last
        for middle in ("و", "را"):
            cut = word.find(middle, 3, -4)
            if cut > 0 and word[cut - 1] in NON_JOINING:
                yield word[:cut], middle, word[cut + len(middle) :]

    def _apart(self, word: str, readings: Sequence[Reading]) -> Reading:
        pieces = tuple(x for r in readings for x in r.pieces or [Piece(r.norm, "", False)])
        slips = 0 if HALF_SPACE + readings[-1].norm in word else MISSING_SPACE * (len(readings) - 1)
        costs = [sum(x[register] for x in readings) + slips for register in (0, 1)]
        if word in self.lexicon.phrases:
            costs = [min(cost, self.lexicon.cost_by_count(word)) for cost in costs]
        return Reading(costs[0], costs[1], word, word, word, "phrase", word, False, pieces)

    def _unknown(self, word: str, others: Sequence[Reading]) -> Reading:
        stem = _unknown_stem(word)
        if not self.lexicon.frequency(word):
            alike = (self.lexicon.costs.get(x.stem, {}).values() for x in others if not x.verb)
            cost = min([stem.in_writing, *(x + LOOK_ALIKE for costs in alike for x in costs)])
            stem = stem._replace(in_writing=cost, in_speech=cost)
        return _inflected(stem, ())


def _cost(reading: Reading) -> float:
    return reading.cost


def _made(norm: str, formal: str, base: Stem, upos: str, cost: float) -> Stem:
    lemma = standard_spelling(formal)
    return Stem(norm, formal, lemma, upos, base.in_writing + cost, base.in_speech + cost)


def _unknown_stem(spelling: str) -> Stem:
    cost = UNKNOWN + LETTER * len(spelling)
    return Stem(spelling, spelling, standard_spelling(spelling), "X", cost, cost)


def _inflected(stem: Stem, attachments: Sequence[Attachment]) -> Reading:
    norm, formal, lemma, upos, in_writing, in_speech, is_plural = stem
    if not attachments:
        shape = f"{upos} {formal}" if formal in _TELLING else upos
        return Reading(in_writing, in_speech, norm, lemma, formal, shape, norm, is_plural)
    for suffix, _ in attachments:
        cost = suffix.on_class[upos]
        in_writing += suffix.in_writing + cost
        in_speech += suffix.in_speech + cost
        is_plural |= suffix.slot == "plural"
    norms = formals = spelt(norm, attachments)
    if formal != norm or not all(x.suffix.is_standard for x in attachments):
        formals = formalised(formal, attachments)
    if is_silent := any(not x.suffix.formal and not x.suffix.is_standard for x in attachments):
        if suffix.slot == "ezafe":
            # This ه is a misspelling, where the definite ه is a suffix that speech has.
            norms = ["".join(norms)[:-1]]
    pieces: tuple[Piece, ...] = ()
    if len(norms) > 1 or is_silent:
        sides = ([x.lstrip(f" {HALF_SPACE}") for x in side] for side in (norms, formals))
        pieces = tuple(map(Piece, *sides, (False, True, True)))
    shape = upos if suffix.slot in ("plural", "degree") else f"{upos} {suffix.slot}"
    texts = "".join(norms), lemma, "".join(formals)
    return Reading(in_writing, in_speech, *texts, shape, norm, is_plural, pieces)


def _conjugated(verb: Conjugation, word: str) -> Reading:
    norm = verb.norm
    if norm.count(HALF_SPACE) < word.count(HALF_SPACE):
        norm = word
    cost = VERB + VERB_SCALE * verb.cost
    formal = verb.formal if verb.colloquial else norm
    pieces: tuple[Piece, ...] = ()
    if verb.ending == "هاست":
        pieces = Piece(norm[:-4], "", False), Piece("است", "", False)
    elif cut := -len(verb.object):
        pieces = Piece(norm[:cut], formal[:cut], False), Piece(norm[cut:], formal[cut:], True)
    # In the future tense the auxiliary carries the main verb's preverb: برخواهد گشت.
    lemma = "خواست" if verb.stem == "خواه" else verb.lemma
    register = COLLOQUIAL_VERB if verb.colloquial else PERSONAL if verb.is_personal else IMPERSONAL
    in_writing, in_speech = cost + register[0], cost + register[1]
    shape = f"VERB {verb.xpos}"
    return Reading(in_writing, in_speech, norm, lemma, formal, shape, verb.stem, False, pieces, verb)


def _foreign(word: str) -> Reading:
    """A Persian suffix comes off a Latin word: PDFها."""
    suffixed = re.fullmatch(r"(.*[A-Za-z0-9+])(ها(?:ی|یی)?|ی|ای)", word) if word.endswith(("ا", "ی")) else None
    # CoNLL-U reads a lone underscore as no lemma at all.
    lemma = suffixed[1] if suffixed else word if word != "_" else "\N{FULLWIDTH LOW LINE}"
    return Reading(0, 0, word, lemma, word, "", word)


def _as_counted(readings: list[Reading], word: str, lexicon: Lexicon) -> list[Reading]:
    """Words are bursty. The uses of this one that are not a stem's go to its other readings, and
    those are less likely than their parts foretell if it was seldom seen."""
    others = [x for x in readings if not x.is_stem(word)]
    if not (foretold := sum(0.8 * 2**-x.in_writing + 0.2 * 2**-x.in_speech for x in others)):
        return readings
    once, uses = 2**-SEEN_ONCE, lexicon.frequency(word)
    own = sum(2**-x.in_writing for x in readings if x.is_stem(word))
    gain = log2(foretold / min(max(foretold, 0.95 * uses * once - own), (uses + 1) * once))
    return [x if x.is_stem(word) else x.dearer(gain, gain) for x in readings]


def _as_reviewed(readings: list[Reading], word: str, lexicon: Lexicon) -> list[Reading]:
    """A row of words.tsv says which lemmas a word can have, and in what order."""
    kept = []
    for rank, entry in enumerate(reviewed_words()[word].lemmas):
        lemma, _, slot = entry.partition(":")
        own = [x for x in readings if x.lemma == standard_spelling(lemma) and x.shape.endswith(slot)]
        least = min((min(x.in_writing, x.in_speech) for x in own), default=0)
        change = lexicon.cost_by_count(word) + LESS_LIKELY * rank - least
        kept += [x.dearer(change, change) for x in own]
    return kept


@cache
def _with_clitics() -> dict[str, list[tuple[list[str], list[str], str, bool]]]:
    """The irregular words that hold a clitic."""
    words = defaultdict(list)
    for written, formal, upos, _, written_too in rows("irregular"):
        if "+" in written:
            row = written.split("+"), formal.split("+"), upos, bool(written_too) or formal == written
            words[written.replace("+", "")].append(row)
    return dict(words)


def variation(stem: str, spelling: str) -> str:
    """The deletions and insertions that turn a stem into its spelling: study to studi is -y+i."""
    if stem == spelling:
        return ""
    return "".join(
        "-" * (a < b) + stem[a:b] + "+" * (c < d) + spelling[c:d]
        for edit, a, b, c, d in SequenceMatcher(None, stem, spelling).get_opcodes()
        if edit != "equal"
    )
