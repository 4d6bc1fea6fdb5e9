"""Lexemes: a compound verb as one dictionary entry, such as از دست داد, and any other lemma."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.text.arrays import Ints, offsets_of
from dastur.text.morphology.stems import PREFIXED
from dastur.text.syntax.trees import Trees
from dastur.text.words import Column, Words

LEXEME_NEEDS = ("lemma", "formal", "upos", "head", "deprel")


def read_lexemes(words: Words, *, prepositions: bool = True) -> dict[str, Column]:
    """A verb's lexeme is its lemma after its parts, which have none, so that each counts once.

    The parts are spelt as the layer `formal` has them or, without it, as the words are.
    """
    lemmas, spellings = words.layers["lemma"], words.layers.get("formal", words.column)
    parts, verbs = _parts_and_verbs(Trees(words), prepositions)
    ids = lemmas.ids.astype(np.int64)
    ids[parts] = len(lemmas.labels)
    order = np.lexsort((parts, verbs))
    counts = np.bincount(verbs)
    compounds = np.flatnonzero(counts)
    sizes = counts[compounds]
    spelt = spellings._replace(ids=spellings.ids[parts[order]]).compacted().to_arrow(pa.string())
    openings = pc.binary_join(pa.ListArray.from_arrays(offsets_of(sizes), spelt), " ")
    ends = lemmas._replace(ids=lemmas.ids[compounds]).compacted().to_arrow(pa.string())
    joined = pc.binary_join_element_wise(openings, ends, " ").dictionary_encode("encode")
    ids[compounds] = len(lemmas.labels) + 1 + joined.indices.to_numpy()
    lexemes = [lexeme and _with_preverb_once(lexeme) for lexeme in joined.dictionary.to_pylist()]
    return {"lexeme": Column([*lemmas.labels, None, *lexemes], ids)}


def _parts_and_verbs(trees: Trees, prepositions: bool) -> tuple[Ints, Ints]:
    """The place of each part of a compound verb, and that of its verb."""
    parents = trees.parents
    across = trees.verbal != trees.verbal[parents]
    under, light = (np.flatnonzero(across & x) for x in (trees.verb_parts(), trees.light_verbs()))
    parts, verbs = np.concatenate([under, parents[light]]), np.concatenate([parents[under], light])
    if not prepositions:
        return parts, verbs
    # A preposition counts if it stands just before a part that it governs.
    governs = trees.tagged("ADP") & trees.attached_as("case")
    governs &= parents == np.arange(1, len(parents) + 1)
    led = (parts > 0) & governs[parts - 1] & (parts < verbs)
    return np.concatenate([parts, parts[led] - 1]), np.concatenate([verbs, verbs[led]])


def _with_preverb_once(lexeme: str) -> str:
    """A preverb that is written apart is already in the lemma: بر خواهد گشت gives برگشت."""
    *parts, lemma = lexeme.split(" ")
    if lemma in PREFIXED and lemma.startswith(parts[-1]):
        parts.pop()
    return " ".join([*parts, lemma])
