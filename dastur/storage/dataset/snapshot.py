"""`dastur.read`: one snapshot of a dataset, for pyarrow and the tools that take its datasets."""

from os import PathLike

import pyarrow.dataset as ds

from dastur.errors import DasturError
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.documents import scanner_of
from dastur.storage.schema import FORMAT_VERSION, dataset_schema
from dastur.storage.urls import is_local, locate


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
    fs, root = locate(dataset.folder.url)
    is_current = manifest.footer.format_version == FORMAT_VERSION
    return ds.dataset(
        [f"{root}/{name}" for name in sorted(manifest.parts)],
        dataset_schema(manifest.footer.meta)
        if is_current
        else scanner_of(dataset.folder, manifest).schema,
        "parquet",
        None if is_local(dataset.folder.url) else fs,
    )
