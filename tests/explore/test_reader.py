import logging
import random
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dastur.explore.query import word_counts
from dastur.explore.results import belongs_to_dataset
from dastur.storage.dataset import scanner
from dastur.storage.dataset.dataset import Dataset, is_dataset
from dastur.storage.dataset.parts import PartWriter
from dastur.storage.dataset.reader import Reader
from dastur.storage.schema import SCHEMA

from .support import BOOKS, FINISHED, GOES, plain, publish


def read(location, names=SCHEMA.names, **options):
    tables = Reader(location).map(pa.Table.to_pylist, names, **options)
    return [row for rows in tables for row in rows]


@pytest.mark.parametrize("seed", range(4))
def test_rows_come_once_and_in_order_however_files_share_parts(tmp_path, seed, monkeypatch):
    monkeypatch.setattr(scanner, "TASK_WORDS", 10**seed)
    monkeypatch.setattr(scanner, "MAX_TASK_WORDS", 5 * 10**seed)
    chance = random.Random(seed)
    monkeypatch.setattr(PartWriter.__init__, "__defaults__", (3 + 4 * seed,))
    names = [f"file:///{n}.txt" for n in chance.sample(range(1000), 40)]
    for at in range(0, len(names), 8):
        sources = {
            name: [
                chance.choices([BOOKS, GOES, plain(name)], k=chance.randint(0, 3)) for _ in range(2)
            ]
            for name in sorted(names[at : at + 8])
        }
        publish(tmp_path, sources)

    def place(row):
        return row["source"], row["record"], row["sentence"]

    expected = sorted(pq.read_table(tmp_path).to_pylist(), key=place)
    assert read(tmp_path) == expected
    assert sorted(read(tmp_path, ordered=False), key=place) == expected


def test_files_that_alternate_between_parts_decode_each_row_group_once(tmp_path, monkeypatch):
    for part in range(20):
        publish(tmp_path, {f"{n:03}": [[BOOKS]] for n in range(part, 200, 20)})
    decoded, decode = [], pq.ParquetFile.read_row_group

    def counting(*arguments, **options):
        decoded.append(rows := decode(*arguments, **options))
        return rows

    monkeypatch.setattr(pq.ParquetFile, "read_row_group", counting)
    assert [row["source"] for row in read(tmp_path, ["source"])] == [f"{n:03}" for n in range(200)]
    assert len(decoded) == 20


def test_what_is_a_dataset_and_what_belongs_to_one(out, tmp_path):
    [part] = out.glob("*.parquet")
    places = (out, tmp_path, part, tmp_path / "nowhere")
    assert [is_dataset(str(place)) for place in places] == [True, False, False, False]
    for file in (part, out / "more.parquet", out / "_SUCCESS", out / "_rejects/a.jsonl"):
        assert belongs_to_dataset(str(file))
    for file in (out / "report.html", tmp_path / part.name, out / "exports/a.parquet"):
        assert not belongs_to_dataset(str(file))


def test_rows_that_an_interrupted_run_left_behind_are_not_read(tmp_path):
    publish(tmp_path, {"a": [[BOOKS]], "b": [[GOES]]})
    publish(tmp_path, {"a": [[FINISHED]]})
    assert [row["text"] for row in read(tmp_path)] == [FINISHED["text"], GOES["text"]]


def test_more_distinct_words_than_a_parquet_dictionary_holds(tmp_path):
    forms = [f"{n:0200}" for n in range(8000)]
    publish(tmp_path, {"a": [[plain(*forms[at : at + 100]) for at in range(0, 8000, 100)]]})
    assert [word["form"] for row in read(tmp_path, ["form"]) for word in row["words"]] == forms


def test_an_unfinished_dataset_is_read_with_a_warning(out, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("dastur"), "propagate", True)  # `annotate` turns it off.
    Dataset(out).take_ownership("another run")
    assert len(read(out)) == 4
    assert "may be incomplete" in caplog.text


def test_word_counts(out):
    counts = list(word_counts(out))
    assert ("را", "PART", False, 2) in counts
    assert ("دوست", "NOUN", True, 1) in counts
    assert sum(count for *_, count in counts) == 5 + 8 + 4 + 7


COMMANDS = [
    ["query", "select * from words", "--format=jsonl"],
    ["search", "[]", "--format=jsonl"],
    *(["export", f"--format={name}"] for name in ("conllu", "factored", "bulk", "text")),
]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_dataset_of_no_rows_gives_no_output(tmp_path, dastur, command):
    assert dastur(command[0], publish(tmp_path, {}), *command[1:]) == ""


@pytest.mark.parametrize("command", [*COMMANDS, ["report"]], ids=" ".join)
def test_a_dataset_of_no_layers_is_read(tmp_path, dastur, command):
    kept = ("id", "start_char", "end_char", "form", "norm", "clitic")
    bare = GOES | {"words": [{name: word[name] for name in kept} for word in GOES["words"]]}
    output = dastur(command[0], publish(tmp_path, {"a": [[bare]]}, layers=()), *command[1:])
    assert "دوست" in output
    assert "None" not in output


@pytest.mark.parametrize("command", [*COMMANDS, ["report"]], ids=" ".join)
def test_a_damaged_part_is_named_and_spoils_no_earlier_output(out, tmp_path, dastur, command):
    [part] = out.glob("*.parquet")
    content = part.read_bytes()
    end = len(content) - 8 - pq.read_metadata(part).serialized_size
    part.write_bytes(content[:4] + b"\xff" * (end - 4) + content[end:])
    (earlier := tmp_path / "earlier").write_text("kept")
    error = dastur(command[0], out, *command[1:], "-o", earlier, fails=True)
    assert error.startswith(f"dastur: Cannot read file://{part}")
    assert earlier.read_text() == "kept"
    assert {path.name for path in tmp_path.iterdir()} == {out.name, "earlier"}


def test_a_folder_that_is_no_dataset(tmp_path, dastur):
    assert "is not a dataset" in dastur("report", tmp_path, fails=True)


def test_a_damaged_list_of_sources_is_named(tmp_path, dastur):
    out = shutil.copytree(Path(__file__).parents[1] / "releases/0.1.0/dataset", tmp_path / "out")
    (out / "_sources.jsonl").write_text("{")
    assert "_sources.jsonl" in dastur("query", out, "from words", fails=True)
