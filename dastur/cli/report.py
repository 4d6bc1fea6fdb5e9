"""Describe a dataset on one self-contained web page: charts, sample sentences and rejects.

example:
  dastur report out -o report.html
"""

from argparse import ArgumentParser, Namespace

from dastur.cli.query import add_output_option, add_selection_options, selection_of


def add_arguments(parser: ArgumentParser) -> None:
    add_selection_options(parser, language=False)
    add_output_option(parser)


def run(options: Namespace) -> None:
    from dastur.explore.report import report
    from dastur.explore.results import open_output

    reader = selection_of(options).reader
    with open_output(options.output) as file:
        file.write(report(reader).encode())
