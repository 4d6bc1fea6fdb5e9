"""From scores for arcs to dependency trees with one root."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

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
        length, gain = lengths[row], float(gains[row, roots[row]])
        heads[row, :length] = _spanning_tree(scores[row, :length, :length], gain)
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


def _spanning_tree(scores: Floats, gain: float) -> list[int]:
    """The best tree with one root, given the most that any word gains by being a root.

    A price on each root does not change which of those trees is best. At about that gain, the
    search is short and seldom finds a second root. At a price above any gain, it never does.
    """
    length = len(scores)
    for price in (gain - 1e-3, -IMPOSSIBLE * length):
        graph = np.empty((length, length + 1))
        graph[:, :length] = scores
        graph[:, length] = graph.diagonal() - price
        graph.flat[:: length + 2] = -np.inf
        heads = _chu_liu_edmonds(graph)
        if heads.count(length) == 1:
            break
    return [word if head == length else head for word, head in enumerate(heads)]


def _chu_liu_edmonds(graph: np.ndarray) -> list[int]:
    """The best heads that make no cycle. A row has a word's scores, and the last is for no head.

    Each node takes its best head. A cycle becomes a new node, whose score for a head outside it is
    that of the member which loses least by taking that head.
    """
    length = len(graph)
    heads = graph.argmax(axis=1).tolist()
    rows = [*(graph - graph.max(axis=1, keepdims=True))]
    words = [[word] for word in range(length)]
    node_of, rooted, cycles = [*range(length), -1], {-1}, []
    for start in range(length):
        path: list[int] = []
        node = node_of[start]
        while node not in rooted:
            if node in path:
                at = path.index(node)
                path, cycle, node = path[:at], path[at:], len(rows)
                cycles.append((node, cycle))
                words.append([word for member in cycle for word in words[member]])
                row = reduce(np.maximum, [rows[member] for member in cycle])
                for word in words[node]:
                    node_of[word], row[word] = node, -np.inf
                heads.append(int(row.argmax()))
                rows.append(row - row[heads[node]])
            path.append(node)
            node = node_of[heads[node]]
        rooted.update(path)
    for node, cycle in reversed(cycles):
        losses = [-rows[member][heads[node]] for member in cycle]
        heads[cycle[losses.index(min(losses))]] = heads[node]
    return heads[:length]
