"""What the command makes of good and bad input."""

import base64
import gzip
import json
import re
import subprocess
import sys

import duckdb
import pyarrow.parquet as pq
import pytest

import dastur
from dastur.cli import main
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.reader import Reader
from dastur.storage.schema import SCHEMA

from .support import (
    annotate,
    finish,
    lines_of,
    read_rows,
    running,
    sentences,
    summaries,
    write_corpus,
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
    inherited = {"source": f"file://{path}", "meta": [("year", "1399")]}
    assert read_rows(out) == [
        row | inherited | {"doc_id": f"n{row['record']}"}
        for row in dastur.load().annotate(texts).to_pylist()
    ]
    assert pq.read_table(out).schema == SCHEMA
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
    *actions, _, total = capsys.readouterr().out.replace(f"file://{inbox}/", "").splitlines()
    assert actions == ["replace\t0.txt", "add\t3.txt", "prune\t1.txt"]
    assert total.startswith("Would read 2 files")
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == before


def test_a_dry_run_estimates_the_words_and_bytes_of_a_run(tmp_path, out, capsys, monkeypatch):
    write_corpus(inbox := tmp_path / "in", files=40, lines=100)
    monkeypatch.setattr("dastur.pipelines.annotate.estimate.SAMPLE_CHARACTERS", 16_000)
    annotate(inbox, "-o", out, "--dry-run")
    found = re.search(r"sample: (.+) words, (.+) core-hours, (.+) MB", capsys.readouterr().out)
    words, hours, megabytes = (float(figure.replace(",", "")) for figure in found.groups())
    annotate(inbox, "-o", out)
    assert words == pytest.approx(summaries(out)[-1]["added"]["words"], rel=0.1)
    assert 0.2 < sum(path.stat().st_size for path in out.glob("*.parquet")) / megabytes / 1e6 < 2
    assert hours > 0


def test_the_summary_counts_sentences_by_language(tmp_path, out, capsys):
    (path := tmp_path / "a.txt").write_text(
        "باران آمد. هوا سرد شد.\nThe committee will publish its report at the end of the week.\n"
    )
    annotate(path, "-o", out)
    assert summaries(out)[-1]["languages"] == {"fa": 2, "en": 1}
    assert "Sentences by language: fa 2, en 1." in capsys.readouterr().err
