"""Every command on what release 0.1.0 stored, as it is and half-way through an upgrade."""

import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from .support import ARABIC, NAMES, SPOKEN, json_lines, publish
from .test_export import validate

OLD = Path(__file__).parents[1] / "releases/0.1.0/dataset"
OLD_ROWS = pq.read_table(next(OLD.glob("*.parquet"))).to_pylist()
OLD_WORDS = sum(len(row["words"]) for row in OLD_ROWS)


@pytest.fixture
def half_upgraded(tmp_path):
    return publish(shutil.copytree(OLD, tmp_path / "out"), {"a": [[NAMES, ARABIC, SPOKEN]]})


@pytest.fixture(params=["old", "half upgraded"])
def either(request):
    return OLD if request.param == "old" else request.getfixturevalue("half_upgraded")


def test_the_new_fields_are_null(either, dastur):
    sql = """
        select count(*) n, count(formal) + count(entity) + count(language) + count(lexeme) filled
        from words where source <> 'a'
    """
    [counts] = json_lines(dastur("query", either, sql, "--format=jsonl"))
    assert counts == {"n": OLD_WORDS, "filled": 0}
    assert len(json_lines(dastur("query", either, "from sentences", "--format=jsonl"))) >= len(
        OLD_ROWS
    )


def test_search_takes_old_rows_for_persian(either, dastur):
    pattern = "[upos=NOUN]{2} [] [lemma=کردن]"
    [row] = json_lines(dastur("search", either, pattern, "--language=fa", "--format=jsonl"))
    assert row["match"] == "سازمان هواشناسی اعلام کرد"


def test_every_export_and_the_report(either, dastur, tmp_path):
    assert validate(dastur("export", either, "--format=conllu"), tmp_path)
    assert "اعلام|اعلام|NOUN" in dastur("export", either, "--format=factored")
    assert "سازمان هواشناسی اعلام کرد که" in dastur("export", either, "--format=text")
    documents = json_lines(dastur("export", either, "--format=bulk"))[1::2]
    [rain] = [document for document in documents if document["doc_id"] == "rain"]
    assert "باران" in rain["terms"].split()
    assert "Parts of speech" in dastur("report", either)


def test_a_field_that_no_row_has_is_refused(dastur):
    assert "without the layer entities" in dastur("search", OLD, "[entity=PER]", fails=True)
    assert "without the layer formal" in dastur(
        "export", OLD, "--format=text", "--formal", fails=True
    )


def test_a_field_that_some_rows_have_is_used_where_it_is(half_upgraded, dastur):
    assert "علی رضایی" in dastur("search", half_upgraded, "[entity=PER]+")
    lines = dastur("export", half_upgraded, "--format=text", "--formal").splitlines()
    assert len(lines) == len(OLD_ROWS) + 3
    assert "کتاب را می‌خواند" in lines
