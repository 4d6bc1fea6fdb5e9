"""A dataset over many rounds: small parts merge, and damage does not go unseen."""

import shutil

import pyarrow.parquet as pq
import pytest

from dastur.errors import DasturError
from dastur.storage.dataset.compaction import FAN_IN
from dastur.storage.dataset.reader import Reader
from dastur.storage.folder import Folder

from .support import (
    annotate,
    command,
    job_for,
    lines_of,
    parts,
    run_phases,
    sentences,
    sentences_read,
)


def add_rounds(inbox, out, numbers, *options):
    for number in numbers:
        (inbox / f"{number * 7919 % 1000}-new.txt").write_text(f"او {number} کتاب خرید.\n")
        summary = run_phases(job_for(inbox, "-o", out, *options))
    return summary


def test_small_parts_merge_and_keep_their_rows_and_rejects(inbox, out):
    (inbox / "z.jsonl").write_text('"باران آمد."\n{\n')
    add_rounds(inbox, out, range(3 * FAN_IN))
    assert len(parts(out)) < 2 * FAN_IN
    assert sentences(out) == [*lines_of(inbox), ("z.jsonl", 0, "باران آمد.")]
    assert [reject.content for reject in Reader(out).rejects()] == [b"{"]
    assert len([*out.glob("_rejects/*")]) == 1


def test_a_reader_follows_rows_that_are_merged_under_it(inbox, out):
    add_rounds(inbox, out, range(FAN_IN - 1))
    expected, before = lines_of(inbox), parts(out)
    unstarted, started = Reader(out), Reader(out)
    tasks = [*started.scan_tasks()]
    add_rounds(inbox, out, range(FAN_IN, FAN_IN + 2))
    assert len(before - parts(out)) > 1
    assert sum(unstarted.map(len, ["text"])) == len(expected)
    texts = [text for task in tasks for text in started.read(task, ["text"])["text"].to_pylist()]
    assert texts == [text for *_, text in expected]


def test_a_reader_says_when_its_rows_were_replaced_under_it(inbox, out):
    run_phases(job_for(inbox, "-o", out))
    reader = Reader(out)
    (inbox / "0.txt").write_text("باران آمد.\n")
    run_phases(job_for(inbox, "-o", out, "--overwrite"))
    with pytest.raises(DasturError, match="changed while it was read"):
        list(reader.map(len, ["text"]))


@pytest.mark.parametrize("mishap", ["deleted", "damaged"])
def test_the_footers_repair_a_manifest_when_asked_to(inbox, out, capsys, mishap):
    add_rounds(inbox, out, range(FAN_IN + 1), "--split-size=500")
    newest = max(out.glob("_manifests/*"))
    if mishap == "deleted":
        shutil.rmtree(newest.parent)
    else:
        newest.write_bytes(newest.read_bytes()[:-9])
    before = parts(out)
    assert (annotate(inbox, "-o", out), command("report", out)[0], parts(out)) == (1, 1, before)
    assert capsys.readouterr().err.count("`dastur repair`") == 2
    assert command("repair", out) == (0, "The dataset holds 69 documents of 12 sources.\n")
    assert sentences(out) == sentences_read(out) == lines_of(inbox)
    assert run_phases(job_for(inbox, "-o", out)).files_unchanged == 12


def test_a_copy_made_without_deleting_brings_no_rows_back(tmp_path, inbox, out):
    for _ in range(2):
        annotate(inbox, "-o", out, "--prune")
        copy = shutil.copytree(out, tmp_path / "copy", dirs_exist_ok=True)
        expected = lines_of(inbox)
        min(inbox.iterdir()).unlink()
    assert sentences_read(copy) == expected != sentences(copy)
    annotate(inbox, "-o", copy)
    assert sentences(copy) == expected


def test_a_part_that_cannot_be_deleted_is_left_for_the_next_run(inbox, out, monkeypatch, capsys):
    def remove(folder, name):
        if name.endswith(".parquet"):
            raise DasturError(f"Cannot remove {name}: it is open.")
        sound(folder, name)

    annotate(inbox, "-o", out)
    (inbox / "0.txt").unlink()
    sound = Folder.remove
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "remove", remove)
        assert annotate(inbox, "-o", out, "--prune") == 0
    assert "left for the next run" in capsys.readouterr().err
    assert (sentences_read(out), (out / "_SUCCESS").exists()) == (lines_of(inbox), False)
    assert (annotate(inbox, "-o", out), sentences(out)) == (0, lines_of(inbox))


def test_a_missing_part_is_named_and_made_again_from_its_files(inbox, out):
    run_phases(job_for(inbox, "-o", out, "--split-size=300"))
    (out / (name := min(parts(out)))).unlink()
    with pytest.raises(DasturError, match=f"{name} is missing"):
        Reader(out)
    summary = run_phases(job_for(inbox, "-o", out))
    assert (summary.exit_status, sentences_read(out)) == (0, lines_of(inbox))
    assert summary.added.documents < 60


def test_a_missing_part_whose_files_are_gone_fails_runs_until_restored_or_given_up(
    tmp_path, inbox, out, capsys
):
    expected = lines_of(inbox)
    annotate(inbox, "-o", out, "--split-size=300")
    aside = (out / min(parts(out))).rename(tmp_path / min(parts(out)))
    nightly = (tmp_path / "none", "-o", out, "--allow-empty", "--layers=pos", "--overwrite")
    assert [annotate(*nightly) for _ in range(2)] == [1, 1]
    assert capsys.readouterr().err.count(f"{aside.name} is missing") == 2
    aside.rename(out / aside.name)
    assert (annotate(*nightly), sentences(out)) == (0, expected)

    annotate(inbox, "-o", out, "--split-size=300", "--overwrite")
    (out / min(parts(out))).unlink()
    left = sentences(out)
    assert "Gave up the missing rows of file://" in command("repair", out)[1]
    assert sentences_read(out) == left != expected
    assert (annotate(inbox, "-o", out), sentences(out)) == (0, expected)


def test_one_changed_byte_is_noticed_by_readers_and_never_copied(inbox, out):
    """It lies among offsets, which would decode without complaint."""
    run_phases(job_for(inbox, "-o", out))
    [path] = out.glob("*.parquet")
    column = pq.read_metadata(path).row_group(0).column(6)
    content = bytearray(path.read_bytes())
    content[column.dictionary_page_offset + column.total_compressed_size - 1] ^= 1
    path.write_bytes(content)
    with pytest.raises(DasturError, match=f"{path.name}.*checksum"):
        list(Reader(out).map(len, ["id"]))
    (inbox / "0.txt").write_text("باران آمد.\n")
    with pytest.raises(DasturError, match="move it out of the folder"):
        run_phases(job_for(inbox, "-o", out, "--overwrite"))
    path.unlink()
    assert annotate(inbox, "-o", out, "--overwrite") == 0
    assert sentences(out) == lines_of(inbox)


def test_a_part_that_another_tool_rewrote_is_named_and_left_alone(inbox, out, capsys):
    annotate(inbox, "-o", out)
    [path] = out.glob("*.parquet")
    pq.write_table(pq.read_table(path)[:5], path)
    assert annotate(inbox, "-o", out) == 1
    assert f"{path.name} was changed after dastur wrote it. Restore it" in capsys.readouterr().err
    assert (path.exists(), (out / "_SUCCESS").exists()) == (True, False)


def test_repair_trusts_no_footer_that_has_changed(inbox, out, capsys):
    annotate(inbox, "-o", out)
    [path] = out.glob("*.parquet")
    path.write_bytes(path.read_bytes().replace(b",20,0,20,", b",20,0,21,"))
    shutil.rmtree(out / "_manifests")
    assert command("repair", out)[0] == 1
    assert "footer does not match its checksum" in capsys.readouterr().err
