"""Print the search terms of one text, on one line.

Give them to a search engine as the query for the field `terms` of `dastur export --format bulk`.

examples:
  dastur terms 'کتاب های تازه'
  dastur terms < question.txt
  dastur terms --lines < questions.txt
"""

import logging
import sys
from argparse import ArgumentParser, Namespace

from dastur.cli.tag import add_text_argument, text_of
from dastur.errors import DasturError


def add_arguments(parser: ArgumentParser) -> None:
    add_text_argument(parser)
    parser.add_argument(
        "--lines",
        action="store_true",
        help="answer each line of standard input with one line, as soon as it comes",
    )


def run(options: Namespace) -> int:
    from dastur.models.text_layer import search_terms

    if not options.lines:
        print(*search_terms(text_of(options)))
        return 0
    if options.text:
        raise DasturError("--lines reads standard input. Leave out the text.")
    # Load the lexicon now, so that the first question need not wait for it.
    search_terms("")
    status = 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            text = line.decode("utf-8-sig")
        except UnicodeDecodeError:
            # The caller is waiting for an answer, and may have more to ask.
            logging.getLogger(__name__).error("Line %d is not UTF-8, and gets no terms.", number)
            text, status = "", 1
        print(" ".join(search_terms(text)), flush=True)
    return status
