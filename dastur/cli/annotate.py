"""Annotate raw Persian text into a Parquet dataset, with one row a sentence.

    dastur annotate texts/ -o out
    dastur annotate 's3://corpus/news/*.jsonl.gz' -o s3://corpus/annotated --keep date
    dastur annotate texts/ -o out --runner FlinkRunner --flink_master host:8081

Running again finishes an interrupted run, and costs only the new and changed files. Options that
are not listed here go to Beam. The exit status is 0 for success, 1 for an error or a file that
could not be read, 2 for bad usage, 3 for too many rejected records, and 130 after Ctrl-C.
"""

from __future__ import annotations

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from dastur.cli.input_options import add_input_options, add_run_options, reading_of
from dastur.cli.model_options import add_annotation_options
from dastur.cli.values import seconds, size
from dastur.options import check_layers

if TYPE_CHECKING:
    from dastur.pipelines.annotate.job import AnnotateJob
    from dastur.pipelines.annotate.summary import Summary

FILES_SHOWN = 10

log = logging.getLogger("dastur")


def add_arguments(parser: ArgumentParser) -> None:
    add_input_options(parser)
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="OUT", help="the dataset's folder or URL")
    add_annotation_options(parser)
    add_run_options(parser)

    add = parser.add_argument_group("keeping the dataset").add_argument
    add(
        "--split-size",
        type=size,
        metavar="SIZE",
        help="the input for one part, such as 64M (default: 1M to 32M, by the size of the input)",
    )
    add("--overwrite", action="store_true", help="replace rows of another model or other layers")
    add("--prune", action="store_true", help="remove the rows of files that no input names")
    add("--watch", action="store_true", help="keep running, and annotate files as they arrive")
    add(
        "--poll",
        type=seconds,
        default=2.0,
        metavar="SECONDS",
        help="how often --watch lists the inputs (default: 2)",
    )
    add("--dry-run", action="store_true", help="list what a run would do, and change nothing")


def run(options: Namespace) -> int:
    from dastur.pipelines.annotate.run import run_job

    job = _job_of(options)
    if options.dry_run:
        print(*_describe_plan(job, options.beam_args), sep="\n")
        return 0
    status = 0
    mentioned: dict[str, str] = {}
    with closing(run_job(job, workers=options.workers, beam_args=options.beam_args)) as summaries:
        for summary in summaries:
            _report_passed_over(job, summary.files_passed_over.items() - mentioned.items())
            mentioned = summary.files_passed_over
            _report(job, summary)
            status = summary.exit_status
    return status


def _job_of(options: Namespace) -> AnnotateJob:
    from dastur.models.folder import for_workers, identify
    from dastur.pipelines.annotate.job import AnnotateJob
    from dastur.storage.dataset.dataset import Dataset
    from dastur.storage.urls import absolute, reporting
    from dastur.transforms.labelling import ModelSpec

    model = for_workers(options.model)
    with reporting("read", model or "the bundled model"):
        identity = identify(model)
    return AnnotateJob(
        inputs=tuple(map(absolute, options.inputs)),
        dataset=Dataset(options.output),
        model=identity,
        choice=ModelSpec(model, options.device, check_layers(options.layers), options.sentences),
        reading=reading_of(options),
        split_size=options.split_size,
        max_rejected=options.max_rejected,
        allow_empty=options.allow_empty,
        overwrite=options.overwrite,
        prune=options.prune,
        watch=options.watch,
        poll_seconds=options.poll,
    )


def _describe_plan(job: AnnotateJob, beam_args: list[str]) -> Iterator[str]:
    from dastur.pipelines.annotate.planning import list_inputs, make_plan

    if beam_args:
        from dastur.pipelines.runners import parse_options

        parse_options(beam_args)
    plan, batches = make_plan(job, list_inputs(job))
    for source, held in (file for batch in batches for file in batch.files):
        same = held and held.version == job.stager.version_of(source)
        yield f"{'finish' if same else 'replace' if held else 'add'}\t{source.name}"
    yield from (f"{'prune' if job.prune else 'keep'}\t{name}" for name in plan.unnamed)
    yield from (f"pass over\t{name}\t{reason}" for name, reason in plan.passed_over.items())
    if plan.overwritten:
        yield f"Would remove {_many(plan.overwritten, 'part')} of another model or other layers."
    yield (
        f"Would read {_many(sum(len(batch.files) for batch in batches), 'file')} "
        f"({sum(batch.size for batch in batches):,} bytes) and skip {plan.unchanged:,} as done."
    )


def _report_passed_over(job: AnnotateJob, files: set[tuple[str, str]]) -> None:
    for name, reason in sorted(files)[:FILES_SHOWN]:
        log.warning("Passed over %s: %s.", name, reason)
    if (more := len(files) - FILES_SHOWN) > 0:
        log.warning("Passed over %s, listed in %s/_runs.", _many(more, "other"), job.dataset.name)


def _report(job: AnnotateJob, summary: Summary) -> None:
    if not summary.files_matched:
        log.info("No file matches the inputs%s.", " yet" if job.watch else "")
    added = summary.added
    log.info(
        "Annotated %s (%s, %s) in %.1f s, at %s words a second, with %s.",
        _many(added.documents, "document"),
        _many(added.sentences, "sentence"),
        _many(added.words, "word"),
        summary.seconds,
        f"{added.words / max(summary.seconds, 0.001):,.0f}",
        _many(added.rejects, "reject"),
    )
    if summary.files_unchanged and not job.watch:
        log.info("Skipped %s as already done.", _many(summary.files_unchanged, "file"))
    if summary.files_pruned:
        log.info("Removed the rows of %s.", _many(summary.files_pruned, "file"))
    if summary.files_unnamed and not job.watch:
        log.info(
            "Kept %s of %s that this run did not name. --prune removes them.",
            _many(summary.unnamed.sentences, "sentence"),
            _many(summary.files_unnamed, "file"),
        )
    for error in summary.errors:
        log.error(error)


def _many(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
