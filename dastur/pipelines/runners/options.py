"""Beam's options. Beam itself would pass over a misspelt one."""

import logging
from collections.abc import Sequence
from typing import Any, NoReturn

from apache_beam.options import pipeline_options
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions
from apache_beam.runners import PipelineRunner, create_runner
from apache_beam.runners.direct import DirectRunner
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from dastur.errors import DasturError
from dastur.storage.urls import describe, redact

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


class _StrictParser(pipeline_options._BeamArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DasturError(f"{redact(message)}. See --help.")


def parse_options(
    beam_args: Sequence[str], *, workers: int | None = None, streaming: bool = False
) -> PipelineOptions | None:
    """The checked options, or None if they ask for no runner, so that the run is a local one."""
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
    is_direct = isinstance(runner_of(options), FnApiRunner)
    if is_direct and streaming:
        log.info("DirectRunner cannot run an endless graph, so this is a local run.")
        return None
    options.view_as(StandardOptions).streaming = streaming
    if workers and not is_direct:
        raise DasturError("--workers is for local runs. Use your runner's own option.")
    if workers and workers > 1:
        log.warning("DirectRunner uses one process. For --workers, leave --runner out.")
    return options


def runner_of(options: PipelineOptions) -> PipelineRunner:
    """Beam's DirectRunner would first try to download another runner, so we take its fallback."""
    try:
        runner = create_runner(options.view_as(StandardOptions).runner or "DirectRunner")
    except (ValueError, ImportError) as error:
        raise DasturError(f"{describe(error)}.") from None
    return FnApiRunner() if isinstance(runner, DirectRunner) else runner


def set_default(group: PipelineOptions, name: str, value: Any) -> None:
    if getattr(group, name) is None:
        setattr(group, name, value)
