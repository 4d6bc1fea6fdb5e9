"""Annotate raw Persian text into a Parquet dataset, with one row a sentence.

    dastur annotate texts/ -o out
    dastur annotate 's3://corpus/news/*.jsonl.gz' -o s3://corpus/annotated --keep date
    dastur annotate texts/ -o out --runner FlinkRunner --flink_master host:8081

Running again finishes an interrupted run, and costs only the new and changed files. After an
upgrade of dastur, it brings all rows up to the new release. Options that are not listed here go to
Beam. The exit status is 0 for success, 1 for an error or a file that could not be read, 2 for bad
usage, 3 for too many rejected records, and 130 after Ctrl-C.
"""

from __future__ import annotations

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from typing import TYPE_CHECKING

from dastur.cli.input_options import add_input_options, add_run_options, read_options_of
from dastur.cli.model_options import add_annotation_options
from dastur.cli.values import seconds, size
from dastur.errors import DasturError
from dastur.options import check_layers

if TYPE_CHECKING:
    from dastur.pipelines.annotate.job import AnnotateJob
    from dastur.pipelines.annotate.planning import Group
    from dastur.pipelines.annotate.summary import Summary
    from dastur.storage.dataset.manifest import Version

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
    add("--overwrite", action="store_true", help="annotate again with another model or layers")
    add("--prune", action="store_true", help="remove the rows of files that no input names")
    add("--watch", action="store_true", help="keep running, and annotate files as they arrive")
    add(
        "--poll",
        type=seconds,
        default=2.0,
        metavar="SECONDS",
        help="how often --watch lists the inputs (default: 2)",
    )
    add("--dry-run", action="store_true", help="list and estimate the work, and change nothing")


def run(options: Namespace) -> int:
    from dastur.pipelines.annotate.run import run_job

    job = job_of(options)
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


def job_of(options: Namespace) -> AnnotateJob:
    from dastur.models.dictionary import read_dictionary
    from dastur.models.folder import SUCCESSORS, for_workers, identify
    from dastur.pipelines.annotate.job import AnnotateJob
    from dastur.storage.dataset.dataset import Dataset
    from dastur.storage.urls import absolute, reporting
    from dastur.transforms.labelling import ModelSpec

    model = for_workers(options.model)
    if model in SUCCESSORS:
        log.warning("The model %s is retired, and %s takes its place.", model, SUCCESSORS[model])
    with reporting("read", model or "the bundled model"):
        identity = identify(model)
    layers = check_layers(options.layers)
    dictionary = None if options.dictionary is None else read_dictionary(options.dictionary)
    return AnnotateJob(
        inputs=tuple(map(absolute, options.inputs)),
        dataset=Dataset(options.output),
        model=identity,
        spec=ModelSpec(model, options.device, layers, options.sentences, dictionary),
        read_options=read_options_of(options),
        split_size=options.split_size,
        max_rejected=options.max_rejected,
        allow_empty=options.allow_empty,
        overwrite=options.overwrite,
        prune=options.prune,
        watch=options.watch,
        poll_seconds=options.poll,
    )


def _describe_plan(job: AnnotateJob, beam_args: list[str]) -> Iterator[str]:
    from dastur.pipelines.annotate.planning import StoredGroup, check_output, list_inputs, make_plan

    if beam_args:
        from dastur.pipelines.runners import parse_options

        parse_options(beam_args)
    listing = list_inputs(job)
    check_output(job)
    plan, groups = make_plan(job, listing)
    files: dict[str, int] = {}
    stored: list[str] = []
    for group in groups:
        if isinstance(group, StoredGroup):
            stored += group.names
        else:
            files |= {file.name: file.size or 0 for file in group.files}
    held = job.dataset.manifest().sources
    yield from (f"{_action(job, held.get(name))}\t{name}" for name in files)
    actions = dict.fromkeys(stored, "upgrade") | dict.fromkeys(plan.to_prune, "prune")
    yield from (f"{actions.get(name, 'keep')}\t{name}" for name in plan.unnamed)
    yield from (f"pass over\t{name}\t{reason}" for name, reason in plan.passed_over.items())
    if job.prune and plan.missing:
        yield f"Would prune nothing, as {plan.missing[0]} is missing or has no files."
    if plan.upgrade and groups:
        yield f"Would upgrade the rows that were made with {plan.upgrade}."
    if stored:
        yield f"Would annotate {_many(len(stored), 'source')} again from stored text."
    if groups:
        yield _describe_cost(job, groups)
    yield (
        f"Would read {_many(len(files), 'file')} ({sum(files.values()):,} bytes) "
        f"and skip {plan.matched - len(files) - len(plan.waiting):,} as done."
    )


def _describe_cost(job: AnnotateJob, groups: list[Group]) -> str:
    from dastur.pipelines.annotate.estimate import estimate

    try:
        cost = estimate(job, groups)
    except DasturError as error:  # A cluster's launcher may be unable to load the model.
        return f"There is no estimate. {error}"
    if not cost:
        return "There is no estimate, as a sample of the inputs holds no words."
    words, hours, size = cost
    return (
        f"Judged from a sample: {_roughly(words)} words, {_roughly(hours)} core-hours, "
        f"{_roughly(size / 1e6)} MB."
    )


def _roughly(figure: float) -> str:
    """Two significant digits, and never an exponent."""
    return f"{Decimal(f'{figure:.2g}'):,f}"


def _action(job: AnnotateJob, held: Version | None) -> str:
    if not held:
        return "add"
    return "upgrade" if job.is_outdated(held) else "replace" if held.is_whole else "finish"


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
    if summary.languages.keys() - {"fa"}:
        counts = (f"{code} {count:,}" for code, count in summary.languages.items())
        log.info("Sentences by language: %s.", ", ".join(counts))
    if summary.files_upgraded:
        log.info(
            "Upgraded %s to dastur %s.", _many(summary.files_upgraded, "file"), summary.release
        )
    if summary.files_moved:
        log.info("Followed %s to a new path.", _many(summary.files_moved, "file"))
    if job.prune and summary.inputs_missing and summary.files_unnamed:
        log.warning("Pruned nothing, as %s is missing or has no files.", summary.inputs_missing[0])
    if summary.files_unchanged and not job.watch:
        log.info("Skipped %s as already done.", _many(summary.files_unchanged, "file"))
    if summary.files_pruned:
        log.info("Removed the rows of %s.", _many(summary.files_pruned, "file"))
    if summary.files_unnamed and not (job.watch or job.prune):
        log.info(
            "Kept %s of %s that this run did not name. --prune removes them.",
            _many(summary.unnamed.sentences, "sentence"),
            _many(summary.files_unnamed, "file"),
        )
    for error in summary.errors:
        log.error(error)


def _many(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
