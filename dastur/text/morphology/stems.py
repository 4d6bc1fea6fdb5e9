"""The stems that a spelling may stand for: listed ones, spoken ones, and newly made ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dastur.text.data import word_list
from dastur.text.letters import HALF_SPACE, attached
from dastur.text.lexicon import AS_SPOKEN, SEEN_ONCE, Lexicon, Stem, standard_spelling
from dastur.text.morphology.suffixes import formalised, is_suffixes, spelt, splits
from dastur.text.morphology.verbs import Verbs

# A word that was never seen costs so much, in bits, and so much more for each letter.
UNSEEN, LETTER = 11.5, 3.6
# Making a new word with ی, and a compound of a new first part and a known last one.
DERIVED, COMPOUND = 6.5, 12
# Leaving out a madda, and saying و for ا, in writing and in speech.
NO_MADDA, RAISED = (7, 3), (15, 2.5)
# A part of a word is a word of its own if it was seen this often.
COMMON = 20

_OPEN_CLASSES = ("NOUN", "PROPN", "ADJ", "X")
_RAISED = re.compile("(?<=.)و(?=[نم])")
_FIRST_PARTS = tuple(sorted(word_list("productive_first_parts")))
_LAST_PARTS = tuple(sorted(x for x in word_list("productive_last_parts") if len(x) > 2))


@dataclass(frozen=True)
class StemFinder:
    lexicon: Lexicon
    verbs: Verbs

    def __call__(self, spelling: str) -> list[Stem]:
        listed = self.lexicon.stems(spelling)
        spoken = [
            Stem(spelling, x.formal, x.lemma, x.upos, x[4] + costs[0], x[5] + costs[1], x.is_plural)
            for formal, costs in self._as_written(spelling)
            for x in self.lexicon.stems(formal)
            if x.upos != "X"
        ]
        return spoken + (listed or self._new(self.lexicon.compounds.get(spelling, spelling)))

    def _as_written(self, spelling: str) -> Iterator[tuple[str, tuple[float, float]]]:
        """How formal Persian may spell a stem that is spelt as it is said, and at what cost."""
        if spelling[0] == "ا":
            yield "آ" + spelling[1:], NO_MADDA
        if len(spelling) < 4:
            return
        for raised in _RAISED.finditer(spelling) if "و" in spelling else ():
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

    def _new(self, spelling: str) -> list[Stem]:
        """A compound, which inflects as its last part, an infinitive, or a word that ی derives."""
        first, last = self._parts(spelling)
        stems = []
        if first and len(last) > 2 and not is_suffixes(last):
            stems += [
                _made(attached(first, x.norm), attached(first, x.formal), x, x.upos, COMPOUND)
                for x in self(last)
            ]
        if spelling.endswith(("دن", "تن")) and self.verbs.lemma_of_infinitive(spelling):
            stems.append(Stem(spelling, spelling, spelling, "NOUN", SEEN_ONCE, SEEN_ONCE))
        for base, attachments in splits(spelling, 3) if spelling[-1] == "ی" else ():
            if len(attachments) == 1 and attachments[0].suffix.slot == "article":
                bases = [x for x in self.lexicon.stems(base) if x.upos in _OPEN_CLASSES]
                for x in bases[:1] or [unknown_stem(base)] * bool(first):
                    texts = spelt(x.norm, attachments)[0], formalised(x.formal, attachments)[0]
                    cost = DERIVED - (HALF_SPACE in base)
                    stems += [_made(*texts, x, upos, cost) for upos in ("ADJ", "NOUN")]
        return stems

    def _parts(self, word: str) -> tuple[str, str]:
        """Without a half-space, only a productive part beside a common word shows a compound."""
        first, _, last = word.rpartition(HALF_SPACE)
        if first or not (word.startswith(_FIRST_PARTS) or word.endswith(_LAST_PARTS)):
            return first, last
        cuts = [len(x) for x in _FIRST_PARTS if word.startswith(x) and len(word) > len(x) + 3]
        cuts += [-len(x) for x in _LAST_PARTS if word.endswith(x) and len(word) > len(x) + 2]
        pairs = ((word[:cut], word[cut:]) for cut in cuts)
        return next((x for x in pairs if min(map(self.lexicon.frequency, x)) > COMMON), ("", word))


def unknown_stem(spelling: str) -> Stem:
    cost = UNSEEN + LETTER * len(spelling)
    return Stem(spelling, spelling, standard_spelling(spelling), "X", cost, cost)


def _made(norm: str, formal: str, base: Stem, upos: str, cost: float) -> Stem:
    lemma = standard_spelling(formal)
    return Stem(norm, formal, lemma, upos, base.in_writing + cost, base.in_speech + cost)
