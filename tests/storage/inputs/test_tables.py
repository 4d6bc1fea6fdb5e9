import csv

import pytest

from dastur.errors import DasturError
from dastur.storage.inputs.readers import (
    UnreadableFile,
    named_rows,
)
from dastur.storage.records import RawDocument

from .support import BOTH, FIRST, SECOND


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
    assert read("a.tsv", content, quoting="none") == {0: RawDocument('"الف'), 1: RawDocument("ب")}


def test_a_cell_that_says_text_is_not_taken_for_the_header(read):
    with pytest.raises(UnreadableFile, match="Its fields are: kind, body"):
        read("a.csv", "kind,body\ntext,الف\nphoto,ب\n")


def test_two_text_columns_are_ambiguous(read):
    with pytest.raises(UnreadableFile, match="2 fields named 'text'"):
        read("a.csv", "text,text\nالف,ب\n")


def test_crlf_in_a_cell_stays_so_that_offsets_fit(read):
    assert read("a.csv", 'n,text\r\n1,"الف\r\nب"\r\n') == {0: RawDocument("الف\r\nب")}


@pytest.mark.parametrize("delimiter", ",\t")
def test_two_stray_quotation_marks_cannot_join_rows(read, delimiter):
    content = 'n,text\n1,"الف\n2,ب"\n'.replace(",", delimiter)
    with pytest.raises(UnreadableFile, match=r"line 2.*--quoting none.*--quoting multiline"):
        read("a.csv", content)
    assert read("a.csv", content, quoting="multiline") == {0: RawDocument(f"الف\n2{delimiter}ب")}


def test_stray_quotation_marks_are_seen_among_ragged_rows_of_a_tsv(read):
    with pytest.raises(UnreadableFile, match="--quoting none"):
        read("a.tsv", 'name\ttext\t\na\t"الف\t\nb\tب"\n')


def test_a_cell_of_several_lines_may_hold_commas(read):
    assert read("a.csv", 'n,text\n1,"الف\nب, پ"\n') == {0: RawDocument("الف\nب, پ")}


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


@pytest.mark.parametrize(
    "rows",
    [
        '"الف,خبر\nب",خبر\n',
        '"الف,خبر\nب",ورزش\nپ,ورزش\nت,خبر\n',
        '"الف,2024-03-20\nب",2024-03-21\n',
        '"الف,one\nب,two\nپ",three\n',
    ],
)
def test_stray_quotation_marks_are_seen_by_the_column_beside_them(read, rows):
    with pytest.raises(UnreadableFile, match="--quoting none"):
        read("a.csv", f"text,label\n{rows}")


@pytest.mark.parametrize(
    "text", ["سلام,خوبی\nممنون", "الف, ب\nپ, ت\nث", "الف,\nب", "الف,ب\nپ,ت\nث"]
)
def test_prose_with_commas_is_no_run_of_rows(read, text):
    assert read("a.csv", f'text,label\n"{text}",خبر\nپ,خبر\n')[0] == RawDocument(text)


def test_a_long_cell_is_read_and_the_hosts_limit_stays(read):
    assert read("a.csv", f"text\n{FIRST * 20_000}") == {0: RawDocument(FIRST * 20_000)}
    assert csv.field_size_limit() == 131_072
