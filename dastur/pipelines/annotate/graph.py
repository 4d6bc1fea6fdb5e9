"""The annotate job as a Beam graph. Only descriptions of work cross a shuffle, never text."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.coders import PickleCoder
from apache_beam.pvalue import AsIter, AsSingleton
from apache_beam.transforms.periodicsequence import PeriodicImpulse
from apache_beam.transforms.userstate import ReadModifyWriteStateSpec

from dastur.errors import DasturError
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.phases import Round, begin, clear, commit
from dastur.pipelines.annotate.planning import Plan
from dastur.pipelines.annotate.summary import Summary
from dastur.pipelines.annotate.watching import Watcher
from dastur.storage.inputs.splits import Split
from dastur.storage.inputs.staging import Staged
from dastur.transforms.splits import AnnotateSplit

RUN_HAD_ERRORS = "The run had errors. Its summary in _runs/ lists them."

log = logging.getLogger(__name__)


def steps(job: AnnotateJob) -> dict[str, beam.PTransform]:
    """The steps that workers share, on any runner."""
    return {
        "Stage": beam.Map(job.stager.stage),
        "Annotate": beam.ParDo(AnnotateSplit(job.choice, job.footer, job.dataset, job.run)),
    }


def build_batch(pipeline: beam.Pipeline, job: AnnotateJob) -> None:
    """One round. Each side input makes a step wait until the step before it has finished."""
    begun = (
        pipeline
        | beam.Impulse()
        | "Plan" >> beam.FlatMap(_plan, job).with_outputs("plan", main="batches")
    )
    staged = begun.batches | "Share batches" >> beam.Reshuffle() | "Stage" >> steps(job)["Stage"]
    work = (
        pipeline
        | "Await staging" >> beam.Impulse()
        | "Clear" >> beam.Map(_clear, job, AsSingleton(begun.plan), AsIter(staged))
    )
    published = work | "List splits" >> beam.FlatMap(_splits) | _annotate(job)
    (
        pipeline
        | "Await parts" >> beam.Impulse()
        | "Commit" >> beam.Map(_commit, job, AsSingleton(work), AsIter(published))
    )


def build_watch(pipeline: beam.Pipeline, job: AnnotateJob) -> None:
    """Round after round, without end."""
    pipeline | "Tick" >> PeriodicImpulse(fire_interval=job.poll_seconds) | WatchOnTicks(job)


class WatchOnTicks(beam.PTransform):
    def __init__(self, job: AnnotateJob) -> None:
        super().__init__()
        self._job = job

    def expand(self, ticks: beam.PCollection) -> beam.PCollection:
        return (
            ticks
            | "One key" >> beam.Map(lambda _: ("", None)).with_output_types(tuple[str, None])
            | "Lead rounds" >> beam.ParDo(_LeadRounds(self._job))
            | _annotate(self._job)
        )


class _LeadRounds(beam.DoFn):
    """At each tick, commits the round under way if its splits are done, and starts the next."""

    STATE = ReadModifyWriteStateSpec("rounds", PickleCoder())

    def __init__(self, job: AnnotateJob) -> None:
        self._job = job

    def process(self, _: Any, state: Any = beam.DoFn.StateParam(STATE)) -> Iterator[Split]:  # noqa: B008
        job = self._job
        watcher, work = state.read() or (Watcher(), None)
        if work:
            if {split.name for split in work.splits}.intersection(job.dataset.staging.names()):
                return
            _logged(commit(job, work))
            work = None
        if found := watcher.look(job):
            plan, batches = found
            work = clear(job, plan, map(job.stager.stage, batches))
            watcher.note_failures(batches, work)
            yield from work.splits
        state.write((watcher, work))


def _annotate(job: AnnotateJob) -> beam.PTransform:
    return "Annotate splits" >> (beam.Reshuffle() | "Annotate" >> steps(job)["Annotate"])


def _plan(_: bytes, job: AnnotateJob) -> Iterator[Any]:
    plan, batches = begin(job)
    yield beam.TaggedOutput("plan", plan)
    yield from batches


def _clear(_: bytes, job: AnnotateJob, plan: Plan, staged: Iterable[Staged]) -> Round:
    return clear(job, plan, staged)


def _splits(work: Round) -> list[Split]:
    return work.splits


def _commit(_: bytes, job: AnnotateJob, work: Round, _published: Iterable[Any]) -> None:
    """Fails the job if the run failed, as the job's state is all that a scheduler sees."""
    if _logged(commit(job, work)).errors:
        raise DasturError(RUN_HAD_ERRORS)


def _logged(summary: Summary) -> Summary:
    for error in summary.errors:
        log.error(error)
    return summary
