"""A split is a bounded run of records, staged in a folder for any worker to take up."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dastur.storage.folder import Folder
from dastur.storage.records import Document, Reject
from dastur.storage.schema import SCHEMA

# A row is a document, or a reject if it has a reason. `extent` indexes the split's extents.
STAGED = pa.schema(
    [
        ("extent", pa.int32()),
        ("record", pa.int64()),
        ("text", pa.string()),
        ("doc_id", pa.string()),
        ("meta", SCHEMA.field("meta").type),
        ("reason", pa.string()),
        ("content", pa.binary()),
    ]
)


class Extent(NamedTuple):
    """The records of a source from `start` up to `stop`."""

    source: str
    start: int
    stop: int


class Split(NamedTuple):
    """Where a split is staged, its bytes of input, and which records it holds."""

    stem: str
    size: int
    extents: tuple[Extent, ...]

    @property
    def name(self) -> str:
        return f"{self.stem}.split"


@dataclass
class Excerpt:
    """An extent with its records, except the blank ones, and their bytes."""

    extent: Extent
    records: list[tuple[int, Document | Reject]] = field(default_factory=list)
    size: int = 0


class SplitContent(NamedTuple):
    """`documents` has a column for each field of a Document, and the index of its `extent`."""

    documents: pa.Table
    rejects: list[Reject]
    reject_extents: np.ndarray


def write_split(folder: Folder, excerpts: Sequence[Excerpt], salt: str = "") -> Split:
    """A split is named by its content and the salt, so a repeat overwrites only its like."""
    extents = tuple(excerpt.extent for excerpt in excerpts)
    rows = [
        (index, number, None, None, None, record.reason, record.content)
        if isinstance(record, Reject)
        else (index, number, record.text, record.doc_id, record.meta, None, None)
        for index, excerpt in enumerate(excerpts)
        for number, record in excerpt.records
    ]
    table = pa.Table.from_struct_array(pa.array(rows, pa.struct(STAGED)))
    schema = STAGED.with_metadata({"extents": json.dumps(extents), "salt": salt})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as file:
        file.write_table(table)
    content = sink.getvalue().to_pybytes()
    stem = f"part-{hashlib.sha256(content).hexdigest()[:24]}"
    split = Split(stem, sum(excerpt.size for excerpt in excerpts), extents)
    folder.write(split.name, content)
    return split


def read_split(folder: Folder, split: Split) -> SplitContent | None:
    """The records of the split's extents, or None if it has been dealt with and removed.

    The extents may be fewer and shorter than those that were written, in the same order.
    """
    if (content := folder.read(split.name)) is None:
        return None
    table = pa.ipc.open_file(content).read_all()
    written = [Extent(*fields) for fields in json.loads(table.schema.metadata[b"extents"])]
    owners = _owners(table, written, split.extents)
    sources = pa.array([extent.source for extent in split.extents], pa.string())
    table = table.set_column(0, "extent", pa.array(owners, mask=owners < 0))
    table = table.append_column("source", sources.take(table["extent"]))
    is_document = table["reason"].is_null().to_numpy()
    rejects = table.filter((owners >= 0) & ~is_document)
    wanted = (owners >= 0) & is_document
    documents = (table if wanted.all() else table.filter(wanted)).select(
        [*Document._fields, "extent"]
    )
    return SplitContent(
        documents,
        [Reject(**row) for row in rejects.select(Reject._fields).to_pylist()],
        rejects["extent"].to_numpy(),
    )


def _owners(table: pa.Table, written: Sequence[Extent], wanted: Sequence[Extent]) -> np.ndarray:
    """For each row, the index of the wanted extent that holds it, or -1."""
    records = table["record"].to_numpy()
    bounds = np.searchsorted(table["extent"].to_numpy(), np.arange(len(written) + 1))
    owners = np.full(len(records), -1, np.int32)
    at = 0
    for index, (source, start, stop) in enumerate(wanted):
        while written[at].source != source or written[at].stop < stop:
            at += 1
        low, high = bounds[at] + np.searchsorted(
            records[bounds[at] : bounds[at + 1]], [start, stop]
        )
        owners[low:high] = index
    return owners
