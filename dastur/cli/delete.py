"""Delete whole documents from a dataset, for good.

A document goes if any of its sentences meets the condition. The other documents keep their
numbers, the inputs are not needed, and no later run brings the document back.

examples:
  dastur delete out --where "doc_id = '1234'" --dry-run
  dastur delete out --where "meta['date'] < '2020-01-01'"
"""

from argparse import ArgumentParser, Namespace
from collections import defaultdict

from dastur.cli.query import add_dataset_argument, add_where_option
from dastur.cli.values import many
from dastur.errors import DasturError, escaped


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_argument(parser)
    add_where_option(parser, required=True)
    parser.add_argument(
        "--dry-run", action="store_true", help="list each one's source, record and id, and keep it"
    )


def run(options: Namespace) -> None:
    from dastur.explore.query import rows_where
    from dastur.storage.dataset.reader import Reader
    from dastur.storage.dataset.removal import PLACES, delete

    reader = Reader(options.dataset)
    if not reader.dataset:
        raise DasturError(f"{reader.name} is no dataset. Name a folder that `annotate` wrote.")
    chosen = reader.only(rows_where(reader, options.where))
    records: dict[str, set[int]] = defaultdict(set)
    for places in chosen.map(lambda rows: rows.to_pylist(), PLACES.names):
        for source, record, doc_id in map(dict.values, places):
            if options.dry_run and record not in records[source]:
                print(escaped(source), record, escaped(doc_id or ""), sep="\t")
            records[source].add(record)
    documents = many(sum(map(len, records.values())), "document")
    if not options.dry_run:
        delete(reader.dataset, reader.manifest, records)
    print(f"{'Would delete' if options.dry_run else 'Deleted'} {documents}.")
