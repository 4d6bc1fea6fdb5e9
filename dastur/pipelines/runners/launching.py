"""Submits a graph to the runner that the options name, and stays with the job until it ends."""

import logging
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

import apache_beam as beam
from apache_beam.options.pipeline_options import (
    GoogleCloudOptions,
    PipelineOptions,
    StandardOptions,
    TestOptions,
)
from apache_beam.runners import PipelineRunner
from apache_beam.runners.dataflow.dataflow_runner import DataflowRunner
from apache_beam.runners.portability.flink_runner import FlinkRunner

from dastur.errors import DasturError
from dastur.pipelines.graph import StopJob
from dastur.pipelines.runners.dataflow import DataflowJob
from dastur.pipelines.runners.flink import FlinkJob, names_a_cluster
from dastur.pipelines.runners.jobs import (
    BeamJob,
    RunningJob,
    permanent_fault,
    root_cause,
    without_step,
)
from dastur.pipelines.runners.options import runner_of, set_default
from dastur.storage.urls import redact

# Well within the pause before a restart, so that a permanent fault is seen before its retry.
POLL_SECONDS = 1
PROGRESS_SECONDS = 5

log = logging.getLogger(__name__)


def launch(
    build: Callable[[beam.Pipeline, StopJob | None], object],
    options: PipelineOptions,
    *,
    name: str,
    urls: Iterable[str],
    progress: Callable[[], str | None],
) -> bool:
    """Run a graph, and say whether we saw it finish. An error, Ctrl-C or SIGTERM cancels the job.

    Args:
        name: The job's name, unless the options give one.
        urls: Those that the graph holds, which anyone who can see the job can read.
        progress: Is called every few seconds, for a line that is logged when it changes.
    """
    for url in urls:
        if redact(url) != url:
            raise DasturError(
                f"The login or query string of {redact(url)} would be stored in the job graph. "
                "Give the workers their credentials through the environment."
            )
    set_default(options.view_as(GoogleCloudOptions), "job_name", name)
    runner = runner_of(options)
    job = _job_on(runner, options)
    with _in_one_line(type(runner).__name__), _cancelling(job):
        pipeline = beam.Pipeline(runner, options)
        build(pipeline, job.stopper() if isinstance(job, DataflowJob) else None)
        job.start(pipeline)
        if _is_detached(options):
            return False
        _follow(job, progress)
    return True


def _job_on(runner: PipelineRunner, options: PipelineOptions) -> RunningJob:
    if isinstance(runner, FlinkRunner) and names_a_cluster(options):
        return FlinkJob(options)
    return DataflowJob(options) if isinstance(runner, DataflowRunner) else BeamJob()


def _is_detached(options: PipelineOptions) -> bool:
    return bool(
        options.view_as(StandardOptions).no_wait_until_finish
        or options.view_as(GoogleCloudOptions).template_location
        or options.view_as(TestOptions).dry_run
    )


def _follow(job: RunningJob, progress: Callable[[], str | None]) -> None:
    shown, looked = None, time.monotonic()
    while not job.wait(POLL_SECONDS):
        if time.monotonic() - looked < PROGRESS_SECONDS:
            continue
        # Progress is read off the output, which the launcher's own trouble must not stop.
        with suppress(DasturError):
            if (line := progress()) and line != shown:
                log.info(shown := line)
        looked = time.monotonic()


@contextmanager
def _cancelling(job: RunningJob) -> Iterator[None]:
    handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    except BaseException:
        try:
            job.cancel()
        except Exception as error:
            log.warning("The job could not be cancelled: %s.", root_cause(str(error)))
        raise
    finally:
        signal.signal(signal.SIGTERM, handler)


@contextmanager
def _in_one_line(runner: str) -> Iterator[None]:
    try:
        yield
    except DasturError as error:
        raise DasturError(without_step(str(error))) from None
    except Exception as error:
        report = redact(str(error) or type(error).__name__)
        message = permanent_fault(report) or f"{runner} failed: {root_cause(report)}."
        raise DasturError(message) from None
