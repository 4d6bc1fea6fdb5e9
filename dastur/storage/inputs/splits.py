"""A split is a bounded run of records, staged in a folder for any worker to take up."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from dastur.storage.dataset.manifest import Piece
from dastur.storage.folder import Folder
from dastur.storage.records import RawDocument, Reject
from dastur.storage.schema import SCHEMA

# A row is a document, or a reject if it has a reason. `piece` indexes the split's pieces.
STAGED = pa.schema(
    [
        *map(SCHEMA.field, RawDocument._fields),
        ("reason", pa.string()),
        ("content", pa.binary()),
        ("piece", pa.int32()),
    ]
)


class Split(NamedTuple):
    """Where a split is staged, its bytes of input, and which records of which sources it holds."""

    stem: str
    size: int
    pieces: list[tuple[str, Piece]]

    @property
    def name(self) -> str:
        return f"{self.stem}.split"


@dataclass
class Excerpt:
    """A source's records from `start` up to `stop`, except the blank ones, and their bytes."""

    source: str
    start: int
    stop: int = 0
    records: list[tuple[int, RawDocument | Reject]] = field(default_factory=list)
    size: int = 0


class SplitContent(NamedTuple):
    """`documents` has a column for each field of a RawDocument, and the index of its `piece`."""

    documents: pa.Table
    rejects: list[Reject]


def write_split(folder: Folder, excerpts: Sequence[Excerpt], manifest: int = 0) -> Split:
    """A split is named as a part is, by its content, so a repeat overwrites only its like."""
    pieces = [(excerpt.source, Piece(excerpt.start, excerpt.stop)) for excerpt in excerpts]
    rows = [
        (None, None, None, excerpt.source, number, record.reason, record.content, index)
        if isinstance(record, Reject)
        else (record.text, record.doc_id, record.meta, excerpt.source, number, None, None, index)
        for index, excerpt in enumerate(excerpts)
        for number, record in excerpt.records
    ]
    content = as_arrow_file(pa.Table.from_struct_array(pa.array(rows, pa.struct(STAGED))))
    digest = hashlib.sha256(repr(pieces).encode() + content).hexdigest()[:16]
    split = Split(f"part-{manifest:06}-{digest}", sum(each.size for each in excerpts), pieces)
    folder.write(split.name, content)
    return split


def read_split(folder: Folder, split: Split) -> SplitContent | None:
    """None if it has been dealt with and removed."""
    return split_content(content) if (content := folder.read(split.name)) else None


def split_content(content: bytes) -> SplitContent:
    table = pa.ipc.open_file(content).read_all()
    rejects = table.filter(pc.field("reason").is_valid()).select(Reject._fields)
    documents = table.filter(pc.field("reason").is_null()) if rejects else table
    return SplitContent(documents, [Reject(**row) for row in rejects.to_pylist()])


def raw_documents_of(table: pa.Table) -> Iterator[RawDocument]:
    columns = (table[name].to_pylist(maps_as_pydicts="lossy") for name in RawDocument._fields)
    return map(RawDocument, *columns)


def as_arrow_file(table: pa.Table) -> bytes:
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_file(sink, table.schema, options=options) as file:
        file.write_table(table)
    return sink.getvalue().to_pybytes()
