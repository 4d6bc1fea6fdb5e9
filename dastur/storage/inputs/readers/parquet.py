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
    Reject,
)

MAX_BATCH_ROWS = 256


def read_parquet(file: BinaryIO, reading: ReadOptions) -> Iterator[Numbered]:
    parquet = pq.ParquetFile(file, buffer_size=CHUNK_BYTES, pre_buffer=False)
    fields = Fields(reading)
    columns = fields.select(parquet.schema_arrow.names)
    for number, row in enumerate(_rows(parquet, columns)):
        record = fields.document({name: _decoded(value) for name, value in row.items()})
        if isinstance(record, Document) and len(raw(record.text)) > MAX_RECORD_BYTES:
            record = Reject(TOO_LARGE, raw(record.text[:SAMPLE_CHARS]))
        yield number, record


def _rows(parquet: pq.ParquetFile, columns: list[str]) -> Iterator[dict[str, Any]]:
    for index in range(parquet.num_row_groups):
        row_bytes = _bytes_a_row(parquet.metadata.row_group(index), columns)
        if row_bytes > MAX_RECORD_BYTES:
            raise BadFile(f"has, in row group {index}, rows {TOO_LARGE}")
        rows = min(CHUNK_BYTES // (row_bytes + 1) + 1, MAX_BATCH_ROWS)
        for batch in parquet.iter_batches(rows, [index], columns, use_threads=False):
            yield from batch.to_pylist()


def _bytes_a_row(group: pq.RowGroupMetaData, columns: list[str]) -> int:
    chunks = (group.column(index) for index in range(group.num_columns))
    size = sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema in columns)
    return size // max(group.num_rows, 1)


def _decoded(value: Any) -> Any:
    """Hive and Impala write strings as plain bytes."""
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
