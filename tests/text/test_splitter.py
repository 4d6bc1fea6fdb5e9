import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dastur.models.device import choose_device
from dastur.models.text_layer import load_splitter

PIECES = 'س. م. ۱۹۲۰ آیا او آمد ؟ . ! » " می رود ها کتاب کتابش است شده Smith 😀 عالیه درخانه'
texts = st.lists(st.sampled_from([*PIECES.split(), *"      \n\r\u200c"]), max_size=12).map("".join)


@pytest.fixture(scope="module")
def splitter(normaliser):
    return load_splitter(None, normaliser, choose_device("cpu"))


def words_of_last(splitter, documents, mode):
    split = splitter.split(documents, mode)
    opens = np.isin(split.starts, split.sentence_starts)
    rows = zip(split.starts - split.documents[-1], split.norms.column.to_list(), opens, strict=True)
    return [row for row in rows if row[0] >= 0]


@given(st.lists(texts, max_size=3), texts, st.sampled_from(["lines", "unwrap"]))
@example(["در سال ۱۹۲۰"], "س. آیا او آمد؟", "lines")
def test_a_document_is_split_the_same_whatever_comes_before(splitter, others, text, mode):
    text += " او"
    assert words_of_last(splitter, [*others, text], mode) == words_of_last(splitter, [text], mode)


def test_a_token_left_as_written_is_not_cut_or_respelt(splitter):
    text = "كتابش را بچه ها ميخوانند"
    proposal = splitter.propose([text, text], "lines")
    split = splitter.assemble(proposal, as_written=np.arange(10) < 5)
    assert [*split.norms.by_sentence(split.norms.column)] == [
        ["كتابش", "را", "بچه ها", "ميخوانند"],
        ["کتاب", "ش", "را", "بچه\u200cها", "می\u200cخوانند"],
    ]
    assert split.tokens.tolist() == [0, 1, 2, 4, 5, 5, 6, 7, 9]
