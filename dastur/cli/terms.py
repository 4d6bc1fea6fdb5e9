"""Print the search terms of one text, on one line.

Give them to a search engine as the query for the field `terms` of `dastur export --format bulk`.

examples:
  dastur terms 'کتاب های تازه'
  dastur terms < question.txt
"""

from argparse import ArgumentParser, Namespace

from dastur.cli.tag import add_text_argument, text_of


def add_arguments(parser: ArgumentParser) -> None:
    add_text_argument(parser)


def run(options: Namespace) -> None:
    from dastur.models.terms import search_terms

    print(*search_terms(text_of(options)))
