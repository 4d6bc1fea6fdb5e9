"""Run SQL on a dataset, in DuckDB's dialect.

views:
  sentences  the dataset's rows
  words      a row for each word, with head_lemma, and a lexeme that joins a verb to its parts
  rejects    source, record, reason, bytes

examples:
  dastur query out "select lemma, count(*) n from words where role = 'subject'
                    group by 1 order by n desc limit 10"
  dastur query out 'select * from rejects' -o rejects.csv
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from io import StringIO
from typing import TYPE_CHECKING, BinaryIO

from dastur.errors import DasturError

if TYPE_CHECKING:
    import pyarrow as pa

    from dastur.storage.dataset.dataset import Dataset

FORMATS = ("table", "jsonl", "csv", "parquet")
TABLE_ROWS = 1000


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_argument(parser)
    parser.add_argument("sql", metavar="SQL")
    add_result_options(parser)


def add_dataset_argument(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="OUT", help="a folder or URL that `annotate` wrote")


def add_result_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="a path or URL (default: standard output)")
    add("--format", choices=FORMATS, help="default: by FILE's extension, or else table")


def run(options: Namespace) -> None:
    from dastur.explore.query import query
    from dastur.storage.dataset.reader import Reader

    reader = Reader(options.dataset)
    with query(reader, options.sql) as rows:
        if rows.schema:
            show(rows, reader.dataset, options)


def show(rows: pa.RecordBatchReader, dataset: Dataset, options: Namespace) -> None:
    from dastur.explore.output import open_output
    from dastur.explore.results import WRITERS

    format = options.format or _format_of(options.output)
    if format == "parquet" and not options.output and sys.stdout.isatty():
        raise DasturError("Parquet is not for a terminal. Add -o FILE.")
    with open_output(options.output, dataset) as file:
        WRITERS.get(format, _write_tables)(rows, file)


def _format_of(output: str | None) -> str:
    if output is None:
        return "table"
    if (extension := output.rpartition(".")[2].lower()) not in FORMATS:
        raise DasturError("Add --format, or end the file's name in .jsonl, .csv or .parquet.")
    return extension


def _write_tables(rows: pa.RecordBatchReader, file: BinaryIO) -> None:
    """A long result comes as many tables, as aligning one takes all of its rows."""
    from dastur.cli.tables import print_table
    from dastur.explore.results import terminal_cell, terminal_rows

    def write(page: list[list[object]]) -> None:
        with redirect_stdout(StringIO()) as text:
            print_table([str(terminal_cell(name)) for name in rows.schema.names], page)
        file.write(text.getvalue().encode())

    page: list[list[object]] = []
    for batch in rows:
        for row in terminal_rows(batch):
            if len(page) == TABLE_ROWS:
                write(page)
                page = []
            page.append(row)
    write(page)
