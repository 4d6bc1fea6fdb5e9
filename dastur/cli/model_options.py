"""The options of every command that loads a model."""

from argparse import ArgumentParser
from typing import get_args

from dastur.options import LAYERS, Device, SentenceMode


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        help="fast (default), accurate, or a folder or URL from `dastur train`",
    )
    add_device_option(parser)


def add_device_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--device",
        choices=get_args(Device),
        default="auto",
        help="auto takes a GPU, if one works, for a model with a transformer",
    )


def add_annotation_options(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--layers",
        type=lambda names: tuple(name.strip() for name in names.split(",")),
        default=LAYERS,
        help=f"the layers to fill, with commas (default: {','.join(LAYERS)})",
    )
    parser.add_argument(
        "--sentences",
        choices=get_args(SentenceMode),
        default="lines",
        help="lines: a line break ends a sentence (default); unwrap: only a blank line is sure "
        "to, for hard-wrapped text; none: a document is one sentence, for parallel corpora",
    )
    parser.add_argument(
        "--dictionary",
        metavar="FILE",
        help="a CSV or TSV of your own words, with the column form and any of norm, lemma, upos "
        "and entity; they are never cut or respelt, and their values win",
    )
