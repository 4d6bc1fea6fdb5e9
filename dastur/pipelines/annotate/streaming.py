"""`--watch` as a streaming graph: round after round of the job's phases, without end."""

import logging
import time
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.coders import PickleCoder
from apache_beam.transforms.periodicsequence import PeriodicImpulse, RebaseMode
from apache_beam.transforms.userstate import ReadModifyWriteStateSpec

from dastur.pipelines.annotate.gathering import Task
from dastur.pipelines.annotate.phases import annotate_split, stage
from dastur.pipelines.annotate.planning import AnnotateJob
from dastur.pipelines.annotate.summary import Summary
from dastur.pipelines.annotate.watching import Watcher
from dastur.pipelines.graph import GraphPhases, StopJob, marking_permanent_faults

log = logging.getLogger(__name__)


def watch(start: GraphPhases[AnnotateJob, None, None]) -> None:
    """One leader runs every phase but the annotating, which all workers share.

    A graph has no loops, so the leader learns from the output that those workers are done.
    """
    # Ticks count from each start of the job, so a restart does not replay those before it.
    clock = PeriodicImpulse(fire_interval=start.job.poll_seconds, rebase=RebaseMode.REBASE_START)
    tasks = (
        start.items
        | "Tick" >> clock
        | "One key" >> beam.Map(lambda _: ("", None)).with_output_types(tuple[str, None])
        | "Lead" >> beam.ParDo(_Leader(start.job, start.stop_job))
    )
    led: GraphPhases[AnnotateJob, None, Task] = GraphPhases(start.job, tasks, start.stop_job)
    led.share("Annotating", annotate_split)


class _Leader(beam.DoFn):
    """Takes a step of the watch at each tick."""

    STATE = ReadModifyWriteStateSpec("round", PickleCoder())

    def __init__(self, job: AnnotateJob, stop_job: StopJob | None) -> None:
        self._job, self._stop_job, self._resting_until = job, stop_job, 0.0

    def process(self, _: Any, state: Any = beam.DoFn.StateParam(STATE)) -> Iterator[Task]:  # noqa: B008
        # Ticks pile up during a long round or a pause, and one step makes up for all of them.
        if time.time() < self._resting_until:
            return
        job, watcher = self._job, state.read() or Watcher()
        with marking_permanent_faults(self._stop_job):
            while isinstance(
                outcome := watcher.step(job, lambda some: [stage(job, x) for x in some]), Summary
            ):
                for error in outcome.errors:
                    log.error(error)
        state.write(watcher)
        yield from outcome
        self._resting_until = time.time() + watcher.rest - job.poll_seconds / 2
