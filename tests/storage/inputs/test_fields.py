"""Dotted paths, lists of text and Hive partitions."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dastur.storage.inputs.readers import UnreadableFile
from dastur.storage.records import RawDocument, Reject

from .support import parquet

SQUAD = {
    "data": [
        {"paragraphs": [{"context": "الف", "qas": [{"id": "q1"}, {"id": "q2"}]}], "title": "یک"},
        {"paragraphs": [{"context": "ب", "qas": []}, {"context": "پ", "qas": []}], "title": "دو"},
    ],
    "version": "v2.0",
}
NAMES = ["a.json", "a.jsonl", "a.parquet", "a.arrow", "a.feather"]


def saved(name, *records):
    if "json" in name:
        return "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    sink, table = io.BytesIO(), pa.Table.from_pylist(records)
    start = {"parquet": pq.ParquetWriter, "arrow": pa.ipc.new_stream, "feather": pa.ipc.new_file}
    with start[name.rpartition(".")[2]](sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


@pytest.mark.parametrize("name", NAMES)
def test_a_path_through_lists_gives_a_record_for_each_item(read, name):
    keep = ("data.paragraphs.qas.id", "Version")
    options = {"text_field": "data.paragraphs.context", "id_field": "data.title", "keep": keep}
    assert read(name, saved(name, SQUAD), **options) == {
        0: RawDocument("الف", "یک", {keep[0]: '["q1", "q2"]', "Version": "v2.0"}),
        1: RawDocument("ب", "دو", {keep[0]: "[]", "Version": "v2.0"}),
        2: RawDocument("پ", "دو", {keep[0]: "[]", "Version": "v2.0"}),
    }


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("field", ["text", "translation", "translation.far"])
def test_a_missing_field_is_answered_with_the_paths_that_hold_text(read, name, field):
    content = saved(name, {"n": 1, "translation": {"en": "Rain", "fa": "باران"}})
    with pytest.raises(UnreadableFile, match=r"hold text: translation\.\w\w, translation\.\w\w\. "):
        read(name, content, text_field=field)


@pytest.mark.parametrize("name", NAMES)
def test_a_misspelt_path_to_keep_fails(read, name):
    with pytest.raises(UnreadableFile, match=r"no field 'about\.ulr'.* about\.url.*--keep"):
        read(name, saved(name, {"text": "الف", "about": {"url": "u"}}), keep=("about.ulr",))


@pytest.mark.parametrize("name", NAMES)
def test_the_id_is_the_records_own_and_not_indonesian(read, name):
    content = saved(name, {"id": 7, "translation": {"id": "Hujan", "fa": "باران"}})
    assert read(name, content, text_field="translation.fa") == {0: RawDocument("باران", "7")}


def test_a_name_with_a_dot_in_it_comes_before_a_path(read):
    content = saved("a.jsonl", {"a": {"b": "ب"}, "a.b": "الف"})
    assert read("a.jsonl", content, text_field="a.b") == {0: RawDocument("الف")}


def test_a_parquet_map_is_entered_by_its_keys(read):
    sink, kind = io.BytesIO(), pa.map_(pa.string(), pa.string())
    pq.write_table(pa.table({"by": pa.array([{"en": "Rain", "fa": "باران"}], kind)}), sink)
    assert read("a.parquet", sink.getvalue(), text_field="by.fa") == {0: RawDocument("باران")}
    with pytest.raises(UnreadableFile, match=r"by\.fa"):
        read("a.parquet", sink.getvalue(), text_field="by.fr")


def test_telegrams_messages_are_not_taken_for_one_styled_text(read):
    message = {"id": 5, "type": "message", "text": [{"type": "bold", "text": "باران"}, " آمد"]}
    export = saved("a.json", {"chats": {"list": [{"id": 1, "messages": [message]}]}})
    path = "chats.list.messages"
    assert read("a.json", export, text_field=f"{path}.text") == {0: RawDocument("باران آمد", "5")}
    with pytest.raises(UnreadableFile, match=rf"hold text: {path}\.text,"):
        read("a.json", export, text_field=path)


def test_an_empty_list_is_no_missing_field(read):
    assert read("a.json", '{"name": "a", "messages": []}', text_field="messages.text") == {}


def test_a_bad_item_is_rejected_alone(read):
    content = '{"posts": [{"text": "الف"}, {"text": "?"}, {"n": 1}, {"text": "ب"}]}'.encode()
    assert read("a.json", content.replace(b"?", b"\xc7"), text_field="posts.text") == {
        0: RawDocument("الف"),
        1: Reject("not UTF-8 text (byte 0xC7)", b"\xc7"),
        2: Reject("it has no field 'posts.text'", b'{"n": 1}'),
        3: RawDocument("ب"),
    }


POSTS = st.lists(
    st.fixed_dictionaries(
        {"text": st.text('اب "\\]}', min_size=1).filter(str.strip), "n": st.floats(0, 9)}
    ),
    max_size=3,
)
CHATS = st.lists(st.fixed_dictionaries({"posts": POSTS, "name": st.text("پت"), "old": POSTS}))


@settings(max_examples=60)
@given(CHATS, st.booleans(), st.integers(3, 40), st.integers(1, 200))
def test_a_long_json_file_reads_as_a_short_one_does(read, chats, sort_keys, chunk, whole):
    content = json.dumps({"chats": chats, "year": 1399.5}, sort_keys=sort_keys, ensure_ascii=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dastur.storage.inputs.readers.text.CHUNK_BYTES", chunk)
        patch.setattr("dastur.storage.inputs.readers.json.WHOLE_BYTES", whole)
        keep = ("chats.name", "chats.posts.n", "year")
        records = read("a.json", content, text_field="chats.posts.text", keep=keep)
    assert [(record.text, *record.meta.values()) for record in records.values()] == [
        (post["text"], chat["name"], str(post["n"]), "1399.5")
        for chat in chats
        for post in chat["posts"]
    ]


@pytest.mark.parametrize("value", [5, [["الف"], ["ب"]]])
def test_a_field_that_holds_no_text_is_not_offered_as_text(read, value):
    with pytest.raises(UnreadableFile, match=r"no field 'text' with text\. Its fields are: text"):
        read("a.jsonl", saved("a.jsonl", {"text": value}))


def test_a_long_json_file_offers_its_paths(read):
    export = {"name": "a", "messages": [{"id": 1, "text": "باران " * 200}] * 2000}
    with pytest.raises(UnreadableFile, match=r"hold text: messages\.text, name"):
        read("a.json", saved("a.json", export))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "الف"), ("a.csv", "text\nالف"), ("a.parquet", saved("a.parquet", {"text": "الف"}))],
    ids=["text", "csv", "parquet"],
)
def test_keep_finds_the_folders_of_a_hive_table(read, name, content):
    path = f"date=2024-03-20 10%3A00/city=__HIVE_DEFAULT_PARTITION__/{name}"
    meta = {"city": None, "date": "2024-03-20 10:00"}
    assert read(path, content, keep=("city", "date")) == {0: RawDocument("الف", None, meta)}


def test_a_records_own_field_comes_before_its_folder(read):
    [record] = read("date=1/a.csv", "text,date\nالف,2", keep=("date",)).values()
    assert record.meta == {"date": "2"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"ID": 7, "body": "الف", "Year": 1399}'),
        ("a.json", '{\n"ID": 7,\n"body": "الف",\n"Year": 1399\n}'),
        ("a.csv", "ID,body,Year\n7,الف,1399"),
        pytest.param("a.parquet", parquet(ID=[7], body=["الف"], Year=[1399]), id="parquet"),
    ],
)
def test_fields_are_chosen_by_name(read, name, content):
    found = read(name, content, text_field="body", keep=("year",))
    assert found == {0: RawDocument("الف", "7", {"year": "1399"})}
    with pytest.raises(UnreadableFile, match=r"no field 'text'.*\bbody\b.*--text-field"):
        read(name, content)
    with pytest.raises(UnreadableFile, match=r"no field 'yaer'.*--keep"):
        read(name, content, text_field="body", keep=("yaer",))
