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
from dastur.models.folder import identify
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.reader import Reader
from dastur.storage.schema import SCHEMA

from .support import (
    annotate,
    job_for,
    lines_of,
    parts,
    read_rows,
    run_phases,
    sentences,
    sentences_read,
    summaries,
)

RELEASE = Path(__file__).parents[1] / "releases/0.1.0"
NIGHTLY = ("--id-field", "id", "--max-rejected", "0.5")
PLACE = ("source", "record", "doc_id", "sentence", "doc_start", "text", "meta")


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
        row | {"language": None, "words": [word | new for word in row["words"]]}
        for row in pq.ParquetFile(part).read().to_pylist()
    ]
    for name in ("language", "entity"):
        assert sum(reader.map(len, [name])) == 16


def test_a_missing_part_of_format_1_is_noticed(out):
    stored("dataset", out)
    with (out / "_sources.jsonl").open("a") as counts:
        counts.write('{"source": "file:///in/a/deleted/part.txt", "records": 3}\n')
    with pytest.raises(DasturError, match="is missing, with rows of file:///in/a/deleted"):
        Reader(out)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("dataset", []),
        ("dataset", ["--layers", "pos,lemma,morphology,ezafe,tree,roles"]),
        ("dataset-open", ["--model", "open"]),
    ],
)
def test_the_nightly_command_upgrades_release_0_1_0(out, capsys, name, options):
    """The files are at another path than that release read them from, and double nothing."""
    command = (RELEASE / "texts", "-o", stored(name, out), *NIGHTLY, *options)
    assert annotate(*command, "--dry-run") == 0
    assert "Would upgrade the rows that were made with dastur 0.1.0" in capsys.readouterr().out
    assert annotate(*command) == 0
    assert f"Upgraded 2 files to dastur {dastur.__version__}" in capsys.readouterr().err

    fresh = out.with_name("fresh")
    annotate(RELEASE / "texts", "-o", fresh, *NIGHTLY, *options)
    assert read_rows(out) == read_rows(fresh)
    assert {(x["format_version"], x["release"]) for x in footers(out)} == {(2, dastur.__version__)}
    upgraded = parts(out)
    assert (annotate(*command), parts(out)) == (0, upgraded)


def test_rows_whose_files_are_gone_are_upgraded_from_their_text(inbox, out):
    before, rejects = places(stored("dataset", out)), [*Dataset(out).rejects()]
    assert annotate(inbox, "-o", out) == 0
    assert [place for place in places(out) if "/tmp/corpus/" in place[0]] == before
    assert [*Dataset(out).rejects()] == rejects
    query = f"select count(*), count(language) from '{out}/*.parquet'"
    assert duckdb.sql(query).fetchall() == [(76, 76)]

    assert annotate(inbox, RELEASE / "texts", "-o", out, *NIGHTLY) == 0
    assert annotate(inbox, RELEASE / "texts", "-o", fresh := out.with_name("fresh"), *NIGHTLY) == 0
    assert (places(out), summaries(out)[-1]["files_moved"]) == (places(fresh), 2)


@pytest.mark.parametrize("mode", ["lines", "unwrap", "none"])
def test_stored_text_gives_the_same_sentences_at_the_same_offsets(tmp_path, inbox, out, mode):
    text = "  عنوان بی نقطه\r\n\r\nباران آمد.  هوا\nسرد شد. برف بارید.\u200f\n"
    gone = tmp_path / "gone.jsonl"
    gone.write_text("\n" + json.dumps({"id": "x", "text": text, "year": 1399}) + "\n\n")
    annotate(gone, "-o", out, "--sentences", mode, "--keep", "year", "--layers", "pos")
    before = places(out)
    gone.unlink()
    assert annotate(inbox, "-o", out, "--overwrite") == 0
    assert places(out)[: len(before)] == before
    assert read_rows(out)[0]["words"][0]["lemma"]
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


def test_changed_rules_are_an_upgrade_and_a_newer_release_is_left_alone(inbox, out, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("dastur.transforms.labelling.rules_digest", lambda: "older")
        run_phases(job_for(inbox, "-o", out, rules="older"))
    assert run_phases(job_for(inbox, "-o", out)).files_upgraded == 3
    assert run_phases(job_for(inbox, "-o", out, release="10.0.0")).files_upgraded == 3
    with pytest.raises(DasturError, match=r"made by dastur 10\.0\.0"):
        run_phases(job_for(inbox, "-o", out, release="9.0.0"))
    assert sentences(out) == lines_of(inbox)


def test_a_worker_with_other_rules_annotates_nothing(inbox, out):
    with pytest.raises(DasturError, match="another dastur"):
        run_phases(job_for(inbox, "-o", out, rules="the launcher's"))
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
