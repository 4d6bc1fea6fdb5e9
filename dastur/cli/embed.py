"""Learn word vectors from raw text, or from a dataset that `dastur annotate` wrote.

It writes words.vec, in word2vec's text format, and words.parquet. --method fasttext also writes
words.bin, which has vectors for unseen words. Options that are not listed here go to Beam.

examples:
  dastur embed texts/ -o vectors --method fasttext
  dastur embed out -o s3://corpus/lemma-vectors --method skipgram --unit lemma
"""

from __future__ import annotations

import logging
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, get_args

from dastur.cli.input_options import add_input_options, add_run_options, read_options_of
from dastur.cli.model_options import add_model_options
from dastur.cli.values import count
from dastur.models.embeddings.settings import METHODS, UNIT_LAYERS, EmbeddingSettings, Unit

if TYPE_CHECKING:
    from dastur.pipelines.embed.reading import EmbedJob

COUNTS = {
    "size": "the numbers in a vector",
    "window": "the words on each side that are a word's context",
    "epochs": "passes over the text",
    "min_count": "leave out words that occur less often",
    "seed": "for the random start",
}

log = logging.getLogger("dastur")


def add_arguments(parser: ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="a folder or URL")
    add_model_options(parser)

    add = parser.add_argument_group("the vectors").add_argument
    add("--method", choices=METHODS, default=EmbeddingSettings.method, help="default: %(default)s")
    add("--unit", choices=get_args(Unit), default="word", help="what gets a vector (default: word)")
    for name, meaning in COUNTS.items():
        option, default = f"--{name.replace('_', '-')}", getattr(EmbeddingSettings, name)
        add(
            option, type=count, default=default, metavar="N", help=f"{meaning} (default: {default})"
        )
    add("--plain", action="store_true", help="use gensim's own settings, and do not whiten")
    add_run_options(parser)


def run(options: Namespace) -> None:
    from dastur.models.embeddings.files import files_of
    from dastur.pipelines.embed.training import run_job
    from dastur.storage.urls import redact

    job = _job_of(options)
    if run_job(job, options.beam_args):
        log.info("Wrote %s in %s.", ", ".join(files_of(options.method)), redact(job.output.url))


def _job_of(options: Namespace) -> EmbedJob:
    from dastur.models.folder import for_workers
    from dastur.models.labelling import ModelSpec
    from dastur.pipelines.embed.reading import EmbedJob
    from dastur.storage.folder import Folder
    from dastur.storage.urls import absolute

    return EmbedJob(
        inputs=tuple(map(absolute, options.inputs)),
        output=Folder.at(options.output),
        settings=EmbeddingSettings(
            method=options.method, plain=options.plain, **{n: getattr(options, n) for n in COUNTS}
        ),
        unit=options.unit,
        spec=ModelSpec(for_workers(options.model), options.device, UNIT_LAYERS[options.unit]),
        read_options=read_options_of(options),
        workers=options.workers,
        max_rejected=options.max_rejected,
        allow_empty=options.allow_empty,
    )
