"""Checks Beam's options, submits a graph to their runner, and stays with the job until it ends."""

import logging
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager, suppress
from functools import partial
from threading import Thread
from typing import NoReturn

import apache_beam as beam
from apache_beam.options import pipeline_options
from apache_beam.options.pipeline_options import (
    DebugOptions,
    GoogleCloudOptions,
    PipelineOptions,
    StandardOptions,
    TestOptions,
    WorkerOptions,
)
from apache_beam.runners import PipelineRunner, create_runner
from apache_beam.runners.dataflow.dataflow_runner import DataflowPipelineResult, DataflowRunner
from apache_beam.runners.direct import DirectRunner
from apache_beam.runners.portability.flink_runner import FlinkRunner
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.runner import PipelineResult, PipelineState

from dastur.errors import DasturError
from dastur.pipelines.flink import FLINK_OPTIONS, FlinkJob, names_a_cluster
from dastur.pipelines.graph import GraphPhases, permanent_fault, root_cause, without_step
from dastur.pipelines.phases import Job
from dastur.storage.urls import describe, redact

# Well within the pause before a restart, so that a permanent fault is seen before its retry.
POLL_SECONDS = 1
PROGRESS_SECONDS = 5
# Dataflow has an L4 only on G2 machines, and does not choose one by itself.
L4_MACHINE = "g2-standard-8"
CONSOLE = "https://console.cloud.google.com/dataflow/jobs"

log = logging.getLogger(__name__)


class _StrictParser(pipeline_options._BeamArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DasturError(f"{redact(message)}. See --help.")


def parse_options(
    beam_args: Sequence[str], *, workers: int | None = None, streaming: bool = False
) -> PipelineOptions | None:
    """The checked options, or None if they ask for no runner, so that the run is a local one.

    Beam itself would pass over a misspelt one.
    """
    parser = _StrictParser(allow_abbrev=False, add_help=False, conflict_handler="resolve")
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)
    for name in FLINK_OPTIONS:
        parser.add_argument(f"--{name}", nargs="?", const=True)
    known, unknown = parser.parse_known_args(beam_args)
    if unknown:
        parser.error(f"Neither dastur nor Beam has the option {unknown[0].partition('=')[0]}")
    if known.direct_running_mode != "in_memory" or known.direct_num_workers != 1:
        raise DasturError("Use --workers in place of Beam's --direct_* options for parallelism.")
    if not known.runner and not any(word.startswith("--direct_") for word in beam_args):
        return None

    options = PipelineOptions(list(beam_args))
    is_direct = isinstance(_runner_of(options), FnApiRunner)
    if is_direct and streaming:
        log.info("DirectRunner cannot run an endless graph, so this is a local run.")
        return None
    options.view_as(StandardOptions).streaming = streaming
    if workers and not is_direct:
        raise DasturError("--workers is for local runs. Use your runner's own option.")
    if workers and workers > 1:
        log.warning("DirectRunner uses one process. For --workers, leave --runner out.")
    return options


def launch(
    job: Job,
    build: Callable[[GraphPhases[Job, None, None]], object],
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
    standard, cloud = options.view_as(StandardOptions), options.view_as(GoogleCloudOptions)
    cloud.job_name = cloud.job_name or name
    runner = _runner_of(options)
    if is_on_dataflow := isinstance(runner, DataflowRunner):
        _set_dataflow_defaults(options)
    is_on_flink = isinstance(runner, FlinkRunner) and names_a_cluster(options)
    running = FlinkJob(options) if is_on_flink else BeamJob(options)
    with _in_one_line(type(runner).__name__), _cancelling(running):
        pipeline = beam.Pipeline(runner, options)
        stop_job = partial(_cancel_on_dataflow, cloud.project, cloud.region, cloud.job_name)
        build(GraphPhases(job, pipeline, stop_job if is_on_dataflow else None))
        running.start(pipeline)
        is_dry_run = cloud.template_location or options.view_as(TestOptions).dry_run
        if standard.no_wait_until_finish or is_dry_run:
            return False
        _follow(running, progress)
    return True


class BeamJob:
    """A job on any runner, through Beam's own interface. Some run all of it inside `start`."""

    def __init__(self, options: PipelineOptions) -> None:
        self._cloud = options.view_as(GoogleCloudOptions)
        self._result: PipelineResult | None = None
        self._end: futures.Future[str | None] | None = None

    def start(self, pipeline: beam.Pipeline) -> None:
        result = self._result = pipeline.run()
        if isinstance(result, DataflowPipelineResult) and result.has_job:
            link = f"{CONSOLE}/{self._cloud.region}/{result.job_id()}?project={self._cloud.project}"
            log.info("Dataflow job %s has started. See %s", result.job_id(), link)

    def wait(self, seconds: float) -> bool:
        """Whether the job has ended well within this time. If it has failed, this raises."""
        if self._end is None:
            self._end = futures.Future()
            Thread(target=self._await_end, args=[self._result, self._end], daemon=True).start()
        if not futures.wait([self._end], seconds).done:
            return False
        if (state := self._end.result()) not in (None, PipelineState.DONE):
            raise DasturError(f"The job ended as {state}.")
        return True

    def cancel(self) -> None:
        if self._result and not (self._end and self._end.done()):
            self._result.cancel()

    @staticmethod
    def _await_end(result: PipelineResult, end: futures.Future[str | None]) -> None:
        try:
            end.set_result(result.wait_until_finish())
        except Exception as error:
            end.set_exception(error)


def _runner_of(options: PipelineOptions) -> PipelineRunner:
    """Beam's DirectRunner would first try to download another runner, so we take its fallback."""
    try:
        runner = create_runner(options.view_as(StandardOptions).runner or "DirectRunner")
    except (ValueError, ImportError) as error:
        raise DasturError(f"{describe(error)}.") from None
    return FnApiRunner() if isinstance(runner, DirectRunner) else runner


def _set_dataflow_defaults(options: PipelineOptions) -> None:
    cloud, machines = options.view_as(GoogleCloudOptions), options.view_as(WorkerOptions)
    if any("type:nvidia-l4" in each for each in cloud.dataflow_service_options or ()):
        machines.machine_type = machines.machine_type or L4_MACHINE
    if options.view_as(StandardOptions).streaming:
        # The default is 12 threads on each core, and each would hold a split in memory.
        debug = options.view_as(DebugOptions)
        debug.number_of_worker_harness_threads = debug.number_of_worker_harness_threads or 1


def _cancel_on_dataflow(project: str, region: str, job_name: str) -> None:
    """Streaming there retries an error for ever, and bills for it, so a worker cancels the job."""
    from apache_beam.runners.dataflow.internal.apiclient import DataflowApplicationClient

    log.exception("The job is cancelled, as a retry cannot mend this.")
    client = DataflowApplicationClient(PipelineOptions([], project=project, region=region))
    client.modify_job_state(client.job_id_for_name(job_name), "JOB_STATE_CANCELLED")


def _follow(job: BeamJob | FlinkJob, progress: Callable[[], str | None]) -> None:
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
def _cancelling(job: BeamJob | FlinkJob) -> Iterator[None]:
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
