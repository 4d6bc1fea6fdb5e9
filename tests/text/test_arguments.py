import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dastur.text.syntax.trees import grammatical_relations
from dastur.text.words import Words

NAMES = ["case", "nsubj", "nsubj:pass", "obj", "obl"]


def relations(words, parents, probabilities):
    probabilities = np.array(probabilities)
    best, sentence = probabilities.argmax(axis=1), Words.of([words])
    return [
        NAMES[i]
        for i in grammatical_relations(best, probabilities, NAMES, np.array(parents), sentence)
    ]


def test_of_two_subjects_the_one_that_could_be_an_object_becomes_it():
    probabilities = [[0, 0.8, 0, 0.01, 0.19], [0, 0.6, 0, 0.4, 0], [0, 0, 0, 0, 1]]
    assert relations(["علی", "نان", "خورد"], [2, 2, 2], probabilities)[:2] == ["nsubj", "obj"]


def test_the_word_that_ra_marks_is_no_subject():
    probabilities = [[0, 0.7, 0, 0.2, 0.1], [1, 0, 0, 0, 0], [0, 0, 0, 0, 1]]
    assert relations(["نان", "را", "خورد"], [2, 0, 2], probabilities)[0] == "obj"


@given(st.integers(0, 2**32), st.lists(st.sampled_from(["را", "نان"]), min_size=1, max_size=12))
def test_any_scores_give_relations_that_keep_the_rules(seed, words):
    random = np.random.default_rng(seed)
    parents = random.integers(min(3, len(words)), size=len(words)).tolist()
    found = relations(words, parents, random.dirichlet([0.5] * 5, len(words)))
    for kind in ("nsubj", "obj"):
        heads = [head for head, name in zip(parents, found, strict=True) if name.startswith(kind)]
        assert len(heads) == len(set(heads))
    for place, (word, head, name) in enumerate(zip(words, parents, found, strict=True)):
        assert not ((word, name) == ("را", "case") and head < place and "nsubj" in found[head])
