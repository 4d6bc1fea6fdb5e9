import re
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dastur.models.device import choose_device
from dastur.models.folder import BUNDLED, TEXT_LAYER, ModelFolder, write_model
from dastur.models.text_layer import load_normaliser, load_splitter
from dastur.text.analysis import Analysis, ReadingRow
from dastur.text.lexicon import reviewed_words
from dastur.text.normaliser import WORTH_READING, Normaliser, key_of

PIECES = 'س. م. ۱۹۲۰ آیا او آمد ؟ . ! » " می رود ها کتاب کتابش است شده Smith 😀 عالیه درخانه'
PIECES += " ام PDF کتابشو"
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


@given(st.lists(texts, max_size=3))
def test_words_cover_the_visible_text_in_order(splitter, documents):
    split = splitter.split(documents, "lines")
    forms = [split.text[a:b] for a, b in zip(split.starts, split.ends, strict=True)]
    assert forms == split.forms.column.to_list()
    assert all(forms) and (split.starts[1:] >= split.ends[:-1]).all()
    assert re.sub(r"[\s\u200c]", "", "".join(forms)) == re.sub(r"[\s\u200c]", "", split.text)


def test_many_documents_are_split_as_each_is_alone(splitter):
    """Only a large batch has its repeats found by Arrow."""
    documents = [f"{a} {b}،\t{a}{b}.\n{b}" for a in PIECES.split() for b in PIECES.split()[::4]]
    alone = [
        norm for x in documents for norm in splitter.split([x], "lines").norms.column.to_list()
    ]
    assert splitter.split(documents, "lines").norms.column.to_list() == alone


@given(st.lists(st.sampled_from([*PIECES.split(), *"يك \xa0\u200c"]), min_size=1))
@example(["كتاب", "\xa0", " ", "ها"])
def test_a_form_is_analysed_as_its_key_is(normaliser, pieces):
    form = "".join(pieces)
    assert normaliser.analyse(key_of(form)) == normaliser.analyse(form)


def test_forms_that_differ_only_in_their_spaces_share_a_key():
    assert {*map(key_of, ["كتاب\xa0ها", "کتاب  ها"])} == {"کتاب\u200cها"}


def test_the_precomputed_forms_are_what_the_code_gives(normaliser):
    """If this fails, a rule or a row has changed: run examples/refresh_forms.py."""
    keys = normaliser.table.forms[::13]
    assert len(keys) > WORTH_READING
    forms = [*keys, *(key.replace("ی", "ي").replace("ک", "ك") for key in keys[::10]), "ناشناخته‌ژ"]
    forms += [*(reviewed_words().keys() & normaliser.table.forms)]
    stored, computed = (x.analyses(forms) for x in (normaliser, Normaliser(normaliser.lexicon)))
    for name in (*Analysis._fields[1:], *ReadingRow._fields):
        assert np.array_equal(stored[name], computed[name]), name


def test_forms_that_another_release_precomputed_are_ignored(tmp_path):
    bundled = ModelFolder(BUNDLED / TEXT_LAYER)
    components = {name: bundled.read(name) for name in ("lexicon", "forms")}
    for release, is_used in ((version("dastur"), True), ("0.0.1", False)):
        components["forms"] = replace(components["forms"], settings={"release": release})
        write_model(str(tmp_path), components, name="own", tagset=None, recipe={})
        assert bool(load_normaliser(tmp_path).table.files) == is_used


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_the_text_layer_of_an_earlier_release_still_splits(release):
    model = Path(__file__).parents[1] / f"releases/{release}/models/text-layer"
    splitter = load_splitter(model, load_normaliser(model), choose_device("cpu"))
    norms = splitter.split(["اسب سیب ها را می بیند. کودک نان را خرید."], "lines").norms
    assert [*map(" ".join, norms.by_sentence(norms.column))] == [
        "اسب سیب\u200cها را می\u200cبیند .",
        "کودک نان را خرید .",
    ]
