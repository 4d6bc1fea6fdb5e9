"""What the command makes of good and bad input."""

import base64
import gzip
import json
import subprocess
import sys
from datetime import datetime

import duckdb
import pyarrow.parquet as pq
import pytest

import dastur
from dastur.cli import main
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.reader import Reader
from dastur.storage.schema import dataset_schema

from .support import (
    annotate,
    finish,
    lines_of,
    read_rows,
    running,
    sentences,
    summaries,
    write_lines,
)


def test_a_local_run_gives_the_rows_of_the_python_call(tmp_path, out):
    texts = ["باران آمد. هوا سرد شد.", "", "کتاب تازهٔ او را خواندم."]
    records = [
        json.dumps({"id": f"n{n}", "text": text, "year": 1399}) for n, text in enumerate(texts)
    ]
    path = tmp_path / "اخبار [۱].jsonl.gz"
    path.write_bytes(gzip.compress("\n".join(records).encode()))
    with running(path, "-o", out, "--keep", "year") as process:
        status, log = finish(process)

    assert (status, len(log.splitlines())) == (0, 1), log
    assert "Annotated 2 documents (3 sentences" in log
    assert "and 1 blank record." in log
    inherited = {"source": f"file://{path}", "meta": {"year": "1399"}}
    inherited["added"] = datetime.fromisoformat(summaries(out)[0]["started"])
    assert read_rows(out) == [
        row | inherited | {"doc_id": f"n{row['record']}"}
        for row in dastur.load().annotate(texts).to_pylist()
    ]
    assert pq.read_table(out).schema == dataset_schema({"year": "string"})
    assert duckdb.sql(f"select count(*) from '{out}/*.parquet'").fetchall() == [(3,)]
    assert (out / "_SUCCESS").exists()


def test_the_launcher_leaves_torch_and_beam_to_the_workers(inbox, out):
    script = (
        f"import sys, dastur.cli; dastur.cli.main(['annotate', '{inbox}', '-o', '{out}']);"
        "print(*{'torch', 'apache_beam'} & set(sys.modules), end='');"
        "import dastur.pipelines.graph;"
        "print(*{'torch', 'apache_beam.ml.inference'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == ""
    assert sentences(out) == lines_of(inbox)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "No file matches"),
        (["--modle", "x"], "Neither dastur nor Beam has the option --modle"),
        (["--num_workers", "many"], "invalid int value"),
        (["--runner", "NoSuchRunner"], "NoSuchRunner"),
        (["--direct_num_workers", "2"], "Use --workers"),
        (["--model", "."], "is not a model"),
        (["--layers", "pos,colour"], "no layer 'colour'"),
        (["--encoding", "farsi"], "no encoding 'farsi'"),
    ],
)
def test_a_mistake_gives_one_line_and_no_output(inbox, out, capsys, arguments, message):
    assert main(["annotate", str(inbox), *arguments, "-o", str(out)]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not out.exists()


def test_a_bad_record_is_set_aside_and_a_retry_still_fails(tmp_path, out):
    path = tmp_path / "a.jsonl"
    path.write_bytes('{"text": "باران آمد."}\n\n{"text": \n'.encode())
    assert [annotate(path, "-o", out) for _ in range(2)] == [3, 3]
    assert not (out / "_SUCCESS").exists()
    assert sentences(out) == [("a.jsonl", 0, "باران آمد.")]
    [reject] = [json.loads(file.read_text()) for file in out.glob("_rejects/*")]
    assert (reject["source"], reject["record"]) == (f"file://{path}", 2)
    assert (base64.b64decode(reject["bytes"]), reject["reason"][:8]) == (b'{"text": ', "not JSON")
    assert json.loads((out / "_sources.jsonl").read_text())["records"] == 3
    assert annotate(path, "-o", out, "--max-rejected", "0.5") == 0


def test_an_unreadable_file_fails_the_run_but_not_the_other_files(inbox, out, capsys):
    expected = lines_of(inbox)
    (inbox / "old.txt").write_bytes("سلام".encode("cp1256"))
    (inbox / "report.pdf").write_bytes(b"PK")
    assert annotate(inbox, "-o", out) == 1
    log = capsys.readouterr().err
    assert "old.txt is not UTF-8" in log
    assert "report.pdf: save it as" in log
    assert sentences(out) == expected
    assert summaries(out)[-1]["files_failed"] == [f"file://{inbox}/old.txt"]
    assert not Dataset(out).is_complete()


def test_a_dataset_with_no_rows_still_opens(tmp_path, out):
    assert annotate(tmp_path / "*.txt", "-o", out, "--allow-empty") == 0
    assert duckdb.sql(f"select count(text) from '{out}/*.parquet'").fetchall() == [(0,)]
    assert Reader(out).layers == list(dastur.LAYERS)


def test_a_dry_run_lists_the_work_and_does_none(inbox, out, capsys):
    annotate(inbox, "-o", out)
    (inbox / "0.txt").write_text("باران آمد.")
    (inbox / "1.txt").rename(inbox / "3.txt")
    before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    assert annotate(inbox, "-o", out, "--dry-run", "--prune") == 0
    *actions, total = capsys.readouterr().out.replace(f"file://{inbox}/", "").splitlines()
    assert actions == ["replace\t0.txt", "add\t3.txt", "prune\t1.txt"]
    assert total.startswith("Would read 2 files")
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == before


def test_the_summary_counts_sentences_by_language(tmp_path, out, capsys):
    (path := tmp_path / "a.txt").write_text(
        "باران آمد. هوا سرد شد.\nThe committee will publish its report at the end of the week.\n"
    )
    annotate(path, "-o", out)
    assert summaries(out)[-1]["languages"] == {"fa": 2, "en": 1}
    assert "Sentences by language: fa 2, en 1." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("lines", "options", "cause", "sample"),
    [
        (["باران آمد و هوا سرد شد."] * 3, ["--encoding=cp1256"], "drop --encoding", "ط¨ط§ط±ط§ظ†"),
        (["The committee will publish its report on Friday."], [], "no Persian", "The committee"),
        (["1399", "https://example.org/a"], [], "--text-field", "1399"),
        (["", " "], [], "gives no text", ""),
    ],
)
def test_a_file_with_no_persian_is_named_with_a_sample_and_a_cause(
    inbox, out, capsys, lines, options, cause, sample
):
    annotate(inbox, "-o", out)
    assert summaries(out)[-1]["files_doubtful"] == {}
    assert annotate(path := write_lines(inbox / "odd.txt", lines), "-o", out, *options) == 0
    [(name, doubt)] = summaries(out)[-1]["files_doubtful"].items()
    assert (name, cause in doubt["cause"]) == (f"file://{path}", True)
    assert doubt.get("sample", "").startswith(sample)
    [warning] = (line for line in capsys.readouterr().err.splitlines() if "WARNING" in line)
    assert all(words in warning for words in ("odd.txt", cause, sample))


def test_names_from_files_reach_the_log_escaped(inbox, out, capsys):
    (inbox / "a\x1b[2J\nERROR.pdf").touch()
    write_lines(inbox / "b\u202e.txt", ["Red \x1b[31m is the colour of this whole line."])
    annotate(inbox, "-o", out, "--dry-run")
    annotate(inbox, "-o", out)
    for stream in capsys.readouterr():
        assert not {"\x1b", "\u202e"} & {*stream}
        assert "a\\x1b[2J\\nERROR.pdf" in stream
