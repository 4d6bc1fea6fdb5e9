"""A job's phases as a Beam graph, and how a worker's fault gets from there to the launcher."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import apache_beam as beam

from dastur.errors import DasturError
from dastur.pipelines.phases import Gather, Item, Job, Next, Phases, Result, Size, State, Work
from dastur.storage.urls import StoreError

# Ends the job from inside a worker, on a runner that would otherwise retry for ever.
StopJob = Callable[[], None]

_ERROR_LINE = re.compile(r"^(?:Caused by: )?(?:[\w$]+\.)*([\w$]*(?:Error|Exception)\b.*)", re.M)


@dataclass(frozen=True)
class GraphPhases(Phases[Job, State, Item]):
    """Only descriptions of work cross a shuffle, never text.

    The graph is one straight line, along which the state travels beside the items. With side
    inputs in place of that, Flink would start its Python workers afresh for every phase.
    """

    job: Job
    items: beam.Pipeline | beam.PCollection
    stop_job: StopJob | None = None

    def share(
        self, name: str, work: Work[Job, Item, Result], size: Size[Item] = None
    ) -> "GraphPhases[Job, State, Result]":
        each = beam.Map(_work, self.job, work, self.stop_job)
        return GraphPhases(self.job, self.items | name >> (beam.Reshuffle() | each))

    def gather(
        self, name: str, gather: Gather[Job, State, Item, Next, Result]
    ) -> "GraphPhases[Job, Next, Result]":
        if isinstance(self.items, beam.Pipeline):
            collect = beam.Impulse() | beam.Map(lambda _: [_State(None)])
        else:
            collect = beam.WithKeys("") | beam.GroupByKey() | beam.Values()
        phase = collect | beam.FlatMap(_gather, self.job, gather)
        return GraphPhases(self.job, self.items | name >> phase)


class _State(NamedTuple):
    value: object


# Beam checks these functions' annotations, and knows no generic type of ours.
def _work(item: Any, job: Any, work: Any, stop_job: StopJob | None) -> Any:
    with marking_permanent_faults(stop_job):
        return item if isinstance(item, _State) else work(job, item)


def _gather(items: Any, job: Any, gather: Any) -> list[Any]:
    items = list(items)
    [state] = (item.value for item in items if isinstance(item, _State))
    with marking_permanent_faults():
        state, items = gather(job, state, [x for x in items if not isinstance(x, _State)])
    return [*items, _State(state)]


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


def permanent_fault(report: str) -> str | None:
    """A worker's own message, if a runner's report of a failure quotes one."""
    found = re.findall(rf"\b{DasturError.__name__}: (.*)", report)
    return without_step(found[-1]) if found else None


def root_cause(report: str) -> str:
    """The one line that matters in a stack trace of Java's or Python's, which may be pages long."""
    errors = _ERROR_LINE.findall(report)
    line = errors[-1] if errors else report.strip().partition("\n")[0]
    return without_step(line).removeprefix(f"{StoreError.__name__}: ").rstrip(".")


def without_step(message: str) -> str:
    """An error's message without the name of the step, which Beam appends."""
    return re.sub(r" \[while running .*", "", message)
