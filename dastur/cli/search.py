"""Find sequences of words in a dataset, and show each in its context.

A pattern is a row of items, each of which matches one word:
  کتاب                     the word, in any spelling or inflection
  [upos=NOUN ezafe=true]   a word that meets every condition; [] is any word
  [head.lemma=خواند]       a condition on the word's head

conditions:
  upos=NOUN|ADJ   role!=subject   norm~"می.*"   feats=Number=Plur   confidence<0.6

examples:
  dastur search out '[lemma=کتاب ezafe=true] [upos=ADJ]'
  dastur search out 'رفتن' -o matches.csv
"""

from argparse import ArgumentParser, Namespace

from dastur.cli.query import add_dataset_argument, add_result_options, show
from dastur.cli.values import count


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_argument(parser)
    add = parser.add_argument
    add("pattern", metavar="PATTERN")
    add("--context", type=count, default=6, metavar="N", help="words on each side (default: 6)")
    add("--limit", type=count, metavar="N", help="stop after so many matches")
    add_result_options(parser)


def run(options: Namespace) -> None:
    from dastur.explore.search import search
    from dastur.storage.dataset.reader import Reader

    reader = Reader(options.dataset)
    rows = search(reader, options.pattern, context=options.context, limit=options.limit)
    show(rows, reader.dataset, options)
