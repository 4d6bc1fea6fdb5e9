"""A dataset in the tools that users have, by the recipes of docs/using.md."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow.dataset as ds
import pytest

import dastur
from dastur.pipelines.annotate import phases

from .support import annotate, command, job_for, require, write_lines
from .test_object_stores import minio, s3  # noqa: F401
from .test_phases import up_to_the_splits

PAGE = (Path(__file__).parents[2] / "docs/using.md").read_text()
KEPT = "--keep=year,date:date,at:timestamp,views:int,share:float,is_new:bool"
FIELDS = {"year": 1405, "date": "1405/10/05", "at": 1798279200, "views": 9, "share": 0.5}
RECORDS = [{"text": "باران آمد. علی رفت.", "is_new": True} | FIELDS, {"text": "علی خندید."}, "{"]


def recipe(language, words):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.S | re.M)
    [block] = (block for block in blocks if words in block)
    return block


@pytest.fixture(params=[[], [KEPT]], ids=["plain", "kept"])
def nightly(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = (write_lines(tmp_path / "a.jsonl", RECORDS), "-o", "out", "--max-rejected=0.5")
    assert annotate(*arguments, *request.param) == 0
    return *arguments, *request.param


def begin_another_run(nightly):
    """The folder then holds the first three rows twice."""
    write_lines(nightly[0], [*RECORDS, {"text": "باد وزید."}])
    _, [task] = up_to_the_splits(job := job_for(*nightly))
    phases.annotate_split(job, task)
    assert duckdb.sql("select count(*) from 'out/*.parquet'").fetchall() == [(7,)]


def test_duckdb_pandas_polars_and_hugging_face_load_it(nightly, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    assert duckdb.sql(recipe("sql", "'out/*.parquet'")).fetchall() == [("علی", 2), ("باران", 1)]
    exec(recipe("python", "pd.read_parquet"), names := {})
    assert (len(names["words"]), len(names["pd"].read_parquet("out"))) == (9, 3)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    exec(recipe("python", "load_dataset"), names)
    rows = ds.dataset("out").to_table().to_pylist()
    assert names["frame"].collect().to_dicts() == names["corpus"].to_list() == rows


def test_duckdb_polars_and_pyarrow_read_one_snapshot_during_a_run(nightly):
    begin_another_run(nightly)
    assert dastur.read("out").count_rows() == 3
    assert duckdb.sql(recipe("sql", "_manifests")).fetchall() == [(3,)]
    exec(recipe("python", "dastur.read"), names := {})
    assert len(names["frame"].collect()) == 3


@pytest.mark.servers
def test_spark_loads_it_and_reads_one_snapshot(nightly, tmp_path, capsys):
    require("java")
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    with builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as spark:
        names = {"spark": spark, "dastur": dastur}
        # Spark's process outlives a test, and keeps its first working directory.
        exec(recipe("python", "inline(words)").replace('"out"', f'"{tmp_path}/out"'), names)
        assert re.search(r"علی\|\s+2", capsys.readouterr().out)
        sentences = spark.read.parquet(f"{tmp_path}/out")
        if KEPT in nightly:
            assert sentences.where("meta['year'] = '1405' and meta['views'] < 10").count() == 2
        assert len(sentences.collect()) == 3
        begin_another_run(nightly)
        assert spark.read.parquet(*dastur.read("out").files).count() == 3


def test_the_queries_of_the_docs_run_with_and_without_kept_fields(nightly):
    queries = recipe("sql", "meta['year']").split(";")[:-1]
    results = [command("query", "out", sql) for sql in queries]
    assert [status for status, _ in results] == [0] * 3
    assert ("1405" in results[1][1]) == (KEPT in nightly)


def test_the_parts_alone_can_be_read(nightly):
    shutil.copytree("out", "parts", ignore=shutil.ignore_patterns("_*"))
    assert command("export", "parts", "--format=bulk") == command("export", "out", "--format=bulk")


def test_what_a_query_wrote_can_be_read_again(nightly):
    command("query", "out", "from sentences order by sentence desc", "-o", "some.parquet")
    for arguments in (
        ["export", "--format=bulk"],
        ["export", "--format=conllu"],
        ["search", "علی"],
    ):
        ours, again = (command(arguments[0], x, *arguments[1:]) for x in ("out", "some.parquet"))
        assert (ours, ours[0]) == (again, 0)
    command("query", "out", "from words", "-o", "words.parquet")
    assert command("report", "words.parquet")[0] == 1


@pytest.mark.servers
def test_a_half_read_bucket_lets_the_program_end(s3, inbox):  # noqa: F811
    assert annotate(inbox, "-o", "s3://corpus/out", "--split-size=100") == 0
    script = "import dastur; print(len(next(rows := dastur.read('s3://corpus/out').to_batches())))"
    for _ in range(3):
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
        assert (done.returncode, done.stderr, int(done.stdout) > 0) == (0, b"", True)
