"""What holds for the readings of any word, and for every row of data."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dastur.text.data import rows
from dastur.text.letters import ALPHABET, HALF_SPACE
from dastur.text.lexicon import reviewed_words, standard_spelling
from dastur.text.morphology.suffixes import SUFFIXES
from dastur.text.spelling import standardise

STEMS = ["کتاب", "خانه", "خونه", "پا", "مو", "گوشی", "راه", "خوب", "رفت", "میبین", "در", "ژپف"]
ENDINGS = sorted({gap + x.letters for x in SUFFIXES for gap in ("", HALF_SPACE)})
suffixed = st.builds(
    lambda stem, endings: stem + "".join(endings),
    st.sampled_from(STEMS),
    st.lists(st.sampled_from(ENDINGS), max_size=3),
)
any_word = (suffixed | st.text(ALPHABET + HALF_SPACE, min_size=1, max_size=10)).map(standardise)


@pytest.fixture(scope="module")
def readings(normaliser):
    return normaliser.analyser.readings


@given(any_word)
def test_as_typed_and_whole_is_always_a_reading(readings, word):
    assert any(x.norm == x.formal == word and not x.pieces for x in readings(word))


@given(any_word)
def test_a_reading_keeps_every_letter_but_a_misspelt_ezafe(readings, word):
    for reading in readings(word):
        norms = "".join(piece.norm for piece in reading.pieces) or reading.norm
        lost = "ه" * (len(reading.pieces) == 1 and reading.shape.endswith("ezafe"))
        assert (norms + lost).replace(HALF_SPACE, "") == word.replace(HALF_SPACE, "")
        assert reading.lemma and reading.formal


@given(any_word)
def test_any_word_is_annotated_at_its_place(annotator, word):
    text = f"اون {word} رو دیدم"
    words = annotator(text).words
    assert [text[x.start_char : x.end_char] for x in words] == [x.form for x in words]
    assert all(x.norm and x.formal is not None for x in words if x.upos != "X")


def test_each_lemma_of_a_reviewed_word_has_a_reading(readings):
    missing = [
        (word, lemma)
        for word, row in reviewed_words().items()
        for lemma in row.lemmas
        if lemma != "-"
        and standard_spelling(lemma.partition(":")[0]) not in {x.lemma for x in readings(word)}
    ]
    assert not missing


@pytest.mark.parametrize("table", ["words", "plurals", "variants", "verbs"])
def test_a_word_has_one_row_in_standard_letters(table):
    words = [word for word, *_ in rows(table)]
    assert len(set(words)) == len(words)
    assert [word for word in words if standardise(word) != word] == []


def test_a_standard_spelling_is_no_variant_of_another():
    assert [x for x, _ in rows("variants") if standard_spelling(x) != x] == []
