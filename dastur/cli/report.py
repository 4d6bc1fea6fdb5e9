"""Describe a dataset on one self-contained web page: charts, sample sentences and rejects.

example:
  dastur report out -o report.html
"""

from argparse import ArgumentParser, Namespace

from dastur.cli.query import add_dataset_argument, add_where_option, reader_of


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_argument(parser)
    add_where_option(parser)
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="a path or URL (default: standard output)"
    )


def run(options: Namespace) -> None:
    from dastur.explore.output import open_output
    from dastur.explore.report import report

    reader = reader_of(options)
    with open_output(options.output) as file:
        file.write(report(reader).encode())
