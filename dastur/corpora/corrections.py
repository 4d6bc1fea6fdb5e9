"""The one place where a treebank's plainly wrong labels are corrected, as they are read.

Each correction mends a kind of slip that UD Seraji has. Any other label is left as it is, so a
corpus with conventions of its own keeps them.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.lexicon import standard_spelling
from dastur.text.morphology.tags import VERBAL, Tag, disagreement
from dastur.text.morphology.verb_forms import DURATIVE, PREFIXED, PREVERBS, Conjugation
from dastur.text.morphology.verbs import Verbs
from dastur.text.spelling import is_persian, standardise

BLANK = "_"

# Without تر these are other words: به is "to", and بر is "on".
_COMPARATIVES_ONLY = ("بهتر", "برتر", "فراتر", "مهتر", "کهتر")
_MISFILED = (("شد", "کرد"), ("هست", "است"))

_verbs = cache(Verbs)


def corrected_rows(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """The ten CoNLL-U columns of a sentence's words, with lemmas, tags and features corrected."""
    corrected = [[*row[:2], *_corrected(*row[1:6]), *row[6:]] for row in rows]
    words = {row[0]: row for row in corrected}
    for row in corrected:
        # A preverb that is written apart belongs in its verb's lemma too.
        if row[4] == "PREV" and (verb := words.get(row[6])) and row[1] + verb[2] in PREFIXED:
            verb[2] = row[1] + verb[2]
    return corrected


def past_stem(lemma: str) -> str:
    """Treebanks write a verb's lemma as past#present, or with preverb# before it."""
    first, *others = lemma.split("#")
    return first + others[0] if others and first and first in PREVERBS else first or lemma


@lru_cache(1 << 16)
def _corrected(form: str, lemma: str, upos: str, xpos: str, feats: str) -> list[str]:
    word, tag = standardise(form).removesuffix(HAMZA_ABOVE), Tag(upos, xpos, feats)
    if not is_persian(word):
        return [lemma, upos, xpos, feats]
    if not (upos in VERBAL or xpos == "ADJ_INO" or word.startswith(DURATIVE)):
        return [_other_lemma(word, lemma, xpos), upos, xpos, feats]
    verb = min(
        _verbs().readings(word) if len(word) > 2 or xpos != "V_PRS" else (),
        key=lambda x: x.cost + disagreement(f"VERB {x.xpos}", False, tag, None),
        default=None,
    )
    if upos in VERBAL or xpos == "ADJ_INO":
        lemma = _verb_lemma(word, lemma, verb if upos in VERBAL else None)
        is_known = verb or word.startswith("نمی")
        return [lemma, *(tag.with_polarity(not verb or verb.negated) if is_known else tag)]
    if verb and xpos == "N_SING" and word.startswith(verb.marker + HALF_SPACE):
        return [verb.lemma, *verb.tag]
    return [_other_lemma(word, lemma, xpos), upos, xpos, feats]


def _verb_lemma(word: str, lemma: str, verb: Conjugation | None) -> str:
    """Seraji files شدن under کردن, drops preverbs, and sometimes leaves a form unreduced."""
    lemma = standardise(past_stem(lemma))
    if verb is None or any(x.is_past and x.lemma == lemma for x in _verbs().readings(word)):
        return lemma
    plain = verb.lemma.removeprefix(verb.preverb)
    slips = (word, plain, plain + "ه", verb.stem, verb.marker + verb.stem)
    return verb.lemma if lemma in slips or (plain, lemma) in _MISFILED else lemma


def _other_lemma(word: str, lemma: str, xpos: str) -> str:
    """Seraji gives some nouns and adjectives the lemma of another word, or leaves a suffix on."""
    lemma = standardise(lemma).removesuffix(HAMZA_ABOVE) or lemma
    is_compared = xpos in ("ADJ_CMPR", "ADJ_SUP")
    if word[:-2] in _COMPARATIVES_ONLY or word in _COMPARATIVES_ONLY:
        return word[:-2] if word.endswith("ترین") else word
    if is_compared and lemma == word and f"{HALF_SPACE}تر" in word:
        return word.rpartition(f"{HALF_SPACE}تر")[0]
    is_verbs = "#" in lemma[1:]
    is_opposite = word == "نا" + lemma
    is_false_plural = xpos == "N_SING" and word == lemma.removesuffix("ه") + "ان" != lemma + "ان"
    return standard_spelling(word if is_verbs or is_opposite or is_false_plural else lemma)
