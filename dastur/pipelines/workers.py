"""Runs a job's steps on this machine, in supervised processes that each hold one Beam pipeline.

The direct runner's own subprocess mode hangs when a worker dies and listens on every interface.
Here each process runs it in memory, and is handed its next element over a pipe when it is free.
"""

from __future__ import annotations

import logging
import multiprocessing
import os
import re
import signal
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

from loky import cpu_count

from dastur.errors import DasturError

if TYPE_CHECKING:
    import apache_beam as beam

# Builds the steps by name, inside a worker. Each emits exactly one element for each that it gets.
StepFactory = Callable[[], Mapping[str, "beam.PTransform"]]

ATTEMPTS = 3
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}

log = logging.getLogger(__name__)


class _Task(NamedTuple):
    element: Any
    attempt: int = 1


@dataclass
class _Failure:
    error: Exception


class Workers:
    """Up to `count` processes of one thread each, and never more than the cores that we may use."""

    def __init__(
        self,
        steps: StepFactory,
        *,
        count: int | None = None,
        beam_args: Sequence[str] = (),
        gpus: Sequence[str] = (),
    ) -> None:
        """Each process sees one of the GPUs in `cards`, which they share evenly."""
        cores = cpu_count()  # It honours CPU affinity and a container's quota.
        self.count = min(count or cores, cores)
        self._steps, self._beam_args = steps, beam_args
        self._processes: dict[Connection, BaseProcess] = {}
        self._gpus: dict[str, set[Connection]] = {card: set() for card in gpus}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for pipe in list(self._processes):
            self._stop(pipe)

    def start(self, count: int) -> None:
        """Have this many ready, as a worker takes seconds to load its libraries."""
        context = multiprocessing.get_context("spawn")
        os.environ.update(ONE_THREAD)
        while len(self._processes) < min(count, self.count):
            ours, theirs = context.Pipe()
            arguments = theirs, self._steps, self._beam_args, self._take_card(ours)
            process = context.Process(target=_serve, args=arguments)
            # A worker inherits this, so that Ctrl-C reaches only its supervisor.
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                process.start()
                self._processes[ours] = process
            finally:
                signal.signal(signal.SIGINT, handler)
            theirs.close()

    def map(self, step: str, elements: Iterable[Any]) -> Iterator[Any]:
        """A step's output for each element, as each is ready. A dead worker's is done again."""
        queue = deque(map(_Task, elements))
        busy: dict[Connection, _Task] = {}
        while queue or busy:
            self.start(len(queue) + len(busy))
            for pipe in [pipe for pipe in self._processes if pipe not in busy][: len(queue)]:
                busy[pipe] = queue.popleft()
                with suppress(OSError):  # Its death shows when we read.
                    pipe.send((step, busy[pipe].element))
            for ready in wait(list(busy)):
                pipe = cast("Connection", ready)
                task = busy.pop(pipe)
                try:
                    output = pipe.recv()
                except (EOFError, OSError):
                    queue.appendleft(self._bury(pipe, task))
                    continue
                if isinstance(output, _Failure):
                    raise output.error
                yield output

    def _take_card(self, pipe: Connection) -> dict[str, str]:
        """The environment that shows a worker the least used GPU."""
        if not self._gpus:
            return {}
        card = min(self._gpus, key=lambda card: len(self._gpus[card]))
        self._gpus[card].add(pipe)
        return {"CUDA_VISIBLE_DEVICES": card}

    def _bury(self, pipe: Connection, task: _Task) -> _Task:
        status = self._stop(pipe)
        if task.attempt == ATTEMPTS:
            raise DasturError(
                f"{ATTEMPTS} workers died on the same work, the last with status {status}. "
                "If memory ran out, run again with fewer --workers."
            )
        log.warning("A worker died with status %s. Another is taking over its work.", status)
        return _Task(task.element, task.attempt + 1)

    def _stop(self, pipe: Connection) -> int | None:
        """Killing is safe, as any step may be cut off and done again."""
        process = self._processes.pop(pipe)
        for users in self._gpus.values():
            users.discard(pipe)
        process.kill()
        process.join()
        pipe.close()
        return process.exitcode


def _serve(
    pipe: Connection, steps: StepFactory, beam_args: Sequence[str], environment: dict[str, str]
) -> None:
    os.environ.update(environment)
    threading.Thread(target=_exit_with_supervisor, daemon=True).start()
    logging.getLogger("apache_beam").setLevel(logging.CRITICAL)  # The supervisor reports errors.
    try:
        from dastur.pipelines.runners import serve_steps

        serve_steps(steps(), iter(pipe.recv, None), pipe.send, beam_args)
    except DasturError as error:
        pipe.send(_Failure(DasturError(without_step(str(error)))))
    except Exception:
        with suppress(OSError):  # The supervisor may be gone.
            pipe.send(_Failure(RuntimeError(f"A worker failed.\n{traceback.format_exc()}")))


def without_step(message: str) -> str:
    """An error's message without the name of the step, which Beam appends."""
    return re.sub(r" \[while running .*", "", message)


def _exit_with_supervisor() -> None:
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os._exit(1)
