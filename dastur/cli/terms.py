"""Print the search terms of one text, on one line.

Give them to a search engine as the query for the field `terms` of `dastur export --format bulk`.

examples:
  dastur terms 'کتاب های تازه'
  dastur terms < question.txt
"""

from argparse import ArgumentParser, Namespace

from dastur.cli.tag import _standard_input


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", help="the text (default: standard input, in UTF-8)")


def run(options: Namespace) -> None:
    from dastur.models.terms import search_terms

    print(*search_terms(" ".join(options.text) or _standard_input()))
