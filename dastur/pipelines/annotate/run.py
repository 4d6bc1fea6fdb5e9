"""Running the annotate job here or on one of Beam's runners."""

from __future__ import annotations

import logging
import time
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from dastur.errors import DasturError
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.phases import ANNOTATING, PHASES, READING, waiting_splits
from dastur.pipelines.annotate.summary import Summary
from dastur.pipelines.annotate.watching import Watcher
from dastur.pipelines.local import LocalRunner

if TYPE_CHECKING:
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions

    from dastur.pipelines.graph import StopJob

RUN_HAD_ERRORS = "The run had errors. Its summary in _runs/ lists them."

log = logging.getLogger(__name__)


def run_job(
    job: AnnotateJob, *, workers: int | None = None, beam_args: Sequence[str] = ()
) -> Generator[Summary]:
    """The summary of each round that this process sees end."""
    if beam_args:
        from dastur.pipelines.runners import parse_options

        if options := parse_options(beam_args, workers=workers, streaming=job.watch):
            yield from _run_on_beam(job, options)
            return
    with LocalRunner(job, PHASES, job.spec, workers) as runner:
        if job.watch:
            yield from _watch(job, runner)
        else:
            yield runner.run()


def _watch(job: AnnotateJob, runner: LocalRunner[AnnotateJob, Summary]) -> Iterator[Summary]:
    watcher = Watcher()
    runner.workers.start()
    while True:
        if isinstance(outcome := watcher.step(job, partial(runner.share, READING)), Summary):
            yield outcome
        elif outcome:
            runner.share(ANNOTATING, outcome)
        time.sleep(watcher.rest)


def _run_on_beam(job: AnnotateJob, options: PipelineOptions) -> Iterator[Summary]:
    from dastur.pipelines.runners import launch

    try:
        if not launch(
            partial(_build, job),
            options,
            name=f"dastur-annotate-{job.run}",
            urls=[*job.inputs, job.dataset.folder.url, job.spec.model or ""],
            progress=partial(_describe_progress, job, set()),
        ):
            log.info("The job is submitted. When it has run, see %s/_runs.", job.dataset.name)
            return
    except DasturError as error:
        # A run with errors fails its job at the very end, and then its summary says more.
        if str(error) != RUN_HAD_ERRORS:
            raise
    if summary := Summary.load(job.dataset, job.run):
        yield summary


def _build(job: AnnotateJob, pipeline: beam.Pipeline, stop_job: StopJob | None) -> None:
    import apache_beam as beam

    from dastur.pipelines.annotate.streaming import Watch, ticks
    from dastur.pipelines.graph import RunPhases

    if job.watch:
        pipeline | "Tick" >> ticks(job.poll_seconds) | Watch(job, stop_job)
    else:
        pipeline | "Annotate" >> RunPhases(job, PHASES) | "Check" >> beam.Map(_fail_on_errors)


def _fail_on_errors(summary: Summary) -> None:
    """The job's state is all that a scheduler sees, unless a launcher waits for it."""
    if summary.errors:
        raise DasturError(RUN_HAD_ERRORS)


def _describe_progress(job: AnnotateJob, seen: set[str]) -> str | None:
    """`seen` gathers the splits of the round under way."""
    seen |= (waiting := waiting_splits(job))
    if waiting:
        return f"Annotating: {len(seen) - len(waiting):,} of {len(seen):,} splits"
    seen.clear()
    if job.watch and (summary := Summary.load(job.dataset, job.run)):
        line = f"The round of {summary.started[:19]}Z added {summary.added.documents:,} documents."
        return " ".join([line, *summary.errors])
    return None
