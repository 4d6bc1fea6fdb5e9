"""The shallow morphological analyser of Passban et al. 2016, section 2.1, and its stemmer."""

from difflib import SequenceMatcher
from typing import NamedTuple

from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.lexicon import LONGEST_WORD, Lexicon, nominal_splits
from dastur.text.morphology.affixes import PERFECT_ENDINGS
from dastur.text.spelling import is_persian


class Analysis(NamedTuple):
    prefix: str
    stem: str
    variation: str
    """How the stem changes inside the word: -ه+گ in ستارگان."""
    suffix: str

    @property
    def annotation(self) -> str:
        """The paper's symbolic vector, which leaves the stem out."""
        return f"{self.prefix}|{self.variation}|{self.suffix}"


def analyse(word: str, lexicon: Lexicon) -> Analysis:
    """Cut a normalised word around its stem. Context plays no part."""
    is_word = len(word) <= LONGEST_WORD and is_persian(word)
    if not is_word or (word in lexicon.bases and not lexicon.verbs.is_negated_participle(word)):
        return Analysis("", word, "", "")
    if readings := lexicon.verbs.readings(word):
        verb = readings[0]
        letters = word.replace(HALF_SPACE, "")
        spelling = letters[len(verb.prefix) : len(letters) - len(verb.ending)]
        ending = word[-len(verb.ending) - 1 :] if verb.ending in PERFECT_ENDINGS else verb.ending
        ending = ending if HALF_SPACE in ending else verb.ending
        return Analysis(verb.prefix, verb.stem, variation(verb.stem, spelling), ending)
    return analyse_nominal(word, lexicon) or Analysis("", word, "", "")


def analyse_nominal(word: str, lexicon: Lexicon) -> Analysis | None:
    """Read a word as an inflected noun or adjective, if it can be one."""
    splits = list(nominal_splits(word))
    for spelling, suffix in splits:
        if stems := [stem for stem in _stems(spelling, suffix) if _is_base(stem, lexicon)]:
            stem = max(stems, key=lambda stem: lexicon.attested.get(stem, 0))
            return Analysis("", stem, variation(stem, spelling), suffix)
    for spelling, suffix in reversed(splits):
        if word[len(spelling)] in (HALF_SPACE, HAMZA_ABOVE) or suffix.startswith("های"):
            return Analysis("", spelling, "", suffix)
    return None


def variation(stem: str, spelling: str) -> str:
    """The deletions and insertions that turn a stem into its spelling: study to studi is -y+i."""
    if stem == spelling:
        return ""
    return "".join(
        "-" * (a < b) + stem[a:b] + "+" * (c < d) + spelling[c:d]
        for edit, a, b, c, d in SequenceMatcher(None, stem, spelling).get_opcodes()
        if edit != "equal"
    )


def _stems(spelling: str, suffix: str) -> list[str]:
    """A silent final ه turns into گ before ان, and is lost before ات."""
    if suffix.startswith("ان") and spelling.endswith("گ"):
        return [spelling, spelling[:-1] + "ه"]
    return [spelling, spelling + "ه"] if suffix.startswith("ات") else [spelling]


def _is_base(word: str, lexicon: Lexicon) -> bool:
    """A compound inflects as its last part does."""
    last = word.rpartition(HALF_SPACE)[2]
    return word in lexicon.bases or (len(last) > 2 and last in lexicon.bases)
