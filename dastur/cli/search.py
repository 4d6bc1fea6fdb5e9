"""Find sequences of words in a dataset, and show each in its context.

A pattern is a row of items, each of which matches one word:
  کتاب                     the word, in any spelling or inflection
  [upos=NOUN ezafe=true]   a word that meets every condition; [] is any word
  [head.lemma=خواند]       a condition on the word's head

An item may end in a repeat: ? * + {2} {2,} {0,3}. A match is the longest that there is.

conditions:
  upos=NOUN|ADJ   role!=subject   norm~"می.*"   feats=Number=Plur   confidence<0.6
  entity=B-PER    entity=LOC      lexeme="استفاده کردن"

examples:
  dastur search out '[lemma=کتاب ezafe=true] [upos=ADJ]'
  dastur search out '[entity=B-PER] []{0,3} [lexeme="اعلام کردن"]'
  dastur search out '[lemma=کتاب] [upos=ADJ]+' --count --limit 20
  dastur search out 'رفتن' -o matches.csv
  dastur search out '[upos=ADJ]' --where "meta['date'] >= '2026-12-25'" --show date
"""

from argparse import ArgumentParser, Namespace

from dastur.cli.query import add_result_options, add_selection_options, selection_of
from dastur.cli.values import count
from dastur.errors import DasturError

COUNTED = ("norm", "form", "formal", "lemma", "lexeme", "upos", "xpos", "deprel", "role")


def add_arguments(parser: ArgumentParser) -> None:
    add_selection_options(parser)
    add = parser.add_argument
    add("pattern", metavar="PATTERN")
    add("--context", type=count, default=6, metavar="N", help="words on each side (default: 6)")
    add("--limit", type=count, metavar="N", help="stop after so many rows")
    add("--count", action="store_true", help="rank the matches by how often each occurs")
    add("--by", choices=COUNTED, help="with --count: the field that is counted (default: norm)")
    add(
        "--show",
        type=lambda names: [name.strip() for name in names.split(",")],
        default=[],
        metavar="FIELDS",
        help="kept fields to show with each match, with commas",
    )
    add_result_options(parser)


def run(options: Namespace) -> None:
    from dastur.explore.results import write_rows
    from dastur.explore.search.concordance import concordance, frequencies
    from dastur.explore.search.patterns import Pattern

    if options.by and not options.count:
        raise DasturError("--by says what --count counts. Add --count.")
    if options.show and options.count:
        raise DasturError("--count gives no single matches, so there is nothing to --show.")
    selection = selection_of(options)
    pattern = Pattern(options.pattern, selection.reader.whole)
    if options.count:
        rows = frequencies(selection, pattern, field=options.by or "norm", limit=options.limit)
    else:
        rows = concordance(
            selection, pattern, context=options.context, limit=options.limit, shown=options.show
        )
    write_rows(rows, options.output, options.format)
