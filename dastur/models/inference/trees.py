"""From scores for arcs to dependency trees with one root."""

from collections.abc import Callable, Sequence

import numpy as np
from ufal.chu_liu_edmonds import chu_liu_edmonds

from dastur.text.arrays import Flags, Floats, Ints, owners, places
from dastur.text.syntax.arguments import grammatical_relations
from dastur.text.words import Column, Words

ROOT = "root"
# What joins the trees of a sentence that was too long for one window.
LOOSE_LINK = "parataxis"
IMPOSSIBLE = -1e4


def relations_among(labels: Sequence[str]) -> list[str]:
    """Those that are scored. The root's follows from the tree."""
    return [label for label in labels if label != ROOT]


def parse(
    scores: Floats, lengths: Ints, name_arcs: Callable[[Ints], Sequence[np.ndarray]]
) -> tuple[np.ndarray, ...]:
    """Each word's distance to its head, that arc's probability, and what `name_arcs` says of it."""
    heads = decode(scores, lengths)
    confidence = np.exp(np.take_along_axis(scores, heads[..., None], axis=-1)[..., 0])
    return heads - np.arange(heads.shape[1]), confidence, *name_arcs(heads)


def tree_columns(
    parsed: Sequence[np.ndarray], labels: Sequence[str], words: Words
) -> dict[str, Column]:
    """The layers, once what `parse` gave for each batch is gathered in the order of the words."""
    # The graphs that release 0.1.0 exported give the likeliest relation alone.
    distances, head_confidence, relations, confidence, *probabilities = parsed
    names = [*relations_among(labels), LOOSE_LINK, ROOT]
    place = places(words.offsets) + 1
    heads = place + distances
    roots = np.flatnonzero(distances == 0)
    _, firsts, sentence = np.unique(owners(words.offsets)[roots], True, True)
    heads[roots], relations[roots] = place[roots[firsts]][sentence], len(names) - 2
    heads[roots[firsts]], relations[roots[firsts]] = 0, len(names) - 1
    if probabilities:
        parents = np.arange(len(heads)) + distances
        allowed = grammatical_relations(relations, probabilities[0], names, parents, words)
        changed = np.flatnonzero(allowed != relations)
        relations, confidence[changed] = allowed, probabilities[0][changed, allowed[changed]]
    confidence = np.where(distances, np.minimum(confidence, head_confidence), head_confidence)
    confidence[np.delete(roots, firsts)] = 0
    return {
        "head": Column(range(heads.max() + 1), heads),
        "deprel": Column(names, relations, confidence),
    }


def decode(scores: Floats, lengths: Ints) -> Ints:
    """The best tree in each row. The root is the word that heads itself.

    Take as root the word that gains most by it, and give each other word its best head. No tree
    scores more, so only the rows where that makes a cycle need a search.
    """
    place = np.arange(scores.shape[1])
    attached = scores.copy()
    attached[:, place, place] = -np.inf
    heads = attached.argmax(axis=-1)
    gains = scores[:, place, place] - np.take_along_axis(attached, heads[..., None], -1)[..., 0]
    roots = np.where(place < lengths[:, None], gains, -np.inf).argmax(axis=-1)
    heads[np.arange(len(heads)), roots] = roots
    for row in np.flatnonzero(~_are_trees(heads, lengths)).tolist():
        length = lengths[row]
        heads[row, :length] = _spanning_tree(scores[row, :length, :length])
    return heads


def _are_trees(heads: Ints, lengths: Ints) -> Flags:
    """Whether every word leads up to one and the same root."""
    columns = heads.shape[1]
    above = heads + np.arange(len(heads))[:, None] * columns
    top = above
    for _ in range(columns.bit_length()):
        top = top.take(top)
    is_padding = np.arange(columns) >= lengths[:, None]
    return (((top == top[:, :1]) & (above.take(top) == top)) | is_padding).all(axis=1)


def _spanning_tree(scores: Floats) -> Ints:
    graph = np.full((len(scores) + 1, len(scores) + 1), np.nan)
    graph[1:, 1:] = scores
    # With a price on each root above any gain from it, the best tree has just one.
    graph[1:, 0] = scores.diagonal() + np.float64(IMPOSSIBLE) * len(scores)
    np.fill_diagonal(graph, np.nan)
    heads = np.array(chu_liu_edmonds(graph)[0][1:])
    return np.where(heads == 0, np.arange(len(heads)), heads - 1)
