import sys

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import DocBin

import dastur

TEXT = "\nمریم  میرزاخانی كتاب تازهٔ او را خواند.\n\nThis one is in English. خانه‌اش بزرگ است.  "


@pytest.fixture(scope="module")
def doc(annotator):
    return annotator(TEXT).to_spacy()


def test_the_matchers_find_words_by_their_labels(doc):
    matcher = Matcher(doc.vocab)
    matcher.add("book", [[{"LEMMA": "کتاب", "NORM": "کتاب", "_": {"ezafe": True}}, {"POS": "ADJ"}]])
    matcher.add("owned", [[{"POS": "NOUN"}, {"_": {"clitic": True}}]])
    matcher.add("past", [[{"MORPH": {"IS_SUPERSET": ["Tense=Past"]}, "_": {"role": "verb"}}]])
    assert [x.text for x in matcher(doc, as_spans=True)] == ["كتاب تازهٔ", "خواند", "خانه‌اش"]
    matcher = DependencyMatcher(doc.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"DEP": "ROOT"}}
    thing = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "it", "RIGHT_ATTRS": {"DEP": "obj"}}
    matcher.add("object", [[verb, thing]])
    assert [[doc[i].text for i in places] for _, places in matcher(doc)] == [["خواند", "كتاب"]]


def test_displacy_draws_names_and_trees_from_right_to_left(doc):
    assert [(x.text, x.label_) for x in doc.ents] == [("مریم  میرزاخانی", "PER")]
    assert ">PER<" in spacy.displacy.render(doc, style="ent")
    tree = spacy.displacy.render(doc, style="dep")
    assert ">nsubj<" in tree
    assert 'direction="rtl"' in tree


def test_a_doc_can_be_stored_and_can_share_a_pipelines_vocabulary(annotator):
    vocab = spacy.blank("fa").vocab
    doc = annotator(TEXT).to_spacy(vocab)
    assert doc.vocab is vocab
    [stored] = (
        DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(vocab)
    )
    assert [(x.lemma_, x._.role) for x in stored] == [(x.lemma_, x._.role) for x in doc]


@pytest.mark.parametrize("layers", [dastur.options.LAYERS, []])
def test_the_text_the_offsets_and_the_sentences_are_the_documents(layers):
    nlp = dastur.load(layers=layers)
    parts = ["علی", "کتاب", "ها", "اش", "رفت", "It is so", "😀", *" \n\t.\u200c\u200f\xa0\x00"]

    @settings(max_examples=60)
    @given(st.lists(st.sampled_from([*parts, " ", TEXT])).map("".join))
    def check(text):
        document = nlp(text)
        doc = document.to_spacy()
        assert doc.text == text
        starts = {word.doc_start for word in document}
        assert starts <= {token.idx for token in doc}
        if starts:
            found = [[x.idx for x in sentence if x.idx in starts] for sentence in doc.sents]
            assert found == [[word.doc_start for word in x] for x in document.sentences]

    check()


def test_without_spacy_the_error_says_what_to_install(annotator, monkeypatch):
    monkeypatch.delitem(sys.modules, "dastur.models.annotator.spacy_docs", raising=False)
    monkeypatch.setitem(sys.modules, "spacy.tokens", None)
    with pytest.raises(dastur.DasturError, match="pip install spacy"):
        annotator("سلام").to_spacy()
