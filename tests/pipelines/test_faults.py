"""Real processes, disturbed. Each test ends with exactly the sentences of an undisturbed run."""

import os
import random
import resource
import signal
import time

import psutil
import pytest

from dastur.models.annotator import Annotator
from dastur.models.device import usable_cores
from dastur.pipelines.local import Workers
from dastur.storage.dataset.dataset import Dataset

from .support import (
    annotate,
    finish,
    lines_of,
    parts,
    running,
    sentences,
    summaries,
    wait_for,
    write_corpus,
)

SMALL_SPLITS = ("--split-size", "2K")


@pytest.fixture
def inbox(tmp_path):
    """Enough splits for a run to be caught in the middle."""
    write_corpus(tmp_path / "in", files=2, lines=1500)
    return tmp_path / "in"


def wait_for_a_part(out):
    before = parts(out)
    wait_for(lambda: len(parts(out) - before) > 1)


def workers_of(process):
    return [child for child in process.children() if "spawn_main" in " ".join(child.cmdline())]


def assert_finishes(inbox, out, *options):
    assert annotate(inbox, "-o", out, *options) == 0
    assert sentences(out) == lines_of(inbox)
    assert Dataset(out).is_complete()


def test_sigkill_at_random_moments_and_reruns_with_other_workers(inbox, out):
    moments = random.Random(7)
    for workers, kill in [(2, os.kill), (1, os.killpg), (2, os.killpg)]:
        with running(inbox, "-o", out, *SMALL_SPLITS, "--workers", workers) as process:
            wait_for_a_part(out)
            time.sleep(moments.uniform(0, 0.03))
            kill(process.pid, signal.SIGKILL)
            assert finish(process)[0] == -signal.SIGKILL
        assert not (out / "_SUCCESS").exists()
    done = len(sentences(out))
    assert_finishes(inbox, out, *SMALL_SPLITS)
    assert summaries(out)[-1]["added"]["sentences"] == 3000 - done


def test_a_killed_worker_is_replaced_and_nothing_listens(inbox, out):
    with running(inbox, "-o", out, *SMALL_SPLITS, "--workers", 1) as process:
        wait_for_a_part(out)
        [worker] = workers_of(process)
        assert process.net_connections() == worker.net_connections() == []
        worker.kill()
        status, log = finish(process)
    assert (status, "A worker died" in log) == (0, True)
    assert sentences(out) == lines_of(inbox)


def test_ctrl_c_ends_every_process_quietly(inbox, out):
    with running(inbox, "-o", out, *SMALL_SPLITS) as process:
        wait_for_a_part(out)
        workers = workers_of(process)
        os.killpg(process.pid, signal.SIGINT)
        assert finish(process) == (130, "")
    assert workers
    assert not any(worker.is_running() for worker in workers)
    assert_finishes(inbox, out)


def test_a_disk_that_fills_in_mid_part_publishes_none_of_it(inbox, out):
    """A limit on file size cuts a write short just as a full disk does, and needs no mount."""
    with running(inbox, "-o", out, *SMALL_SPLITS, "--workers", 1) as process:
        wait_for_a_part(out)
        workers_of(process)[0].rlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        status, log = finish(process)
    [line] = log.splitlines()
    assert (status, line.startswith("dastur: Cannot write")) == (1, True)
    assert set(sentences(out)) < set(lines_of(inbox))
    assert not list(out.glob("_draft*"))
    assert_finishes(inbox, out)


def test_a_second_run_takes_over_from_the_first(inbox, out):
    with running(inbox, "-o", out, *SMALL_SPLITS) as first:
        wait_for_a_part(out)
        os.killpg(first.pid, signal.SIGSTOP)
        with running(inbox, "-o", out, "--split-size", "5K", "--workers", 1) as second:
            owner = (out / "_owner").read_text()
            wait_for(lambda: (out / "_owner").read_text() != owner)
            os.killpg(first.pid, signal.SIGCONT)
            status, log = finish(first)
            assert (status, "Another run has taken over" in log) == (1, True)
            assert finish(second)[0] == 0
    assert sentences(out) == lines_of(inbox)


def test_a_file_that_changes_during_a_run_is_never_mixed(inbox, out):
    before = lines_of(inbox)
    with running(inbox, "-o", out, *SMALL_SPLITS, "--workers", 1) as process:
        wait_for_a_part(out)
        write_corpus(inbox, files=1, seed=1)
        assert finish(process)[0] == 0
    assert sentences(out) == before
    assert_finishes(inbox, out, "--overwrite")


def test_a_model_that_fails_on_everything_rejects_nothing(inbox, out, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Annotator, "annotate", lambda self, texts: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            annotate(inbox, "-o", out)
    assert_finishes(inbox, out)


def test_workers_never_outnumber_the_cores_that_may_be_used():
    process = psutil.Process()
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[:1])
    usable_cores.cache_clear()
    workers = Workers(None, count=8)
    try:
        workers.start()
        assert len(workers) == 1
    finally:
        workers.stop()
        process.cpu_affinity(cores)
        usable_cores.cache_clear()
