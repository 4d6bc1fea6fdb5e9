"""The embed job, here or on a cluster. Only descriptions of work cross a shuffle, never text."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from dastur.pipelines.embed import reading, training
from dastur.pipelines.embed.job import EmbedJob
from dastur.pipelines.workers import Workers

if TYPE_CHECKING:
    import apache_beam as beam

log = logging.getLogger(__name__)


class Phase(NamedTuple):
    """One process lists tasks from the results of the phase before, and all workers do them."""

    name: str
    list_tasks: Callable[[EmbedJob, list[Any]], list[Any]]
    do: Callable[[EmbedJob, Any], Any]


TOKENS = (
    Phase("Reading", reading.plan, reading.stage),
    Phase("Tokenising", reading.list_splits, reading.tokenise),
)
WORD2VEC = (*TOKENS, Phase("Training", training.gather_corpus, training.fit))
GLOVE = (
    *TOKENS,
    Phase("Counting pairs", training.list_chunks, training.count_chunk),
    Phase("Adding pairs up", training.list_shards, training.merge_shard),
    Phase("Training", training.one_corpus, training.fit),
)


def run_job(job: EmbedJob, beam_args: Sequence[str] = ()) -> bool:
    """Whether we saw the job finish. A cluster can be told not to wait."""
    if beam_args:
        from dastur.pipelines.runners import is_direct, parse_options, submit

        if not is_direct(options := parse_options(beam_args)):
            urls = [*job.inputs, job.output.url, job.choice.model or ""]
            return submit(partial(build, job=job), options, urls=urls)
    try:
        _run_here(job, beam_args)
    finally:
        job.sweep()
    return True


def build(pipeline: beam.Pipeline, job: EmbedJob) -> None:
    """Each side input makes a phase wait until the one before it has finished."""
    import apache_beam as beam

    before: Any = []
    for phase, step in zip(_phases(job), _steps(job).values(), strict=True):
        results = (
            pipeline
            | f"{phase.name}: start" >> beam.Impulse()
            | f"{phase.name}: list" >> beam.FlatMap(_tasks, job, phase, before)
            | f"{phase.name}: share" >> beam.Reshuffle()
            | phase.name >> step
        )
        before = beam.pvalue.AsIter(results)


def _run_here(job: EmbedJob, beam_args: Sequence[str]) -> None:
    results: list[Any] = []
    with Workers(partial(_steps, job), count=job.workers, beam_args=beam_args) as pool:
        for phase in _phases(job):
            tasks = phase.list_tasks(job, results)
            log.info("%s...", phase.name)
            results = list(pool.map(phase.name, tasks))


def _phases(job: EmbedJob) -> Sequence[Phase]:
    return GLOVE if job.settings.method == "glove" else WORD2VEC


def _steps(job: EmbedJob) -> dict[str, beam.PTransform]:
    import apache_beam as beam

    return {phase.name: beam.Map(_do, job, phase) for phase in _phases(job)}


def _tasks(_: bytes, job: EmbedJob, phase: Phase, results: Iterable[Any]) -> list[Any]:
    return phase.list_tasks(job, list(results))


def _do(task: Any, job: EmbedJob, phase: Phase) -> Any:
    return phase.do(job, task)
