"""What a token's form alone tells the splitter."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from itertools import islice
from sys import intern
from typing import NamedTuple

import regex

from dastur.text.half_spaces import doubt_about
from dastur.text.letters import HALF_SPACE, NON_JOINING
from dastur.text.lexicon import LONGEST_WORD
from dastur.text.morphology.affixes import DURATIVE
from dastur.text.normaliser import Normaliser
from dastur.text.segmentation.clitics import SPELT_OUT, Clitics, possible_clitics
from dastur.text.segmentation.missing_spaces import ALWAYS_APART, glued_words
from dastur.text.segmentation.pairs import hash_of
from dastur.text.segmentation.sentence_ends import Kind, kind_of
from dastur.text.spelling import LOANWORD_PLURAL, is_persian, standardise

# The classifier knows this many words by name when they stand beside a token.
COMMON_WORDS = 6000

# What a token shows of its writer's habits, as bits.
HALF_SPACED, CARELESS, COLLOQUIAL, PERSONAL = 1, 2, 4, 8
HABITS = 16

_LETTER = regex.compile(r"[^\s\p{Cf}\p{M}ـ]")
_PLURAL = re.compile(LOANWORD_PLURAL)
_BRACKETS = dict.fromkeys("«(“[", 1) | dict.fromkeys("»)”]", -1)
_LOOSE_AFFIXES = {*DURATIVE, "ها", "های", "هایی", "تر", "ترین", "اند", "ای"}


class Speech(IntEnum):
    """The evidence that a form ends in a spoken clitic."""

    NONE = 0
    POSSIBLE = 1
    KNOWN = 2
    """Colloquial text uses the whole form more than careful text does."""
    PREDICATE = 3
    """It is known, and is an adjective with the copula."""


class TokenFeatures(NamedTuple):
    norm: str
    kind: int
    neighbour: str
    """The word itself if it is a common one, and otherwise its class."""
    word_class: str
    is_persian: bool = False
    is_plural_suffix: bool = False
    written_ezafe: bool = False
    habits: int = 0
    bracket: int = 0
    """1 if it opens a quotation or an aside, and -1 if it closes one."""
    reading: str = ""
    """Whether it has a verb's prefix, a known stem and a known spelling, and then its suffix."""
    first_part: int = 0
    """Parts lie between half-spaces, and are given as hashes."""
    first_stem: int = 0
    last_part: int = 0
    doubt: str = ""
    """Why it may be right without the half-spaces that its norm has."""
    spaces: int = 0
    """Where a space is missing. Bit n is set if a word starts at character n of the form."""
    clitics: int = 0
    """Where clitics may start, likewise."""
    ending: str = ""
    """Those clitics. The fields below weigh them against the whole word."""
    host_class: str = ""
    rivalry: str = ""
    speech: int = 0


class TokenAnalyser:
    def __init__(self, normaliser: Normaliser) -> None:
        self._normaliser, self._lexicon = normaliser, normaliser.lexicon

    def __call__(self, form: str) -> TokenFeatures:
        (norm, written_ezafe), lexicon = self._normaliser.spell(form), self._lexicon
        kind = kind_of(norm)
        if not is_persian(norm) or len(form) > LONGEST_WORD:
            is_mark = len(norm) < 4 and kind not in (Kind.WORD, Kind.LATIN_WORD, Kind.NUMBER)
            name = norm if is_mark and norm < "\u2100" and kind != Kind.INITIAL else kind.name
            bracket = _BRACKETS.get(norm, 0)
            return TokenFeatures(
                norm, int(kind), name, kind.name, written_ezafe=written_ezafe, bracket=bracket
            )
        word = standardise(form)
        prefix, stem, _, suffix = self._normaliser.analyse(norm)
        first, last = norm.partition(HALF_SPACE)[0], norm.rpartition(HALF_SPACE)[2]
        known = f"{bool(prefix):d}{stem in lexicon.bases:d}{norm in lexicon.attested:d}"
        word_class, doubt = self._word_class(norm), doubt_about(word, norm, lexicon)
        words = glued_words(word, self._normaliser)
        features = TokenFeatures(
            norm,
            int(kind),
            norm if norm in self._common else word_class,
            word_class,
            is_persian=True,
            is_plural_suffix=bool(_PLURAL.fullmatch(norm)),
            written_ezafe=written_ezafe,
            habits=self._habits(word, norm, doubt),
            reading=intern(known + suffix[-4:]),
            first_part=hash_of(first),
            first_stem=hash_of(first if prefix else min(first, stem, key=len)),
            last_part=hash_of(last),
            doubt=doubt,
            spaces=_spaces(form, words),
        )
        if "لا" in norm and "لا" not in word:
            return features
        last_word = words[-1] if features.spaces else word
        cut = possible_clitics(last_word, self._normaliser)
        return self._with_clitics(features, form, last_word, cut) if cut else features

    def _with_clitics(
        self, features: TokenFeatures, form: str, word: str, cut: Clitics
    ) -> TokenFeatures:
        lexicon, whole = self._lexicon, self._normaliser.normalise(word)
        formal, informal = lexicon.attested.get(whole, 0), lexicon.informal.get(whole, 0)
        host = lexicon.frequency(cut.host)
        ratios = ((host + 1) // (formal + 1), (4 * informal + 2) // (formal + 1))
        rivalry = (min(ratio.bit_length() // 2, 4) for ratio in ratios)
        return features._replace(
            clitics=_starts(form, cut.clitics),
            ending=intern("+".join(cut.clitics)),
            host_class=self._word_class(cut.host) if cut.host else "",
            rivalry=intern("{}{}{:d}".format(*rivalry, formal + informal > 0)),
            speech=int(self._speech(word, cut, informal > formal)),
        )

    def _speech(self, word: str, cut: Clitics, is_informal: bool) -> Speech:
        if cut.clitics[-1] not in SPELT_OUT:
            return Speech.NONE
        if not is_informal:
            return Speech.POSSIBLE
        is_adjective = self._lexicon.classes.get(cut.host) == "ADJ" and cut.clitics == ("ه",)
        is_verb = any(x.prefix for x in self._lexicon.verb_readings(word))
        return Speech.PREDICATE if is_adjective and not is_verb else Speech.KNOWN

    def _word_class(self, norm: str) -> str:
        """The likely part of speech, the inflection, and the sort of letter that it ends in."""
        lexicon = self._lexicon
        prefix, stem, _, suffix = self._normaliser.analyse(norm)
        tag = lexicon.classes.get(norm)
        if not tag and not prefix:
            tag = lexicon.classes.get(stem) or lexicon.classes.get(norm.rpartition(HALF_SPACE)[2])
        is_verb = bool(lexicon.verb_readings(norm if prefix else "می" + norm))
        ending = norm[-1] if norm[-1] in "هیاو" else "ر" if norm[-1] in NON_JOINING else ""
        inflection = "ها" if "ها" in suffix else suffix[:2] if not is_verb else prefix[-2:]
        return intern(f"{tag or lexicon.knows(norm)} {is_verb:d} {inflection} {ending}")

    def _habits(self, word: str, norm: str, doubt: str) -> int:
        formal, informal = self._lexicon.attested.get(norm, 0), self._lexicon.informal.get(norm, 0)
        is_mended = not doubt and norm.count(HALF_SPACE) > word.count(HALF_SPACE)
        return (
            HALF_SPACED * (HALF_SPACE in norm and HALF_SPACE in word)
            + CARELESS * (is_mended or word in _LOOSE_AFFIXES)
            + COLLOQUIAL * (informal > 5 * (formal + 1))
            + PERSONAL * self._is_personal(norm)
        )

    def _is_personal(self, norm: str) -> bool:
        """Whether it is a pronoun or a verb of the first or the second person."""
        if norm in ("من", "تو", "ما", "شما"):
            return True
        readings = self._lexicon.verb_readings(norm)
        if not readings or self._lexicon.classes.get(norm, "VERB") not in ("VERB", "AUX"):
            return False
        return readings[0].is_imperative or readings[0].person.endswith(("م", "ی", "ید"))

    @cached_property
    def _common(self) -> frozenset[str]:
        return frozenset([*islice(self._lexicon.attested, COMMON_WORDS), *_LOOSE_AFFIXES])


def _spaces(form: str, words: Sequence[str]) -> int:
    """A writer who typed a half-space after در meant one word, though it cannot be seen."""
    starts = _starts(form, words[1:])
    is_meant = starts and form[starts.bit_length() - 2] == HALF_SPACE
    return 0 if is_meant and words[-1] not in ALWAYS_APART else starts


def _starts(form: str, endings: Sequence[str]) -> int:
    """Where each of the pieces that end a word starts in its form, as bits. 0 if one is lost."""
    bits, end = 0, len(form)
    for ending in reversed(endings):
        for start in range(end - len(ending), -1, -1):
            if _LETTER.match(form, start) and standardise(form[start:end]) == ending:
                bits, end = bits | 1 << start, start
                break
        else:
            return 0
    return bits
