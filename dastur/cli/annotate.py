"""Annotate raw Persian text into a Parquet dataset, with one row a sentence.

    dastur annotate texts/ -o out
    dastur annotate 's3://corpus/news/*.jsonl.gz' -o s3://corpus/annotated --keep date:date
    dastur annotate texts/ -o out --runner FlinkRunner --flink_master host:8081

Running again finishes an interrupted run, and costs only the new and changed files. After an
upgrade of dastur, it brings all rows up to the new release. Options that are not listed here go to
Beam. The exit status is 0 for success, 1 for an error or a file that could not be read, 2 for a
missing or malformed argument, 3 for too many rejects or a shrunken file, and 130 after Ctrl-C.
"""

from __future__ import annotations

import gc
import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from dastur.cli.input_options import add_input_options, add_run_options, read_options_of
from dastur.cli.model_options import add_annotation_options
from dastur.cli.values import many, seconds, size
from dastur.errors import escaped
from dastur.options import check_layers

if TYPE_CHECKING:
    from dastur.pipelines.annotate.planning import AnnotateJob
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
    add(
        "--overwrite",
        action="store_true",
        help="accept another model, layers or --keep, and files that have lost documents",
    )
    add("--prune", action="store_true", help="remove the rows of files that no input names")
    add("--watch", action="store_true", help="keep running, and annotate files as they arrive")
    add(
        "--poll",
        type=seconds,
        default=2.0,
        metavar="SECONDS",
        help="how often --watch lists the inputs (default: 2)",
    )
    add("--dry-run", action="store_true", help="list the work, and change nothing")


def run(options: Namespace) -> int:
    from dastur.pipelines.annotate.run import run_job

    # A large listing and manifest are many lasting objects, which the collector would rescan.
    gc.set_threshold(200_000)
    job = job_of(options)
    if options.dry_run:
        print(*_describe_plan(job, options.beam_args), sep="\n")
        return 0
    status = 0
    mentioned: dict[str, str] = {}
    with closing(run_job(job, options.beam_args)) as summaries:
        for summary in summaries:
            news = sorted(summary.files_passed_over.items() - mentioned.items())
            _warn_of(job, [f"Passed over {name}: {reason}." for name, reason in news])
            mentioned = summary.files_passed_over
            _report(job, summary)
            status = summary.exit_status
    return status


def job_of(options: Namespace) -> AnnotateJob:
    from dastur.models.dictionary import read_dictionary
    from dastur.models.folder import for_workers, identify
    from dastur.models.labelling import ModelSpec
    from dastur.pipelines.annotate.planning import AnnotateJob
    from dastur.storage.dataset.dataset import Dataset
    from dastur.storage.inputs.kept import kept_types
    from dastur.storage.urls import absolute, reporting

    model = for_workers(options.model)
    with reporting("read", model or "the bundled model"):
        identity = identify(model)
    layers = check_layers(options.layers)
    dictionary = None if options.dictionary is None else read_dictionary(options.dictionary)
    reading = read_options_of(options)
    types = kept_types(reading.keep)
    return AnnotateJob(
        inputs=tuple(map(absolute, options.inputs)),
        dataset=Dataset(options.output),
        model=identity,
        spec=ModelSpec(model, options.device, layers, options.sentences, dictionary),
        read_options=replace(reading, keep=tuple(sorted(types))),
        types=types,
        workers=options.workers,
        split_size=options.split_size,
        max_rejected=options.max_rejected,
        allow_empty=options.allow_empty,
        overwrite=options.overwrite,
        prune=options.prune,
        watch=options.watch,
        poll_seconds=options.poll,
    )


def _describe_plan(job: AnnotateJob, beam_args: list[str]) -> Iterator[str]:
    from dastur.pipelines.annotate.planning import check_output, list_inputs, make_plan

    if beam_args:
        from dastur.pipelines.launching import parse_options

        parse_options(beam_args)
    check_output(job, listing := list_inputs(job))
    plan, readings = make_plan(job, listing, manifest := job.dataset.manifest())
    groups, again = [x.group for x in readings], "upgrade" if plan.upgrade else "replace"
    files = {x.name: x.size or 0 for y in groups if not isinstance(y, list) for x in y.files}
    actions = {name: again if name in manifest.sources else "add" for name in files}
    actions |= dict.fromkeys(plan.unnamed, "keep") | dict.fromkeys(plan.to_prune, "prune")
    actions |= {name: "upgrade" for each in groups if isinstance(each, list) for name in each}
    yield from (f"{action}\t{escaped(name)}" for name, action in actions.items())
    yield from (f"pass over\t{escaped(x)}\t{escaped(why)}" for x, why in plan.passed_over.items())
    if job.prune and plan.missing:
        yield f"Would prune nothing, as {escaped(plan.missing[0])} is missing or has no files."
    if plan.upgrade and readings:
        yield f"Would upgrade the rows that were made with {plan.upgrade}."
    yield (
        f"Would read {many(len(files), 'file')} ({sum(files.values()):,} bytes) "
        f"and skip {plan.matched - len(files) - len(plan.waiting):,} as done."
    )


def _warn_of(job: AnnotateJob, lines: list[str]) -> None:
    for line in lines[:FILES_SHOWN]:
        log.warning("%s", line)
    if (more := len(lines) - FILES_SHOWN) > 0:
        log.warning("%s like these are listed in %s/_runs.", many(more, "file"), job.dataset.name)


def _report(job: AnnotateJob, summary: Summary) -> None:
    if not summary.files_matched:
        log.info("No file matches the inputs%s.", " yet" if job.watch else "")
    added = summary.added
    log.info(
        "Annotated %s (%s, %s) in %.1f s, at %s words a second, with %s%s. Removed %s.",
        many(added.documents, "document"),
        many(added.sentences, "sentence"),
        many(added.words, "word"),
        summary.seconds,
        f"{added.words / max(summary.seconds, 0.001):,.0f}",
        many(added.rejects, "reject"),
        f" and {many(summary.blank_records, 'blank record')}" if summary.blank_records else "",
        many(summary.documents_removed, "document"),
    )
    _warn_of(
        job,
        [
            f"Check {name}, as {doubt['cause']}."
            + (f" It begins: {doubt['sample']}" if "sample" in doubt else "")
            for name, doubt in summary.files_doubtful.items()
        ],
    )
    if summary.languages.keys() - {"fa"}:
        counts = (f"{code} {count:,}" for code, count in summary.languages.items())
        log.info("Sentences by language: %s.", ", ".join(counts))
    for line, number, noun in [
        ("Left out %s that had been deleted.", summary.documents_withheld, "document"),
        (f"Upgraded %s to dastur {summary.release}.", summary.files_upgraded, "file"),
        ("Followed %s to a new path.", summary.files_moved, "file"),
        ("Skipped %s as already done.", 0 if job.watch else summary.files_unchanged, "file"),
        ("Removed the rows of %s.", summary.files_pruned, "file"),
    ]:
        if number:
            log.info(line, many(number, noun))
    if job.prune and summary.inputs_missing and summary.files_unnamed:
        log.warning("Pruned nothing, as %s is missing or has no files.", summary.inputs_missing[0])
    elif job.prune and summary.files_unnamed:
        log.warning(
            "Did not prune %s that may have moved to a file that was not read, or whose folder is "
            "empty or passed over.",
            many(summary.files_unnamed, "file"),
        )
    elif summary.files_unnamed and not job.watch:
        log.info(
            "Kept %s of %s that this run did not name. --prune removes them.",
            many(summary.unnamed.sentences, "sentence"),
            many(summary.files_unnamed, "file"),
        )
    for error in summary.errors:
        log.error(error)
