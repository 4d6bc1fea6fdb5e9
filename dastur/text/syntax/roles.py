"""The roles of Persian school grammar, read off a UD tree. docs/schema.md has them as tables."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from dastur.text.arrays import Flags, owners
from dastur.text.words import Column, Words

NO_ROLE = "_"

# A conjunct shares these roles with its head.
SHARED_ROLES = ("subject", "object", "predicate", "complement")


class Trees:
    """Questions about every word of many trees at once."""

    def __init__(self, words: Words) -> None:
        self._upos, self._deprel = words.layers["upos"], words.layers["deprel"]
        heads = words.layers["head"].to_numpy(np.int64)
        self._attached = heads > 0
        firsts = words.offsets[owners(words.offsets)]
        self.parents = np.where(self._attached, firsts + heads - 1, np.arange(len(heads)))

    def tagged(self, *tags: str) -> Flags:
        return _matching(tuple(self._upos.labels), tags)[self._upos.ids]

    def attached_as(self, *relations: str) -> Flags:
        """A relation matches with its subtypes."""
        return _matching(tuple(self._deprel.labels), relations)[self._deprel.ids]

    def with_child(self, children: Flags) -> Flags:
        found = np.zeros(len(children), bool)
        found[self.parents[children & self._attached]] = True
        return found


@lru_cache(256)
def _matching(labels: tuple[str | None, ...], names: tuple[str, ...]) -> Flags:
    wanted = tuple(f"{name}:" for name in names)
    return np.array([f"{label}:".startswith(wanted) for label in labels], bool)


def read_roles(words: Words) -> dict[str, Column]:
    """The layers `role` and `phrase_role`, from `upos`, `head` and `deprel`."""
    trees = Trees(words)
    verbal = trees.tagged("VERB", "AUX")
    has_light_child = trees.with_child(verbal & trees.attached_as("compound", "aux:pass"))
    predicative = has_light_child | trees.with_child(trees.attached_as("cop"))
    return {
        "role": _sentence_roles(trees, verbal, has_light_child, predicative),
        "phrase_role": _phrase_roles(trees, verbal, predicative),
    }


def _sentence_roles(
    trees: Trees, verbal: Flags, has_light_child: Flags, predicative: Flags
) -> Column:
    is_, tagged = trees.attached_as, trees.tagged
    has_adposition = trees.with_child(is_("case") & tagged("ADP"))
    roles = _first_match(
        {
            "verb": verbal | is_("compound:lvc", "compound:prt") | tagged("NOUN") & has_light_child,
            "subject": is_("nsubj", "csubj"),
            "object": is_("obj"),
            "predicate": predicative | is_("xcomp"),
            "complement": is_("iobj") | is_("obl", "nmod") & ~is_("nmod:poss") & has_adposition,
            "particle": tagged("ADP", "CCONJ", "SCONJ", "PART"),
        }
    )
    # Follow each chain of conjuncts to its first member, doubling the stride.
    inherits = is_("conj") & (roles.ids == roles.labels.index(NO_ROLE))
    source = np.where(inherits, trees.parents, np.arange(len(inherits)))
    for _ in range(len(source).bit_length()):
        source, previous = source[source], source
        if np.array_equal(source, previous):
            break
    shared = roles.map(lambda role: role in SHARED_ROLES).to_numpy(bool)
    return roles._replace(ids=np.where(shared[source], roles.ids[source], roles.ids))


def _phrase_roles(trees: Trees, verbal: Flags, predicative: Flags) -> Column:
    is_ = trees.attached_as
    dependents = {
        "vocative": is_("vocative"),
        "exclamation": trees.tagged("INTJ"),
        "apposition": is_("appos"),
        "conjunct": is_("conj") & ~predicative,
        "adjective": is_("amod", "det", "nummod"),
        "genitive": is_("nmod:poss"),
        "adverb": is_("advmod") | is_("obl") & ~trees.with_child(is_("case")),
    }
    own = _first_match({role: matches & ~verbal for role, matches in dependents.items()})
    governors = {
        role: trees.with_child(own.ids == own.labels.index(dependent))
        for role, dependent in (
            ("apposition_head", "apposition"),
            ("genitive_head", "genitive"),
            ("modified", "adjective"),
            ("conjunct_head", "conjunct"),
        )
    }
    rules = dependents | governors
    return _first_match({role: matches & ~verbal for role, matches in rules.items()})


def _first_match(rules: Mapping[str, Flags]) -> Column:
    otherwise = np.ones_like(next(iter(rules.values())))
    return Column([*rules, NO_ROLE], np.stack([*rules.values(), otherwise]).argmax(axis=0))
