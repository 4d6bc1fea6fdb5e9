"""`--watch` as a streaming graph: round after round of the job's phases, without end."""

import logging
import time
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.coders import PickleCoder
from apache_beam.transforms.periodicsequence import PeriodicImpulse, RebaseMode
from apache_beam.transforms.userstate import ReadModifyWriteStateSpec

from dastur.pipelines.annotate.gathering import Round
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.phases import waiting_splits
from dastur.pipelines.annotate.watching import Watcher
from dastur.pipelines.graph import RunInParallel, StopJob, marking_permanent_faults
from dastur.pipelines.phases import Parallel, Phases, advance

log = logging.getLogger(__name__)


def ticks(seconds: float) -> beam.PTransform:
    """They count from each start of the job, so a restart does not replay those before it."""
    return PeriodicImpulse(fire_interval=seconds, rebase=RebaseMode.REBASE_START)


class Watch(beam.PTransform):
    """One leader runs every phase but the last parallel one, which all workers share.

    A graph has no loops, so the leader learns from the output that those workers are done.
    """

    def __init__(self, job: AnnotateJob, phases: Phases, stop_job: StopJob | None = None) -> None:
        super().__init__()
        self._job, self._phases, self._stop_job = job, phases, stop_job

    def expand(self, ticks: beam.PCollection) -> beam.PCollection:
        shared = self._phases.between[-1]
        assert isinstance(shared, Parallel)
        return (
            ticks
            | "One key" >> beam.Map(lambda _: ("", None)).with_output_types(tuple[str, None])
            | "Lead" >> beam.ParDo(_Leader(self._job, self._phases, self._stop_job))
            | shared.name >> RunInParallel(self._job, shared, self._stop_job)
        )


class _Leader(beam.DoFn):
    """At each tick, commits the round under way if its splits are done, and starts the next."""

    STATE = ReadModifyWriteStateSpec("round", PickleCoder())

    def __init__(self, job: AnnotateJob, phases: Phases, stop_job: StopJob | None) -> None:
        self._job, self._phases, self._stop_job = job, phases, stop_job
        self._resting_until = 0.0

    def process(self, _: Any, state: Any = beam.DoFn.StateParam(STATE)) -> Iterator[Any]:  # noqa: B008
        # Ticks pile up during a long round or a pause, and one look makes up for all of them.
        if time.time() < self._resting_until:
            return
        watcher, work, names = state.read() or (Watcher(), None, set())
        with marking_permanent_faults(self._stop_job):
            if not names or names.isdisjoint(waiting_splits(self._job)):
                if work:
                    for error in self._phases.commit(self._job, work).errors:
                        log.error(error)
                work, splits = self._begin_round(watcher)
                state.write((watcher, work, {split.name for split in splits}))
                yield from splits
        self._resting_until = time.time() + self._job.poll_seconds / 2

    def _begin_round(self, watcher: Watcher) -> tuple[Round | None, list[Any]]:
        if not (planned := watcher.look(self._job)):
            return None, []
        work, splits = advance(self._job, self._phases.between[:-1], planned, self._work_alone)
        watcher.note_failures(planned[1], work)
        return work, splits

    def _work_alone(self, phase: Parallel, tasks: list[Any]) -> list[Any]:
        return [phase.work(self._job, task) for task in tasks]
