"""A file is known by its content, and only a whole listing may prune."""

import gzip
import os
import shutil

import pytest

from dastur.storage.dataset.dataset import Dataset
from dastur.storage.inputs import staging

from .support import annotate, job_for, lines_of, parts, read_rows, run_phases, sentences, summaries


@pytest.fixture
def expected(inbox, out):
    run_phases(job_for(inbox, "-o", out))
    return lines_of(inbox)


def test_a_touched_file_is_read_once_and_not_annotated(inbox, out, expected, monkeypatch):
    before = parts(out)
    os.utime(inbox / "0.txt", (1, 1))
    summary = run_phases(job_for(inbox, "-o", out))
    assert (summary.added.documents, summary.files_unchanged, parts(out)) == (0, 3, before)
    monkeypatch.setattr(staging, "read_records", None)
    assert run_phases(job_for(inbox, "-o", out)).exit_status == 0


@pytest.mark.parametrize("relocate", [os.rename, os.symlink, shutil.copytree])
def test_a_folder_at_a_new_path_doubles_nothing(tmp_path, inbox, out, expected, relocate):
    before = read_rows(out)
    relocate(inbox, elsewhere := tmp_path / "mount")
    summary = run_phases(job_for(elsewhere, "-o", out))
    assert (summary.added.documents, summary.files_moved, summary.files_unnamed) == (0, 3, 0)
    assert read_rows(out) == [
        row | {"source": row["source"].replace(str(inbox), str(elsewhere))} for row in before
    ]


@pytest.mark.parametrize("split_size", ["200", "1M"])
def test_a_file_that_moves_and_grows_doubles_nothing(tmp_path, inbox, out, expected, split_size):
    moved = inbox.rename(tmp_path / "moved")
    with (moved / "0.txt").open("a") as file:
        file.write("باران آمد.\n")
    summary = run_phases(job_for(moved, "-o", out, "--split-size", split_size))
    assert (summary.files_moved, summary.files_unnamed) == (3, 0)
    assert sentences(out) == lines_of(moved)


def test_a_namesake_that_lacks_a_record_replaces_nothing(tmp_path, inbox, out, expected):
    *shared, _ = (inbox / "0.txt").read_text().splitlines()
    (tomorrow := tmp_path / "tomorrow").mkdir()
    (tomorrow / "0.txt").write_text("\n".join([*shared, "باران آمد.", "برف بارید."]))
    run_phases(job_for(tomorrow, "-o", out))
    assert sorted(sentences(out)) == sorted([*expected, *lines_of(tomorrow)])


def test_rejects_follow_a_file_that_is_rotated_and_compressed(inbox, out):
    content = '"باران آمد."\n{\n'.encode()
    (inbox / "log.jsonl").write_bytes(content)
    annotate(inbox, "-o", out)
    (inbox / "log.jsonl").unlink()
    (inbox / "log.1.jsonl.gz").write_bytes(gzip.compress(content))
    annotate(inbox, "-o", out)
    assert sentences(out) == [*lines_of(inbox), ("log.1.jsonl.gz", 0, "باران آمد.")]
    assert [each.source for each in Dataset(out).rejects()] == [f"file://{inbox}/log.1.jsonl.gz"]


def test_two_equal_files_stay_two_sources_wherever_they_go(tmp_path, inbox, out, expected):
    shutil.copy(inbox / "0.txt", inbox / "twin.txt")
    run_phases(job_for(inbox, "-o", out))
    assert sentences(out) == lines_of(inbox)
    moved = inbox.rename(tmp_path / "moved")
    run_phases(job_for(moved, "-o", out))
    assert sentences(out) == (both := lines_of(moved))
    (moved / "twin.txt").unlink()
    os.utime(moved / "0.txt", (1, 1))
    run_phases(job_for(moved, "-o", out, release="9.0.0"))
    assert sentences(out) == both


def test_a_file_that_changes_back_gets_its_first_rows_again(inbox, out, expected):
    first = (inbox / "0.txt").read_text()
    for text in ("باران آمد.\n", first, ""):
        (inbox / "0.txt").write_text(text)
        run_phases(job_for(inbox, "-o", out))
        assert sentences(out) == lines_of(inbox)


@pytest.mark.parametrize("mishap", ["unmounted", "emptied", "misspelt"])
def test_an_input_with_no_files_prunes_nothing(tmp_path, inbox, out, expected, capsys, mishap):
    (other := tmp_path / "other.txt").write_text("باران آمد.\n")
    if mishap != "misspelt":
        shutil.rmtree(inbox)
    if mishap == "emptied":
        inbox.mkdir()
    named = tmp_path / "ni" if mishap == "misspelt" else inbox
    assert annotate(named, other, "-o", out, "--prune", "--allow-empty") == 0
    assert sentences(out) == [*expected, ("other.txt", 0, "باران آمد.")]
    assert "Pruned nothing" in capsys.readouterr().err
    assert summaries(out)[-1]["files_pruned"] == 0


def test_a_file_that_is_unreadable_at_its_new_path_is_not_pruned(tmp_path, inbox, out, expected):
    moved = inbox.rename(tmp_path / "moved")
    (moved / "0.txt").write_bytes("باران آمد.".encode("cp1256"))
    assert run_phases(job_for(moved, "-o", out, "--prune")).exit_status == 1
    assert sorted(sentences(out)) == expected


def test_a_link_that_leads_nowhere_keeps_its_rows(tmp_path, inbox, out):
    (target := tmp_path / "disk.txt").write_text("باران آمد.\n")
    (inbox / "link.txt").symlink_to(target)
    expected = lines_of(inbox)
    run_phases(job_for(inbox, "-o", out))
    target.unlink()
    run_phases(job_for(inbox, "-o", out, "--prune"))
    assert sentences(out) == expected
