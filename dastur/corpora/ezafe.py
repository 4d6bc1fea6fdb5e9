"""Ezafe for a treebank that marks none, from its trees and from its text with vowel marks.

Each is a witness that may say yes, say no or be silent. A word on which they differ, or on which
both are silent, is left unlabelled.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from dastur.corpora.sentence import Sentence
from dastur.text.letters import ALPHABET, HALF_SPACE, HAMZA_SEATS
from dastur.text.spelling import has_written_ezafe, standardise

# What follows its head with an ezafe between: کتابِ خوب, کتابِ علی. Seraji's `nmod` has a
# preposition, and PerDT's stands for `nmod:poss` too.
LINKED = ("amod", "nmod:poss", "nmod")
# What may or may not: حسینِ علیزاده but برنارد شاو.
PERHAPS_LINKED = ("flat", "appos", "fixed", "compound", "advmod", "det", "nummod", "dep")
BEARERS = ("NOUN", "PROPN", "ADJ", "ADV", "NUM", "DET")
# Every other preposition was once a noun, and takes an ezafe: برایِ, رویِ, به‌دنبالِ.
_TRUE_PREPOSITION = re.compile(
    f"(?:.*{HALF_SPACE})?(?:به|با|در|بر|تا|بی|ز|ب|بد|اندر|مگر|الا|الی|را|رو)"
    "|.*(?:از|جز|چون|چو)|(?:نسبت|مربوط|راجع|بنا|علاوه|مبنی|افزون)(?:به|بر)"
)
QUANTIFIERS = frozenset("همه کلیه بقیه همگی تمام تمامی".split())  # noqa: SIM905
MONTHS = frozenset(
    """فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند ژانویه فوریه مارس آوریل
    مه ژوئن ژوئیه جولای اوت سپتامبر اکتبر نوامبر دسامبر محرم رجب شعبان رمضان""".split()  # noqa: SIM905
)
CLITIC_PRONOUNS = frozenset("م ت ش ام ات اش یم یت یش مان تان شان یمان یتان یشان".split())  # noqa: SIM905
OPENING_QUOTES = ("«", '"', "“")

_NOT_A_LETTER = re.compile(f"[^{ALPHABET}]")
_SEATS = str.maketrans(HAMZA_SEATS)


def with_ezafe(sentences: Sequence[Sentence], vowelled: Iterable[str] = ()) -> list[Sentence]:
    """`vowelled` has a sentence a line, in any order and however its words are spaced."""
    marked = dict(_kasras(line.split()) for line in vowelled)
    return [replace(x, layers=x.layers | {"ezafe": _ezafes(x, marked)}) for x in sentences]


def _ezafes(sentence: Sentence, marked: dict[str, set[int]]) -> list[bool | None]:
    tree = _Tree(sentence)
    letters = [*map(_letters, tree.norms)]
    kasras = marked.get("".join(letters))
    labels: list[bool | None] = []
    for word, end in enumerate(accumulate(map(len, letters))):
        if (certain := tree.by_spelling(word)) is not None:
            labels.append(certain)
            continue
        witnesses = {tree.by_syntax(word)}
        # After ه and ی the mark is often left out, and a number has no letter to bear it.
        if (
            kasras is not None
            and letters[word]
            and (end in kasras or letters[word][-1] not in "هی")
        ):
            witnesses.add(end in kasras)
        witnesses.discard(None)
        labels.append(witnesses.pop() if len(witnesses) == 1 else None)
    return labels


class _Tree:
    def __init__(self, sentence: Sentence) -> None:
        self.forms, self.norms = sentence.forms, [*map(standardise, sentence.forms)]
        self.lemmas, self.tags, self.relations = map(sentence.labels, ("lemma", "upos", "deprel"))
        self.heads = [head - 1 for head in sentence.labels("head")]
        # Some treebanks split clitics without marking the token that they came from.
        self.clitics = {
            word
            for word, (norm, tag, is_clitic) in enumerate(
                zip(self.norms, self.tags, sentence.clitics, strict=True)
            )
            if is_clitic or (norm in CLITIC_PRONOUNS and tag == "PRON")
        }

    def by_spelling(self, word: int) -> bool | None:
        """What is certain from the word and the next alone."""
        norm, after = self.norms[word], word + 1
        if after == len(self.norms) or after in self.clitics:
            return False
        if has_written_ezafe(self.forms[word], norm):
            return True
        if self.tags[word] == "ADP":
            is_bare = self.tags[after] not in ("ADP", "CCONJ", "VERB", "AUX", "PART")
            is_bare &= self.tags[after] != "PUNCT" or self.norms[after] in OPENING_QUOTES
            if _TRUE_PREPOSITION.fullmatch(norm):
                return False
            return True if is_bare else None
        lemma = self.lemmas[word]
        has_glide = norm.endswith("های") or (norm.endswith(("ای", "وی")) and lemma == norm[:-1])
        if has_glide and self.tags[word] in BEARERS and self.tags[after] not in ("VERB", "AUX"):
            return True
        if self.tags[word] == "NUM" and self.norms[after].removesuffix("ماه") in MONTHS:
            return True
        return None

    def by_syntax(self, word: int) -> bool | None:
        norm, after = self.norms[word], word + 1 + (self.norms[word + 1] in OPENING_QUOTES)
        if after == len(self.norms):
            return False
        if norm in QUANTIFIERS and self.tags[after] in ("NOUN", "PRON", "DET", "PROPN"):
            return True if self.heads[word] >= after and self.tags[word] == "DET" else None
        if self.tags[word] == "X":
            return None
        if self.tags[word] not in BEARERS or (modifier := self._modifier(word, after)) is None:
            return False
        relation = self.relations[modifier]
        if self.relations[after] == "case" and self.tags[after] != "ADP":
            return None
        if self.tags[after] in ("ADP", "PUNCT", "CCONJ", "SCONJ", "PART"):
            # The phrase در حال ساخت follows its noun with an ezafe, and در تهران without.
            is_plain = self.tags[after] != "ADP" or _TRUE_PREPOSITION.fullmatch(self.norms[after])
            return False if is_plain and relation not in ("amod", "nmod:poss") else None
        if (self.tags[word], relation) in (("NOUN", "nummod"), ("ADJ", "obl:arg")):
            return True
        # In حرف زدن an infinitive follows its own part, and in زمانِ رفتن its head.
        if modifier == after and self.norms[after].endswith(("دن", "تن")):
            return None
        if relation not in LINKED:
            return None if relation.startswith(PERHAPS_LINKED) else False
        return self._can_bear(word, relation)

    def _can_bear(self, word: int, relation: str) -> bool | None:
        """An indefinite takes no ezafe (مردی بزرگ), and after ا it would have been spelt."""
        norm, lemma = self.norms[word], self.lemmas[word]
        if norm.endswith((f"{HALF_SPACE}ای", "هایی")) and self.tags[word] == "NOUN":
            return False
        if norm.endswith("ی") and self.tags[word] == "NOUN" and (lemma or relation == "amod"):
            return lemma.endswith("ی") and not norm.endswith(lemma + "ی") if lemma else None
        return None if norm.endswith("ا") else True

    def _modifier(self, word: int, after: int) -> int | None:
        """The head of the phrase that starts at `after`, if it hangs from `word` or before."""
        for _ in self.heads:
            if self.heads[after] <= word:
                break
            after = self.heads[after]
        above = word
        for _ in self.heads:
            if above < 0 or above in (after, self.heads[after]):
                break
            above = self.heads[above]
        return after if 0 <= above == self.heads[after] else None


def _kasras(forms: Sequence[str]) -> tuple[str, set[int]]:
    """A sentence's letters, and how many of them stand before each ezafe."""
    norms = [*map(standardise, forms)]
    letters = [*map(_letters, norms)]
    words = zip(forms, norms, accumulate(map(len, letters)), strict=True)
    return "".join(letters), {end for form, norm, end in words if has_written_ezafe(form, norm)}


def _letters(norm: str) -> str:
    return _NOT_A_LETTER.sub("", norm).translate(_SEATS)
