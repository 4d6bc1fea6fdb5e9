"""The annotate job's diagram, and running it or its watch here or on one of Beam's runners."""

import logging
import time
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from operator import attrgetter

from dastur.errors import DasturError
from dastur.pipelines.annotate.gathering import Changes
from dastur.pipelines.annotate.phases import annotate_split, commit, gather, plan, stage
from dastur.pipelines.annotate.planning import AnnotateJob, ReadTask
from dastur.pipelines.annotate.summary import Summary
from dastur.pipelines.annotate.watching import Watcher
from dastur.pipelines.local import LocalPhases, Workers, local_run
from dastur.pipelines.phases import Phases
from dastur.storage.inputs.staging import Staged

RUN_HAD_ERRORS = "The run had errors. Its summary in _runs/ lists them."

_SIZE = attrgetter("size")

log = logging.getLogger(__name__)


def _phases(start: Phases[AnnotateJob, None, None]) -> None:
    (
        start.gather("Plan", lambda job, *_: plan(job))
        .share("Reading", stage, _SIZE)
        .gather("Gathering", gather)
        .share("Annotating", annotate_split, _SIZE)
        .gather("Commit", _commit_or_fail)
    )


def _commit_or_fail(job: AnnotateJob, changes: Changes, _: list[None]) -> tuple[None, list[None]]:
    """The job's state is all that a scheduler sees, unless a launcher waits for it."""
    if commit(job, changes).errors:
        raise DasturError(RUN_HAD_ERRORS)
    return None, []


def run_job(job: AnnotateJob, beam_args: Sequence[str] = ()) -> Generator[Summary]:
    """The summary of each round that this process sees end."""
    options = None
    if beam_args:
        from dastur.pipelines.annotate.streaming import watch
        from dastur.pipelines.launching import launch, parse_options

        options = parse_options(beam_args, workers=job.workers, streaming=job.watch)
    try:
        if options is None:
            with local_run(job) as start:
                if job.watch:
                    yield from _watch(start.workers)
                _phases(start)
        elif not launch(
            job,
            watch if job.watch else _phases,
            options,
            name=f"dastur-annotate-{job.run}",
            urls=[*job.inputs, job.dataset.folder.url, job.spec.model or ""],
            progress=partial(_describe_progress, job, set()),
        ):
            log.info("The job is submitted. When it has run, see %s/_runs.", job.dataset.name)
            return
    except DasturError as error:
        # A run with errors fails its job at the very end, and then its summary says more.
        if str(error) != RUN_HAD_ERRORS or not Summary.load(job.dataset, job.run):
            raise
    if summary := Summary.load(job.dataset, job.run):
        yield summary


def _watch(workers: Workers[AnnotateJob]) -> Iterator[Summary]:
    def stage_all(readings: list[ReadTask]) -> list[Staged]:
        return LocalPhases(workers, None, readings).share("Reading", stage, _SIZE).items

    watcher = Watcher()
    workers.start()
    while True:
        if isinstance(outcome := watcher.step(workers.job, stage_all), Summary):
            yield outcome
        else:
            LocalPhases(workers, None, outcome).share("Annotating", annotate_split, _SIZE)
        time.sleep(watcher.rest)


def _describe_progress(job: AnnotateJob, seen: set[str]) -> str | None:
    """`seen` gathers the splits of the round under way."""
    seen |= (waiting := job.waiting_splits())
    if waiting:
        return f"Annotating: {len(seen) - len(waiting):,} of {len(seen):,} splits"
    seen.clear()
    if job.watch and (summary := Summary.load(job.dataset, job.run)):
        line = f"The round of {summary.started[:19]}Z added {summary.added.documents:,} documents."
        return " ".join([line, *summary.errors])
    return None
