"""The roles of Persian school grammar, read off a UD tree. docs/schema.md has them as tables."""

import numpy as np

from dastur.text.arrays import Flags, where
from dastur.text.syntax.lexemes import listed_as
from dastur.text.syntax.trees import Trees
from dastur.text.words import Column, Words

NO_ROLE = "_"
ROLE_NEEDS = ("upos", "head", "xpos", "lemma", "deprel", "verb_part")

# The verbs that can have a predicate, which describes the subject or else the object.
LINKING = frozenset(["است", "هست", "نیست", "بود", "باش", "شد", "ماند"])
ASCRIBING = frozenset(
    "کرد گرداند دانست نامید خواند شمرد پنداشت دید یافت داشت رسید آمد".split()  # noqa: SIM905
)

# A conjunct shares these roles with its head.
SHARED_ROLES = ("subject", "object", "predicate", "complement")


def read_roles(words: Words) -> dict[str, Column]:
    """The layers `role` and `phrase_role`."""
    trees = Trees(words)
    has_light_child = trees.with_child(trees.light_verbs())
    predicative = has_light_child | trees.with_child(trees.attached_as("cop"))
    # School grammar calls the adjective of تمام شد a predicate, though the two are one lexeme.
    in_verb = words.layers["verb_part"].flags() & ~trees.tagged("ADP")
    in_verb &= trees.tagged("NOUN") | ~has_light_child
    in_verb |= trees.verbal | trees.attached_as("compound:prt")
    is_manner = _of_manner(words, trees)
    return {
        "role": _sentence_roles(trees, in_verb, predicative, is_manner),
        "phrase_role": _phrase_roles(trees, predicative, is_manner),
    }


def _of_manner(words: Words, trees: Trees) -> Flags:
    """UD Seraji has `xcomp` for the adjective of تند رفت, "went fast", too."""
    lemmas, verbs = words.layers["lemma"], trees.parents
    has_parts = trees.with_child(trees.verb_parts())
    is_manner = trees.attached_as("xcomp") & trees.tagged("ADJ", "ADV") & trees.verbal[verbs]
    tags = words.layers["xpos"]
    for place in where(is_manner).tolist():
        verb, is_compared = verbs[place], tags.labels[tags.ids[place]] == "ADJ_CMPR"
        lemma = listed_as(lemmas.labels[lemmas.ids[verb]] or "")
        # بهتر کرد is "made better", but بهتر کار کرد is "worked better".
        ascribes = lemma in ASCRIBING and not (is_compared and has_parts[verb])
        is_manner[place] = bool(lemma) and not (lemma in LINKING or ascribes)
    return is_manner


def _sentence_roles(trees: Trees, in_verb: Flags, predicative: Flags, is_manner: Flags) -> Column:
    is_, tagged = trees.attached_as, trees.tagged
    has_adposition = trees.with_child(is_("case") & tagged("ADP"))
    is_rejected_part = is_("compound:lvc") & tagged("NOUN") & trees.verbal[trees.parents]
    roles = _first_match(
        {
            "verb": in_verb,
            "subject": is_("nsubj", "csubj"),
            "object": is_("obj") | is_rejected_part & ~has_adposition,
            "predicate": predicative | is_("xcomp") & ~is_manner,
            "complement": is_("iobj") | has_adposition & ~is_("nmod:poss", "root") & ~tagged("ADP"),
            "particle": tagged("ADP", "CCONJ", "SCONJ", "PART"),
        }
    )
    # Follow each chain of conjuncts to its first member, doubling the stride.
    inherits = is_("conj") & (roles.ids == roles.labels.index(NO_ROLE))
    source = np.where(inherits, trees.parents, np.arange(len(inherits)))
    for _ in range(len(source).bit_length()):
        source, previous = source[source], source
        if (source == previous).all():
            break
    is_shared = roles.take(source).flags(SHARED_ROLES.__contains__)
    return Column(roles.labels, np.where(is_shared, roles.ids[source], roles.ids))


def _phrase_roles(trees: Trees, predicative: Flags, is_manner: Flags) -> Column:
    is_, verbal = trees.attached_as, trees.verbal
    dependents = {
        "vocative": is_("vocative"),
        "exclamation": trees.tagged("INTJ"),
        "apposition": is_("appos"),
        "conjunct": is_("conj") & ~predicative,
        "adjective": is_("amod", "det", "nummod"),
        "genitive": is_("nmod:poss"),
        "adverb": is_manner | is_("advmod") | is_("obl") & ~trees.with_child(is_("case")),
    }
    # A verb has no role in a phrase.
    own = _first_match({NO_ROLE: verbal} | dependents)
    governors = {
        role: trees.with_child(own.ids == own.labels.index(dependent))
        for role, dependent in (
            ("apposition_head", "apposition"),
            ("genitive_head", "genitive"),
            ("modified", "adjective"),
            ("conjunct_head", "conjunct"),
        )
    }
    return _first_match({NO_ROLE: verbal} | dependents | governors)


def _first_match(rules: dict[str, Flags]) -> Column:
    """Rules are ranked from the last, and each word takes the highest rank that it matches."""
    ranks = np.arange(len(rules), 0, -1, dtype=np.int8)[:, None] * np.array([*rules.values()])
    return Column([NO_ROLE, *reversed(rules)], ranks.max(axis=0))
