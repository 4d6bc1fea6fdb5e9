"""Kept fields: their types, the commands that are refused, and filters on them."""

import json
from datetime import UTC, date, datetime

import pyarrow.parquet as pq
import pytest

from dastur.storage.dataset.parts import PartWriter
from dastur.storage.inputs.kept import kept_types, with_types
from dastur.storage.records import RawDocument, Reject

from .support import annotate, command, numbered, read_rows, summaries, write_lines


@pytest.mark.parametrize(
    ("kind", "spelt", "values"),
    [
        ("int", "1200", ["1200", "۱۲۰۰", "١٢٠٠", " 1,200 ", "۱٬۲۰۰", "1200.0", "1.2e3"]),
        ("float", "-7.5", ["-7.5", "−۷٫۵"]),
        ("bool", "true", ["true", "TRUE", "1", "بله"]),
        # Nowruz of 1403, and the leap day that ended that year.
        ("date", "2024-03-20", ["۱۴۰۳/۰۱/۰۱", "1403-1-1", "۱ فروردین ۱۴۰۳", "14030101"]),
        ("date", "2025-03-20", ["1403/12/30", "2025/3/20", "2025-03-20T23:30:00-05:00"]),
        (
            "timestamp",
            "2024-03-20T06:30:00+00:00",
            [
                *("2024-03-20T10:00:00+03:30", "2024-03-20 6:30", "1710916200", "1710916200000"),
                *("Wed, 20 Mar 2024 06:30:00 GMT", "Wed Mar 20 06:30:00 +0000 2024"),
                *("۱۴۰۳/۰۱/۰۱ - ۰۶:۳۰", "چهارشنبه ۱ فروردین ۱۴۰۳ ساعت ۶:۳۰"),
            ],
        ),
        ("int", None, ["", " ", None]),
    ],
)
def test_a_value_is_understood_as_people_write_it(kind, spelt, values):
    found = {with_types(RawDocument("", meta={"x": x}), {"x": kind}).meta["x"] for x in values}
    assert found == {spelt}


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("int", ["1.5", "1,5", "many", "nan", "1e30", "1e999999999"]),
        ("float", ["inf", "7,5"]),
        ("bool", ["maybe"]),
        ("date", ["1404/12/30", "2026-02-30", "03/04/2026", "1399", "0000-00-00"]),
        ("timestamp", ["2026-01-01 25:00", "yesterday"]),
    ],
)
def test_a_value_that_does_not_fit_rejects_its_record(kind, values):
    for value in values:
        assert isinstance(with_types(RawDocument("", meta={"x": value}), {"x": kind}), Reject), (
            value
        )


def test_only_a_known_type_is_taken_off_a_path():
    types = kept_types(["dc:title", "dc:date:string", "a.b:int"])
    assert types == {"dc:title": "string", "dc:date": "string", "a.b": "int"}


def test_meta_is_a_struct_of_those_types(tmp_path, out):
    fields = {"on": "۱۴۰۵/۱۰/۰۵", "at": "2026-12-26T10:00:00+03:30", "by": {"age": 30}, "ok": True}
    path = write_lines(
        tmp_path / "a.jsonl",
        [{"text": "باران آمد."} | fields | {"by": {"age": x}} for x in (30, "x")],
    )
    assert annotate(path, "-o", out, "--keep=on:date,at:timestamp,by.age:int,ok:bool") == 3
    [row] = read_rows(out)
    at = datetime(2026, 12, 26, 6, 30, tzinfo=UTC)
    assert row["meta"] == {"on": date(2026, 12, 26), "at": at, "by.age": 30, "ok": True}
    assert "'by.age' is 'x', which is no int" in command("query", out, "from rejects")[1]
    sql = "select meta, added < now() as past from sentences limit 1"
    assert json.loads(command("query", out, sql, "--format=jsonl")[1])["past"]
    assert '"on":"2026-12-26"' in command("export", out, "--format=bulk")[1]


@pytest.fixture
def news(tmp_path):
    records = [
        {"text": text, "date": f"2026-12-{number + 1:02}", "views": 9**number}
        for number, text in enumerate(numbered(0, 10))
    ]
    return write_lines(tmp_path / "news/a.jsonl", records).parent


def test_a_command_that_lacks_the_fields_is_refused(tmp_path, news, out, capsys):
    annotate(news, "-o", out, "--keep=date,views:int")
    before, other = read_rows(out), write_lines(tmp_path / "b.txt", ["باران آمد."])
    for lacking in ([news], [other], [news, "--keep=date"], [news, "--keep=date,views"]):
        assert (annotate(*lacking, "-o", out), read_rows(out)) == (1, before)
        assert "was made with --keep date,views:int" in capsys.readouterr().err
    assert annotate(news, "-o", out, "--keep=date", "--overwrite") == 0
    assert read_rows(out)[0]["meta"] == {"date": "2026-12-01"}


def test_two_commands_with_fields_of_their_own_share_a_dataset(tmp_path, news, out):
    posts = write_lines(tmp_path / "posts.jsonl", [{"text": "باران آمد.", "author": "سارا"}])
    first, second = (news, "-o", out, "--keep=views:int"), (posts, "-o", out, "--keep=author")
    assert [annotate(*first), annotate(*second, "--overwrite")] == [0, 0]
    for nightly in (first, second):
        assert (annotate(*nightly), summaries(out)[-1]["added"]["documents"]) == (0, 0)
    metas = pq.read_table(out)["meta"].to_pylist()
    assert {"author": None, "views": 1} in metas and {"author": "سارا", "views": None} in metas


def test_a_filter_compares_by_type_and_reads_only_the_row_groups_that_it_needs(
    news, out, monkeypatch
):
    monkeypatch.setattr(PartWriter.__init__, "__defaults__", (6,))
    annotate(news, "-o", out, "--keep=date:date,views:int")
    decoded, decode = set(), pq.ParquetFile.read_row_group

    def noting(file, group, *arguments, **options):
        decoded.add(group)
        return decode(file, group, *arguments, **options)

    monkeypatch.setattr(pq.ParquetFile, "read_row_group", noting)
    recent = ("--where", "meta['date'] >= '2026-12-09'")
    assert len(command("export", out, "--format=text", *recent)[1].splitlines()) == 2
    hits = command("search", out, "کتاب", *recent, "--show=views", "--format=jsonl")[1]
    assert [json.loads(hit)["views"] for hit in hits.splitlines()] == [9**8, 9**9]
    assert '<dd id="documents">2</dd>' in command("report", out, *recent)[1]
    assert pq.read_metadata(next(out.glob("*.parquet"))).num_row_groups == 5
    assert decoded == {4}
    popular = command("export", out, "--format=text", "--where", "meta['views'] > '1000'")[1]
    assert len(popular.splitlines()) == 6
    assert command("search", out, "کتاب", "--show=author")[0] == 1
