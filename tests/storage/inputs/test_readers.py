import bz2
import codecs
import csv
import gzip
import io
import json
import lzma
import tracemalloc
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dastur.errors import DasturError
from dastur.storage.inputs import compression
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers import (
    UnreadableFile,
    decoding,
    list_ranges,
    named_rows,
    read_records,
    read_sample,
)
from dastur.storage.records import MAX_RECORD_BYTES, Document, RecordRange, Reject

FIRST, SECOND = "باران آمد.", "او گفت: «بمان»، و رفت."
COMPRESSORS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}
CLEAN = {
    "a.txt": f"{FIRST}\n{SECOND}\n",
    "a.jsonl": f'{{"text": "{FIRST}"}}\n{{"text": "{SECOND}"}}\n',
    "a.json": f'[\n {{"text": "{FIRST}"}},\n {{"text": "{SECOND}"}}\n]\n',
    "a.csv": f"n,text\n1,{FIRST}\n2,{SECOND}\n",
    "a.tsv": f"n\ttext\n1\t{FIRST}\n2\t{SECOND}\n",
}
CASES = Path(__file__).parents[2] / "cases/files"
SENTENCES = ["کلاس دیر آغاز شد.", "استاد کتاب را باز کرد.", "همه ساکت بودند."]
BOTH = {0: Document(FIRST), 1: Document(SECOND)}


def parquet(**columns):
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink, compression="zstd")
    return sink.getvalue()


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


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_an_archive_is_read_through_all_its_members(read, extension):
    members = [COMPRESSORS[extension](f"{text}\n".encode()) for text in (FIRST, SECOND)]
    assert read(f"اخبار [1399].TXT{extension.upper()}", b"".join(members)) == BOTH


@pytest.mark.parametrize("extension", COMPRESSORS)
@pytest.mark.parametrize("kept", [slice(0), slice(20), slice(-2)])
def test_a_truncated_archive_fails(read, extension, kept):
    with pytest.raises(UnreadableFile, match=rf"a\.txt\{extension} is cut short"):
        read(f"a.txt{extension}", COMPRESSORS[extension](CLEAN["a.txt"].encode())[kept])


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("encoding", ["cp1256", "utf-16le"])
def test_another_encoding_is_refused_until_it_is_named(read, name, encoding):
    content = CLEAN[name].encode(encoding)
    with pytest.raises(UnreadableFile, match=rf"{name} is not UTF-8 .*--encoding {encoding}"):
        read(name, content)
    assert read(name, content, encoding=encoding) == BOTH


def test_utf8_is_never_read_as_a_code_page(read):
    with pytest.raises(UnreadableFile, match="is UTF-8, not cp1256"):
        read("a.txt", CLEAN["a.txt"], encoding="cp1256")


def test_one_garbled_line_is_rejected_with_its_bytes(read):
    assert read("a.txt", CLEAN["a.txt"].encode() + b"a\xc7b\n") == BOTH | {
        2: Reject("not UTF-8 text (byte 0xC7)", b"a\xc7b")
    }


def test_a_lone_cr_ends_no_line_in_a_file_of_lfs(read):
    line = "الف\rب\u2028پ\x0cت\x85ث"
    assert read("a.txt", f"\n{line}\r\n") == {1: Document(line)}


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


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"text": "باز', "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="nested"),
        ("[1]", "not a JSON object"),
        ('{"title": "الف"}', "no field 'text'"),
        ('{"text": 5}', "not a string"),
        ('{"text": "\\ud83d"}', "U+D83D"),
        ('{"text": "الف", "id": "\\ud83d"}', "U+D83D"),
    ],
)
def test_a_bad_json_line_is_rejected_alone(read, line, reason):
    records = read("a.jsonl", f"{CLEAN['a.jsonl']}{line}\n")
    reject = records.pop(2)
    assert (records, reject.content) == (BOTH, line.encode())
    assert reason in reject.reason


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
    assert found == {0: Document("الف", "7", {"year": "1399"})}
    with pytest.raises(UnreadableFile, match=r"no field 'text'.*\bbody\b.*--text-field"):
        read(name, content)
    with pytest.raises(UnreadableFile, match=r"no field 'yaer'.*--keep"):
        read(name, content, text_field="body", keep=("yaer",))


@pytest.mark.parametrize("content", ['[{"text": "الف"}', '["الف" "ب"]', '["الف"] ["ب"]'])
def test_a_broken_json_array_fails(read, content):
    with pytest.raises(UnreadableFile, match="cannot be read as JSON at record 1"):
        read("a.json", content)


@pytest.mark.parametrize(
    "content",
    [
        f"n;text\n1;{FIRST}\n2;{SECOND}\n",
        f"sep=;\nn;text;;\n1;{FIRST};;\n2;{SECOND};;\n;;;\n",
        f'n, text\n1, {FIRST}\n2, "{SECOND}"\n',
        f"گزارش بهار\n\n,\nn, Text \n1,{FIRST}\n2,{SECOND}\n",
        f'"text"\n"{FIRST}"\n"{SECOND}"\n',
    ],
)
def test_a_spreadsheet_export_reads_like_a_clean_table(read, content):
    assert read("a.csv", content) == BOTH


def test_a_row_with_an_unquoted_delimiter_is_rejected_rather_than_cut(read):
    [reject] = read("a.csv", "n,text,\n1,الف,ب\n").values()
    assert reject.content == "1,الف,ب".encode()
    assert "3 cells under 2 names" in reject.reason


def test_a_stray_quotation_mark_cannot_swallow_rows(read):
    content = 'text\n"الف\nب\n'
    with pytest.raises(UnreadableFile, match="--quoting none"):
        read("a.tsv", content)
    assert read("a.tsv", content, quoting="none") == {0: Document('"الف'), 1: Document("ب")}


def test_a_cell_that_says_text_is_not_taken_for_the_header(read):
    with pytest.raises(UnreadableFile, match="Its fields are: kind, body"):
        read("a.csv", "kind,body\ntext,الف\nphoto,ب\n")


def test_two_text_columns_are_ambiguous(read):
    with pytest.raises(UnreadableFile, match="2 fields named 'text'"):
        read("a.csv", "text,text\nالف,ب\n")


def test_parquet_may_hold_nulls_and_plain_bytes(read):
    records = read("a.parquet", parquet(text=[FIRST.encode(), None, b"\xc7"]))
    assert (records[0], list(records), type(records[2])) == (Document(FIRST), [0, 2], Reject)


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
        patch.setattr(decoding, "CHUNK_BYTES", chunk_bytes)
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
    assert records == {0: Document(FIRST), 2: oversized, 4: Document(SECOND)}
    assert peak < 1.5 * MAX_RECORD_BYTES


@pytest.mark.parametrize(
    ("name", "before", "after"), [("a.json.zst", '["', '"]'), ("a.csv.zst", "text\n", "\n")]
)
def test_an_oversized_record_with_no_sure_end_fails_its_file(read, name, before, after):
    with pytest.raises(UnreadableFile, match="larger than the limit of 64 MiB"):
        read(name, bomb(before, after))


def test_an_oversized_parquet_row_is_refused_from_the_footer(read):
    with pytest.raises(UnreadableFile, match="row group 0, rows larger than the limit"):
        read("a.parquet", parquet(text=["a" * (MAX_RECORD_BYTES + 1)]))


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("padded.txt.xz", {}, SENTENCES),
        ("cr-line-ends.txt", {}, SENTENCES),
        ("no-header.tsv", {"text_field": "2"}, SENTENCES),
        ("nested.jsonl", {"text_field": "translation.fa", "keep": ("metadata.url",)}, SENTENCES),
        ("telegram.json", {"text_field": "messages.text"}, SENTENCES),
        ("paragraph-list.jsonl", {}, ["\n\n".join(SENTENCES)]),
        ("subtitles.srt", {}, SENTENCES),
        ("damaged-second-stream.txt.bz2", {}, "is damaged"),
        ("stray-quotes.tsv", {}, "--quoting none"),
        ("utf8-with-fffd.txt", {"encoding": "cp1256"}, "is UTF-8, not cp1256"),
    ],
)
def test_the_reported_files(read, name, options, expected):
    content = (CASES / name).read_bytes()
    if isinstance(expected, str):
        with pytest.raises(UnreadableFile, match=expected):
            read(name, content, **options)
    else:
        assert [record.text for record in read(name, content, **options).values()] == expected


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_damage_between_streams_is_never_taken_for_the_end(read, extension):
    first, second = (COMPRESSORS[extension](f"{text}\n".encode()) for text in (FIRST, SECOND))
    for damaged in (first + b"junk" + second, first + b"?" + second[1:], first + second[:3]):
        with pytest.raises(UnreadableFile):
            read(f"a.txt{extension}", damaged)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.binary(max_size=90), st.integers(0, 3)), min_size=1), st.integers(1, 70)
)
def test_streams_and_their_padding_may_end_anywhere_in_a_block(streams, block_bytes):
    packed = b"".join(lzma.compress(part, preset=0) + b"\0\0\0\0" * pad for part, pad in streams)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compression, "BLOCK_BYTES", block_bytes)
        unpacked = b"".join(compression.unpack(io.BytesIO(packed), "xz"))
    assert unpacked == b"".join(part for part, _ in streams)


def test_a_small_archive_may_not_unpack_to_a_huge_file(read):
    with pytest.raises(UnreadableFile, match="unpacks to more than the limit, which is 512 MiB"):
        read("a.txt.zst", COMPRESSORS[".zst"](b"a" * (16 << 20)) * 1000)


def test_utf8_lines_in_a_code_page_are_rejected_wherever_they_are(read):
    content = f"{FIRST}\n{SECOND}\nسگ\n".encode("cp1256") + b"\xff" + FIRST.encode()
    records = read("a.txt", content, encoding="cp1256")
    assert records.pop(3) == Reject("not WINDOWS-1256 text, but UTF-8", b"\xff" + FIRST.encode())
    assert records == BOTH | {2: Document("سگ")}


def test_crlf_in_a_cell_stays_so_that_offsets_fit(read):
    assert read("a.csv", 'n,text\r\n1,"الف\r\nب"\r\n') == {0: Document("الف\r\nب")}


@pytest.mark.parametrize("delimiter", ",\t")
def test_two_stray_quotation_marks_cannot_join_rows(read, delimiter):
    content = 'n,text\n1,"الف\n2,ب"\n'.replace(",", delimiter)
    with pytest.raises(UnreadableFile, match=r"line 2.*--quoting none.*--quoting multiline"):
        read("a.csv", content)
    assert read("a.csv", content, quoting="multiline") == {0: Document(f"الف\n2{delimiter}ب")}


def test_stray_quotation_marks_are_seen_among_ragged_rows_of_a_tsv(read):
    with pytest.raises(UnreadableFile, match="--quoting none"):
        read("a.tsv", 'name\ttext\t\na\t"الف\t\nb\tب"\n')


def test_a_cell_of_several_lines_may_hold_commas(read):
    assert read("a.csv", 'n,text\n1,"الف\nب, پ"\n') == {0: Document("الف\nب, پ")}


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.tsv", f"2\t{FIRST}\n1\t{SECOND}\n", "2"),
        ("a.tsv", f"{FIRST}\n{SECOND}\n", "1"),
        ("a.csv", f"{FIRST};a,b\n{SECOND};c\n", "1"),
        ("a.csv", f"7, {FIRST}\n8, {SECOND}\n", "2"),
        ("a.csv", f",0,1\n0,a,{FIRST}\n1,b,{SECOND}\n", "1"),
        ("a.csv", f"name,1399\na,{FIRST}\nb,{SECOND}\n", "1399"),
    ],
)
def test_a_column_is_chosen_by_number_unless_a_header_has_that_name(read, name, content, column):
    assert read(name, content, text_field=column) == BOTH


def test_named_rows_come_with_their_lines(save):
    source = save("a.csv", 'Terms\n\nForm;Lemma\n"a\nb";c\n;\nd\n')
    rows = [(4, {"form": "a\nb", "lemma": "c"}), (7, {"form": "d", "lemma": ""})]
    assert list(named_rows(source.url, "form")) == rows
    with pytest.raises(DasturError, match="line 3: it has 2 cells"):
        list(named_rows(save("a.csv", "form\na\nb,c\n").url, "form"))


def test_row_groups_are_read_apart_with_the_numbers_of_the_whole(save):
    sink = io.BytesIO()
    table = pa.table({"post": [{"text": f"متن {number}"} for number in range(10)]})
    pq.write_table(table, sink, row_group_size=4)
    source, options = save("a.parquet", sink.getvalue()), ReadOptions(text_field="post.text")
    ranges = list_ranges(source, options)
    assert [(start, stop) for start, stop, size in ranges if size] == [(0, 4), (4, 8), (8, 10)]
    for span in [*ranges, RecordRange(3, 9, 0)]:
        expected = [(n, Document(f"متن {n}")) for n in range(span.start, span.stop)]
        assert list(read_records(source, options, span=span)) == expected


def test_a_file_that_must_be_read_from_its_start_has_no_ranges(save, read):
    content = parquet(posts=[[{"text": FIRST}, {"text": SECOND}]])
    assert list_ranges(save("a.parquet", content), ReadOptions(text_field="posts.text")) == []
    packed = gzip.compress(parquet(text=[FIRST, SECOND]))
    assert list_ranges(save("a.parquet.gz", packed), ReadOptions()) == []
    assert read("a.parquet.gz", packed) == BOTH


@pytest.mark.parametrize("name", ["a.txt", "a.parquet"])
def test_a_sample_knows_its_share_of_the_file(save, name):
    texts = [f"{FIRST * 50} {number:05}" for number in range(4000)]
    source = save(name, "\n".join(texts) if name == "a.txt" else parquet(text=texts))
    sample, share = read_sample(source, ReadOptions(), 100 * len(texts[0].encode()))
    assert [document.text for document in sample] == texts[:100]
    assert share == pytest.approx(100 / 4000, rel=0.02)


def test_a_new_option_changes_a_stored_version_only_when_it_is_used():
    @dataclass(frozen=True, kw_only=True)
    class Later(ReadOptions):
        sheet: str | None = None

    released = {"format": None, "encoding": "utf-8", "documents": "line", "quoting": "standard"}
    released |= {"text_field": "text", "id_field": None, "keep": ()}
    assert Later().as_stored() == released
    assert Later(sheet="a").as_stored() == released | {"sheet": "a"}
