import json
import pickle
import subprocess
import sys
import unicodedata
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dastur
from dastur.models.annotator import batching
from dastur.storage.schema import SCHEMA

CASES = Path(__file__).parents[1] / "cases/text.jsonl"
EXAMPLE = (Path(__file__).parents[2] / "examples/texts/library.txt").read_text().splitlines()

FRAGMENTS = [
    *' \n\t\r.؟!،«»"()#@:/-_\u200c\u200f\u200d\u0654\u0650\u0640\u00ad\ufeffۀﻻﷺ😀۱7a',
    *("می", "ها", "کتاب", "کتابش", "خانه", "اش", "رفت", "ه.ش.", "http://a.b", " را "),
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.characters(codec="utf-8"), max_size=40).map(
    "".join
)


def assert_is_a_tree(words):
    heads = {word["id"]: word["head"] for word in words}
    assert list(heads) == list(range(1, len(words) + 1))
    assert [word["deprel"] == "root" for word in words] == [head == 0 for head in heads.values()]
    assert list(heads.values()).count(0) == 1
    rooted = {0}
    for word in heads:
        path = set()
        while word not in rooted:
            assert word not in path
            path.add(word)
            word = heads[word]
        rooted |= path


@pytest.mark.parametrize("mode", ["lines", "unwrap", "none"])
def test_any_text_keeps_its_characters_and_offsets_and_gets_trees(mode):
    annotator = dastur.load(sentences=mode)

    @settings(max_examples=120)
    @given(st.lists(texts, max_size=5))
    def check(documents):
        uses = [[0] * len(document) for document in documents]
        for row in annotator.annotate(documents).to_pylist():
            start, text = row["doc_start"], row["text"]
            assert documents[row["record"]][start : start + len(text)] == text
            if row["language"] == "fa":
                assert_is_a_tree(row["words"])
                assert all(0 <= word["confidence"] <= 1 for word in row["words"])
                assert all(word["lemma"] not in (None, "", "_") for word in row["words"])
            for word in row["words"]:
                assert text[word["start_char"] : word["end_char"]] == word["form"] != ""
                assert word["norm"]
                for place in range(word["start_char"], word["end_char"]):
                    uses[row["record"]][start + place] += 1
        for document, counts in zip(documents, uses, strict=True):
            for character, count in zip(document, counts, strict=True):
                is_blank = character.isspace() or unicodedata.category(character) == "Cf"
                assert count == 1 or (count == 0 and is_blank)

    check()


def test_a_sentence_is_analysed_as_a_grammar_would(words):
    found = words("علی کتاب تازهٔ او را خواند.")
    assert [(w["upos"], w["ezafe"], w["role"]) for w in found] == [
        ("NOUN", False, "subject"),
        ("NOUN", True, "object"),
        ("ADJ", True, None),
        ("PRON", False, None),
        ("PART", False, "particle"),
        ("VERB", False, "verb"),
        ("PUNCT", False, None),
    ]
    assert [w["phrase_role"] for w in found[1:4]] == ["genitive_head", "adjective", "genitive"]


@pytest.mark.parametrize(
    "respelt",
    [
        "رئيس كارخانۀ ما ١٢ كارگر را استخدام مي\u200cكند.",
        "رَئیس کارخانهٔ ما 12 کارگَر را اِستِخدام می کُنَد.",
        "\u202bرئـــیس ﮐﺎﺭﺧﺎﻧﻪ\u200cی ما\u200f ۱۲ کارگر را استخدام میکند.\u202c",
    ],
)
def test_spelling_does_not_change_labels(words, respelt):
    def labels(text):
        return [
            [w[x] for x in w if x not in ("form", "start_char", "end_char")] for w in words(text)
        ]

    assert labels(respelt) == labels("رئیس کارخانهٔ ما ۱۲ کارگر را استخدام می\u200cکند.")


@pytest.mark.parametrize("word", ["کتابِ", "خانۀ", "خانهٔ", "حقِّ", "کتابِ\u200f"])
def test_a_written_ezafe_is_read_even_where_none_is_expected(words, word):
    assert words(f"{word} .", "ezafe") == [True, False]


def test_labels_do_not_depend_on_the_rest_of_the_batch(annotator):
    def labels(table):
        return [
            (w["xpos"], w["ezafe"], w["head"], w["deprel"])
            for s in table["words"].to_pylist()
            for w in s
        ]

    together = labels(annotator.annotate(EXAMPLE))
    alone = [label for text in EXAMPLE for label in labels(annotator.annotate([text]))]
    assert together == alone


def test_a_very_long_sentence_is_annotated_whole():
    [row] = dastur.load(sentences="none").annotate(["باران آمد و ما رفتیم " * 2000]).to_pylist()
    assert len(row["words"]) == 10_000
    assert_is_a_tree(row["words"])


def test_given_words_are_kept_as_given(annotator):
    lists = [["کتاب", "ها", "کتابش", "."], [], ["می روم"]]
    rows = annotator.annotate_words(lists).to_pylist()
    assert [[word["form"] for word in row["words"]] for row in rows] == lists
    assert [(row["record"], row["text"]) for row in rows] == [*enumerate(map(" ".join, lists))]


def test_layers_that_are_not_asked_for_are_null():
    table = dastur.load(layers=["ezafe"]).annotate(["کتاب او"])
    assert table.schema == SCHEMA
    filled = {name for name, value in table["words"][0][0].as_py().items() if value is not None}
    assert filled == {
        "id",
        "start_char",
        "end_char",
        "form",
        "norm",
        "clitic",
        "ezafe",
        "confidence",
    }


def test_no_text_gives_an_empty_table(annotator):
    for documents in ([], ["", " \u200c\n"], pa.array([], pa.string())):
        assert annotator.annotate(documents) == SCHEMA.empty_table()


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ("متن", "not one string"),
        (["متن", 1.5], "item 1 is float"),
        (["\ud800"], "U\\+D800"),
        (None, "list of texts, not NoneType"),
        ({"id": "متن"}, "not a dict"),
        (pa.table({"text": ["متن"]}), "not a Table"),
    ],
)
def test_what_is_not_a_list_of_texts_is_refused(annotator, documents, message):
    with pytest.raises(dastur.DasturError, match=message):
        annotator.annotate(documents)
    with pytest.raises(dastur.DasturError, match=message):
        [*annotator.pipe(documents)]


def test_layers_can_be_named_in_one_string():
    [word] = dastur.load(layers="pos, ezafe")("کتاب")
    assert (word.upos, word.ezafe, word.lemma) == ("NOUN", False, None)


@pytest.mark.parametrize("layers", [None, "tags", ["pos", 1]])
def test_what_names_no_layers_is_refused(layers):
    with pytest.raises(dastur.DasturError, match=r"'pos', 'ezafe'|Choose from pos"):
        dastur.load(layers=layers)


@pytest.mark.parametrize(
    ("mode", "gap"), [("lines", "\r\n"), ("lines", " "), ("unwrap", "\n \n"), ("unwrap", "\r\n")]
)
def test_a_long_text_gives_the_same_rows_in_sections(monkeypatch, mode, gap):
    annotator = dastur.load(sentences=mode)
    sentences = ["بچه‌ها دیروز به مدرسه رفتند.", "کتاب‌های تازه را خواندم.", "هوا سرد می‌شود."]
    texts = ["سلام.", gap.join(sentences * 40), "خداحافظ."]
    whole = annotator.annotate(texts)
    monkeypatch.setattr(batching, "CHARACTERS_AT_ONCE", 301)
    tables = [*annotator.tables(texts)]
    assert len(tables) > 10
    assert pa.concat_tables(tables) == whole


@pytest.mark.parametrize("text", ["باران آمد و " * 100, "ب" * 1000, "!؟" * 500])
def test_a_sentence_longer_than_a_batch_is_cut_and_loses_nothing(monkeypatch, text):
    monkeypatch.setattr(batching, "CHARACTERS_AT_ONCE", 301)
    rows = dastur.load(sentences="none").annotate([text]).to_pylist()
    assert [row["sentence"] for row in rows] == [0, 1, 2, 3]
    assert "".join(row["text"] for row in rows).replace(" ", "") == text.replace(" ", "")
    assert all(text.startswith(row["text"], row["doc_start"]) for row in rows)


def test_an_annotator_pickles_into_a_process_that_imports_little(annotator, words):
    script = """if True:
        import json, pickle, sys
        table = pickle.load(sys.stdin.buffer).annotate(["قطار دیر رسید."])
        heavy = {"apache_beam", "gensim", "transformers", "duckdb", "torch"} & sys.modules.keys()
        print(json.dumps([table["words"][0].as_py(), sorted(heavy)]))
    """
    output = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(annotator))
    assert json.loads(output) == [words("قطار دیر رسید."), []]


def test_the_reported_cases(annotator):
    for case in map(json.loads, CASES.read_text().splitlines()):
        rows = annotator.annotate([case["input"] * case.get("repeat", 1)])["words"].to_pylist()
        found = {
            "sentences": len(rows),
            "word_count": sum(map(len, rows)),
            "norms": [word["norm"] for row in rows for word in row],
            "lemmas": [word["lemma"] for row in rows for word in row],
        }
        for key in found.keys() & case.keys():
            assert found[key] == case[key], case["kind"]


def test_a_sentence_of_marks_alone_is_a_flat_tree():
    annotator = dastur.load(sentences="none")
    before, marks, after = annotator.pipe(["هوا سرد است.", "* (-) *", "علی آمد."])
    assert [(w.form, w.lemma, w.upos, w.head, w.deprel) for w in marks] == [
        ("*", "*", "PUNCT", 0, "root"),
        *((mark, mark, "PUNCT", 1, "punct") for mark in "(-)*"),
    ]
    assert [w.upos for w in (*before[:2], *after[:2])] == ["NOUN", "ADJ", "NOUN", "VERB"]
