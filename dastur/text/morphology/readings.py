"""One way to read a word, and how a stem and its affixes make one.

A cost is a negative logarithm of a probability, in bits. A reading has one in writing and one in
speech, and whatever chooses among readings adds its own evidence to these.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from dastur.text.data import word_list
from dastur.text.letters import HALF_SPACE
from dastur.text.lexicon import Stem
from dastur.text.morphology.suffixes import Attachment, formalised, spelt
from dastur.text.morphology.verb_forms import Conjugation

# A verb costs so much, and then its conjugation's cost times so much.
VERB, VERB_SCALE = 7, 1.25
# What the kind of its form adds to that, in writing and in speech.
COLLOQUIAL, PERSONAL, IMPERSONAL = (10, -2), (2, -0.5), (0, 1)
# In speech, one suffix makes the next likelier by so much.
STACKED = 1.5
# What speech costs where the register is not known.
SPEECH = 2

TELLING = word_list("telling")
PHRASE = "phrase"
"""The shape of a reading as several free words."""


class CutWord(NamedTuple):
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
    pieces: tuple[CutWord, ...] = ()
    """Its words, unless it is one word that a tagger can read as it is."""
    verb: Conjugation | None = None

    def cost(self) -> float:
        return min(self.in_writing, self.in_speech + SPEECH)

    @property
    def is_colloquial(self) -> bool:
        return self.in_writing > self.in_speech + 7

    def is_stem(self, word: str) -> bool:
        """Whether it takes the word for an uninflected one, in formal Persian."""
        return self.stem == self.formal == word and not self.pieces and not self.verb

    def dearer(self, in_writing: float, in_speech: float) -> "Reading":
        return Reading(self.in_writing + in_writing, self.in_speech + in_speech, *self[2:])

    @property
    def parts(self) -> Parts:
        norm, stem = self.norm, self.stem
        if verb := self.verb:
            body = norm[len(verb.prefix) :].removeprefix(HALF_SPACE)
            ending = body[len(verb.spelling) :] if verb.is_perfect else verb.ending
            return Parts(verb.prefix, verb.stem, variation(verb.stem, verb.spelling), ending)
        is_kept = norm.startswith((stem, f"{stem[:-1]}گان"))
        end = len(stem) - (not is_kept)
        return Parts("", stem, variation(stem, norm[:end]), norm[end:].removeprefix(HALF_SPACE))


def inflected(stem: Stem, attachments: Sequence[Attachment] = ()) -> Reading:
    norm, formal, lemma, upos, in_writing, in_speech, is_plural = stem
    if not attachments:
        shape = f"{upos} {formal}" if formal in TELLING else upos
        return Reading(in_writing, in_speech, norm, lemma, formal, shape, norm, is_plural)
    is_standard, is_silent = formal == norm, False
    for suffix, _ in attachments:
        in_writing += suffix.in_writing + suffix.on_class[upos]
        in_speech += suffix.in_speech + suffix.on_class[upos]
        is_plural |= suffix.slot == "plural"
        is_standard &= suffix.is_standard
        is_silent |= not suffix.formal and not suffix.is_standard
    in_speech -= STACKED * (len(attachments) - 1)
    norms = spelt(norm, attachments)
    formals = norms if is_standard else formalised(formal, attachments)
    if is_silent and suffix.slot == "ezafe":
        # This ه is a misspelling, where the definite ه is a suffix that speech has.
        norms = [norms[0][:-1]]
    pieces: tuple[CutWord, ...] = ()
    if len(norms) > 1 or is_silent:
        sides = ([x.lstrip(f" {HALF_SPACE}") for x in side] for side in (norms, formals))
        pieces = tuple(map(CutWord, *sides, (False, True, True)))
    shape = upos if suffix.slot in ("plural", "degree") else f"{upos} {suffix.slot}"
    texts = "".join(norms), lemma, "".join(formals)
    return Reading(in_writing, in_speech, *texts, shape, norm, is_plural, pieces)


def conjugated(verb: Conjugation, word: str) -> Reading:
    norm = max(word, verb.norm, key=len)
    formal = verb.formal if verb.colloquial else norm
    pieces: tuple[CutWord, ...] = ()
    shape = f"VERB {verb.xpos}"
    if verb.ending == "هاست":
        pieces, shape = (CutWord(norm[:-4], "", False), CutWord("است", "", False)), PHRASE
    elif cut := -len(verb.object):
        host, formal_host = (x[:cut].removesuffix(HALF_SPACE) for x in (norm, formal))
        pieces = CutWord(host, formal_host, False), CutWord(norm[cut:], formal[cut:], True)
    # In the future tense the auxiliary carries the main verb's preverb: برخواهد گشت.
    lemma = "خواست" if verb.stem == "خواه" else verb.lemma
    register = COLLOQUIAL if verb.colloquial else PERSONAL if verb.is_personal else IMPERSONAL
    cost = VERB + VERB_SCALE * verb.cost
    texts = norm, lemma, formal, shape, verb.stem
    return Reading(cost + register[0], cost + register[1], *texts, False, pieces, verb)


@lru_cache(4096)
def variation(stem: str, spelling: str) -> str:
    """The deletions and insertions that turn a stem into its spelling: study to studi is -y+i."""
    if stem == spelling:
        return ""
    return "".join(
        "-" * (a < b) + stem[a:b] + "+" * (c < d) + spelling[c:d]
        for edit, a, b, c, d in SequenceMatcher(None, stem, spelling).get_opcodes()
        if edit != "equal"
    )
