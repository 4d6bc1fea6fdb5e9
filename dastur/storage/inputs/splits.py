"""A split is a bounded run of records, staged in a folder for any worker to take up."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from dastur.storage.dataset.parts import Segment, stem_for
from dastur.storage.folder import Folder
from dastur.storage.records import Document, Reject
from dastur.storage.schema import SCHEMA

# A row is a document, or a reject if it has a reason. `segment` indexes the split's segments.
STAGED = pa.schema(
    [
        ("segment", pa.int32()),
        ("record", pa.int64()),
        ("text", pa.string()),
        ("doc_id", pa.string()),
        ("meta", SCHEMA.field("meta").type),
        ("reason", pa.string()),
        ("content", pa.binary()),
    ]
)


class Split(NamedTuple):
    """All that crosses a shuffle: where a split is staged, and its bytes of input."""

    stem: str
    size: int

    @property
    def name(self) -> str:
        return f"{self.stem}.split"


@dataclass
class Piece:
    """A segment with its records."""

    segment: Segment
    records: list[tuple[int, Document | Reject]] = field(default_factory=list)
    size: int = 0


class SplitContent(NamedTuple):
    """`documents` has a column for each field of a Document, and `segment`."""

    segments: list[Segment]
    documents: pa.Table
    rejects: list[Reject]


def write_split(folder: Folder, pieces: Sequence[Piece]) -> Split:
    segments = [piece.segment for piece in pieces]
    rows = [
        (index, number, None, None, None, record.reason, record.content)
        if isinstance(record, Reject)
        else (index, number, record.text, record.doc_id, record.meta, None, None)
        for index, piece in enumerate(pieces)
        for number, record in piece.records
    ]
    table = pa.Table.from_struct_array(pa.array(rows, pa.struct(STAGED)))
    schema = STAGED.with_metadata({"segments": json.dumps(segments)})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as file:
        file.write_table(table)
    split = Split(stem_for(segments), sum(piece.size for piece in pieces))
    folder.write(split.name, sink.getvalue().to_pybytes())
    return split


def read_split(folder: Folder, split: Split) -> SplitContent | None:
    """A split's records, or None if it has been dealt with and removed."""
    if (content := folder.read(split.name)) is None:
        return None
    table = pa.ipc.open_file(content).read_all()
    segments = [Segment(*fields) for fields in json.loads(table.schema.metadata[b"segments"])]
    sources = pa.array([segment.source for segment in segments], pa.string())
    table = table.append_column("source", sources.take(table["segment"]))
    rejects = table.filter(table["reason"].is_valid()).select(Reject._fields)
    documents = table.filter(table["reason"].is_null()).select([*Document._fields, "segment"])
    return SplitContent(segments, documents, [Reject(**row) for row in rejects.to_pylist()])
