"""Questions about every word of many dependency trees at once, and what grammar allows in them."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from dastur.text.arrays import Flags, Floats, Ints, lengths_of, where
from dastur.text.words import Words

SUBJECTS = ("nsubj", "csubj")
OBJECTS = ("obj",)
OBJECT_MARKERS = frozenset(["را", "رو"])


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


def grammatical_relations(
    relations: Ints, probabilities: Floats, names: Sequence[str], parents: Ints, words: Words
) -> Ints:
    """The likeliest relations in which no head has two subjects or two objects, and را no subject.

    Args:
        relations: Each word's likeliest one, as a place in `names`.
        probabilities: Each word's for each of the first `names`, given its head.
        parents: The place of each word's head among all the words.
    """
    is_subject, is_object, is_case = map(matcher(tuple(names)), (SUBJECTS, OBJECTS, ("case",)))
    relations, scored = relations.copy(), probabilities.shape[1]
    banned: dict[int, Flags] = {}

    def without(kind: Flags, places: Ints) -> Floats:
        """The words' probabilities, were this kind of relation banned for them too."""
        bans = [(banned.get(place, kind) | kind)[:scored] for place in places.tolist()]
        return np.where(bans, -1, probabilities[places])

    def ban(kind: Flags, places: Ints) -> bool:
        if len(places):
            relations[places] = without(kind, places).argmax(axis=1)
            banned.update({place: banned.get(place, kind) | kind for place in places.tolist()})
        return bool(len(places))

    def marked() -> Ints:
        """The subjects that را follows."""
        cases = where(is_case[relations])
        cases = cases[is_subject[relations[parents[cases]]] & (parents[cases] < cases)]
        return parents[cases[[x in OBJECT_MARKERS for x in words.column.take(cases).to_list()]]]

    def surplus(kind: Flags) -> Ints:
        """Of a head's dependents of one kind, all but the one that has the most to lose."""
        places = where(kind[relations])
        places = places[np.bincount(parents[places])[parents[places]] > 1]
        if not len(places):
            return places
        next_best = without(kind, places).max(axis=1).clip(1e-9)
        loss = probabilities[places, relations[places]] / next_best
        places = places[np.lexsort((-loss, parents[places]))]
        return places[1:][np.diff(parents[places]) == 0]

    if (is_subject | is_object)[:scored].all():
        return relations
    # A word is banned from each kind once at most, so this ends.
    while (
        ban(is_subject, marked())
        | ban(is_subject, surplus(is_subject))
        | ban(is_object, surplus(is_object))
    ):
        pass
    return relations
