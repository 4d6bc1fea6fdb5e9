import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dastur.storage.dataset.manifest import Coverage
from dastur.storage.folder import Folder
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.sources import list_sources
from dastur.storage.inputs.splits import read_split
from dastur.storage.inputs.staging import Pending, Stager, make_batches


def stage(inputs, folder, split_size, held=None, **options):
    """The segments and documents of each split."""
    stager = Stager(Folder.at(folder), ReadOptions(**options))
    files = [Pending(source, held) for source in list_sources([str(inputs)]).sources.values()]
    batches = [stager.stage(batch) for batch in make_batches(files, split_size=split_size)]
    return [read_split(stager.folder, split) for batch in batches for split in batch.splits]


def records(contents):
    rows = [row for content in contents for row in content.documents.to_pylist()]
    return sorted((row["record"], row["text"]) for row in rows)


def coverage(contents):
    segments = [segment for content in contents for segment in content.segments]
    return Coverage(sorted(segments, key=lambda segment: segment.start))


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    lines=st.lists(st.text("ابپ ", max_size=9), max_size=25),
    sizes=st.tuples(st.integers(1, 60), st.integers(1, 60)),
    random=st.randoms(),
)
def test_records_are_never_cut_or_doubled_even_when_resumed_at_another_size(
    tmp_path_factory, lines, sizes, random
):
    folder = tmp_path_factory.mktemp("staging")
    path = folder / "a.txt.gz"
    path.write_bytes(gzip.compress("".join(f"{line}\n" for line in lines).encode()))
    finished = [content for content in stage(path, folder, sizes[0]) if random.random() < 0.5]
    contents = finished + stage(path, folder, sizes[1], coverage(finished))
    assert records(contents) == [(n, line) for n, line in enumerate(lines) if line.strip()]
    assert coverage(contents).records == len(lines)


@pytest.mark.parametrize(("files", "lines"), [(1, 1000), (100, 10)])
def test_splits_are_about_the_split_size_whatever_the_size_of_the_files(tmp_path, files, lines):
    (tmp_path / "in").mkdir()
    for index in range(files):
        (tmp_path / f"in/{index}.txt").write_text("123456789\n" * lines)
    contents = stage(tmp_path / "in", tmp_path, 2000)
    assert [len(content.documents) for content in contents] == [200] * 5


def test_a_file_that_fails_late_gives_no_split(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"123456789\n" * 300_000)[:-4])
    assert stage(tmp_path / "a.txt.gz", tmp_path / "staging", 500_000) == []
    assert Folder.at(tmp_path / "staging").names()


def test_a_file_that_changed_since_it_was_listed_is_read_as_it_is_now(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("کهنه\n")
    [listed] = list_sources([str(path)]).sources.values()
    path.write_text("تازه\nتازه‌تر\n")
    stager = Stager(Folder.at(tmp_path), ReadOptions())
    [split] = stager.stage(*make_batches([Pending(listed)])).splits
    content = read_split(stager.folder, split)
    assert records([content]) == [(0, "تازه"), (1, "تازه‌تر")]
    assert coverage([content]).version == stager.version_of(listed.refreshed())
