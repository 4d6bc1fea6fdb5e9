"""The phases as a runner may call them: cut off, repeated late, or restarted from the plan."""

import itertools
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dastur.errors import DasturError
from dastur.models import labelling
from dastur.models.annotator import Annotator
from dastur.pipelines.annotate import phases
from dastur.storage.dataset.dataset import Dataset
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
    summaries,
    write_corpus,
    write_lines,
)

SMALL_SPLITS = "--split-size=300"


def up_to_the_splits(job):
    plan, groups = phases.plan(job)
    return phases.gather(job, plan, [phases.stage(job, group) for group in groups])


def test_readers_see_the_old_rows_until_the_commit(inbox, out):
    run_phases(job_for(inbox, "-o", out))
    old = lines_of(inbox)
    with (inbox / "0.txt").open("a") as file:
        file.write("باران آمد.\n")
    work, tasks = up_to_the_splits(job := job_for(inbox, "-o", out, SMALL_SPLITS))
    assert len(tasks) > 2
    for task in tasks:
        assert sentences_read(out) == old
        assert {*old} <= {*sentences(out)}
        phases.annotate_split(job, task)
    assert sentences_read(out) == old
    phases.commit(job, work)
    assert sentences(out) == sentences_read(out) == lines_of(inbox)


def test_any_steps_can_be_repeated_after_the_commit(inbox, out):
    run_phases(job_for(inbox, "-o", out))
    write_corpus(inbox, files=1, lines=3, seed=1)
    (inbox / "1.txt").rename(inbox / "moved.txt")
    (inbox / "2.txt").unlink()
    first = run_phases(job_for(inbox, "-o", out, "--prune", "--overwrite"), calls=(calls := []))
    for some in itertools.permutations(calls, 2):
        for call in some:
            call()
        assert (sentences(out), Dataset(out).is_complete()) == (lines_of(inbox), True)
    last = summaries(out)[-1]
    assert (len(summaries(out)), last["added"]["documents"]) == (2, first.added.documents)
    assert (last["files_moved"], last["files_pruned"]) == (1, 1)


@pytest.mark.parametrize("has_committed", [False, True])
def test_a_summary_counts_the_whole_run_after_a_failover(inbox, out, has_committed):
    job = job_for(inbox, "-o", out, SMALL_SPLITS)
    work, tasks = up_to_the_splits(job)
    for task in tasks[:-1]:
        phases.annotate_split(job, task)
    if has_committed:
        assert phases.commit(job, work).exit_status == 0
    summary = run_phases(job)
    assert (summary.added.documents, summary.files_unchanged, summary.exit_status) == (60, 0, 0)
    assert summary.parts_added == sorted(path.name for path in out.glob("*.parquet"))
    assert (len(summaries(out)), sentences(out)) == (1, lines_of(inbox))


def test_a_restarted_job_does_not_take_the_output_back(inbox, out):
    old, newer, newest = (job_for(inbox, "-o", out) for _ in range(3))
    for job in (old, newer, newest):
        phases.plan(job)
    for job in (old, newer):
        with pytest.raises(DasturError, match="Another run has taken over"):
            phases.plan(job)
    assert run_phases(newest).exit_status == 0


def test_a_clock_that_was_ahead_hinders_neither_runs_nor_the_feed(inbox, out, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("dastur.storage.dataset.dataset.now", lambda: "2999-01-01T00:00:00+00:00")
        run_phases(job_for(inbox, "-o", out, SMALL_SPLITS))
    (out / min(parts(out))).unlink()
    assert run_phases(job_for(inbox, "-o", out)).exit_status == 0
    since = Dataset(out).manifest().committed
    write_lines(inbox / "new.txt", ["باران آمد."])
    assert run_phases(job_for(inbox, "-o", out)).added.documents == 1
    assert command("export", out, "--format=text", "--since", since) == (0, "باران آمد.\n")


@pytest.mark.parametrize("steps", range(14))
def test_a_displaced_run_that_goes_on_at_any_write_changes_nothing(inbox, out, monkeypatch, steps):
    """Its checks of ownership pass, as they would if it stalled just after each."""
    annotate(inbox, "-o", out)
    write_lines(inbox / "0.txt", [*(inbox / "0.txt").read_text().splitlines(), "باران آمد."])
    work, tasks = up_to_the_splits(late := job_for(inbox, "-o", out))
    count, newer = itertools.count(), []

    def stalling(change):
        def wrapper(*arguments):
            if not newer and next(count) == steps:
                newer.append(True)
                (inbox / "1.txt").unlink()
                assert annotate(inbox, "-o", out, "--prune") == 0
            return change(*arguments)

        return wrapper

    monkeypatch.setattr(Dataset, "check_ownership", lambda *_: None)
    for name in ("write", "create", "remove"):
        monkeypatch.setattr(Folder, name, stalling(getattr(Folder, name)))
    for task in tasks:
        phases.annotate_split(late, task)
    phases.commit(late, work)
    assert sentences(out) == sentences_read(out) == lines_of(inbox)


def test_of_two_rival_commits_one_wins_however_late_the_other(inbox, out):
    annotate(inbox, "-o", out)
    dataset = Dataset(out)
    rival = dataset.successor(dataset.manifest(), settles=True)
    for _ in range(5):  # In the end its manifest's name is free again.
        annotate(inbox, "-o", out)
        with pytest.raises(DasturError, match="Another run has changed"):
            dataset.commit(rival)


def test_a_parquet_file_that_several_workers_read_is_one_source(tmp_path, out):
    texts = [f"او {number} کتاب خرید." if number % 7 else "" for number in range(100)]
    pq.write_table(pa.table({"text": texts}), path := tmp_path / "a.parquet", row_group_size=10)
    planned = phases.plan(job := job_for(path, "-o", out, "--split-size=150"))
    assert len(planned[1]) > 2
    assert run_phases(job, planned).exit_status == 0
    assert sentences(out) == [("a.parquet", n, text) for n, text in enumerate(texts) if text]
    assert json.loads((out / "_sources.jsonl").read_text())["records"] == 100


def poison(monkeypatch, error):
    """The annotator gives one sentence at a time, and raises the error at one with زهر."""
    sound = Annotator.tables

    def tables(self, texts):
        for table in sound(self, texts):
            for at, text in enumerate(table["text"].to_pylist()):
                if "زهر" in text:
                    raise error
                yield table[at : at + 1]

    monkeypatch.setattr(Annotator, "tables", tables)


def test_a_document_that_crashes_the_model_is_rejected_alone(inbox, out, monkeypatch):
    expected = lines_of(inbox)
    (inbox / "bad.txt").write_text("\nزهر\n")
    poison(monkeypatch, IndexError("out of range"))
    summary = run_phases(job_for(inbox, "-o", out, "--max-rejected=0.1"))
    assert (summary.exit_status, summary.added.rejects, sentences(out)) == (0, 1, expected)
    reason = "the model failed on it: IndexError: out of range"
    assert list(Reader(out).rejects()) == [(reason, "زهر".encode(), f"file://{inbox}/bad.txt", 1)]


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        pa.ArrowMemoryError("malloc of size 64 failed"),
        RuntimeError("[ONNXRuntimeError] : 1 : FAIL : Failed to allocate memory for buffer"),
        RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB"),
        RuntimeError("CUDA error: an illegal memory access was encountered"),
    ],
)
def test_a_workers_fault_rejects_no_document(inbox, out, monkeypatch, error, large):
    write_corpus(inbox, lines=1)
    (inbox / "costly.txt").write_text("زهر مار تلخ است.\n")
    with monkeypatch.context() as patch:
        patch.setattr(labelling, "LARGE_DOCUMENT_BYTES", 20 if large else 1000)
        poison(patch, error)
        with pytest.raises((MemoryError, RuntimeError)):
            run_phases(job_for(inbox, "-o", out))
    assert run_phases(job_for(inbox, "-o", out)).exit_status == 0
    assert (sentences(out), [*Reader(out).rejects()]) == (lines_of(inbox), [])


def test_a_large_document_gives_all_its_rows_or_none(tmp_path, out, monkeypatch):
    path = tmp_path / "a.txt"
    lines = ["برف آمد.", "باران آمد. هوا سرد شد. او رفت.", "آفتاب دمید.", "او رفت. زهر تلخ است."]
    path.write_text("\n".join(lines))
    run_phases(job_for(path, "-o", tmp_path / "small"))
    poison(monkeypatch, IndexError())
    monkeypatch.setattr(labelling, "LARGE_DOCUMENT_BYTES", 30)
    summary = run_phases(job_for(path, "-o", out, "--max-rejected=0.5"))
    assert (summary.added.documents, summary.added.rejects) == (3, 1)
    assert sentences(out) == [row for row in sentences(tmp_path / "small") if row[1] != 3]
