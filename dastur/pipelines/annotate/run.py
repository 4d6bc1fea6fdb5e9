"""Runs the annotate job here or on a cluster. A local run leaves importing Beam to its workers."""

from __future__ import annotations

import logging
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from dastur.errors import DasturError
from dastur.models.device import usable_gpus
from dastur.models.tagging import has_transformer
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.phases import Round, begin, clear, commit
from dastur.pipelines.annotate.planning import Plan
from dastur.pipelines.annotate.summary import Summary
from dastur.pipelines.annotate.watching import Watcher
from dastur.pipelines.progress import Progress
from dastur.pipelines.workers import Workers
from dastur.storage.inputs.staging import Batch

if TYPE_CHECKING:
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions

# Compressed Persian grows about this much, so a smaller input may still give each worker a split.
EXPANSION = 4

log = logging.getLogger(__name__)


def run_job(
    job: AnnotateJob, *, workers: int | None = None, beam_args: Sequence[str] = ()
) -> Generator[Summary]:
    """The summary of each round that this process sees end."""
    if beam_args:
        from dastur.pipelines.runners import is_direct, parse_options

        if not is_direct(options := parse_options(beam_args)):
            if workers:
                raise DasturError("--workers is for local runs. Use your runner's own option.")
            yield from _run_on_cluster(job, options)
            return
    gpus = usable_gpus(job.choice.device)
    if gpus and has_transformer(job.choice.model):
        workers = min(workers or len(gpus), len(gpus))  # One copy is all that a card should hold.
    with Workers(partial(_steps, job), count=workers, beam_args=beam_args, gpus=gpus) as pool:
        if job.watch:
            yield from _watch(job, pool)
        else:
            yield commit(job, _work(job, pool, *begin(job)))


def _work(job: AnnotateJob, pool: Workers, plan: Plan, batches: list[Batch]) -> Round:
    if batches:
        pool.start(sum(batch.size for batch in batches) * EXPANSION // batches[0].split_size)
    staged = []
    with Progress("Reading", sum(batch.size for batch in batches)) as progress:
        for batch in pool.map("Stage", batches):
            staged.append(batch)
            progress.advance(batch.size)
    work = clear(job, plan, staged)
    with Progress("Annotating", sum(split.size for split in work.splits)) as progress:
        for split in pool.map("Annotate", work.splits):
            progress.advance(split.size)
    return work


def _watch(job: AnnotateJob, pool: Workers) -> Iterator[Summary]:
    watcher = Watcher()
    pool.start(pool.count)
    while True:
        if found := watcher.look(job):
            plan, batches = found
            work = _work(job, pool, plan, batches)
            watcher.note_failures(batches, work)
            yield commit(job, work)
        time.sleep(job.poll_seconds)


def _steps(job: AnnotateJob) -> Mapping[str, beam.PTransform]:
    from dastur.pipelines.annotate.graph import steps

    return steps(job)


def _run_on_cluster(job: AnnotateJob, options: PipelineOptions) -> Iterator[Summary]:
    from apache_beam.options.pipeline_options import StandardOptions

    from dastur.pipelines.annotate.graph import RUN_HAD_ERRORS, build_batch, build_watch
    from dastur.pipelines.runners import submit

    options.view_as(StandardOptions).streaming = job.watch
    build = partial(build_watch if job.watch else build_batch, job=job)
    urls = [*job.inputs, job.dataset.folder.url, job.choice.model or ""]
    try:
        if not submit(build, options, urls=urls):
            log.info("The job is built. When it has run, see %s/_runs.", job.dataset.name)
            return
    except DasturError as error:
        # A run with errors fails its job at the very end, and then its summary says more.
        if str(error) != RUN_HAD_ERRORS:
            raise
    if summary := Summary.load(job.dataset, job.run):
        yield summary
