import gzip
import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from gensim.models import Word2Vec

from dastur import DasturError
from dastur.models.embeddings import METHODS, vectors_from
from dastur.models.embeddings.counts import (
    add_up,
    count_pairs,
    count_words,
    in_shards,
    vocabulary_of,
)
from dastur.models.embeddings.whitening import whitening

from .support import TOPICS, invent_sentences, learned_topics


@pytest.mark.parametrize("method", METHODS)
def test_words_of_one_topic_come_together_the_same_way_each_time(method):
    sentences = invent_sentences(600)
    words, vectors = vectors_from(method, sentences, 16)
    counts = Counter(word for sentence in sentences for word in sentence)
    assert [counts[word] for word in words] == sorted(counts.values(), reverse=True)
    assert (vectors.shape, vectors.dtype) == ((sum(map(len, TOPICS)), 16), np.float32)
    assert learned_topics(words, vectors)
    assert np.array_equal(vectors, vectors_from(method, sentences, 16)[1])


@pytest.mark.parametrize("method", ["cbow", "skipgram"])
def test_a_recipe_gets_word2vec_as_gensim_trains_it(method):
    sentences = invent_sentences(100)
    words, vectors = vectors_from(method, sentences, 16)
    counts = Counter(word for sentence in sentences for word in sentence)
    model = Word2Vec(vector_size=16, window=10, min_count=1, sg=method == "skipgram", workers=1)
    model.build_vocab_from_freq({word: counts[word] for word in words})
    model.train(sentences, total_examples=len(sentences), epochs=10)
    assert np.array_equal(vectors, model.wv[words])


def test_whitening_centres_and_takes_variances_to_their_square_roots():
    vectors = np.random.default_rng(0).normal(5, [1, 2, 4], (20_000, 3)).astype(np.float32)
    whitened = whitening(vectors)(vectors)
    assert np.allclose(whitened.mean(axis=0), 0, atol=1e-3)
    assert np.allclose(whitened.var(axis=0) / whitened[:, 0].var(), [1, 2, 4], rtol=0.03)


def test_whitening_by_fewer_words_than_directions_keeps_other_words_in_bounds():
    vectors = np.random.default_rng(0).normal(size=(3, 50)).astype(np.float32)
    assert np.abs(whitening(vectors[:2])(vectors)).max() < 20


@pytest.mark.parametrize("seed", range(5))
def test_pairs_counted_in_pieces_and_shards_are_those_of_a_plain_loop(seed):
    chance = random.Random(seed)
    sentences = [chance.choices("aaabbcdefgh", k=chance.randint(0, 7)) for _ in range(12)]
    pieces = [pa.array(sentences[at : at + 4], pa.list_(pa.string())) for at in (0, 4, 8)]
    vocabulary = vocabulary_of(map(count_words, pieces), min_count=4)
    words = vocabulary["word"].to_pylist()
    counts = Counter(word for sentence in sentences for word in sentence)
    assert set(words) == {word for word, count in counts.items() if count >= 4}

    expected = np.zeros((len(words), len(words)))
    for sentence in sentences:
        ranks = [words.index(word) for word in sentence if word in words]
        for at, rank in enumerate(ranks):
            for distance, other in enumerate(ranks[at + 1 : at + 4], 1):
                expected[min(rank, other), max(rank, other)] += 1 / distance
    cut = [in_shards(count_pairs(piece, vocabulary, 3), 4) for piece in pieces]
    shards = np.array([add_up(each, len(words)).toarray() for each in zip(*cut, strict=True)])
    assert np.allclose(shards.sum(axis=0), expected)
    assert (shards > 0).sum(axis=0).max() == 1


def test_a_word2vec_file_as_fasttext_writes_it(tmp_path):
    path = tmp_path / "fa.vec.gz"
    path.write_bytes(gzip.compress("2 2\nو 1 -2e-1 \nیک\u00a0تا 0.5 0 \n".encode()))
    words, vectors = vectors_from(str(path), [], 99)
    assert words == ["و", "یک\u00a0تا"]
    assert np.array_equal(vectors, np.float32([[1, -0.2], [0.5, 0]]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "it does not exist"),
        (b"", "is not in word2vec's text format"),
        (b"a 1 2\n", "is not in word2vec's text format"),
        (b"2 2\na 1 2\n", "holds 1 words, but its first line says 2"),
        (b"1 2\na 1\n", "line 2: expected a word in UTF-8 and 2 numbers"),
        (b"1 2\na 1 nan\n", "line 2"),
        (b"1 2\n\xff 1 2\n", "line 2"),
    ],
)
def test_a_bad_file(tmp_path, content, message):
    if content is not None:
        (tmp_path / "words.vec").write_bytes(content)
    with pytest.raises(DasturError, match=message):
        vectors_from(str(tmp_path / "words.vec"), [], 2)
