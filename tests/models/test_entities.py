"""Names: their files, their spans and their scores."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dastur
from dastur.corpora.files import read_corpus
from dastur.corpora.scores import span_scores
from dastur.models.inference.decoding import span_column

TAGS = ["B-LOC", "B-PER", "I-LOC", "I-PER", "O"]


def is_well_formed(tags):
    pairs = zip([None, *tags], tags, strict=False)
    return all((a or "")[2:] == b[2:] for a, b in pairs if b and b[0] == "I")


def read(tmp_path, content, name="names.tsv"):
    (tmp_path / name).write_bytes(content.encode())
    return [(x.forms, x.layers["entity"]) for x in read_corpus(str(tmp_path / name)).sentences]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("علی\tB-PER\nرضایی\tI-PER\nآمد\tO\n\nتهران\tB-LOC\n", "plain.tsv"),
        ("\ufeffعلی B-PER\r\nرضایی I-PER\r\nآمد O\r\n\r\n\r\nتهران B-LOC", "windows.txt"),
        ("-DOCSTART- O\n\nعلی I-pers\nرضایی I-pers\nآمد o\n\nتهران I-loc\n", "iob1.conll"),
        ("علی\tB_PER\nرضایی\tE_PER\nآمد\tO\t\n\t\nتهران\tS_LOC\n", "iobes.txt"),
        ("word\ttag\nعلی\tB-PER\nرضایی\tI-PER\nآمد\tO\n\nتهران\tB-LOC\n", "header.tsv"),
    ],
)
def test_the_usual_dialects_of_iob_read_alike(tmp_path, content, name):
    assert read(tmp_path, content, name) == [
        (["علی", "رضایی", "آمد"], ["B-PER", "I-PER", "O"]),
        (["تهران"], ["B-LOC"]),
    ]


def test_a_line_with_no_tag_is_named(tmp_path):
    with pytest.raises(dastur.DasturError, match="line 3: expected a word and a tag"):
        read(tmp_path, "علی\tB-PER\nآمد\tO\nتهران\n.\tO\n")


def test_a_span_counts_only_with_both_its_ends_and_its_type():
    gold = ["B-PER", "I-PER", "O", "B-LOC", "B-ORG", "B-DAT"]
    given = ["B-PER", None, None, "B-LOC", "B-LOC", None]
    scores = span_scores(gold, given, ["PER", "LOC", "ORG"])
    assert (scores["f1"], scores["count"], scores["tags"]["LOC"]["precision"]) == (33.33, 3, 50)


@given(st.integers(0, 2**32), st.lists(st.integers(0, 12), min_size=1, max_size=4).filter(sum))
def test_decoded_spans_are_well_formed_in_every_sentence(seed, lengths):
    probabilities = np.random.default_rng(seed).dirichlet([0.3] * 5, sum(lengths))
    offsets = np.cumsum([0, *lengths])
    tags = span_column(probabilities, TAGS, offsets).to_list()
    assert all(is_well_formed(tags[a:b]) for a, b in pairwise(offsets))


def test_a_stray_tag_is_mended_in_the_likeliest_way():
    probabilities = np.array([[0, 0.4, 0, 0, 0.6], [0, 0.05, 0, 0.9, 0.05], [0, 0, 0, 0, 1]])
    paths = (
        path for path in product(range(5), repeat=3) if is_well_formed([TAGS[i] for i in path])
    )
    assert max(paths, key=lambda path: probabilities[range(3), path].prod()) == (1, 3, 4)
    assert span_column(probabilities, TAGS, np.array([0, 3])).to_list() == ["B-PER", "I-PER", None]


def test_names_are_learned_from_an_iob_file(train, run, toy):
    model = train(
        "blstm --task entities --vectors random --set schedule.batch_words=100 --epochs 4", "iob"
    )
    assert run("evaluate", toy / "test.iob", "--model", model, "--json")["entities"]["f1"] > 90
