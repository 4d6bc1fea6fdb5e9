"""Make a damaged dataset usable again, without the rows of any part that is missing.

If its manifest is lost or damaged, the parts' footers take its place. Restore what you can first.

example:
  dastur repair out
"""

from argparse import ArgumentParser, Namespace

from dastur.cli.query import add_dataset_argument
from dastur.cli.values import many
from dastur.errors import DasturError, escaped


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_argument(parser)


def run(options: Namespace) -> None:
    from dastur.storage.dataset.dataset import Dataset, is_dataset
    from dastur.storage.dataset.removal import repair

    dataset = Dataset(options.dataset)
    if not is_dataset(options.dataset):
        raise DasturError(f"{dataset.name} is no dataset. Name a folder that `annotate` wrote.")
    manifest, lost = repair(dataset)
    for source in lost:
        print(f"Gave up the missing rows of {escaped(source)}.")
    documents = many(manifest.totals(manifest.sources).documents, "document")
    print(f"The dataset holds {documents} of {many(len(manifest.sources), 'source')}.")
