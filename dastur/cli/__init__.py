"""The `dastur` command. Each subcommand is a module with `add_arguments` and `run`.

A module's docstring is its help. It imports what is slow inside `run`, so that help is instant.
"""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from dastur import __version__
from dastur.errors import DasturError, escaped

COMMANDS = {
    "annotate": "annotate raw text into a Parquet dataset",
    "tag": "annotate one text in the terminal",
    "embed": "learn word vectors from raw text or a dataset",
    "train": "train a model from a recipe",
    "evaluate": "score a model on a labelled corpus",
    "stats": "describe a labelled corpus or a dataset",
    "query": "run SQL on a dataset",
    "search": "find sequences of words in a dataset",
    "terms": "print the search terms of one text",
    "export": "write a dataset as CoNLL-U, factored text, bulk lines or plain text",
    "detokenize": "turn the tokens of a factored export back into written Persian",
    "report": "describe a dataset on one web page",
    "delete": "delete documents from a dataset, for good",
    "repair": "go on without a dataset's lost parts or manifest",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


class _EscapingFormatter(logging.Formatter):
    """A name from a user's file can neither forge a line of the log nor command the terminal."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return escaped(super().formatMessage(record))


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    argv = sys.argv[1:] if argv is None else list(argv)
    name = _overview().parse_args(argv[:1] or ["--help"]).command
    command = import_module(f"dastur.cli.{name}")
    parser = Parser(
        prog=f"dastur {name}",
        description=command.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    options, unknown = parser.parse_known_args(argv[1:])
    if "beam_args" in options:
        options.beam_args = unknown
    elif unknown:
        parser.error(f"unknown option {' '.join(unknown)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe or the C locale would otherwise have no Persian.
        sys.stdout.reconfigure(encoding="utf-8")
    _start_log(quiet=getattr(options, "quiet", False))
    try:
        return command.run(options) or 0
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (DasturError, OSError) as error:
        print(f"dastur: {escaped(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _start_log(*, quiet: bool) -> None:
    """Without a terminal, lines carry their time and level, for a scheduler's log."""
    handler = logging.StreamHandler()
    prefix = "" if sys.stderr.isatty() else "%(asctime)s %(levelname)s "
    handler.setFormatter(_EscapingFormatter(f"{prefix}%(message)s"))
    # Without its gcp extra, importing Beam warns about BigQuery, which no job here uses.
    logging.getLogger().addFilter(_is_not_about_bigquery)
    log = logging.getLogger("dastur")
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.WARNING if quiet else logging.INFO)


def _is_not_about_bigquery(record: logging.LogRecord) -> bool:
    return not str(record.msg).startswith("apitools not found")


def _overview() -> Parser:
    parser = Parser(
        prog="dastur",
        description="Annotate Persian text with lemmas, tags, ezafe, trees, roles and names.",
        epilog="example: dastur annotate texts/ -o out",
    )
    parser.add_argument("--version", action="version", version=f"dastur {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
