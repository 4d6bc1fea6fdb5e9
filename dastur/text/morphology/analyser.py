"""Every reading of a word, formal or colloquial, with what it costs. Context plays no part."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from math import log2

from dastur.text.data import rows, word_list
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, NON_JOINING, attached
from dastur.text.lexicon import (
    LATER_ROW,
    LESS_LIKELY,
    LONGEST_WORD,
    SEEN_ONCE,
    Lexicon,
    Stem,
    only_irregular,
    reviewed_words,
    standard_spelling,
)
from dastur.text.morphology.readings import PHRASE, TELLING, CutWord, Reading, conjugated, inflected
from dastur.text.morphology.stems import COMMON, COMPOUND, StemFinder, unknown_stem
from dastur.text.morphology.suffixes import clitic_gap, is_suffixes, splits
from dastur.text.morphology.verb_forms import DURATIVE
from dastur.text.morphology.verbs import Verbs
from dastur.text.spelling import is_persian

# All these are in bits. A reading that costs this much more than another is dropped.
HOPELESS = 14
# An unseen word that begins as a known one does costs at most so much more, and so much for each
# further letter: رستورانت.
LOOK_ALIKE, EACH_LETTER = 11, 3
# No slip is looked for in a word that costs less than this as it stands.
UNSUSPECTED = 20
# Slips, in writing and in speech. Few leave out a half-space after ه, as that would be misread.
GLUED, GLUED_TO_HE, STRAY_HALF_SPACE, STRETCHED = (1.5, 0), (4, 4), (6, 6), (12, 6)
MISSING_SPACE, SPOKEN_CONTRACTION = 7, 10
# Chat uses a colloquial word at least this many bits more than edited text does.
TYPICAL_OF_CHAT = 4

_GLUED_BEFORE = tuple(sorted(word_list("glued_before")))
_BEFORE_LIGHT_VERB = re.compile(
    f"(.{{2,}}[{NON_JOINING}])(ن?(?:می{HALF_SPACE}?)?(?:{'|'.join(sorted(word_list('light_verbs')))}).*)"
)
_STRETCH = re.compile(r"(.)\1{2,}|(?<=.)([او])\2(?=.?$)")
_FOREIGN_PLURAL = re.compile(r"(.*[A-Za-z0-9+])(?:ها(?:ی|یی)?|ی|ای)")


class Analyser:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.verbs = lexicon, Verbs(lexicon.verbs)
        self._stems = StemFinder(lexicon, self.verbs)

    def readings(self, word: str) -> list[Reading]:
        """Of a standardised word, likeliest first. "As typed, and whole" is always among them."""
        if len(word) > LONGEST_WORD or not is_persian(word):
            return [_foreign(word)]
        readings = self._by_register(self.foretold(word), word)
        for norm in {x.norm: None for x in readings if len(x.norm) > len(word)}:
            mended = self._as_counted([x for x in readings if x.norm == norm], norm)
            slip = GLUED_TO_HE if f"ه{HALF_SPACE}ا" in norm else GLUED
            readings = [x for x in readings if x.norm != norm] + [x.dearer(*slip) for x in mended]
        weigh = self._as_reviewed if word in reviewed_words() else self._as_counted
        readings = weigh(readings, word)
        if not any(x.is_stem(word) for x in readings):
            readings.append(self._unknown(word, readings))
        readings.sort(key=Reading.cost)
        return [x for x in readings if not is_hopeless(x, readings[0]) or x.is_stem(word)]

    def foretold(self, word: str) -> list[Reading]:
        """The readings that stems and suffixes give, whatever is known of the word itself."""
        readings = self._as_one_word(word)
        if not any(x.in_writing < UNSUSPECTED and x.norm == x.stem for x in readings):
            readings += self._with_slips(word)
        return readings

    def _as_one_word(self, word: str) -> list[Reading]:
        cost = self.lexicon.cost_by_count(word)
        readings = [x.dearer(cost, cost) for x in _contractions().get(word, ())]
        if readings and word in only_irregular():
            return readings
        readings += map(inflected, self._stems(word))
        known: dict[str, list[Stem]] = {}
        for spelling, attachments in splits(word):
            if (stems := known.get(spelling)) is None:
                stems = known[spelling] = self._stems(spelling)
            first, was_apart = attachments[0]
            if not stems and (was_apart or first.letters in ("ها", HAMZA_ABOVE)):
                stems = [unknown_stem(spelling)] * (was_apart or len(spelling) > 3)
            for stem in stems:
                if all(stem.upos in x.suffix.on_class for x in attachments):
                    readings.append(inflected(stem, attachments))
        readings += [conjugated(verb, word) for verb in self.verbs.readings(word)]
        return readings + self._compound_verbs(word)

    def _compound_verbs(self, word: str) -> list[Reading]:
        """A verb that is written as one word with what it is compounded with: نگه‌می‌دارد."""
        first, _, rest = word.replace("نگهدا", f"نگه{HALF_SPACE}دا").partition(HALF_SPACE)
        if len(rest) < 3 or first not in self.lexicon.costs or first.endswith("می"):
            return []
        cost = 3 if first == "نگه" else COMPOUND + 2
        return [
            conjugated(verb, rest)
            .dearer(cost, cost)
            ._replace(
                norm=word,
                lemma=attached(first, verb.lemma),
                formal=attached(first, verb.formal) if verb.colloquial else word,
                pieces=(),
                verb=verb._replace(prefix=first + verb.prefix),
            )
            for verb in self.verbs.readings(rest)
            if first == "نگه" or verb.marker in DURATIVE or verb.xpos == "V_PA"
            if verb.marker or not verb.colloquial
        ]

    def _with_slips(self, word: str) -> Iterator[Reading]:
        """The readings that suppose a stretched letter, a stray half-space or a missing space."""
        if _STRETCH.search(word) and len(plain := _STRETCH.sub(r"\1\2", word)) > 1:
            for x in self._as_one_word(plain):
                yield x.dearer(*STRETCHED)._replace(norm=word, stem=word, pieces=(), verb=None)
        if HALF_SPACE in word and not all(map(self._is_morpheme, word.split(HALF_SPACE))):
            for x in self._as_one_word(word.replace(HALF_SPACE, "")):
                yield x.dearer(*STRAY_HALF_SPACE)
        for words in self._phrases(word):
            options = [*map(self._as_one_word, words)]
            if all(options):
                yield self._apart(word, [min(x, key=Reading.cost) for x in options])

    def _is_morpheme(self, part: str) -> bool:
        return self.lexicon.frequency(part) > COMMON or is_suffixes(part)

    def _phrases(self, word: str) -> Iterator[tuple[str, ...]]:
        """Each way to put spaces around a common word, where a letter that never joins hides it."""
        if cut := self.lexicon.phrases.get(word):
            yield word[:cut], word[cut:]
            return
        for first in _GLUED_BEFORE if word.startswith(_GLUED_BEFORE) else ():
            if word.startswith(first) and len(word) > len(first) + 3 - (len(first) > 2):
                yield first, word[len(first) :]
        for last in ("را", "است", "و"):
            first = word.removesuffix(last)
            if first != word and len(first) > 3 and first[-1] in f"{NON_JOINING}{HALF_SPACE}":
                yield first.removesuffix(HALF_SPACE), last
        if glued := _BEFORE_LIGHT_VERB.fullmatch(word):
            yield glued[1], glued[2]
        for middle in ("و", "را"):
            cut = word.find(middle, 3, -4)
            if cut > 0 and word[cut - 1] in NON_JOINING:
                yield word[:cut], middle, word[cut + len(middle) :]

    def _apart(self, word: str, readings: Sequence[Reading]) -> Reading:
        pieces = tuple(x for r in readings for x in r.pieces or [CutWord(r.norm, "", False)])
        slips = MISSING_SPACE * (HALF_SPACE + readings[-1].norm not in word)
        if len(readings) > 2 and readings[1].norm + readings[2].norm in self.lexicon.phrases:
            slips //= 2
        costs = [sum(x[:2][register] for x in readings) + slips for register in (0, 1)]
        if word in self.lexicon.phrases:
            costs = [min(cost, self.lexicon.cost_by_count(word)) for cost in costs]
        return Reading(costs[0], costs[1], word, word, word, PHRASE, word, False, pieces)

    def _unknown(self, word: str, others: Sequence[Reading]) -> Reading:
        stem = unknown_stem(word)
        if not self.lexicon.frequency(word):
            alike = [
                cost + LOOK_ALIKE + EACH_LETTER * (len(word) - len(x.stem))
                for x in others
                if word.startswith(x.stem)
                for cost in self.lexicon.costs.get(x.stem, {}).values()
            ]
            cost = min([stem.in_writing, *alike])
            stem = stem._replace(in_writing=cost, in_speech=cost)
        return inflected(stem)

    def _by_register(self, readings: list[Reading], word: str) -> list[Reading]:
        """A word that edited text uses as much as chat does is seldom colloquial: تغییرات. Nor is
        one that was never seen, if its sentence is formal."""
        if self.lexicon.written.get(word, 0) > 2:
            costs = [max(TYPICAL_OF_CHAT - self.lexicon.chattiness(word), 0)] * 2
        else:
            costs = [TYPICAL_OF_CHAT * (not self.lexicon.frequency(word)), 0]
        return [x.dearer(*costs) if x.is_colloquial else x for x in readings]

    def _as_counted(self, readings: list[Reading], word: str) -> list[Reading]:
        """Words are bursty. The uses of this one that are not a stem's go to its other readings,
        and those are less likely than their parts foretell if it was seldom seen."""
        own, foretold, is_listed = 0.0, 0.0, self.lexicon.lists(word)
        for x in readings:
            if is_listed and x.is_stem(word):
                own += 2**-x.in_writing
            else:
                foretold += 0.8 * 2**-x.in_writing + 0.2 * 2**-x.in_speech
        once, uses = 2**-SEEN_ONCE, self.lexicon.frequency(word)
        seen = min(max(foretold, 0.95 * uses * once - own), (uses + 1) * once)
        if seen == foretold or not foretold:
            return readings
        change = log2(foretold / seen)
        return [x if is_listed and x.is_stem(word) else x.dearer(change, change) for x in readings]

    def _as_reviewed(self, readings: list[Reading], word: str) -> list[Reading]:
        """A row of words.tsv says which lemmas a word can have, and in what order."""
        kept = []
        for rank, entry in enumerate(reviewed_words()[word].lemmas):
            lemma, _, slot = entry.partition(":")
            lemma = standard_spelling(lemma)
            own = [x for x in readings if x.lemma == lemma and x.shape.endswith(slot)]
            least = min((min(x.in_writing, x.in_speech) for x in own), default=0)
            change = self.lexicon.cost_by_count(word) + LESS_LIKELY * rank - least
            kept += [x.dearer(change, change) for x in own]
        return kept


def is_hopeless(reading: Reading, best: Reading) -> bool:
    return min(reading.in_writing - best.in_writing, reading.in_speech - best.in_speech) > HOPELESS


def _foreign(word: str) -> Reading:
    """A Persian suffix comes off a Latin word: PDFها."""
    suffixed = _FOREIGN_PLURAL.fullmatch(word) if word.endswith(("ا", "ی")) else None
    # CoNLL-U reads a lone underscore as no lemma at all.
    lemma = suffixed[1] if suffixed else word if word != "_" else "\N{FULLWIDTH LOW LINE}"
    return Reading(0, 0, word, lemma, word, "", word)


@cache
def _contractions() -> dict[str, list[Reading]]:
    """The readings of the irregular words that hold a clitic, at costs relative to the word's."""
    readings: dict[str, list[Reading]] = defaultdict(list)
    for written, formal, upos, _, written_too in rows("irregular"):
        if "+" not in written:
            continue
        word, (host, clitic) = written.replace("+", ""), formal.split("+")
        pieces = tuple(map(CutWord, written.split("+"), (host, clitic), (False, True)))
        text = word if formal == written else host + clitic_gap(host, clitic) + clitic
        ending = clitic if clitic in TELLING else "copula" * clitic.endswith("ست")
        cost = LATER_ROW * len(readings[word])
        in_writing = cost + SPOKEN_CONTRACTION * (not written_too and formal != written)
        texts = word, host, text, f"{upos} {ending}".strip(), pieces[0].norm
        readings[word].append(Reading(in_writing, cost, *texts, False, pieces))
    return dict(readings)
