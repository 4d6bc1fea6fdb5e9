"""Describe a dataset on one self-contained web page: charts, sample sentences and rejects.

example:
  dastur report out -o report.html
"""

from argparse import ArgumentParser, Namespace

from dastur.cli.query import add_dataset_argument


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_argument(parser)
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="a path or URL (default: standard output)"
    )


def run(options: Namespace) -> None:
    from dastur.explore.output import open_output
    from dastur.explore.report import report
    from dastur.storage.dataset.reader import Reader

    reader = Reader(options.dataset)
    with open_output(options.output) as file:
        file.write(report(reader).encode())
