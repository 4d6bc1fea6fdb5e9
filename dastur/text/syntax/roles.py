"""The roles of Persian school grammar, read off a UD tree. docs/schema.md has them as tables."""

from collections.abc import Mapping
from functools import reduce
from itertools import accumulate

import numpy as np

from dastur.text.arrays import Flags
from dastur.text.syntax.trees import Trees
from dastur.text.words import Column, Words

NO_ROLE = "_"

# A conjunct shares these roles with its head.
SHARED_ROLES = ("subject", "object", "predicate", "complement")


def read_roles(words: Words) -> dict[str, Column]:
    """The layers `role` and `phrase_role`, from `upos`, `head` and `deprel`."""
    trees = Trees(words)
    has_light_child = trees.with_child(trees.light_verbs())
    predicative = has_light_child | trees.with_child(trees.attached_as("cop"))
    return {
        "role": _sentence_roles(trees, has_light_child, predicative),
        "phrase_role": _phrase_roles(trees, predicative),
    }


def _sentence_roles(trees: Trees, has_light_child: Flags, predicative: Flags) -> Column:
    is_, tagged = trees.attached_as, trees.tagged
    has_adposition = trees.with_child(is_("case") & tagged("ADP"))
    roles = _first_match(
        {
            "verb": trees.verbal | trees.verb_parts() | tagged("NOUN") & has_light_child,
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


def _phrase_roles(trees: Trees, predicative: Flags) -> Column:
    is_, verbal = trees.attached_as, trees.verbal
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
    """A word's label is the number of rules that it fails before it matches one."""
    failures = accumulate((~matches for matches in rules.values()), np.logical_and)
    return Column([*rules, NO_ROLE], reduce(np.add, (x.view(np.int8) for x in failures)))
