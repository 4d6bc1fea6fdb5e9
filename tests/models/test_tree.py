from itertools import product

import networkx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from dastur.models.inference.decoding import IMPOSSIBLE, decode
from dastur.models.inference.windows import Windows
from dastur.models.taggers.hmm import posteriors, viterbi

seeds = st.integers(0, 2**32)


def is_tree(heads):
    tops = list(range(len(heads)))
    for _ in heads:
        tops = [heads[top] for top in tops]
    return len(set(tops)) == 1 and heads[tops[0]] == tops[0]


@given(seeds, st.lists(st.integers(1, 5), min_size=1, max_size=3))
def test_decoding_finds_the_tree_that_trying_every_tree_finds(seed, lengths):
    width = max(lengths)
    scores = np.random.default_rng(seed).normal(size=(len(lengths), width, width)).astype("f")
    for row, length in zip(scores, lengths, strict=True):
        row[:, length:] = IMPOSSIBLE
    for heads, row, length in zip(decode(scores, np.array(lengths)), scores, lengths, strict=True):
        trees = filter(is_tree, product(range(length), repeat=length))
        assert tuple(heads[:length]) == max(trees, key=lambda tree: row[range(length), tree].sum())


@settings(max_examples=30)
@given(seeds, st.integers(2, 20), st.sampled_from([0, 3]))
def test_decoding_scores_as_well_as_networkx_with_and_without_ties(seed, length, decimals):
    scores = np.random.default_rng(seed).normal(size=(length, length)).round(decimals).astype("f")
    graph = networkx.DiGraph()
    for (word, head), score in np.ndenumerate(scores.astype(float)):
        # A root is dear, so that the best tree has only one.
        arc = (head, word, score) if head != word else ("root", word, score - 100)
        graph.add_weighted_edges_from([arc])
    best = networkx.maximum_spanning_arborescence(graph).size("weight") + 100
    [heads] = decode(scores[None], np.array([length]))
    assert is_tree(heads)
    assert np.isclose(scores[range(length), heads].sum(), best, atol=1e-4)


@given(seeds, st.integers(1, 4))
def test_the_hmm_agrees_with_trying_every_path(seed, length):
    random = np.random.default_rng(seed)
    transitions, emissions = random.random((4, 4, 4)), random.random((length, 3))

    def probability(path):
        edged = [3, 3, *path, 3]
        moves = transitions[edged[:-2], edged[1:-1], edged[2:]]
        return moves.prod() * emissions[range(length), path].prod()

    paths = list(product(range(3), repeat=length))
    assert tuple(viterbi(transitions, emissions)) == max(paths, key=probability)
    share = sum(probability(path) for path in paths if path[0] == 1) / sum(map(probability, paths))
    assert np.isclose(posteriors(transitions, emissions)[0, 1], share)


@given(
    st.lists(st.integers(0, 50), min_size=1),
    st.integers(1, 20),
    st.integers(0, 3),
    st.integers(1, 60),
    st.integers(0, 20),
)
def test_batches_label_every_word_once_within_the_budget(
    lengths, longest, margin, max_tokens, max_padding
):
    offsets = np.cumsum([0, *lengths])
    labelled = []
    for batch in Windows.over(offsets, longest, margin).packed(max_tokens, max_padding):
        assert sum(batch.lengths.max() - batch.lengths) <= max_padding
        assert len(batch.starts) == 1 or len(batch.starts) * batch.lengths.max() <= max_tokens
        assert batch.lengths.max() <= longest + 2 * margin
        for start, end, first, last in zip(*batch, strict=True):
            assert not any(start < offset < end for offset in offsets)
            labelled += range(first, last)
    assert sorted(labelled) == list(range(sum(lengths)))
