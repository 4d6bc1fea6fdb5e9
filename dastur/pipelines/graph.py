"""A job's phases as a Beam graph. Only descriptions of work cross a shuffle, never text."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsIter, AsSingleton

from dastur.errors import DasturError
from dastur.pipelines.phases import Gather, Parallel, Phases
from dastur.storage.urls import StoreError

STATE = "state"

# Ends the job from inside a worker, on a runner that would otherwise retry for ever.
StopJob = Callable[[], None]


class RunPhases(beam.PTransform):
    """A batch job, whose one output element is its outcome.

    A phase of one process takes what came before as side inputs, which makes it wait for them.
    """

    def __init__(self, job: Any, phases: Phases) -> None:
        super().__init__()
        self._job, self._phases = job, phases

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        def once(name: str, transform: beam.PTransform) -> Any:
            return begin | f"Await {name}" >> beam.Impulse() | name >> transform

        job, phases = self._job, self._phases
        items, state = once("Plan", _with_state(_plan, job, phases))
        for phase in phases.between:
            if isinstance(phase, Parallel):
                items |= phase.name >> RunInParallel(job, phase)
            else:
                gather = _with_state(_gather, job, phase, AsSingleton(state), AsIter(items))
                items, state = once(phase.name, gather)
        return once("Commit", beam.Map(_commit, job, phases, AsSingleton(state), AsIter(items)))


class RunInParallel(beam.PTransform):
    """Deals the tasks out among the workers, and gives each one's result."""

    def __init__(self, job: Any, phase: Parallel, stop_job: StopJob | None = None) -> None:
        super().__init__()
        self._arguments = job, phase, stop_job

    def expand(self, tasks: beam.PCollection) -> beam.PCollection:
        return tasks | beam.Reshuffle() | "Work" >> beam.Map(_work, *self._arguments)


@contextmanager
def marking_permanent_faults(stop_job: StopJob | None = None) -> Iterator[None]:
    """A fault that a retry cannot mend leaves as a plain DasturError.

    Runners report errors as text, so the launcher knows such a fault by that name.
    """
    try:
        yield
    except StoreError:
        raise
    except DasturError as error:
        if stop_job:
            stop_job()
        raise DasturError(str(error)) from None


def _with_state(function: Callable[..., Iterator[Any]], *arguments: Any) -> beam.PTransform:
    return beam.FlatMap(function, *arguments).with_outputs(STATE, main="tasks")


def _outputs(state: Any, tasks: list[Any]) -> Iterator[Any]:
    yield beam.TaggedOutput(STATE, state)
    yield from tasks


def _plan(_: bytes, job: Any, phases: Phases) -> Iterator[Any]:
    with marking_permanent_faults():
        return _outputs(*phases.plan(job))


def _work(task: Any, job: Any, phase: Parallel, stop_job: StopJob | None) -> Any:
    with marking_permanent_faults(stop_job):
        return phase.work(job, task)


def _gather(_: bytes, job: Any, phase: Gather, state: Any, results: Iterable[Any]) -> Iterator[Any]:
    with marking_permanent_faults():
        return _outputs(*phase.gather(job, state, list(results)))


def _commit(_: bytes, job: Any, phases: Phases, state: Any, _results: Iterable[Any]) -> Any:
    with marking_permanent_faults():
        return phases.commit(job, state)
