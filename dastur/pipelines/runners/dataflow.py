"""What a job needs on Dataflow, beyond Beam's defaults."""

import logging
from functools import partial

import apache_beam as beam
from apache_beam.options.pipeline_options import (
    DebugOptions,
    GoogleCloudOptions,
    PipelineOptions,
    StandardOptions,
    WorkerOptions,
)
from apache_beam.runners.dataflow.dataflow_runner import DataflowPipelineResult

from dastur.pipelines.graph import StopJob
from dastur.pipelines.runners.jobs import BeamJob
from dastur.pipelines.runners.options import set_default

# Dataflow has an L4 only on G2 machines, and does not choose one by itself.
L4_MACHINE = "g2-standard-8"
CONSOLE = "https://console.cloud.google.com/dataflow/jobs"

log = logging.getLogger(__name__)


class DataflowJob(BeamJob):
    def __init__(self, options: PipelineOptions) -> None:
        super().__init__()
        self._cloud = options.view_as(GoogleCloudOptions)
        if any("type:nvidia-l4" in each for each in self._cloud.dataflow_service_options or ()):
            set_default(options.view_as(WorkerOptions), "machine_type", L4_MACHINE)
        if options.view_as(StandardOptions).streaming:
            # The default is 12 threads on each core, and each would hold a split in memory.
            set_default(options.view_as(DebugOptions), "number_of_worker_harness_threads", 1)

    def start(self, pipeline: beam.Pipeline) -> None:
        result = self._result = pipeline.run()
        if isinstance(result, DataflowPipelineResult) and result.has_job:
            link = f"{CONSOLE}/{self._cloud.region}/{result.job_id()}?project={self._cloud.project}"
            log.info("Dataflow job %s has started. See %s", result.job_id(), link)

    def stopper(self) -> StopJob:
        """Streaming retries an error for ever, and bills for it, so a worker cancels the job."""
        cloud = self._cloud
        return partial(_cancel, cloud.project, cloud.region, cloud.job_name)


def _cancel(project: str, region: str, job_name: str) -> None:
    from apache_beam.runners.dataflow.internal.apiclient import DataflowApplicationClient

    log.exception("The job is cancelled, as a retry cannot mend this.")
    client = DataflowApplicationClient(PipelineOptions([], project=project, region=region))
    client.modify_job_state(client.job_id_for_name(job_name), "JOB_STATE_CANCELLED")
