"""Run SQL on a dataset, in DuckDB's dialect.

views:
  sentences  the dataset's rows
  words      a row for each word, with its fields, head_lemma and language
  entities   a row for each name, with name and label, such as PER, LOC or ORG
  rejects    source, record, reason, bytes

examples:
  dastur query out "select lemma, count(*) n from words where role = 'subject'
                    group by 1 order by n desc limit 10"
  dastur query out 'select * from rejects' -o rejects.csv
"""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from dastur.errors import DasturError

if TYPE_CHECKING:
    import pyarrow as pa

    from dastur.storage.dataset.reader import Reader

FORMATS = ("table", "jsonl", "csv", "parquet")


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_argument(parser)
    parser.add_argument("sql", metavar="SQL")
    add_result_options(parser)


def add_dataset_argument(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="OUT", help="a folder or URL that `annotate` wrote")


def add_where_option(parser: ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument(
        "--where",
        required=required,
        metavar="SQL",
        help="a condition on a sentence's columns, such as \"meta['date'] >= '2026-12-25'\"",
    )


def reader_of(options: Namespace) -> Reader:
    """Of the sentences that meet --where."""
    from dastur.storage.dataset.reader import Reader

    reader = Reader(options.dataset)
    if options.where is None:
        return reader
    from dastur.explore.query import rows_where

    return reader.only(rows_where(reader, options.where))


def add_language_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--language",
        type=_language_codes,
        action="extend",
        default=[],
        metavar="CODES",
        help="only the sentences in these languages, such as fa or fa,ar (default: all)",
    )


def _language_codes(text: str) -> list[str]:
    codes = [code.strip() for code in text.lower().split(",")]
    if not all(re.fullmatch("[a-z]{2,3}", code) for code in codes):
        raise ArgumentTypeError(f"{text!r} is not a list of ISO 639 codes, such as fa,ar")
    return codes


def add_result_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="a path or URL (default: standard output)")
    add("--format", choices=FORMATS, help="default: by FILE's extension, or else table")


def run(options: Namespace) -> None:
    from dastur.explore.query import query
    from dastur.storage.dataset.reader import Reader

    with query(Reader(options.dataset), options.sql) as rows:
        if rows.schema:
            show(rows, options)


def show(rows: pa.RecordBatchReader, options: Namespace) -> None:
    from dastur.explore.output import open_output
    from dastur.explore.results import WRITERS

    format = options.format or _format_of(options.output)
    if format == "parquet" and not options.output and sys.stdout.isatty():
        raise DasturError("Parquet is not for a terminal. Add -o FILE.")
    with open_output(options.output) as file:
        WRITERS[format](rows, file)


def _format_of(output: str | None) -> str:
    if output is None:
        return "table"
    if (extension := output.rpartition(".")[2].lower()) not in FORMATS:
        raise DasturError("Add --format, or end the file's name in .jsonl, .csv or .parquet.")
    return extension
