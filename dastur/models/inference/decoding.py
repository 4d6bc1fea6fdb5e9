"""From a network's scores to dependency trees with one root, and to well-formed spans."""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce

import numpy as np

from dastur.text.arrays import Flags, Floats, Ints, lengths_of, owners, places, previous, where
from dastur.text.spans import OUTSIDE, can_follow
from dastur.text.syntax.trees import grammatical_relations
from dastur.text.words import Column, Words

ROOT = "root"
# What joins the trees of a sentence that was too long for one window.
LOOSE_LINK = "parataxis"
IMPOSSIBLE = -1e4

# How far before a fault the tags are chosen again.
REACH = 3


def relations_among(labels: Sequence[str]) -> list[str]:
    """Those that are scored. The root's follows from the tree."""
    return [label for label in labels if label != ROOT]


def parse(
    scores: Floats, lengths: Ints, name_arcs: Callable[[Ints], Sequence[np.ndarray]]
) -> tuple[np.ndarray, ...]:
    """Each word's distance to its head, that arc's probability, and what `name_arcs` says of it."""
    heads = decode(scores, lengths)
    confidence = np.exp(_at(scores, heads))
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
    roots = where(distances == 0)
    # The first root of a sentence is its own, and those of any later windows hang on that.
    sentences = 1 + owners(words.offsets)[roots]
    is_first = sentences != previous(sentences)
    firsts, others = roots[is_first], roots[~is_first]
    heads[roots], relations[roots] = place[firsts][is_first.cumsum() - 1], len(names) - 2
    heads[firsts], relations[firsts] = 0, len(names) - 1
    if probabilities:
        parents = np.arange(len(heads)) + distances
        allowed = grammatical_relations(relations, probabilities[0], names, parents, words)
        changed = where(allowed != relations)
        relations, confidence[changed] = allowed, probabilities[0][changed, allowed[changed]]
    confidence = np.where(distances, np.minimum(confidence, head_confidence), head_confidence)
    confidence[others] = 0
    return {
        "head": Column(range(heads.max() + 1), heads),
        "deprel": Column(names, relations, confidence),
    }


def decode(scores: Floats, lengths: Ints) -> Ints:
    """The best tree in each row. The root is the word that heads itself.

    Take as root the word that gains most by it, and give each other word its best head. No tree
    scores more, so only the rows where that makes a cycle need a search.
    """
    rows, width, _ = scores.shape
    attached, is_word = scores.copy(), np.arange(width) < lengths[:, None]
    attached.reshape(rows, -1)[:, :: width + 1] = -np.inf
    heads = attached.argmax(axis=-1)
    gains = scores.diagonal(0, 1, 2) - _at(attached, heads)
    roots = np.where(is_word, gains, -np.inf).argmax(axis=-1)
    heads[np.arange(rows), roots] = roots
    for row in where(np.logical_or.reduce(is_word & ~_leads_to(roots, heads), axis=1)).tolist():
        length, gain = lengths[row], float(gains[row, roots[row]])
        heads[row, :length] = _spanning_tree(scores[row, :length, :length], gain)
    return heads


def _at(scores: Floats, heads: Ints) -> Floats:
    """Each word's score for its head."""
    return scores.take(np.arange(0, scores.size, scores.shape[2]).reshape(heads.shape) + heads)


def _leads_to(roots: Ints, heads: Ints) -> Flags:
    """Whether each word's heads lead up to the root of its row."""
    rows, width = heads.shape
    firsts = np.arange(0, rows * width, width)[:, None]
    top = heads + firsts
    for _ in range(width.bit_length()):
        top = top.take(top)
    return top == roots[:, None] + firsts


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


def span_column(probabilities: Floats, labels: Sequence[str], offsets: Ints) -> Column:
    """The likeliest tags in which each I continues a span. A word outside any span has None."""
    allowed = _allowed(tuple(labels))
    ids = probabilities.argmax(axis=1)
    before = previous(ids)
    before[offsets[:-1][lengths_of(offsets) > 0]] = len(labels)
    is_outside = np.array([label == OUTSIDE for label in labels])
    done = 0
    for fault in where(~allowed[before, ids]).tolist():
        if fault >= done:
            sentence = np.searchsorted(offsets, fault, "right")
            start, done = _around(
                fault, ids, is_outside, max(done, offsets[sentence - 1]), offsets[sentence]
            )
            ids[start:done] = _viterbi(np.log(probabilities[start:done].clip(1e-9)), allowed)
    confidence = probabilities[np.arange(len(ids)), ids]
    return Column([None if x == OUTSIDE else x for x in labels], ids, confidence)


def _around(fault: int, ids: Ints, is_outside: Flags, first: int, last: int) -> tuple[int, int]:
    """A stretch that holds the fault, and that no span crosses into or out of."""
    start, end = max(fault - REACH, first), min(fault + 1, last)
    while start > first and not is_outside[ids[start]]:
        start -= 1
    while end < last and not is_outside[ids[end - 1 : end + 1]].all():
        end += 1
    return start, end


@lru_cache(8)
def _allowed(labels: tuple[str, ...]) -> Flags:
    """Which tag may follow which. The last row is for the start of a sentence."""
    return np.array([[can_follow(before, tag) for tag in labels] for before in (*labels, None)])


def _viterbi(scores: Floats, allowed: Flags) -> list[int]:
    moves = IMPOSSIBLE * ~allowed
    best, pointers = moves[-1] + scores[0], []
    for row in scores[1:]:
        extended = best[:, None] + moves[:-1]
        pointers.append(extended.argmax(axis=0))
        best = extended.max(axis=0) + row
    path = [best.argmax()]
    for pointer in reversed(pointers):
        path.append(pointer[path[-1]])
    return path[::-1]
