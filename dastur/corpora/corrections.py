"""The one place where a treebank's plainly wrong labels are corrected, as they are read.

Each correction mends a kind of slip that UD Seraji has. Any other label is left as it is, so a
corpus with conventions of its own keeps them.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

from dastur.text.morphology.affixes import PREVERBS
from dastur.text.morphology.verb_tags import (
    VERBAL,
    can_only_be_verb,
    reading_for,
    tag_of,
    with_polarity,
)
from dastur.text.morphology.verbs import Verbs
from dastur.text.spelling import is_persian, standardise

BLANK = "_"
_NOMINAL_TAGS = ("N_SING", "N_PL")

_verbs = cache(Verbs)


def corrected_row(row: Sequence[str]) -> list[str]:
    """A word's ten CoNLL-U columns, with its lemma, tags and features corrected."""
    return [*row[:2], *_corrected(*row[1:6]), *row[6:]]


@lru_cache(1 << 16)
def _corrected(form: str, lemma: str, upos: str, xpos: str, feats: str) -> list[str]:
    word, tag = standardise(form), f"{upos}\t{xpos}\t{feats}"
    if not is_persian(word):
        return [lemma, upos, xpos, feats]
    if xpos in _NOMINAL_TAGS and (verb := can_only_be_verb(word, _verbs(), lambda _: True)):
        tag, lemma = tag_of(verb), verb.lemma
    is_verb = tag.startswith(VERBAL)
    if is_verb or xpos == "ADJ_INO":
        tag = with_polarity(word, tag, _verbs())
    if lemma != BLANK:
        lemma = _verb_lemma(word, lemma, tag) if is_verb else standardise(lemma)
    return [lemma, *tag.split("\t")]


def _verb_lemma(word: str, lemma: str, tag: str) -> str:
    """Seraji files شدن under کردن, drops preverbs, and sometimes leaves a form unreduced."""
    lemma = standardise(past_stem(lemma))
    reading = reading_for(word, tag, _verbs())
    if reading is None or lemma in (x.lemma for x in _verbs().all_readings(word) if x.is_past):
        return lemma
    plain = reading.lemma.removeprefix(reading.preverb)
    slips = (word, plain, plain + "ه", reading.stem, reading.marker + reading.stem)
    return reading.lemma if lemma in slips or (plain, lemma) == ("شد", "کرد") else lemma


def past_stem(lemma: str) -> str:
    """Treebanks write a verb's lemma as past#present, or with preverb# before it."""
    first, *others = lemma.split("#")
    return first + others[0] if others and first in PREVERBS else first or lemma
