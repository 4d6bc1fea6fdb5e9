"""The phases as a runner may call them: cut off, repeated late, or restarted from the plan."""

import itertools
import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dastur.errors import DasturError
from dastur.models.annotator import Annotator
from dastur.pipelines.annotate import phases
from dastur.storage.dataset.dataset import Dataset
from dastur.transforms import labelling

from .support import (
    job_for,
    lines_of,
    run_phases,
    sentences,
    sentences_read,
    summaries,
    write_corpus,
)

SMALL_SPLITS = "--split-size=300"


def up_to_the_splits(job):
    plan, groups = phases.plan(job)
    return phases.gather(job, plan, [phases.stage(job, group) for group in groups])


def test_readers_see_the_old_rows_until_all_the_new_ones_are_there(inbox, out):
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
    assert sentences_read(out) == lines_of(inbox)
    phases.commit(job, work)
    assert sentences(out) == lines_of(inbox)


def test_any_steps_can_be_repeated_after_the_commit(inbox, out):
    run_phases(job_for(inbox, "-o", out))
    write_corpus(inbox, files=1, lines=3, seed=1)
    (inbox / "1.txt").rename(inbox / "moved.txt")
    (inbox / "2.txt").unlink()
    first = run_phases(job_for(inbox, "-o", out, "--prune"), calls=(calls := []))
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
        assert phases.commit(job, work).exit_status == 1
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


def test_rows_written_by_a_clock_that_was_ahead_are_still_replaced(inbox, out):
    job = job_for(inbox, "-o", out)
    plan, groups = phases.plan(job)
    run_phases(job, (replace(plan, read_at="2999-01-01T00:00:00+00:00"), groups))
    write_corpus(inbox, seed=1)
    assert run_phases(job_for(inbox, "-o", out)).added.documents == 60
    assert sentences(out) == lines_of(inbox)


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
    assert list(Dataset(out).rejects()) == [(reason, "زهر".encode(), f"file://{inbox}/bad.txt", 1)]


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
    assert (sentences(out), [*Dataset(out).rejects()]) == (lines_of(inbox), [])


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


def test_a_part_too_large_for_memory_is_published_from_disk(inbox, out, monkeypatch):
    for module in ("parts", "dataset"):
        monkeypatch.setattr(f"dastur.storage.dataset.{module}.IN_MEMORY_BYTES", 1000)
    run_phases(job_for(inbox, "-o", out))
    assert sentences(out) == sentences_read(out) == lines_of(inbox)
