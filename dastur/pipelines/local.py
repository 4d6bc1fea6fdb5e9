"""Runs a job's phases on this machine, which is the default. It does without Beam's start-up."""

from collections.abc import Iterable
from typing import Generic, Self

from dastur.errors import DasturError
from dastur.models.device import gpu_seats
from dastur.models.labelling import ModelSpec
from dastur.models.tagging import has_transformer
from dastur.pipelines.phases import Item, Job, Next, Parallel, Phases, Result
from dastur.pipelines.progress import Progress
from dastur.pipelines.workers import Workers

# One task of this size is done sooner than a worker could start.
SMALL_TASK_BYTES = 256 << 10


class LocalRunner(Generic[Job, Result]):
    """Plans, gathers and commits in this process, and has worker processes do the rest."""

    def __init__(
        self, job: Job, phases: Phases[Job, Result], spec: ModelSpec, workers: int | None
    ) -> None:
        self._job, self._phases = job, phases
        gpus = gpu_seats(spec.device, transformer=has_transformer(spec.model))
        self.workers = Workers(job, count=workers, gpus=gpus)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: object, __: object) -> None:
        self.workers.stop()
        if isinstance(error, MemoryError):
            raise DasturError("Memory ran out. Run again with fewer --workers.") from None

    def run(self) -> Result:
        """The job's outcome."""
        state, items = self._phases.plan(self._job)
        for phase in self._phases.between:
            if isinstance(phase, Parallel):
                items = self.share(phase, items)
            else:
                state, items = phase.gather(self._job, state, items)
        return self._phases.commit(self._job, state)

    def share(self, phase: Parallel[Job, Item, Next], tasks: list[Item]) -> list[Next]:
        """Each task's result, in their order."""
        sizes = [phase.size(task) if phase.size else 1 for task in tasks]
        done: Iterable[tuple[int, Next]]
        if phase.size and len(tasks) == 1 and sizes[0] <= SMALL_TASK_BYTES and not self.workers:
            done = enumerate(phase.work(self._job, task) for task in tasks)
        else:
            self.workers.start(max(len(tasks), sum(sizes) // SMALL_TASK_BYTES))
            done = self.workers.map(phase.work, tasks)
        results = {}
        with Progress(phase.name, sum(sizes), in_bytes=bool(phase.size)) as progress:
            for index, result in done:
                results[index] = result
                progress.advance(sizes[index])
        return [results[index] for index in range(len(tasks))]
