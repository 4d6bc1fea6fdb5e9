"""Questions about every word of many dependency trees at once."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from dastur.text.arrays import Flags, lengths_of
from dastur.text.words import Words


class Trees:
    def __init__(self, words: Words) -> None:
        upos, deprel = words.layers["upos"], words.layers["deprel"]
        self._upos, self._is_upos = upos.ids, matcher(tuple(upos.labels))
        self._deprel, self._is_deprel = deprel.ids, matcher(tuple(deprel.labels))
        heads = words.layers["head"].to_numpy(np.int64)
        self.attached = heads > 0
        firsts = words.offsets[:-1].repeat(lengths_of(words.offsets))
        self.parents = np.where(self.attached, firsts + heads - 1, np.arange(len(heads)))
        self.verbal = self.tagged("VERB", "AUX")

    def tagged(self, *tags: str) -> Flags:
        return self._is_upos(tags).take(self._upos)

    def attached_as(self, *relations: str) -> Flags:
        return self._is_deprel(relations).take(self._deprel)

    def with_child(self, children: Flags) -> Flags:
        found = np.zeros(len(children), bool)
        found[self.parents.compress(children & self.attached)] = True
        return found

    def verb_parts(self) -> Flags:
        """The words that hang under a light verb and make one verb with it: کار in کار کرد."""
        return ~self.verbal & self.attached_as("compound:lvc", "compound:prt")

    def light_verbs(self) -> Flags:
        """The verbs that hang under their own part, as UD Seraji has it in تمام شد."""
        return self.verbal & self.attached_as("compound", "aux:pass")


@lru_cache(16)
def matcher(labels: tuple[str | None, ...]) -> Callable[[tuple[str, ...]], Flags]:
    """Which of the labels are among some names. A relation matches with its subtypes."""

    @cache
    def matching(names: tuple[str, ...]) -> Flags:
        wanted = tuple(f"{name}:" for name in names)
        return np.array([f"{label}:".startswith(wanted) for label in labels], bool)

    return matching
