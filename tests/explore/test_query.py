import csv
import io
import signal
import sys
from functools import partial

import duckdb
import psutil
import pyarrow.parquet as pq
import pytest

from ..pipelines.support import PATIENCE_SECONDS, wait_for
from .support import json_lines, plain, publish, sentence


@pytest.fixture
def ask(out, dastur):
    def rows(sql):
        return [
            tuple(row.values()) for row in json_lines(dastur("query", out, sql, "--format=jsonl"))
        ]

    return rows


def test_a_word_has_its_heads_lemma(ask):
    sql = "select lemma, head_lemma from words where role = 'object' or lemma = 'رفت' order by 1"
    assert ask(sql) == [("خبر", "کرد"), ("رفت", None), ("کتاب", "خواند")]


def test_a_stored_lexeme_is_given_as_it_is(tmp_path, dastur):
    row = sentence("داد", "داد = = VERB 0 root", lexeme={1: "از دست داد"})
    assert "از دست داد" in dastur(
        "query", publish(tmp_path, {"a": [[row]]}), "select lexeme from words"
    )


def test_names_and_languages(mixed, dastur):
    def ask(sql):
        return [(*x.values(),) for x in json_lines(dastur("query", mixed, sql, "--format=jsonl"))]

    assert ask("select id, name, label from entities where sentence = 1 order by id") == [
        (1, "علی رضایی", "PER"),
        (4, "مکه", "LOC"),
        (7, "تهران", "LOC"),
    ]
    assert ask("select count(*) from entities") == [(6,)]
    sql = "select language, count(*), count(entity) from words group by 1 order by 1"
    assert ask(sql) == [("ar", 8, 0), ("fa", 19, 8)]


def test_rejects(ask):
    assert ask("from rejects") == [("file:///in/a.txt", 2, "not JSON", "{bad\\xff")]


@pytest.mark.parametrize(
    "sql",
    [
        "select count(*) from words",
        "select norm from words where upos = 'NOUN' and id > 1 and not ezafe",
        "select id from words where role is null or lemma in ('را', 'upos')",
        "select id from words where role <> 'verb' and confidence = 0.9",
        "select id from words where role not in ('verb', 'subject') and norm like 'ک%'",
        "select distinct source, meta['year'] from words",
        "select a.norm, b.norm from words a, words b where a.doc_id = b.doc_id and a.head = b.id",
        "select s.text from sentences s join words using (source, record, sentence) where clitic",
        "select len(words), words[1].norm from sentences where record = 0",
        "select start_char from words order by start_char desc limit 2",
    ],
)
def test_the_views_agree_with_duckdbs_own_reader(out, ask, sql):
    with duckdb.connect() as connection:
        connection.register("sentences", pq.read_table(next(out.glob("*.parquet"))))
        connection.sql(
            "create view words as select *, unnest(words, max_depth := 2) from sentences"
        )
        expected = connection.sql(sql).fetchall()
    assert expected
    assert sorted(ask(sql), key=repr) == sorted(expected, key=repr)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select '\udcff'", "not UTF-8"),
        ("selec 1", 'syntax error at or near "selec"'),
        ("select lema from words", '"lema" not found'),
        ("from wrds", 'Did you mean "words"?'),
        ("select norm::int from words", "Could not convert"),
        (" ", "The query is empty"),
        ("install './missing.duckdb_extension'", "cannot install or load extensions"),
    ],
)
def test_a_mistake_is_one_line(out, dastur, sql, message):
    assert message in dastur("query", out, sql, fails=True)


def test_extensions_are_not_fetched_on_demand(ask):
    assert ask("select distinct value from duckdb_settings() where name like 'auto%known%'") == [
        ("false",)
    ]


def test_json_has_plain_values(ask):
    sql = "select sum(id), max(confidence), 'nan'::double, any_value(meta), 1 a, 2 a from words"
    assert ask(sql) == [(15 + 36 + 10 + 28, 0.9, None, {"year": "1402"}, 1, 2)]


def test_csv_keeps_persian_and_runs_nothing_as_a_formula(tmp_path, dastur):
    formulas = ["=1+1", "+1", "-1", "@A1", "\t=1", " =1"]
    harmless = ["کتاب", 'a;=1,"b"\nc']
    out = publish(tmp_path / "out", {"a": [[plain(*formulas, *harmless)]]})
    dastur("query", out, 'select form as "=x", -id from words', "-o", tmp_path / "rows.csv")
    content = (tmp_path / "rows.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert header[0] == "'=x"
    assert [row[0] for row in rows] == [f"'{text}" for text in formulas] + harmless
    assert rows[0][1] == "-1"


def test_a_table_has_every_row_and_no_control_characters(tmp_path, dastur):
    out = publish(tmp_path, {"a": [[plain("\x1b[2J\u202e\n")]]})
    table = dastur("query", out, "select form from words, range(15000)")
    assert table.count("\\x1b[2J\\u202e\\n\n") == 15000


def test_a_table_lines_up_whatever_the_width_of_its_letters(out, dastur):
    sql = "from (values ('می‌رود', 5, null), ('中文', 1000, 0.5)) rows(word, n, x)"
    assert dastur("query", out, sql).splitlines() == [
        "word      n    x",
        "-----  ----  ---",
        "می‌رود     5",
        "中文   1000  0.5",
        "",
    ]


def test_json_keeps_any_text(tmp_path, dastur):
    forms = ['"', "\\", "a\nb\x00", "کتاب\u2028", "😀"]
    out = publish(tmp_path, {"a": [[plain(*forms)]]})
    rows = json_lines(dastur("query", out, 'select form as "\\" from words', "--format=jsonl"))
    assert rows == [{"\\": form} for form in forms]


def test_parquet(out, tmp_path, dastur):
    dastur("query", out, "select norm, id from words where clitic", "-o", tmp_path / "r.parquet")
    assert pq.read_table(tmp_path / "r.parquet").to_pydict() == {"norm": ["اش", "ش"], "id": [6, 2]}


@pytest.mark.parametrize(
    "command",
    [
        ("query", "select 1", "--format=csv", "-o"),
        ("search", "[]", "--format=csv", "-o"),
        ("export", "--format=text", "-o"),
        ("export", "--format=bulk", "--mapping"),
        ("report", "-o"),
    ],
)
def test_no_output_is_written_over_or_among_the_parts(out, mixed, tmp_path, dastur, command):
    [part], [other] = (dataset.glob("*.parquet") for dataset in (out, mixed))
    (tmp_path / "link.csv").symlink_to(part)
    (tmp_path / "folder").symlink_to(out)
    before = part.read_bytes(), other.read_bytes()
    targets = [part, other, out / "r.parquet", out / "_SUCCESS", out / "_rejects/r.jsonl"]
    for target in [*targets, tmp_path / "link.csv", tmp_path / "folder" / part.name]:
        error = dastur(command[0], out, *command[1:], target, fails=True)
        assert "would pass for a part" in error
    assert (part.read_bytes(), other.read_bytes()) == before


def test_ctrl_c_stops_a_query_that_would_run_for_hours(out, tmp_path):
    started = tmp_path / "started.csv"
    sql = f"copy (select 1) to '{started}'; select sum(range % id) from words, range(1e12::int8)"
    command = [sys.executable, "-m", "dastur", "query", out, sql]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(command, preexec_fn=listen) as process:
        try:
            wait_for(started.exists)
            before = process.cpu_times().user
            wait_for(lambda: process.cpu_times().user > before + 0.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE_SECONDS) == 130
        finally:
            if process.poll() is None:
                process.kill()
