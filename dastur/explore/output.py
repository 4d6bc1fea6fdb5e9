"""Where a command's output goes: standard output, or a file that appears whole or not at all."""

import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from dastur.errors import DasturError
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.folder import Folder
from dastur.storage.urls import is_local, locate, redact, reporting


@contextmanager
def open_output(url: str | None, dataset: Dataset) -> Iterator[BinaryIO]:
    """A file to write what is read from the dataset to. None is standard output."""
    if url is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    _keep_out_of(dataset, url)
    with _local(url) if is_local(url) else _remote(url) as file:
        yield file


def _keep_out_of(dataset: Dataset, url: str) -> None:
    folder, _, name = Folder.at(url).url.rpartition("/")
    if folder == dataset.folder.url and (name.endswith(".parquet") or name.startswith("_")):
        raise DasturError(
            f"{redact(url)} would pass for a part of the dataset. Write it elsewhere."
        )


@contextmanager
def _local(url: str) -> Iterator[BinaryIO]:
    path = Path(locate(url)[1])
    if path.exists() and not path.is_file():  # Such as a pipe, which must not be replaced.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    draft = path.with_name(f"_draft-{secrets.token_hex(8)}")
    with reporting("write", url):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
    try:
        if path.exists():
            shutil.copymode(path, draft)
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _remote(url: str) -> Iterator[BinaryIO]:
    """fsspec's own files publish what they have so far when an error closes them."""
    with reporting("write", url):
        fs, path = locate(url)
    with TemporaryDirectory(prefix="dastur-") as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            yield file
        with reporting("write", url):
            fs.put_file(str(draft), path)
