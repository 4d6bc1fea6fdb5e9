"""What a run does to a dataset that is already there."""

import itertools
import shutil
from contextlib import suppress

import pytest

from dastur.storage.dataset.reader import Reader

from .support import (
    IN_PROCESS,
    MachineDown,
    annotate,
    failing_after,
    job_for,
    lines_of,
    parts,
    read_rows,
    run_phases,
    sentences,
    sentences_read,
    summaries,
    write_corpus,
)


def test_running_again_costs_only_new_and_changed_files(inbox, out):
    annotate(inbox, "-o", out)
    first = parts(out)
    assert annotate(inbox, "-o", out, "--split-size", "1K", "--device", "cpu") == 0
    assert parts(out) == first

    (inbox / "1.txt").write_text("باران آمد.\n")
    (inbox / "new.txt").write_text("هوا سرد شد.\n")
    assert annotate(inbox, "-o", out, "--overwrite") == 0
    summary = summaries(out)[-1]
    assert sentences(out) == lines_of(inbox)
    assert (summary["added"]["documents"], summary["files_unchanged"]) == (2, 2)
    assert (set(summary["parts_removed"]), set(summary["parts_added"])) == (first, parts(out))


def test_other_reading_options_replace_the_rows(inbox, out):
    annotate(inbox, "-o", out)
    annotate(inbox, "-o", out, "--documents", "file")
    assert [row["record"] for row in read_rows(out)] == [0] * 60
    annotate(inbox, "-o", out, "--documents", "file", "--sentences", "none")
    assert len(read_rows(out)) == 3


def test_rows_and_rejects_of_a_vanished_file_are_carried_over_until_pruned(inbox, out):
    (inbox / "gone.jsonl").write_text('"باران آمد."\n{\n')
    annotate(inbox, "-o", out)
    assert len(parts(out)) == 1
    (inbox / "gone.jsonl").unlink()
    (inbox / "0.txt").write_text("هوا سرد شد.\n")

    assert annotate(inbox, "-o", out, "--overwrite") == 0
    assert sentences(out) == [*lines_of(inbox), ("gone.jsonl", 0, "باران آمد.")]
    assert [reject.content for reject in Reader(out).rejects()] == [b"{"]
    assert summaries(out)[-1]["unnamed"]["sentences"] == 1

    assert annotate(inbox, "-o", out, "--prune") == 0
    assert sentences(out) == lines_of(inbox)
    assert not list(out.glob("_rejects/*"))


def test_a_file_that_became_unreadable_keeps_its_old_rows(inbox, out):
    expected = lines_of(inbox)
    annotate(inbox, "-o", out)
    (inbox / "0.txt").write_bytes("سلام".encode("cp1256"))
    assert annotate(inbox, "-o", out, "--prune") == 1
    assert annotate(inbox, "-o", out, "--layers", "pos", "--overwrite") == 1
    assert sentences(out) == expected
    assert {word["lemma"] for row in read_rows(out) for word in row["words"]} == {None}


def test_other_layers_need_overwrite(inbox, out, capsys):
    annotate(inbox, "-o", out)
    assert annotate(inbox, "-o", out, "--layers", "pos") == 1
    assert "--overwrite" in capsys.readouterr().err
    assert (out / "_SUCCESS").exists()
    assert annotate(inbox, "-o", out, "--layers", "pos", "--overwrite") == 0
    assert sentences(out) == lines_of(inbox)
    assert {word["lemma"] for row in read_rows(out) for word in row["words"]} == {None}


def test_files_that_dastur_did_not_write_are_left_alone(inbox, capsys):
    expected = lines_of(inbox)
    theirs = [inbox / "_staging/notes.md", inbox / "_rejects/notes.jsonl"]
    for path in theirs:
        path.parent.mkdir()
        path.write_text("یادداشت")
    for layers in ("pos", "lemma"):
        assert annotate(inbox, "-o", inbox, "--layers", layers, "--overwrite", "--prune") == 0
    assert sentences(inbox) == lines_of(inbox) == expected
    assert all(path.exists() for path in theirs)

    (inbox / "sales.parquet").touch()
    assert annotate(inbox / "0.txt", "-o", inbox, "--overwrite") == 1
    assert "sales.parquet, which dastur did not write" in capsys.readouterr().err


def test_bundles_that_run_twice_double_nothing(inbox, out):
    options = ["--split-size", "500", "--overwrite", "--direct_runner_bundle_repeat=1", *IN_PROCESS]
    for seed in (1, 2):
        write_corpus(inbox, files=2, seed=seed)
        assert annotate(inbox, "-o", out, *options) == 0
        assert sentences(out) == lines_of(inbox)


@pytest.mark.parametrize("options", [[], ["--overwrite", "--layers", "pos"]])
def test_a_crash_before_any_write_or_removal_loses_nothing(tmp_path, options):
    inbox, start = tmp_path / "in", tmp_path / "start"
    old = write_corpus(inbox, files=4, lines=2)
    annotate(inbox, "-o", start)
    (inbox / "1.txt").rename(inbox / "moved.txt")
    (inbox / "2.txt").unlink()
    write_corpus(inbox, files=1, lines=6, seed=1)
    expected = sorted(lines_of(inbox) + [line for line in old if line[0] == "2.txt"])

    for steps in itertools.count():
        out = shutil.copytree(start, tmp_path / f"out-{steps}")
        with failing_after(steps), suppress(MachineDown):
            run_phases(job_for(inbox, "-o", out, "--split-size", "150", *options))
            break
        assert not (out / "_SUCCESS").exists() or parts(out) == parts(start)
        assert len(sentences_read(out)) in (len(old), len(expected))
        summary = run_phases(job_for(inbox, "-o", out, "--split-size", "200", *options))
        assert (summary.exit_status, sentences(out)) == (0, expected)
        assert not list(out.glob("_staging/*"))
    assert steps > 10


def test_a_file_rewritten_into_rejects_fails_and_keeps_its_rows(inbox, out, capsys):
    """The dataset's average would hide it."""
    (path := inbox / "a.jsonl").write_text('"باران آمد."\n"هوا سرد شد."\n')
    annotate(inbox, "-o", out)
    expected = sentences(out)
    path.write_text('"برف بارید."\n{\n{\n')
    assert [annotate(inbox, "-o", out, "--max-rejected", "0.1") for _ in range(2)] == [3, 3]
    assert "a.jsonl keeps its earlier rows, as 2 of its 3 records" in capsys.readouterr().err
    assert (sentences(out), summaries(out)[-1]["files_failed"]) == (expected, [f"file://{path}"])
    assert annotate(inbox, "-o", out, "--max-rejected", "1") == 0
    assert sentences(out) == [*lines_of(inbox), ("a.jsonl", 0, "برف بارید.")]


def test_a_new_file_that_is_mostly_rejected_is_stored_and_fails_every_run(inbox, out):
    (inbox / "a.jsonl").write_text('"برف بارید."\n{\n{\n')
    assert [annotate(inbox, "-o", out, "--max-rejected", "0.1") for _ in range(2)] == [3, 3]
    assert (len(sentences(out)), len([*Reader(out).rejects()])) == (61, 2)
