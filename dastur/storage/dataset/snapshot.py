"""`dastur.read`: one snapshot of a dataset, for pyarrow and the tools that take its datasets."""

import atexit
import sys
import threading
import time
from os import PathLike

import pyarrow.dataset as ds

from dastur.errors import DasturError
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.schema import FORMAT_VERSION, SCHEMA, dataset_schema
from dastur.storage.urls import is_local, locate

PATIENCE_SECONDS = 30


def read(location: str | PathLike[str]) -> ds.Dataset:
    """The rows that a dataset holds now, even while a run or a watch is at work.

    If a later run removes one of the files before it has been read, reading fails: call again.
    """
    dataset = Dataset(location)
    manifest = dataset.with_newest(dataset.check_whole)
    if not manifest.parts:
        raise DasturError(f"{dataset.name} is not a dataset. Make one with `dastur annotate`.")
    stored = sum(rows for part in manifest.parts.values() for rows, _ in part.groups)
    if stored != manifest.totals(manifest.sources).sentences:
        raise DasturError(f"An earlier release left {dataset.name} unfinished. Run it again.")
    (fs, root), footer = locate(dataset.folder.url), manifest.footer
    paths = [f"{root}/{name}" for name in sorted(manifest.parts)]
    schema = dataset_schema(footer.meta) if footer.format_version == FORMAT_VERSION else SCHEMA
    if is_local(dataset.folder.url):
        return ds.dataset(paths, schema, "parquet")
    atexit.unregister(_await_arrow)
    atexit.register(_await_arrow)
    return ds.dataset(paths, schema, "parquet", fs)


def _await_arrow() -> None:
    """Arrow's threads read ahead through Python, which aborts or hangs a program that is ending."""
    quiet, deadline = 0, time.monotonic() + PATIENCE_SECONDS
    while quiet < 10 and time.monotonic() < deadline:
        time.sleep(0.02)
        ours = {each.ident for each in threading.enumerate() if not each.name.startswith("Dummy")}
        quiet = 0 if sys._current_frames().keys() - ours else quiet + 1
