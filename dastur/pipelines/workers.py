"""The supervised worker processes of a local run.

The pools of Beam's direct runner and of the standard library hang or give up when a worker dies.
Here another worker takes over its task.
"""

import logging
import multiprocessing
import os
import signal
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple, cast

from dastur.errors import DasturError
from dastur.models.device import usable_cores

ATTEMPTS = 3
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}

log = logging.getLogger(__name__)


class _Assignment(NamedTuple):
    number: int
    task: Any
    attempt: int = 1


class _Failure(NamedTuple):
    error: Exception


class _Worker(NamedTuple):
    process: BaseProcess
    gpu: str | None


class Workers:
    """Up to `count` processes of one thread each, and never more than the cores that we may use.

    Args:
        gpus: A GPU for each worker that has room on one. No more workers than these are started.
    """

    def __init__(self, job: Any, *, count: int | None = None, gpus: Sequence[str] = ()) -> None:
        self._job, self._free_gpus = job, list(gpus)
        self._limits = [limit for limit in (count, len(gpus)) if limit]
        self._workers: dict[Connection, _Worker] = {}

    def __len__(self) -> int:
        """How many are running."""
        return len(self._workers)

    def start(self, count: int | None = None) -> None:
        """Have this many ready, or all, as a worker takes a while to load its libraries."""
        context = multiprocessing.get_context("spawn")
        os.environ.update(ONE_THREAD)
        wanted = min([usable_cores(), *self._limits, *([] if count is None else [count])])
        while len(self) < wanted:
            ours, theirs = context.Pipe()
            gpu = self._free_gpus.pop(0) if self._free_gpus else None
            process = context.Process(target=_serve, args=(theirs, self._job, gpu))
            # A worker inherits this, so that Ctrl-C reaches only its supervisor.
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                process.start()
                self._workers[ours] = _Worker(process, gpu)
            finally:
                signal.signal(signal.SIGINT, handler)
            theirs.close()

    def stop(self) -> None:
        for pipe in list(self._workers):
            self._kill(pipe)

    def map(
        self, work: Callable[[Any, Any], Any], tasks: Iterable[Any]
    ) -> Iterator[tuple[int, Any]]:
        """Each task's number and `work(job, task)`, as each is ready."""
        queue = deque(_Assignment(*each) for each in enumerate(tasks))
        busy: dict[Connection, _Assignment] = {}
        while queue or busy:
            self.start(len(queue) + len(busy))
            for pipe in [pipe for pipe in self._workers if pipe not in busy][: len(queue)]:
                busy[pipe] = queue.popleft()
                with suppress(OSError):  # Its death shows when we read.
                    pipe.send((work, busy[pipe].task))
            for ready in wait(list(busy)):
                pipe = cast("Connection", ready)
                assignment = busy.pop(pipe)
                try:
                    result = pipe.recv()
                except (EOFError, OSError):
                    queue.appendleft(self._requeue(pipe, assignment))
                    continue
                if isinstance(result, _Failure):
                    raise result.error
                yield assignment.number, result

    def _requeue(self, pipe: Connection, assignment: _Assignment) -> _Assignment:
        status = self._kill(pipe)
        if assignment.attempt == ATTEMPTS:
            raise DasturError(
                f"{ATTEMPTS} workers died on the same work, the last with status {status}. "
                "If memory ran out, run again with fewer --workers."
            )
        log.warning("A worker died with status %s. Another is taking over its work.", status)
        return assignment._replace(attempt=assignment.attempt + 1)

    def _kill(self, pipe: Connection) -> int | None:
        """Killing is safe, as any phase may be cut off and done again."""
        process, gpu = self._workers.pop(pipe)
        if gpu is not None:
            self._free_gpus.insert(0, gpu)
        process.kill()
        process.join()
        pipe.close()
        return process.exitcode


def _serve(pipe: Connection, job: Any, gpu: str | None) -> None:
    if gpu is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    threading.Thread(target=_exit_with_supervisor, daemon=True).start()
    with suppress(EOFError, OSError):  # The supervisor is gone.
        while True:
            work, task = pipe.recv()
            pipe.send(_attempt(work, job, task))


def _attempt(work: Callable[[Any, Any], Any], job: Any, task: Any) -> Any:
    try:
        return work(job, task)
    except DasturError as error:
        return _Failure(error)
    except MemoryError:
        return _Failure(MemoryError())
    except Exception:
        return _Failure(RuntimeError(f"A worker failed.\n{traceback.format_exc()}"))


def _exit_with_supervisor() -> None:
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os._exit(1)
