"""Parquet, of which only the wanted columns are fetched."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow.parquet as pq

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.decoding import CHUNK_BYTES, raw
from dastur.storage.inputs.readers.fields import Fields
from dastur.storage.records import (
    MAX_RECORD_BYTES,
    SAMPLE_CHARS,
    TOO_LARGE,
    BadFile,
    Document,
    Numbered,
    RecordRange,
    Reject,
)

MAX_BATCH_ROWS = 256


def read_parquet(
    file: BinaryIO, reading: ReadOptions, span: RecordRange | None = None
) -> Iterator[Numbered]:
    parquet = pq.ParquetFile(file, buffer_size=CHUNK_BYTES, pre_buffer=False)
    fields = Fields(reading)
    columns = fields.select(parquet.schema_arrow.names)
    for number, row in _rows(parquet, columns, span):
        record = fields.document({name: _decoded(value) for name, value in row.items()})
        if isinstance(record, Document) and len(raw(record.text)) > MAX_RECORD_BYTES:
            record = Reject(TOO_LARGE, raw(record.text[:SAMPLE_CHARS]))
        yield number, record


def row_groups(file: BinaryIO, options: ReadOptions) -> list[RecordRange]:
    parquet = pq.ParquetFile(file)
    return list(_groups(parquet, Fields(options).select(parquet.schema_arrow.names)))


def _rows(
    parquet: pq.ParquetFile, columns: list[str], span: RecordRange | None
) -> Iterator[tuple[int, dict[str, Any]]]:
    for index, group in enumerate(_groups(parquet, columns)):
        if span and not (span.start < group.stop and group.start < span.stop):
            continue
        row_bytes = group.size // max(group.stop - group.start, 1)
        if row_bytes > MAX_RECORD_BYTES:
            raise BadFile(f"has, in row group {index}, rows {TOO_LARGE}")
        rows = min(CHUNK_BYTES // (row_bytes + 1) + 1, MAX_BATCH_ROWS)
        batches = parquet.iter_batches(rows, [index], columns, use_threads=False)
        for number, row in enumerate(
            (row for batch in batches for row in batch.to_pylist()), group.start
        ):
            if not span or span.start <= number < span.stop:
                yield number, row


def _groups(parquet: pq.ParquetFile, columns: list[str]) -> Iterator[RecordRange]:
    start = 0
    for group in map(parquet.metadata.row_group, range(parquet.num_row_groups)):
        chunks = map(group.column, range(group.num_columns))
        size = sum(
            chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema in columns
        )
        yield RecordRange(start, start + group.num_rows, size)
        start += group.num_rows


def _decoded(value: Any) -> Any:
    """Hive and Impala write strings as plain bytes."""
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
