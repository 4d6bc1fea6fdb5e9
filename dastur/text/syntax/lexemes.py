"""Lexemes: a compound verb as one dictionary entry, such as از دست داد, and any other lemma.

The tree proposes a verb's parts, and the list in data/compound_verbs.tsv completes or rejects them.
"""

from collections import defaultdict
from functools import cache, lru_cache

import numpy as np

from dastur.text.arrays import Flags, Ints, places, where
from dastur.text.data import rows
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, HAMZA_SEATS
from dastur.text.lexicon import standard_spelling
from dastur.text.morphology.verb_forms import PREFIXED
from dastur.text.syntax.trees import Trees
from dastur.text.words import Column, Words

LEXEME_NEEDS = ("lemma", "formal", "upos", "head", "deprel")
LEXEME_LAYERS = ("lexeme", "verb_part")

# Formal writing puts these in the place of the verbs that the list has.
SYNONYMS = {"نمود": "کرد", "فرمود": "کرد", "ساخت": "کرد", "گشت": "شد", "گردید": "شد"}
BECOME = "شد"
# These coin new compounds freely, so no list could hold them all.
PRODUCTIVE = frozenset(["کرد", "زد", "ورزید"])

_FOLDING = str.maketrans(HAMZA_SEATS | {HALF_SPACE: "", HAMZA_ABOVE: ""})


@lru_cache(1 << 15)
def _folded(word: str) -> str:
    return word.translate(_FOLDING)


@cache
def _compounds() -> list[list[str]]:
    return [compound.split() for [compound] in rows("compound_verbs")]


@cache
def _listed() -> dict[str, dict[str, list[list[str]]]]:
    """For each verb and each last part, the parts before that, the longest first."""
    listed: dict[str, dict[str, list[list[str]]]] = defaultdict(dict)
    for *earlier, last, verb in sorted(_compounds(), key=len, reverse=True):
        listed[verb].setdefault(last.translate(_FOLDING), []).append([*map(_folded, earlier)])
        if earlier == ["به"]:
            # The preposition is often joined to its noun: بدست آورد.
            listed[verb] |= {preposition + _folded(last): [[]] for preposition in ("ب", "به")}
    return dict(listed)


@cache
def _spellings() -> dict[str, list[str]]:
    return {_folded("".join(words)): words for words in _compounds()}


def listed_as(lemma: str) -> str:
    """The verb's name in the list. A user's model may give infinitives for lemmas."""
    stem = lemma.removesuffix("ن")
    return SYNONYMS.get(stem, stem)


def read_lexemes(words: Words) -> dict[str, Column]:
    """A verb's lexeme is its lemma after its parts, which have none, so that each counts once.

    The parts are spelt as the layer `formal` has them or, without it, as the words are.
    """
    lemmas, finder = words.layers["lemma"], _PartFinder(words)
    verbs, lexemes = [], []
    parts: list[int] = []
    for verb in finder.verbs():
        if found := finder.parts_of(verb):
            verbs.append(verb)
            lexemes.append(_lexeme(finder.lemma(verb), *found.values()))
            parts += found
    is_part = np.zeros(len(words), bool)
    is_part[parts] = True
    entries = Column.of([*lexemes, *[None] * len(parts)])
    return {
        "lexeme": lemmas.replaced(np.array(verbs + parts), entries),
        "verb_part": Column.of_flags(is_part),
    }


def parts_in_tree(trees: Trees) -> tuple[Ints, Ints]:
    """The place of each word that the tree makes part of a verb, and that of its verb."""
    parents = trees.parents
    across = trees.verbal != trees.verbal[parents]
    under, light = (where(across & x) for x in (trees.verb_parts(), trees.light_verbs()))
    parts, verbs = np.concatenate([under, parents[light]]), np.concatenate([parents[under], light])
    # A preposition counts if it stands just before a part that it governs.
    governs = trees.tagged("ADP") & trees.attached_as("case")
    governs &= parents == np.arange(1, len(parents) + 1)
    led = (parts > 0) & governs[parts - 1] & (parts < verbs)
    return np.concatenate([parts, parts[led] - 1]), np.concatenate([verbs, verbs[led]])


class _PartFinder:
    def __init__(self, words: Words) -> None:
        self._trees = trees = Trees(words)
        self._lemmas = words.layers["lemma"]
        self._spellings = words.layers.get("formal", words.column)
        self._lemma_ids, self._spelling_ids = self._lemmas.ids.data, self._spellings.ids.data
        self._places, self._parents = places(words.offsets).data, trees.parents.data
        self._proposed: dict[int, list[int]] = defaultdict(list)
        for part, verb in sorted(zip(*(x.tolist() for x in parts_in_tree(trees)), strict=True)):
            self._proposed[verb].append(part)
        is_noun, is_object = trees.tagged("NOUN"), trees.attached_as("obj")
        # What may stand between a verb and its part: خواهد, or the pronoun of کمکم کن.
        is_between = trees.attached_as("aux") | trees.tagged("PRON") & _flags(words, "clitic")
        is_bare = ~trees.with_child(~is_between)
        self._is_between = is_between.data
        self._may_be_part = (is_bare & trees.attached_as("obj", "xcomp", "obl")).data
        is_marked = trees.with_child(trees.attached_as("case"))
        self._may_be_plain = (
            is_noun & (is_marked | ~trees.with_child(is_object)[trees.parents])
        ).data
        self._is_passive = trees.attached_as("aux:pass").data

    def verbs(self) -> list[int]:
        return where(self._trees.verbal).tolist()

    def lemma(self, place: int) -> str:
        return self._lemmas.labels[self._lemma_ids[place]] or self._spelling(place)

    def _spelling(self, place: int) -> str:
        return self._spellings.labels[self._spelling_ids[place]] or ""

    def parts_of(self, verb: int) -> dict[int, str]:
        """The place and the spelling of each part, in order."""
        proposed, lemma = self._proposed.get(verb, []), self._lemmas.labels[self._lemma_ids[verb]]
        listed_with = _listed().get(listed_as(lemma or ""), {})
        # A treebank may have no lemmas, and then its trees alone decide.
        if not lemma or not (proposed or listed_with):
            return {x: self._spelling(x) for x in proposed}
        parts = {} if self._is_plain(proposed, verb) else {x: self._spelling(x) for x in proposed}
        last = verb - 1
        while self._places[last] and self._is_between[last]:
            last -= 1
        if self._places[verb] and last not in proposed:
            listed = self._listed_ending_at(last, listed_with)
            is_bare = self._may_be_part[last] and self._parents[last] == verb and not proposed
            if len(listed) > 1 or (listed and is_bare):
                return listed
        if proposed:
            parts |= self._listed_ending_at(proposed[-1], listed_with)
        return dict(sorted(parts.items()))

    def _is_plain(self, proposed: list[int], verb: int) -> bool:
        """Whether the tree's part is a plain object, complement or predicate, unless listed."""
        if not proposed:
            return False
        lemma, part = listed_as(self.lemma(verb)), proposed[-1]
        if self._parents[verb] == part:
            return lemma == BECOME and not self._is_passive[verb]
        return lemma not in PRODUCTIVE and bool(self._may_be_plain[part])

    def _listed_ending_at(self, last: int, listed: dict[str, list[list[str]]]) -> dict[int, str]:
        """The longest listed compound. Its last part may be inflected: نیازی ندارد."""
        for spelling in (self._spelling(last), self.lemma(last)):
            for earlier in listed.get(_folded(spelling), ()):
                before = {x: self._spelling(x) for x in range(last - len(earlier), last) if x >= 0}
                is_inside = len(earlier) <= self._places[last]
                if is_inside and earlier == [*map(_folded, before.values())]:
                    return before | {last: spelling}
        return {}


def _flags(words: Words, layer: str) -> Flags:
    column = words.layers.get(layer)
    return column.flags() if column else np.zeros(len(words), bool)


@lru_cache(1 << 14)
def _lexeme(lemma: str, *parts: str) -> str:
    """A preverb that is written apart is already in the lemma: بر خواهد گشت gives برگشت."""
    if lemma in PREFIXED and lemma.startswith(parts[-1]):
        parts = parts[:-1]
    words = [*parts, lemma]
    # However the parts were typed, a listed compound is spelt as the list has it.
    return " ".join(map(standard_spelling, _spellings().get(_folded("".join(words)), words)))
