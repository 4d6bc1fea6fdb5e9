import gzip
import hashlib
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dastur.storage.folder import Folder
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.sources import list_sources
from dastur.storage.inputs.splits import read_split
from dastur.storage.inputs.staging import group_files, stage_files
from dastur.storage.inputs.tally import Tally, text_key

OPTIONS = ReadOptions()


def groups_of(inputs, split_size=None):
    files = list(list_sources([str(inputs)]).sources.values())
    return group_files(files, OPTIONS, split_size=split_size)


def stage(inputs, folder, split_size=None):
    return [stage_files(Folder.at(folder), each, OPTIONS) for each in groups_of(inputs, split_size)]


def splits_of(results):
    return [split for staged in results for split in staged.splits]


def records(folder, splits):
    tables = (read_split(Folder.at(folder), split).documents for split in splits)
    return sorted((row["record"], row["text"]) for table in tables for row in table.to_pylist())


def tally_of(path, split_size=None):
    results = stage(path, path.parent / "_staging", split_size)
    return sum((tally for staged in results for tally in staged.tallies.values()), Tally())


@settings(max_examples=60)
@given(lines=st.lists(st.text("ابپ ", max_size=9), max_size=25), size=st.integers(1, 60))
def test_pieces_account_for_every_record_once(tmp_path_factory, lines, size):
    folder = tmp_path_factory.mktemp("staging")
    path = folder / "a.txt.gz"
    path.write_bytes(gzip.compress("".join(f"{line}\n" for line in lines).encode()))
    splits = splits_of(stage(path, folder, size))
    assert records(folder, splits) == [(n, line) for n, line in enumerate(lines) if line.strip()]
    pieces = sorted(piece for split in splits for _, piece in split.pieces)
    assert [n for each in pieces for n in range(each.start, each.stop)] == [*range(len(lines))]


@pytest.mark.parametrize(("files", "lines"), [(1, 1000), (100, 10)])
def test_splits_are_about_the_split_size_whatever_the_size_of_the_files(tmp_path, files, lines):
    (tmp_path / "in").mkdir()
    for index in range(files):
        (tmp_path / f"in/{index}.txt").write_text("123456789\n" * lines)
    splits = splits_of(stage(tmp_path / "in", tmp_path, 2000))
    assert [len(records(tmp_path, [split])) for split in splits] == [200] * 5


def test_a_file_that_fails_late_gives_no_split(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress((b"123456789" * 9 + b"\n") * 40_000)[:-4])
    assert splits_of(stage(tmp_path / "a.txt.gz", tmp_path / "staging", 500_000)) == []
    assert Folder.at(tmp_path / "staging").names()


def test_a_file_that_changed_since_it_was_listed_is_read_as_it_is_now(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("کهنه\n")
    [group] = groups_of(path)
    path.write_text("تازه\nتازه‌تر\n")
    staged = stage_files(Folder.at(tmp_path), group, OPTIONS)
    assert records(tmp_path, staged.splits) == [(0, "تازه"), (1, "تازه‌تر")]
    assert [*staged.files.values()] == [group.files[0].refreshed()]


def test_a_parquet_file_is_shared_out_by_row_group_and_known_all_the_same(tmp_path):
    texts = [f"سطر {number}" for number in range(400)]
    pq.write_table(pa.table({"text": texts}), path := tmp_path / "a.parquet", row_group_size=50)
    results = stage(path, tmp_path, split_size=300)
    assert len(results) > 2
    assert records(tmp_path, splits_of(results)) == [*enumerate(texts)]
    assert tally_of(path, split_size=300) == tally_of(path)


def test_no_range_is_taken_from_a_file_that_has_changed(tmp_path):
    table = pa.table({"text": [f"سطر {number}" for number in range(400)]})
    pq.write_table(table, path := tmp_path / "a.parquet", row_group_size=50)
    group = groups_of(path, split_size=300)[1]
    pq.write_table(table[1:], path, row_group_size=50)
    staged = stage_files(Folder.at(tmp_path), group, OPTIONS)
    assert (staged.splits, len(staged.failed)) == ([], 1)


def test_a_file_is_known_by_its_records(tmp_path):
    def tally(name, *records):
        content = "".join(f"{json.dumps(record)}\n" for record in records).encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if ".gz" in name else content)
        return tally_of(tmp_path / name)

    first, second = {"id": "1", "text": "باران آمد. برف آمد."}, {"text": "هوا سرد شد."}
    known = tally("a.jsonl", first, second)
    assert tally("b.jsonl.gz", first | {"unread": 1}, second).digest == known.digest
    spaced = first | {"text": "باران آمد.\r\nبرف آمد."}
    for others in ([second, first], [first], [first | {"id": "2"}, second], [spaced, second]):
        assert tally("a.jsonl", *others).digest != known.digest


def test_a_texts_key_ignores_the_kind_of_space_but_not_a_half_space():
    assert text_key("\u200fباران آمد.\r\n\u200c برف آمد. ") == text_key("باران آمد. برف آمد.")
    assert len({*map(text_key, ["کتاب‌ها", "کتاب ها", "کتابها"])}) == 3


def test_stored_digests_depend_on_nothing_but_the_records(tmp_path):
    """Datasets hold these, so a change here would annotate them all again or miss their moves."""

    def number(text):
        return int(hashlib.sha256(f'[0,"7",[]]{text}'.encode()).hexdigest(), 16)

    (path := tmp_path / "a.jsonl").write_text('{"id": "7", "text": "باران آمد."}\n')
    tally = tally_of(path)
    assert tally.digest == f"{number('باران آمد.') + 1:064x}"[32:]
