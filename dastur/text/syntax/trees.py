"""Questions about every word of many dependency trees at once."""

from functools import lru_cache

import numpy as np

from dastur.text.arrays import Flags, owners
from dastur.text.words import Words


class Trees:
    def __init__(self, words: Words) -> None:
        self._upos, self._deprel = words.layers["upos"], words.layers["deprel"]
        heads = words.layers["head"].to_numpy(np.int64)
        self.attached = heads > 0
        firsts = words.offsets[owners(words.offsets)]
        self.parents = np.where(self.attached, firsts + heads - 1, np.arange(len(heads)))
        self.verbal = self.tagged("VERB", "AUX")

    def tagged(self, *tags: str) -> Flags:
        return _matching(tuple(self._upos.labels), tags).take(self._upos.ids)

    def attached_as(self, *relations: str) -> Flags:
        """A relation matches with its subtypes."""
        return _matching(tuple(self._deprel.labels), relations).take(self._deprel.ids)

    def with_child(self, children: Flags) -> Flags:
        found = np.zeros(len(children), bool)
        found[self.parents[np.flatnonzero(children & self.attached)]] = True
        return found

    def verb_parts(self) -> Flags:
        """The words that hang under a light verb and make one verb with it: کار in کار کرد."""
        return ~self.verbal & self.attached_as("compound:lvc", "compound:prt")

    def light_verbs(self) -> Flags:
        """The verbs that hang under their own part, as UD Seraji has it in تمام شد."""
        return self.verbal & self.attached_as("compound", "aux:pass")


@lru_cache(256)
def _matching(labels: tuple[str | None, ...], names: tuple[str, ...]) -> Flags:
    wanted = tuple(f"{name}:" for name in names)
    return np.array([f"{label}:".startswith(wanted) for label in labels], bool)
