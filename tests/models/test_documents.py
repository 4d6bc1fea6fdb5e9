import itertools
import pickle

import pyarrow as pa
import pytest

import dastur
from dastur.models.annotator import batching
from dastur.models.annotator.documents import documents_of
from dastur.models.annotator.words import SharedTable
from dastur.options import LAYERS
from dastur.storage.schema import SCHEMA, WORD

TEXT = "بچه ها كتاب هاي تازه را مي خوانند.\r\n\r\nهوا سرد است.  علی کتابش را آورد."


def test_words_have_every_field_of_the_table(annotator):
    texts = [TEXT, "", "This sentence is not in Persian.", " \n", "سلام"]
    documents = [*annotator.pipe(texts)]
    assert [document.text for document in documents] == texts
    found = [
        (
            record,
            x.text,
            x.doc_start,
            x.language,
            [{n: getattr(w, n) for n in WORD.names} for w in x],
        )
        for record, document in enumerate(documents)
        for x in document.sentences
    ]
    names = ("record", "text", "doc_start", "language", "words")
    assert found == [tuple(map(row.get, names)) for row in annotator.annotate(texts).to_pylist()]
    assert [len(document) for document in documents] == [16, 0, 7, 0, 1]


def test_a_document_is_respelt_and_keeps_its_lines(annotator):
    norm = "بچه‌ها کتاب‌های تازه را می‌خوانند.\n\nهوا سرد است. علی کتابش را آورد."
    assert annotator(TEXT).norm == annotator(TEXT).formal == norm
    assert annotator("").norm == ""


def test_words_spans_and_sentences_have_offsets_into_the_document(annotator):
    _, document = annotator.pipe(["سلام", " 😀 هوا سرد است.\r\nعلی کتابِ خوبش را به تهران برد."])
    assert len(document.entities) == 2
    for part in [*document, *document.sentences, *document.entities, *document.ezafe_phrases]:
        assert document.text[part.doc_start : part.doc_end] == part.text


def test_words_lead_to_their_heads(annotator):
    [_, sentence] = annotator("هوا سرد است. علی نامه را نوشت.").sentences
    ali, letter, _, wrote, stop = sentence
    assert (ali.parent, wrote.parent, wrote.children) == (wrote, None, [ali, letter, stop])


def test_an_ezafe_phrase_ends_with_the_word_after_the_last_ezafe(annotator):
    phrases = annotator("كتابِ تازهٔ او را به دوستِ علی دادم.").ezafe_phrases
    assert [(x.text, x.norm) for x in phrases] == [
        ("كتابِ تازهٔ او", "کتاب تازهٔ او"),
        ("دوستِ علی", "دوست علی"),
    ]


def test_names_are_runs_of_words_with_one_label(annotator):
    text = "علی دایی حسن تهران رفت"
    [row] = annotator.annotate([text]).to_pylist()
    for word, label in zip(row["words"], ["B-PER", "I-PER", "B-PER", "I-LOC", None], strict=True):
        word["entity"] = label
    [document] = documents_of([text], SharedTable(pa.Table.from_pylist([row], SCHEMA), LAYERS))
    names = [(name.text, name.label) for name in document.entities]
    assert names == [("علی دایی", "PER"), ("حسن", "PER"), ("تهران", "LOC")]


@pytest.mark.parametrize("name", ["entities", "ezafe_phrases", "formal"])
def test_what_needs_a_layer_that_was_not_run_says_so(name):
    with pytest.raises(dastur.DasturError, match="needs the layer"):
        getattr(dastur.load(layers=[])("کتاب او"), name)


def test_pipe_is_lazy_and_joins_the_sections_of_a_long_text(annotator, monkeypatch):
    monkeypatch.setattr(batching, "CHARACTERS_AT_ONCE", 100)
    endless = itertools.cycle(["هوا سرد است.\n" * 20, "سلام"])
    long, short = itertools.islice(annotator.pipe(endless), 2)
    assert [word.norm for word in long] == ["هوا", "سرد", "است", "."] * 20
    assert long.norm == long.text.strip()
    assert short.norm == "سلام"


def test_documents_print_draw_and_pickle(annotator):
    document = annotator("می‌روم <b>")
    assert repr(document) == "Document('می‌روم <b>', words=2)"
    assert repr(document[0]) == "Word('می‌روم', lemma='رفت', upos='VERB', role='verb')"
    assert "&lt;b&gt;" in document._repr_html_()
    assert pickle.loads(pickle.dumps(document))[0].lemma == "رفت"
    assert isinstance(document, dastur.Document)
    assert isinstance(document[0], dastur.Word)


def test_a_list_in_place_of_one_text_is_pointed_to_pipe(annotator):
    with pytest.raises(dastur.DasturError, match=r"nlp\.pipe"):
        annotator(["سلام"])
