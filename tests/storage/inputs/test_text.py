import codecs
import csv
import io
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dastur.storage.inputs.readers import (
    UnreadableFile,
)
from dastur.storage.records import MAX_RECORD_BYTES, RawDocument, Reject

from .support import BOTH, CLEAN, COMPRESSORS, FIRST, SECOND


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: f"{text}\n \n".encode(),
        lambda text: text.replace("text", "Text").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, name, encode):
    assert read(name, encode(CLEAN[name])) == BOTH


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("encoding", ["cp1256", "utf-16le"])
def test_another_encoding_is_refused_until_it_is_named(read, name, encoding):
    content = CLEAN[name].encode(encoding)
    with pytest.raises(UnreadableFile, match=rf"{name} is not UTF-8 .*--encoding {encoding}"):
        read(name, content)
    assert read(name, content, encoding=encoding) == BOTH


def test_one_garbled_line_is_rejected_with_its_bytes(read):
    assert read("a.txt", CLEAN["a.txt"].encode() + b"a\xc7b\n") == BOTH | {
        2: Reject("not UTF-8 text (byte 0xC7)", b"a\xc7b")
    }


def test_a_lone_cr_ends_no_line_in_a_file_of_lfs(read):
    line = "الف\rب\u2028پ\x0cت\x85ث"
    assert read("a.txt", f"\n{line}\r\n") == {1: RawDocument(line)}


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("line", {1: "الف", 2: "ب", 5: "پ"}),
        ("paragraph", {1: "الف\r\nب", 5: "پ"}),
        ("file", {0: "\r\nالف\r\nب\r\n \r\n\r\nپ"}),
    ],
)
def test_a_text_document_is_numbered_by_its_first_line(read, mode, expected):
    records = read("a.txt", "\r\nالف\r\nب\r\n \r\n\r\nپ\r\n", documents=mode)
    assert {number: record.text for number, record in records.items()} == expected


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('اب😀 ,;"\\\n\r[]{}').filter(str.strip)), st.integers(3, 40))
def test_no_record_is_cut_at_the_edge_of_a_chunk(read, texts, chunk_bytes):
    table = io.StringIO()
    csv.writer(table).writerows([["text"], *([text] for text in texts)])
    files = {
        "a.csv": table.getvalue(),
        "a.json": json.dumps([{"text": text} for text in texts], ensure_ascii=False, indent=1),
        "a.jsonl": "\r\n".join(json.dumps(text, ensure_ascii=False) for text in texts),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dastur.storage.inputs.readers.text.CHUNK_BYTES", chunk_bytes)
        for name, content in files.items():
            assert [record.text for record in read(name, content).values()] == texts


def bomb(before, after):
    """A small archive with a record of four times the limit between two texts."""
    filler = COMPRESSORS[".zst"](b"a" * (1 << 20)) * (4 * MAX_RECORD_BYTES >> 20)
    return COMPRESSORS[".zst"](before.encode()) + filler + COMPRESSORS[".zst"](after.encode())


@pytest.mark.parametrize("mode", ["line", "paragraph"])
def test_an_oversized_record_is_rejected_without_being_loaded(read, mode):
    content = bomb(f"{FIRST}\n\n", f"\n\n{SECOND}")
    tracemalloc.start()
    records = read("a.txt.zst", content, documents=mode)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    oversized = Reject("larger than the limit of 64 MiB", b"a" * 1024)
    assert records == {0: RawDocument(FIRST), 2: oversized, 4: RawDocument(SECOND)}
    assert peak < 1.5 * MAX_RECORD_BYTES


@pytest.mark.parametrize(
    ("name", "before", "after"), [("a.json.zst", '["', '"]'), ("a.csv.zst", "text\n", "\n")]
)
def test_an_oversized_record_with_no_sure_end_fails_its_file(read, name, before, after):
    with pytest.raises(UnreadableFile, match="larger than the limit of 64 MiB"):
        read(name, bomb(before, after))


def test_a_code_page_is_read_as_named_though_its_bytes_could_be_utf8(read):
    text = "قيمتش خيلي عاليه، غ؟ط،"
    assert read("a.txt", text.encode("cp1256"), encoding="cp1256") == {0: RawDocument(text)}
