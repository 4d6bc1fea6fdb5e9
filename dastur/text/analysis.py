"""All that a token's form alone tells: its readings, and what the models are shown of it."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from math import log2
from sys import intern
from typing import NamedTuple

from dastur.text.data import word_list
from dastur.text.letters import HALF_SPACE, NON_JOINING
from dastur.text.lexicon import LONGEST_WORD
from dastur.text.morphology.analyser import Analyser, is_hopeless
from dastur.text.morphology.readings import Reading
from dastur.text.morphology.suffixes import follows_any_word, is_suffixes
from dastur.text.morphology.verb_forms import COPULAS, DURATIVE, PREVERBS
from dastur.text.segmentation.pairs import hash_of
from dastur.text.segmentation.tokens import Kind, kind_of
from dastur.text.spelling import LOANWORD_PLURAL, has_written_ezafe, is_persian, standardise

# The boundary classifier knows this many words by name, and the context model fewer.
COMMON_WORDS, CUES = 6000, 1500
# It knows a verb by its lemma if its form costs less than this.
COMMON_VERB = 10
# A wrong change costs five times as much as a missed one. This is that, in bits.
CAUTION = log2(5)
# How far a word's use in chat, or in edited text, speaks for its sentence. Much chat is formal.
CHATTY, BOOKISH = 0.5, 0.8
# A word explains one with a reversed لا if it is this many times commoner.
FAR_OFTENER = 10

# What a token shows of its writer's habits, as bits.
HALF_SPACED, CARELESS, INFORMAL = 1, 2, 4
HABITS = 8

_PLURAL = re.compile(LOANWORD_PLURAL)
_BRACKETS = dict.fromkeys("«(“[", 1) | dict.fromkeys("»)”]", -1)
_PREFIXES = {preverb + marker for preverb in PREVERBS for marker in DURATIVE}
_LOOSE_AFFIXES = {*DURATIVE, "ها", "های", "هایی", "تر", "ترین", "اند", "ای"}
_FIRST_PARTS, _LAST_PARTS = (word_list(f"productive_{x}_parts") for x in ("first", "last"))


class Bond:
    """How readily a token joins its neighbour on one side."""

    FREE = 0
    PRODUCTIVE = 1
    AFTER_VOWEL = 2
    """A suffix that only follows ه or ی."""
    AFFIX = 3


class ReadingRow(NamedTuple):
    """A reading, as choosing needs it. A text is empty where the word stays as it was typed."""

    in_writing: float
    in_speech: float
    shape: str
    is_plural: bool
    norms: str
    """Of its words, with spaces between them and a + before each clitic."""
    formals: str
    """Of those words, with tabs between them."""
    lemma: str
    formal: str
    same_words: int
    """The first of the form's readings that has the same `norms`."""
    same_lemma: int
    same_formal: int


class Analysis(NamedTuple):
    """Beside `readings`, the fields describe the likeliest one."""

    readings: tuple[ReadingRow, ...]
    word: str
    """The form in standard letters."""
    norm: str
    stem: str
    kind: int
    cue: str
    """What the context model knows of it as a neighbour: its shape, and a common word's name."""
    neighbour: str
    """The same for the boundary classifier: the word if it is a common one, or else its class."""
    word_class: str
    written_ezafe: bool
    bracket: int = 0
    """1 if it opens a quotation or an aside, and -1 if it closes one."""
    is_persian: bool = False
    prefix: str = ""
    variation: str = ""
    suffix: str = ""
    polarity: int = 0
    """-1 if it is negated as a verb, 1 if it is not, and 0 if it is no known verb."""
    speech: float = 0
    """The evidence that its sentence is colloquial, in bits."""
    unreversed: str = ""
    """What it is if its لا was reversed, as in text copied from a PDF."""
    is_plural_suffix: bool = False
    bond_before: int = 0
    bond_after: int = 0
    ends_in_vowel: bool = False
    habits: int = 0
    reading: str = ""
    """Whether it has a verb's prefix, a known stem and a known spelling, and then its suffix."""
    first_part: int = 0
    """Parts lie between half-spaces, and are given as hashes."""
    first_stem: int = 0
    last_part: int = 0
    likeliest_lemma: str = ""
    verb_lemma: str = ""
    """Empty unless it is a verb. A compound's has no first part."""
    formal_verb: str = ""
    """Empty unless it is a colloquial verb."""


class FormAnalyser:
    def __init__(self, analyser: Analyser) -> None:
        self._analyser, self._lexicon = analyser, analyser.lexicon

    def __call__(self, form: str) -> Analysis:
        word, lexicon = standardise(form), self._lexicon
        readings, (kind, kind_name) = self._analyser.readings(word), kind_of(word)
        rows, ezafe = _rows(readings, word), has_written_ezafe(form, word)
        if not is_persian(word) or len(word) > LONGEST_WORD:
            is_mark = len(word) < 4 and kind not in (Kind.WORD, Kind.LATIN_WORD, Kind.NUMBER)
            name = word if is_mark and word < "\u2100" and kind != Kind.INITIAL else kind_name
            bracket = _BRACKETS.get(word, 0)
            return Analysis(rows, word, word, word, kind, name, name, kind_name, ezafe, bracket)
        best = likeliest(readings, word)
        norm = word if best.pieces and len(best.pieces) == 1 else best.norm
        prefix, stem, variation, suffix = best.parts
        first, last = norm.partition(HALF_SPACE)[0], norm.rpartition(HALF_SPACE)[2]
        word_class, speech = self._word_class(best, prefix, suffix), self._speech(word, readings)
        verb = next((x.verb for x in readings if x.verb), None)
        known = f"{bool(prefix):d}{stem in lexicon.costs:d}{norm in lexicon.written:d}"
        is_careless = norm.count(HALF_SPACE) > word.count(HALF_SPACE) or word in _LOOSE_AFFIXES
        return Analysis(
            *(rows, word, norm, stem, kind),
            cue=self._cue(best),
            neighbour=norm if norm in self._common else word_class,
            word_class=word_class,
            written_ezafe=ezafe,
            is_persian=True,
            prefix=prefix,
            variation=variation,
            suffix=suffix,
            polarity=(1 - 2 * verb.negated) if verb else -word.startswith("نمی"),
            speech=speech,
            unreversed=self._unreversed(word, best) if "ال" in word else "",
            is_plural_suffix=bool(_PLURAL.fullmatch(norm)),
            bond_before=_bond_before(word, min(first, stem, key=len)),
            bond_after=int(Bond.AFFIX if word in _PREFIXES else word in _FIRST_PARTS),
            ends_in_vowel=norm.endswith(("ه", "ی")),
            habits=HALF_SPACED * (HALF_SPACE in word)
            + CARELESS * is_careless
            + INFORMAL * (speech > 2),
            reading=intern(known + suffix[-4:]),
            first_part=hash_of(first),
            first_stem=hash_of(first if prefix else min(first, stem, key=len)),
            last_part=hash_of(last),
            likeliest_lemma=best.lemma,
            verb_lemma=best.verb.lemma if best.verb else "",
            formal_verb=best.verb.formal if best.verb and best.verb.colloquial else "",
        )

    def _cue(self, best: Reading) -> str:
        if best.verb and best.verb.stem not in COPULAS:
            return f"VERB:{best.lemma}" if best.verb.cost < COMMON_VERB else "VERB"
        return f"{best.shape}:{best.formal}" if best.formal in self._cues else best.shape

    def _word_class(self, best: Reading, prefix: str, suffix: str) -> str:
        """The likely part of speech, the inflection, and the sort of letter that it ends in."""
        norm, tag = best.norm, best.shape.partition(" ")[0]
        is_verb = bool(prefix or self._analyser.verbs.readings("می" + norm))
        ending = norm[-1] if norm[-1] in "هیاو" else "ر" if norm[-1] in NON_JOINING else ""
        inflection = "ها" if "ها" in suffix else suffix[:2] if not is_verb else prefix[-2:]
        known = self._lexicon.knows(norm)
        return intern(f"{known if tag == 'X' else tag} {is_verb:d} {inflection} {ending}")

    def _speech(self, word: str, readings: Sequence[Reading]) -> float:
        """A spoken suffix or stem says most. That chat favours a word says less."""
        if word in _PREFIXES or is_suffixes(word):
            return 0
        by_form = min(x.in_writing for x in readings) - min(x.in_speech for x in readings)
        by_use = min(max(self._lexicon.chattiness(word), -4), 4)
        bits = min(max(by_form, -1), 6) + by_use * (CHATTY if by_use > 0 else BOOKISH)
        return round(2 * bits) / 2

    def _unreversed(self, word: str, best: Reading) -> str:
        least = FAR_OFTENER * (1 + self._lexicon.frequency(word))
        if best.verb or best.cost() < 17:
            return ""
        places = (i for i in range(len(word)) if word.startswith("ال", i))
        spellings = (word[:i] + "لا" + word[i + 2 :] for i in places)
        return next((x for x in spellings if self._lexicon.frequency(x) >= least), "")

    @cached_property
    def _common(self) -> frozenset[str]:
        return frozenset([*islice(self._lexicon.written, COMMON_WORDS), *_LOOSE_AFFIXES])

    @cached_property
    def _cues(self) -> frozenset[str]:
        lists = self._lexicon.written, self._lexicon.spoken
        return frozenset(word for words in lists for word in islice(words, CUES))


def likeliest(readings: Sequence[Reading], word: str) -> Reading:
    """The reading of a word that has no context. It stays whole unless there is evidence."""
    return min(readings, key=lambda x: x.cost() - CAUTION * (x.is_stem(word)))


def _bond_before(word: str, first_stem: str) -> int:
    if is_suffixes(word):
        return Bond.AFFIX if follows_any_word(word) else Bond.AFTER_VOWEL
    return Bond.PRODUCTIVE if first_stem in _LAST_PARTS else Bond.FREE


def _rows(readings: Sequence[Reading], word: str) -> tuple[ReadingRow, ...]:
    rows: list[ReadingRow] = []
    firsts: dict[tuple[int, str], int] = {}
    least = readings[0].cost()
    for x in readings:
        if rows and is_hopeless(x, readings[0]):
            continue
        norms, formals = x.norm * (x.norm != word), ""
        if x.pieces:
            norms = " ".join(["+" * piece.is_clitic + piece.norm for piece in x.pieces])
            formals = "\t".join([piece.formal for piece in x.pieces])
        lemma = x.lemma * (x.lemma != word)
        formal = x.formal * (x.formal != word and bool(x.pieces or x.formal != x.norm))
        # The definite ه and the misspelt ezafe both leave one word, and the same one.
        results = x.formal if len(x.pieces) == 1 else norms, lemma, formal
        rows.append(
            ReadingRow(
                round(4 * (x.in_writing - least)) / 4,
                round(4 * (x.in_speech - least)) / 4,
                *(intern(x.shape), x.is_plural, norms, formals, lemma, formal),
                *[firsts.setdefault(result, len(rows)) for result in enumerate(results)],
            )
        )
    return tuple(rows)
