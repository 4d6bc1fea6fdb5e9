"""A job on a Flink cluster, through Flink's REST interface.

Beam's own client cannot cancel such a job or say why it restarts, and it opens a port on every
interface while it submits. The jar that we upload is laid out as that client lays it out.
"""

import json
import logging
import shutil
import time
import uuid
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import apache_beam as beam
import requests
from apache_beam.options.pipeline_options import (
    FlinkRunnerOptions,
    PipelineOptions,
    PortableOptions,
    StandardOptions,
)
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.portability.abstract_job_service import UberJarBeamJob as Layout
from apache_beam.runners.portability.flink_runner import MAGIC_HOST_NAMES, FlinkRunner
from apache_beam.runners.portability.job_server import JavaJarJobServer
from apache_beam.runners.portability.portable_runner import JobServiceHandle
from google.protobuf.json_format import MessageToJson

from dastur.errors import DasturError
from dastur.pipelines.graph import permanent_fault, root_cause
from dastur.storage.urls import redact

ENTRY_CLASS = "org.apache.beam.runners.flink.FlinkPipelineRunner"
# Once Beam shuts a finished source down, the operator after it spins a core (Beam issue 20600).
KEEP_SOURCES: dict[str, Any] = {"shutdown_sources_after_idle_ms": 2**62}
ENDED = ("FINISHED", "FAILED", "CANCELED")
# A JobManager that is being replaced is back within this time.
PATIENCE_SECONDS = 300
# The options that only Beam's Java classes declare. A test compares them with the job server's.
FLINK_OPTIONS = """
    allow_non_restored_state attached_mode auto_balance_write_files_sharding_enabled
    auto_watermark_interval checkpoint_timeout_millis checkpointing_interval checkpointing_mode
    disable_metrics enable_stable_input_drain environment_expiration_millis
    execution_mode_for_batch execution_retry_delay externalized_checkpoints_enabled
    fail_on_checkpointing_errors faster_copy file_input_split_max_size_m_b
    finish_bundle_before_checkpointing flink_conf_dir force_slot_sharing_group
    force_unaligned_checkpoint_enabled job_check_interval_in_secs latency_tracking_interval
    load_balance_bundles max_bundle_size max_bundle_time_mills min_pause_between_checkpoints
    num_concurrent_checkpoints number_of_execution_retries object_reuse operator_chaining
    re_iterable_group_by_key_result report_checkpoint_duration
    retain_externalized_checkpoints_on_cancellation savepoint_path shutdown_sources_after_idle_ms
    source_static_split_threshold_mb state_backend state_backend_factory
    state_backend_storage_path unaligned_checkpoint_enabled use_data_stream_for_batch
""".split()  # noqa: SIM905

log = logging.getLogger(__name__)


def names_a_cluster(options: PipelineOptions) -> bool:
    """Otherwise the job goes to a job server, or to a Flink that Beam starts for it."""
    master = options.view_as(FlinkRunnerOptions).flink_master
    return master not in MAGIC_HOST_NAMES and not options.view_as(PortableOptions).job_endpoint


class Unreachable(DasturError):
    """The JobManager did not answer."""


class FlinkJob:
    def __init__(self, options: PipelineOptions) -> None:
        self._options, self._id = options, uuid.uuid4().hex
        master = options.view_as(FlinkRunnerOptions).flink_master
        self._master = FlinkRunner.add_http_scheme(master).rstrip("/")
        self._submission: Future[None] | None = None
        self._state, self._last_failure, self._last_answer = "", 0, 0.0

    def start(self, pipeline: beam.Pipeline) -> None:
        cluster = self._request("GET", "overview")
        is_loopback = self._options.view_as(PortableOptions).environment_type == "LOOPBACK"
        if is_loopback and cluster["taskmanagers"] > 1:
            raise DasturError(
                "Several TaskManagers cannot share LOOPBACK's one pool of workers. "
                "Use --environment_type PROCESS or EXTERNAL, as docs/deploy.md shows."
            )
        settings = self._request("GET", "jobmanager/config")
        if not any(each["key"].startswith("restart-strategy") for each in settings):
            log.warning("Flink has no restart-strategy, so one lost worker will end the job.")
        with TemporaryDirectory(prefix="dastur-") as folder:
            jar = Path(folder, "job.jar")
            shutil.copyfile(self._job_server(cluster["flink-version"]), jar)
            self._pack(pipeline, jar)
            # In a thread, Ctrl-C cannot cut the request off and leave a job that we never saw.
            with ThreadPoolExecutor(1) as thread:
                self._submission = thread.submit(self._submit, jar)
                self._submission.result()
        self._last_answer = time.monotonic()
        link = f"{redact(self._master)}/#/job/running/{self._id}/overview"
        log.info("Flink job %s has started. See %s", self._id, link)

    def wait(self, seconds: float) -> bool:
        """Whether the job has ended well within this time. If it has failed, this raises."""
        time.sleep(seconds)
        try:
            # Flink caches this answer with the next, so the two agree.
            self._state = self._request("GET", f"jobs/{self._id}")["state"]
            most = 1 if self._state == "RUNNING" else 100
            exceptions = self._request("GET", f"jobs/{self._id}/exceptions?maxExceptions={most}")
        except Unreachable:
            if time.monotonic() - self._last_answer > PATIENCE_SECONDS:
                raise
            return False
        self._last_answer = time.monotonic()
        if self._state == "FINISHED":
            return True
        self._note(exceptions)
        if self._state in ENDED:
            raise DasturError(f"Flink job {self._id} ended as {self._state}.")
        return False

    def cancel(self) -> None:
        if not self._submission or self._state in ENDED:
            return
        wait([self._submission])
        if not self._submission.exception():
            self._request("PATCH", f"jobs/{self._id}?mode=cancel")
            log.info("Cancelled Flink job %s.", self._id)

    def _note(self, exceptions: dict[str, Any]) -> None:
        """Flink would retry any failure. Raising here makes the launcher cancel the job first."""
        # A failure enters the history when its restart begins. Flink 1 lists it before that.
        reports = [each["exception"] for each in exceptions.get("all-exceptions", ())]
        latest = exceptions["exceptionHistory"]["entries"][:1]
        for failure in latest:
            reports += [each["stacktrace"] for each in (failure, *failure["concurrentExceptions"])]
        if message := permanent_fault("\n".join(reports)):
            raise DasturError(message)
        for failure in latest:
            cause = root_cause(failure["stacktrace"])
            if self._state == "FAILED":
                raise DasturError(f"Flink job {self._id} failed: {cause}.")
            if failure["timestamp"] > self._last_failure:
                self._last_failure = failure["timestamp"]
                log.warning("A task failed, and Flink has restarted the job: %s.", cause)

    def _job_server(self, flink_version: str) -> str:
        """The path of the jar that the user named, or else of Beam's, which it downloads."""
        jar = self._options.view_as(FlinkRunnerOptions).flink_job_server_jar
        if jar and "://" not in jar and not Path(jar).is_file():
            raise DasturError(f"--flink_job_server_jar {jar} does not exist.")
        target = f":runners:flink:{flink_version.rpartition('.')[0]}:job-server:shadowJar"
        return JavaJarJobServer.local_jar(jar or JavaJarJobServer.path_to_beam_jar(target))

    def _pack(self, pipeline: beam.Pipeline, jar: Path) -> None:
        """Add the graph, its options and the files that its workers need to the job server."""
        graph = FlinkRunner.get_proto_pipeline(pipeline, self._options)
        # LOOPBACK's workers run in this process, for as long as something refers to them.
        self._loopback = FlinkRunner.start_and_replace_loopback_environments(graph, self._options)
        options = KEEP_SOURCES if self._options.view_as(StandardOptions).streaming else {}
        options = options | self._options.get_all_options(retain_unknown_options=True)
        # The jar runs inside the JobManager, which is no client of any other.
        options |= {"flink_master": "[auto]", "runner": None}
        payload = beam_runner_api_pb2.ArtifactFilePayload
        with ZipFile(jar, "a") as archive:
            environments = graph.components.environments.values()
            for number, file in enumerate(x for each in environments for x in each.dependencies):
                name = f"{Layout.ARTIFACT_FOLDER}/{number}"
                archive.write(payload.FromString(file.type_payload).path, name)
                file.type_payload = payload(path=f"classpath://{name}").SerializeToString()
            encoded = JobServiceHandle.encode_pipeline_options(options)
            archive.writestr(Layout.PIPELINE_PATH, MessageToJson(graph))
            archive.writestr(Layout.PIPELINE_OPTIONS_PATH, MessageToJson(encoded))
            manifest = {"defaultJobName": Layout.PIPELINE_NAME}
            archive.writestr(Layout.PIPELINE_MANIFEST, json.dumps(manifest))

    def _submit(self, jar: Path) -> None:
        with jar.open("rb") as file:
            uploaded = self._request("POST", "jars/upload", files={"jarfile": (jar.name, file)})
        path = f"jars/{uploaded['filename'].rpartition('/')[2]}"
        try:
            self._request(
                "POST", f"{path}/run", json={"entryClass": ENTRY_CLASS, "jobId": self._id}
            )
        finally:
            with suppress(DasturError):  # The job has its own copy.
                self._request("DELETE", path)

    def _request(self, method: str, path: str, **body: Any) -> Any:
        place = f"Flink at {redact(self._master)}"
        try:
            url, timeout = f"{self._master}/v1/{path}", (10, PATIENCE_SECONDS)
            response = requests.request(method, url, timeout=timeout, **body)
            answer = response.json()
        except requests.RequestException:
            raise Unreachable(f"{place} does not answer. Check --flink_master.") from None
        if not response.ok:
            kind = Unreachable if response.status_code == 503 else DasturError
            raise kind(f"{place} refused the request: {root_cause(answer['errors'][-1])}.")
        return answer
