"""What the unchanged nightly command does to a dataset of another release, model or dictionary."""

import json
import shutil
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dastur
from dastur.errors import DasturError
from dastur.models import labelling
from dastur.models.folder import identify
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.reader import Reader
from dastur.storage.schema import SCHEMA

from .support import (
    annotate,
    command,
    job_for,
    labelled_rows,
    lines_of,
    parts,
    read_rows,
    run_phases,
    sentences,
    sentences_read,
    summaries,
    write_lines,
)

RELEASE = Path(__file__).parents[1] / "releases/0.1.0"
NIGHTLY = ("--id-field", "id", "--max-rejected", "0.5")
PLACE = ("source", "record", "doc_id", "sentence", "doc_start", "text")


def stored(name, out):
    return shutil.copytree(RELEASE / name, out)


def places(out):
    return [[row[name] for name in PLACE] for row in read_rows(out)]


def footers(out):
    return [json.loads(pq.read_metadata(x).metadata[b"dastur"]) for x in out.glob("*.parquet")]


def made_by(out, **model):
    """As if release 0.1.0 had made the stored dataset with another model."""
    [path], [footer] = out.glob("*.parquet"), footers(out)
    footer["model"] |= model
    table = pq.ParquetFile(path).read()
    pq.write_table(table.replace_schema_metadata({"dastur": json.dumps(footer)}), path)


def test_format_1_reads_as_it_is_with_the_new_fields_null():
    reader = Reader(RELEASE / "dataset")
    rows = pa.concat_tables(reader.map(lambda table: table, SCHEMA.names))
    [part] = (RELEASE / "dataset").glob("*.parquet")
    new = dict.fromkeys(["formal", "lexeme", "entity"])
    assert rows.schema == SCHEMA
    assert rows.to_pylist() == [
        row
        | dict.fromkeys(["language", "added", "space_before"])
        | {"words": [word | new for word in row["words"]]}
        for row in pq.ParquetFile(part).read().to_pylist()
    ]
    for name in ("language", "entity"):
        assert sum(reader.map(len, [name])) == 16


def test_an_upgrade_from_format_1_hides_no_lost_part(inbox, out, capsys):
    stored("dataset", out)
    with (out / "_sources.jsonl").open("a") as counts:
        counts.write('{"source": "file:///in/a/deleted/part.txt", "records": 3}\n')
    with pytest.raises(DasturError, match="is missing, with rows of file:///in/a/deleted"):
        Reader(out)
    assert [annotate(inbox, "-o", out) for _ in range(2)] == [1, 1]
    assert not (out / "_SUCCESS").exists()
    assert (command("repair", out)[0], annotate(inbox, "-o", out)) == (0, 0)
    assert len(sentences(out)) == 76


SECOND = RELEASE.with_name("0.2.0")
COMMANDS = {
    "dataset": ["texts", *NIGHTLY],
    "dataset-keep": ["news", "--keep=date,views", "--sentences=unwrap"],
    "dataset-dictionary": ["texts/library.txt", "--dictionary", SECOND / "terms.csv"],
    "dataset-merged": ["days", "--max-rejected=0.5"],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_format_2_reads_as_it_is(name):
    rows = pa.concat_tables(Reader(SECOND / name).map(lambda table: table, SCHEMA.names))
    new = dict.fromkeys(["added", "space_before"])
    assert rows.to_pylist() == [row | new for row in read_rows(SECOND / name)]
    assert dastur.read(SECOND / name).count_rows() == len(rows)


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("has_files", [True, False])
def test_the_nightly_command_upgrades_release_0_2_0(tmp_path, out, name, has_files):
    inputs, *options = COMMANDS[name]
    before = places(shutil.copytree(SECOND / name, out))
    rejects = [reject[:2] for reject in Reader(out).rejects()]
    source = SECOND / inputs if has_files else tmp_path / "gone"
    assert annotate(source, "-o", out, "--allow-empty", *options) == 0
    assert annotate(SECOND / inputs, "-o", fresh := tmp_path / "fresh", *options) == 0
    if has_files:
        assert labelled_rows(out) == labelled_rows(fresh)
    else:
        assert places(out) == before
        assert [row["meta"] for row in read_rows(out)] == [row["meta"] for row in read_rows(fresh)]
    assert [reject[:2] for reject in Reader(out).rejects()] == rejects
    assert {path.name for path in out.glob("_*.*")} == {"_sources.jsonl"}


def test_format_2_misses_a_lost_part_and_ignores_one_that_a_copy_brought_back(out):
    shutil.copytree(SECOND / "dataset-merged", out)
    shutil.copy(next(SECOND.glob("dataset/*.parquet")), out)
    assert len(sentences_read(out)) == 9
    (out / "part-1ec3b063e5bff621bf7fcc26.parquet").unlink()
    with pytest.raises(DasturError, match=r"part-1ec3b063e5bff621bf7fcc26\.parquet is missing"):
        Reader(out)


def test_stored_strings_take_their_types_when_the_files_are_gone(tmp_path, out, capsys):
    shutil.copytree(SECOND / "dataset-keep", out)
    nightly = (tmp_path / "gone", "-o", out, "--allow-empty", "--keep")
    assert annotate(*nightly, "date:int,views") == 1
    assert "do not fit their new types" in capsys.readouterr().err
    assert annotate(*nightly, "date:date,views:int") == 0
    values = {tuple(map(str, row["meta"].values())) for row in read_rows(out)}
    assert values == {("2026-12-24", "9"), ("2026-12-26", "1200"), ("2026-12-27", "None")}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("dataset", []),
        ("dataset", ["--layers", "pos,lemma,morphology,ezafe,tree,roles"]),
        ("dataset-open", []),
    ],
)
def test_the_nightly_command_upgrades_release_0_1_0(out, capsys, name, options):
    """The files are at another path than that release read them from, and double nothing."""
    nightly = (RELEASE / "texts", "-o", stored(name, out), *NIGHTLY, *options)
    assert annotate(*nightly, "--dry-run") == 0
    assert "Would upgrade the rows that were made with dastur 0.1.0" in capsys.readouterr().out
    assert annotate(*nightly) == 0
    assert f"Upgraded 2 files to dastur {dastur.__version__}" in capsys.readouterr().err

    fresh = out.with_name("fresh")
    annotate(RELEASE / "texts", "-o", fresh, *NIGHTLY, *options)
    assert labelled_rows(out) == labelled_rows(fresh)
    assert {(x["format_version"], x["release"]) for x in footers(out)} == {(3, dastur.__version__)}
    upgraded = parts(out)
    assert (annotate(*nightly), parts(out)) == (0, upgraded)


def test_rows_whose_files_are_gone_are_upgraded_from_their_text(inbox, out):
    before, rejects = places(stored("dataset", out)), [*Reader(out).rejects()]
    assert annotate(inbox, "-o", out) == 0
    assert [place for place in places(out) if "/tmp/corpus/" in place[0]] == before
    assert [*Reader(out).rejects()] == rejects
    query = f"select count(*), count(language) from '{out}/*.parquet'"
    assert duckdb.sql(query).fetchall() == [(76, 76)]

    assert annotate(inbox, RELEASE / "texts", "-o", out, *NIGHTLY) == 0
    assert annotate(inbox, RELEASE / "texts", "-o", fresh := out.with_name("fresh"), *NIGHTLY) == 0
    assert (places(out), summaries(out)[-1]["files_moved"]) == (places(fresh), 2)


@pytest.mark.parametrize("mode", ["lines", "unwrap", "none"])
def test_stored_text_gives_just_what_a_fresh_run_would(tmp_path, out, mode):
    text = "  عنوان بی نقطه\r\n\r\nباران آمد.  هوا\nسرد شد.\r\nفصل دوم\nبرف بارید. \u200f او رفت.\n"
    gone = write_lines(tmp_path / "gone.jsonl", ["", {"id": "x", "text": text, "year": 1399}, ""])
    options = ("--sentences", mode, "--keep", "year:int", "--allow-empty", "--overwrite")
    annotate(gone, "-o", fresh := tmp_path / "fresh", *options)
    annotate(gone, "-o", out, *options, "--layers", "pos")
    gone.unlink()
    for layers in (["--layers=ezafe"], []):
        assert annotate(gone, "-o", out, *options, *layers) == 0
    assert labelled_rows(out) == labelled_rows(fresh)
    assert "".join(row["space_before"] + row["text"] for row in read_rows(out)) == text.rstrip()
    assert Dataset(out).manifest().sources[f"file://{gone}"].records == 3


def test_a_users_own_model_is_not_taken_for_the_bundled_one_of_its_name(inbox, out, capsys):
    made_by(stored("dataset", out), name="fast", digest="0123456789abcdef")
    assert annotate(inbox, "-o", out) == 1
    assert "--overwrite" in capsys.readouterr().err


def test_a_users_own_model_is_known_again_after_an_upgrade(inbox, out):
    made_by(stored("dataset", out), name="mle", digest="f087360a299cebfa")  # As 0.1.0 gives it.
    assert annotate(inbox, "-o", out, "--model", RELEASE / "models/hmm") == 1
    assert annotate(inbox, "-o", out, "--model", RELEASE / "models/mle") == 0
    assert {x["model"]["digest"] for x in footers(out)} == {identify(RELEASE / "models/mle").digest}


def test_the_annotation_version_and_not_the_release_says_when_to_upgrade(inbox, out, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(labelling, "ANNOTATION_VERSION", 0)
        run_phases(job_for(inbox, "-o", out, annotation_version=0))
    assert run_phases(job_for(inbox, "-o", out)).files_upgraded == 3
    assert run_phases(job_for(inbox, "-o", out, release="10.0.0")).files_upgraded == 0
    with pytest.raises(DasturError, match="whose labels are newer"):
        run_phases(job_for(inbox, "-o", out, annotation_version=0))
    assert sentences(out) == lines_of(inbox)


def test_a_worker_of_another_version_annotates_nothing(inbox, out):
    with pytest.raises(DasturError, match="another dastur"):
        run_phases(job_for(inbox, "-o", out, annotation_version=-1))
    assert sentences_read(out) == []


def test_a_changed_dictionary_updates_every_row(tmp_path, inbox, out):
    def lemmas():
        words = (word for row in read_rows(out) for word in row["words"])
        return {word["lemma"] for word in words if word["form"] == "راننده"}

    expected, terms = lines_of(inbox), tmp_path / "terms.csv"
    annotate(inbox, "-o", out)
    (inbox / "0.txt").unlink()
    for lemma in ("شوفر", "رانندگی"):
        terms.write_text(f"form,lemma\nراننده,{lemma}\n")
        assert annotate(inbox, "-o", out, "--dictionary", terms) == 0
        assert (lemmas(), sentences(out)) == ({lemma}, expected)
    annotate(inbox, "-o", out, "--dictionary", terms)
    assert summaries(out)[-1]["added"]["documents"] == 0
    assert (annotate(inbox, "-o", out), lemmas()) == (1, {"رانندگی"})
    assert (annotate(inbox, "-o", out, "--overwrite"), lemmas()) == (0, {"راننده"})
