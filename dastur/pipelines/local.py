"""Runs a job's phases on this machine, which is the default. It does without Beam's start-up.

The pools of Beam's direct runner and of the standard library hang or give up when a worker dies.
Here another worker takes over its task.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Generic

from dastur.errors import DasturError
from dastur.models.device import gpu_seats, usable_cores
from dastur.models.folder import has_transformer
from dastur.pipelines.phases import Gather, Item, Job, Next, Phases, Result, Size, State, Work

ATTEMPTS = 3
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# One task of this size is done sooner than a worker could start.
SMALL_TASK_BYTES = 256 << 10
LOG_SECONDS = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LocalPhases(Phases[Job, State, Item]):
    """Plans, gathers and commits in this process, and has worker processes do the rest."""

    workers: "Workers[Job]"
    state: State
    items: list[Item]

    def share(
        self, name: str, work: Work[Job, Item, Result], size: Size[Item] = None
    ) -> "LocalPhases[Job, State, Result]":
        workers, sizes = self.workers, [size(item) if size else 1 for item in self.items]
        if size and len(sizes) == 1 and sizes[0] <= SMALL_TASK_BYTES and not workers:
            return LocalPhases(workers, self.state, [work(workers.job, self.items[0])])
        workers.start(max(len(sizes), sum(sizes) // SMALL_TASK_BYTES))
        done = dict(_showing(name, workers.map(work, self.items), sizes, in_bytes=bool(size)))
        return LocalPhases(workers, self.state, [done[number] for number in sorted(done)])

    def gather(
        self, name: str, gather: Gather[Job, State, Item, Next, Result]
    ) -> "LocalPhases[Job, Next, Result]":
        return LocalPhases(self.workers, *gather(self.workers.job, self.state, self.items))


@contextmanager
def local_run(job: Job) -> Iterator[LocalPhases[Job, None, None]]:
    """The start of a job, whose workers end with the block."""
    gpus = gpu_seats(job.spec.device, transformer=has_transformer(job.spec.model))
    workers = Workers(job, count=job.workers, gpus=gpus)
    try:
        yield LocalPhases(workers, None, [])
    except MemoryError:
        raise DasturError("Memory ran out. Run again with fewer --workers.") from None
    finally:
        workers.stop()


class Workers(Generic[Job]):
    """Up to `count` processes of one thread each, and never more than the cores that we may use.

    Args:
        gpus: A GPU for each worker that has room on one. No more workers than these are started.
    """

    def __init__(self, job: Job, *, count: int | None = None, gpus: Sequence[str] = ()) -> None:
        self.job, self._free_gpus = job, list(gpus)
        self._most = min(limit for limit in (usable_cores(), count, len(gpus)) if limit)
        self._running: dict[Connection, tuple[BaseProcess, str | None]] = {}

    def __len__(self) -> int:
        return len(self._running)

    def start(self, count: int = sys.maxsize) -> None:
        """Have this many ready, or all, as a worker takes a while to load its libraries."""
        context = multiprocessing.get_context("spawn")
        os.environ.update(ONE_THREAD)
        while len(self) < min(count, self._most):
            ours, theirs = context.Pipe()
            gpu = self._free_gpus.pop(0) if self._free_gpus else None
            process = context.Process(target=_serve, args=(theirs, self.job, gpu))
            # A worker inherits this, so that Ctrl-C reaches only its supervisor.
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                process.start()
                self._running[ours] = process, gpu
            finally:
                signal.signal(signal.SIGINT, handler)
            theirs.close()

    def stop(self) -> None:
        for pipe in list(self._running):
            self._kill(pipe)

    def map(
        self, work: Work[Job, Item, Result], tasks: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        """Each task's number and `work(job, task)`, as each is ready."""
        queue, deaths = deque(range(len(tasks))), Counter[int]()
        busy: dict[Connection, int] = {}
        while queue or busy:
            self.start(len(queue) + len(busy))
            for pipe in [pipe for pipe in self._running if pipe not in busy][: len(queue)]:
                busy[pipe] = queue.popleft()
                with suppress(OSError):  # Its death shows when we read.
                    pipe.send((work, tasks[busy[pipe]]))
            for pipe in busy.keys() & wait(busy):
                number = busy.pop(pipe)
                try:
                    result = pipe.recv()
                except (EOFError, OSError):
                    deaths[number] += 1
                    _report_death(self._kill(pipe), deaths[number])
                    queue.appendleft(number)
                    continue
                if isinstance(result, Exception):
                    raise result
                yield number, result

    def _kill(self, pipe: Connection) -> int | None:
        """Killing is safe, as any phase may be cut off and done again."""
        process, gpu = self._running.pop(pipe)
        if gpu is not None:
            self._free_gpus.insert(0, gpu)
        process.kill()
        process.join()
        pipe.close()
        return process.exitcode


def _report_death(status: int | None, deaths: int) -> None:
    if deaths == ATTEMPTS:
        raise DasturError(
            f"{ATTEMPTS} workers died on the same work, the last with status {status}. "
            "If memory ran out, run again with fewer --workers."
        )
    log.warning("A worker died with status %s. Another is taking over its work.", status)


def _serve(pipe: Connection, job: object, gpu: str | None) -> None:
    """A worker answers each task with its result, or with an error that can be pickled."""
    if gpu is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    threading.Thread(target=_exit_with_supervisor, daemon=True).start()
    with suppress(EOFError, OSError):  # The supervisor is gone.
        while True:
            work, task = pipe.recv()
            try:
                answer = work(job, task)
            except DasturError as error:
                answer = error
            except MemoryError:
                answer = MemoryError()
            except Exception:
                answer = RuntimeError(f"A worker failed.\n{traceback.format_exc()}")
            pipe.send(answer)


def _exit_with_supervisor() -> None:
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os._exit(1)


def _showing(
    phase: str, results: Iterable[tuple[int, Result]], sizes: list[int], *, in_bytes: bool
) -> Iterator[tuple[int, Result]]:
    """The same results, with a bar in a terminal, and an occasional log line elsewhere."""
    total, done, logged = sum(sizes), 0, time.monotonic()
    if total and sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        from tqdm import tqdm

        unit = "B" if in_bytes else "task"
        with tqdm(desc=phase, total=total, unit=unit, unit_scale=in_bytes, leave=False) as bar:
            for number, result in results:
                bar.update(sizes[number])
                yield number, result
        return
    for number, result in results:
        done += sizes[number]
        if time.monotonic() - logged >= LOG_SECONDS:
            logged = time.monotonic()
            in_words = f"{done / 1e6:.1f} of {total / 1e6:.1f} MB"
            log.info("%s: %s", phase, in_words if in_bytes else f"{done} of {total} tasks")
        yield number, result
