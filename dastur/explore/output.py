"""Where a command's output goes: standard output, or a file that appears whole or not at all."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dastur.errors import DasturError
from dastur.storage.dataset.dataset import SUBFOLDERS, is_dataset
from dastur.storage.folder import Folder, atomic_write
from dastur.storage.urls import absolute, is_local, redact


@contextmanager
def open_output(url: str | None) -> Iterator[BinaryIO]:
    """A file to write to, which is never one of a dataset. None is standard output."""
    if url is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target = str(Path(absolute(url)).resolve()) if is_local(url) else url
    if any(map(belongs_to_dataset, {url, target})):
        raise DasturError(f"{redact(url)} would pass for a part of a dataset. Write it elsewhere.")
    with atomic_write(url) as file:
        yield file


def belongs_to_dataset(url: str) -> bool:
    """Whether a file is, or would pass for, a part or the bookkeeping of any dataset."""
    folder, _, name = Folder.at(url).url.rpartition("/")
    above, _, folder_name = folder.rpartition("/")
    if folder_name in SUBFOLDERS:
        return is_dataset(above)
    return (name.endswith(".parquet") or name.startswith("_")) and is_dataset(folder)
