import errno
import os
import shutil
import signal
import time
from functools import partial

import pytest

from dastur.errors import DasturError
from dastur.pipelines.annotate import phases, watching
from dastur.pipelines.annotate.watching import Watcher
from dastur.storage.dataset.compaction import FAN_IN

from .support import (
    finish,
    job_for,
    lines_of,
    parts,
    running,
    sentences,
    summaries,
    wait_for,
)


@pytest.fixture
def look(inbox, out):
    """One look of a watch that prunes, and the summary of its round if it had one."""
    job, watcher = job_for(inbox, "-o", out, "--watch", "--prune", "--overwrite"), Watcher()

    def look():
        tasks = watcher.step(job, lambda some: [phases.stage(job, each) for each in some])
        if not watcher.changes:
            return None
        for task in tasks:
            phases.annotate_split(job, task)
        look.commits.append(partial(phases.commit, job, watcher.changes))
        return watcher.step(job, None)

    look.commits, look.watcher = [], watcher
    settle(inbox)
    look()
    return look


def settle(folder):
    for path in folder.iterdir():
        os.utime(path, (1, 1))


def documents_added(out):
    return sum(summary["added"]["documents"] for summary in summaries(out))


def test_files_are_annotated_as_they_arrive_whole_and_once(tmp_path, out):
    inbox = tmp_path / "in"
    command = (inbox, "-o", out, "--watch", "--poll", 0.1, "--workers", 1)
    with running(*command) as process:
        wait_for(lambda: summaries(out))
        inbox.mkdir()
        with (inbox / "slow.txt").open("w") as file:
            print("باران آمد.", "هوا", sep="\n", end="", file=file, flush=True)
            wait_for(lambda: documents_added(out) == 2)
            print(" سرد شد.", "برف بارید.", sep="\n", file=file)
        settle(inbox)
        wait_for(lambda: documents_added(out) == 5)
        process.kill()
    assert sentences(out) == lines_of(inbox)

    (inbox / "later.txt").write_text("آفتاب دمید.\n")
    os.utime(inbox / "later.txt", (1, 1))
    with running(*command) as process:
        wait_for(lambda: documents_added(out) > 5)
        process.send_signal(signal.SIGINT)
        assert finish(process)[0] == 130
    assert (sentences(out), documents_added(out)) == (lines_of(inbox), 6)
    assert not (out / "_SUCCESS").exists()


def test_a_file_that_failed_is_left_alone_until_it_changes(inbox, look):
    (inbox / "a.json").write_text('["باران')
    settle(inbox)
    assert look().files_failed
    assert look() is None
    (inbox / "a.json").write_text('["باران آمد."]')
    settle(inbox)
    assert look().added.documents == 1


def test_a_folder_that_is_unmounted_for_a_while_keeps_its_rows(tmp_path, inbox, out, look):
    expected = lines_of(inbox)
    inbox.rename(tmp_path / "away")
    assert look().inputs_missing
    assert (look(), sentences(out)) == (None, expected)
    (tmp_path / "away").rename(inbox)
    assert (look(), sentences(out)) == (None, expected)
    (inbox / "0.txt").unlink()
    assert (look().files_pruned, sentences(out)) == (1, lines_of(inbox))


def fail_for(monkeypatch, function, folder):
    """The tests may run as root, whom permissions do not stop."""
    real = getattr(os, function)

    def guarded(path, **options):
        if path == str(folder):
            raise OSError(errno.ESTALE, "Stale file handle")
        return real(path, **options)

    monkeypatch.setattr(os, function, guarded)


@pytest.mark.parametrize("function", ["stat", "scandir"])
def test_a_listing_that_fails_does_not_end_the_watch(inbox, out, look, monkeypatch, function):
    expected = lines_of(inbox)
    with monkeypatch.context() as patch:
        fail_for(patch, function, inbox)
        assert "Stale file handle" in look().files_passed_over.popitem()[1]
        assert (look(), sentences(out)) == (None, expected)
    shutil.copy2(inbox / "0.txt", inbox / "3.txt")
    assert look().added.documents == 20


def test_a_folder_that_cannot_be_listed_holds_up_no_other(inbox, out, look, monkeypatch):
    (inbox / "locked").mkdir()
    shutil.copy2(inbox / "0.txt", inbox / "locked/3.txt")
    look()
    fail_for(monkeypatch, "scandir", inbox / "locked")
    shutil.copy2(inbox / "1.txt", inbox / "4.txt")
    summary = look()
    assert (summary.added.documents, summary.files_pruned, len(sentences(out))) == (20, 0, 100)
    assert [*summary.files_passed_over] == [f"file://{inbox}/locked"]


def test_a_watch_whose_output_vanishes_says_so(out, look):
    shutil.rmtree(out)
    with pytest.raises(DasturError, match="removed or unmounted"):
        look()


def test_a_file_that_never_settles_is_reported_once(inbox, look, monkeypatch):
    monkeypatch.setattr("dastur.pipelines.annotate.planning.SETTLE_SECONDS", 1000)
    (inbox / "log.txt").write_text("باران آمد.\n")
    assert look() is None
    monkeypatch.setattr(watching, "UNSETTLED_SECONDS", 0)
    assert look().files_passed_over == {f"file://{inbox}/log.txt": watching.UNSETTLED}
    assert look() is None


def test_a_touched_file_costs_one_round(inbox, look):
    os.utime(inbox / "0.txt", (5, 5))
    assert (look().added.documents, look()) == (0, None)


def test_rounds_merge_their_parts_and_a_late_commit_undoes_nothing(inbox, out, look):
    kept = (inbox / "0.txt").read_text()
    (inbox / "0.txt").unlink()
    look()
    for number in range(2 * FAN_IN):
        (inbox / f"{number}.txt").write_text(f"او {number} کتاب خرید.\n" if number else kept)
        os.utime(inbox / f"{number}.txt", (2, 2))
        look()
    for commit in look.commits:
        commit()
    assert len(parts(out)) < FAN_IN
    assert sentences(out) == lines_of(inbox)


def test_a_costly_look_is_followed_by_a_long_rest(look, monkeypatch):
    assert (look(), look.watcher.rest) == (None, 2)
    monkeypatch.setattr(time, "process_time", iter([0, 1]).__next__)
    assert (look(), look.watcher.rest > 20) == (None, True)
