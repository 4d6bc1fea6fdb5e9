"""Where a command's output goes: standard output, or a file that appears whole or not at all."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from dastur.errors import DasturError
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.folder import Folder, atomic_write
from dastur.storage.urls import redact


@contextmanager
def open_output(url: str | None, dataset: Dataset) -> Iterator[BinaryIO]:
    """A file to write what is read from the dataset to. None is standard output."""
    if url is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    _keep_out_of(dataset, url)
    with atomic_write(url) as file:
        yield file


def _keep_out_of(dataset: Dataset, url: str) -> None:
    folder, _, name = Folder.at(url).url.rpartition("/")
    if folder == dataset.folder.url and (name.endswith(".parquet") or name.startswith("_")):
        raise DasturError(
            f"{redact(url)} would pass for a part of the dataset. Write it elsewhere."
        )
