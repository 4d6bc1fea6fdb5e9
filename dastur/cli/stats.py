"""Describe a labelled corpus or a dataset: its tags, their ezafe and diversity, and its words.

examples:
  dastur stats train.txt --tagset coarse
  dastur stats out --json
"""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from dastur.cli.train import add_tagset_option


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", help="a CoNLL-U or Bijankhan file, or `dastur annotate`'s output")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_tagset_option(parser)


def run(options: Namespace) -> None:
    from dastur.corpora.files import read_corpus
    from dastur.corpora.statistics import count_words, describe
    from dastur.explore.query import word_counts
    from dastur.storage.dataset.dataset import is_dataset

    if is_dataset(options.corpus):
        figures = describe(word_counts(options.corpus))
    else:
        figures = describe(count_words(read_corpus(options.corpus, options.tagset).sentences))
    if options.json:
        print(json.dumps(figures, ensure_ascii=False, indent=2))
    else:
        _print_tables(figures)


def _print_tables(figures: dict[str, Any]) -> None:
    from dastur.cli.tables import print_table

    totals = [figures["words"], figures["types"], f"{figures['type_token_ratio']:.4f}"]
    print_table(["words", "types", "type-token ratio"], [totals])
    etc = figures["etc"]
    rows = [
        [tag, *row.values(), "ETC" * (tag in etc["tags"])] for tag, row in figures["tags"].items()
    ]
    rows.append(["ETC", etc["count"], etc["share"], None, None, ""])
    print_table(["tag", "count", "% of words", "% with ezafe", "Shannon index", "group"], rows)
    print_table(["tags", "words with so many"], figures["tags_per_word"].items())
