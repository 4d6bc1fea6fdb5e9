"""A job's phases as a Beam graph. Only descriptions of work cross a shuffle, never text."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import apache_beam as beam

from dastur.errors import DasturError
from dastur.pipelines.phases import Gather, Job, Parallel, Phases
from dastur.storage.urls import StoreError

# Ends the job from inside a worker, on a runner that would otherwise retry for ever.
StopJob = Callable[[], None]


class RunPhases(beam.PTransform):
    """A batch job, whose one output element is its outcome.

    The graph is one straight line, along which the state travels beside the tasks. With side
    inputs in place of that, Flink would start its Python workers afresh for every phase.
    """

    def __init__(self, job: Job, phases: Phases[Job, Any]) -> None:
        super().__init__()
        self._job, self._phases = job, phases

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        job, phases = self._job, self._phases
        items = begin | beam.Impulse() | "Plan" >> beam.FlatMap(_plan, job, phases)
        for phase in phases.between:
            if isinstance(phase, Parallel):
                items |= phase.name >> RunInParallel(job, phase)
            else:
                items |= phase.name >> (_Collect() | beam.FlatMap(_gather, job, phase))
        return items | "Commit" >> (_Collect() | beam.Map(_commit, job, phases))


class RunInParallel(beam.PTransform):
    """Deals the tasks out among the workers, and gives each one's result."""

    def __init__(
        self, job: Job, phase: Parallel[Job, Any, Any], stop_job: StopJob | None = None
    ) -> None:
        super().__init__()
        self._arguments = job, phase, stop_job

    def expand(self, tasks: beam.PCollection) -> beam.PCollection:
        return tasks | beam.Reshuffle() | "Work" >> beam.Map(_work, *self._arguments)


class _Collect(beam.PTransform):
    """Waits for every element, and gives them all to one worker."""

    def expand(self, items: beam.PCollection) -> beam.PCollection:
        return items | beam.WithKeys("") | beam.GroupByKey() | beam.Values()


class _State(NamedTuple):
    value: Any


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


# Beam checks these functions' annotations, and knows no generic class of ours.
def _plan(_: bytes, job: Any, phases: Any) -> list[Any]:
    with marking_permanent_faults():
        return _together(*phases.plan(job))


def _work(item: Any, job: Any, phase: Any, stop_job: StopJob | None) -> Any:
    with marking_permanent_faults(stop_job):
        return item if isinstance(item, _State) else phase.work(job, item)


def _gather(items: Any, job: Any, phase: Gather) -> list[Any]:
    with marking_permanent_faults():
        return _together(*phase.gather(job, *_apart(items)))


def _commit(items: Any, job: Any, phases: Any) -> Any:
    with marking_permanent_faults():
        return phases.commit(job, _apart(items)[0])


def _together(state: Any, tasks: list[Any]) -> list[Any]:
    return [*tasks, _State(state)]


def _apart(items: Iterable[Any]) -> tuple[Any, list[Any]]:
    everything = list(items)
    [state] = (item.value for item in everything if isinstance(item, _State))
    return state, [item for item in everything if not isinstance(item, _State)]
