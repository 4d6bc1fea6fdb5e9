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
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dastur.explore.words import Selection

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


def add_selection_options(parser: ArgumentParser, *, language: bool = True) -> None:
    """A dataset, and which of its sentences to use. `selection_of` collects them."""
    add_dataset_argument(parser)
    add_where_option(parser)
    parser.set_defaults(language=[])
    if language:
        parser.add_argument(
            "--language",
            type=_language_codes,
            action="extend",
            metavar="CODES",
            help="only the sentences in these languages, such as fa or fa,ar (default: all)",
        )


def selection_of(options: Namespace) -> Selection:
    from dastur.explore.words import Selection
    from dastur.storage.dataset.reader import Reader

    reader = Reader(options.dataset)
    if options.where is not None:
        from dastur.explore.query import rows_where

        reader = reader.only(rows_where(reader, options.where))
    return Selection(reader, options.language)


def _language_codes(text: str) -> list[str]:
    codes = [code.strip() for code in text.lower().split(",")]
    if not all(re.fullmatch("[a-z]{2,3}", code) for code in codes):
        raise ArgumentTypeError(f"{text!r} is not a list of ISO 639 codes, such as fa,ar")
    return codes


def add_output_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="a path or URL (default: standard output)"
    )


def add_result_options(parser: ArgumentParser) -> None:
    add_output_option(parser)
    parser.add_argument(
        "--format", choices=FORMATS, help="default: by FILE's extension, or else table"
    )


def run(options: Namespace) -> None:
    from dastur.explore.query import query
    from dastur.explore.results import write_rows
    from dastur.storage.dataset.reader import Reader

    with query(Reader(options.dataset), options.sql) as rows:
        if rows.schema:
            write_rows(rows, options.output, options.format)
