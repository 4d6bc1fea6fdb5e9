"""Parquet, of which only the wanted columns are fetched, and Arrow's own files."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from dastur.storage.inputs.readers.fields import Fields
from dastur.storage.inputs.readers.text import CHUNK_BYTES
from dastur.storage.records import MAX_RECORD_BYTES, TOO_LARGE, BadFile, Numbered, RecordRange

MIN_BATCH_ROWS, MAX_BATCH_ROWS = 8, 256
MAX_BATCH_BYTES = 512 << 20
ARROW_FILE_MAGIC = b"ARROW1\0\0"


def read_parquet(file: IO[bytes], fields: Fields, span: RecordRange | None) -> Iterator[Numbered]:
    # Spark's timestamps would wrap round past the year 2262 in nanoseconds.
    parquet = pq.ParquetFile(
        file, buffer_size=CHUNK_BYTES, pre_buffer=False, coerce_int96_timestamp_unit="us"
    )
    columns, _ = _select(parquet.schema_arrow, fields)
    groups = {
        index: group
        for index, group in enumerate(_row_groups(parquet, columns))
        if not span or (span.start < group.stop and group.start < span.stop)
    }
    start = min((group.start for group in groups.values()), default=0)
    for number, record in _read(_batches(parquet, groups, columns), fields, start):
        if not span or span.start <= number < span.stop:
            yield number, record


def parquet_ranges(file: IO[bytes], fields: Fields) -> list[RecordRange]:
    """The row groups, if the schema shows that each row is one record."""
    parquet = pq.ParquetFile(file)
    columns, is_one_record = _select(parquet.schema_arrow, fields)
    return list(_row_groups(parquet, columns)) if is_one_record else []


def read_arrow(file: IO[bytes], fields: Fields) -> Iterator[Numbered]:
    """Hugging Face's `save_to_disk` writes Arrow's stream format, and Feather its file format."""
    file.seek(0)
    is_stream = file.read(len(ARROW_FILE_MAGIC)) != ARROW_FILE_MAGIC
    file.seek(0)
    if is_stream:
        reader = batches = pa.ipc.open_stream(file)
    else:
        reader = pa.ipc.open_file(file)
        batches = map(reader.get_batch, range(reader.num_record_batches))
    columns, _ = _select(reader.schema, fields)
    slices = (
        batch.select(columns).slice(start, MAX_BATCH_ROWS)
        for batch in batches
        for start in range(0, len(batch), MAX_BATCH_ROWS)
    )
    return _read(slices, fields)


def _read(batches: Iterable[pa.RecordBatch], fields: Fields, start: int = 0) -> Iterator[Numbered]:
    rows = (row for batch in batches for row in _rows(batch))
    yield from enumerate((record for row in rows for record in fields.records(row)), start)
    fields.confirm_seen()


def _rows(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    if "[ns" in str(kind := pa.struct(batch.schema)):
        batch = batch.cast(pa.schema(_in_microseconds(kind)), safe=False)
    return batch.to_pylist(maps_as_pydicts="lossy")


def _in_microseconds(kind: pa.DataType) -> pa.DataType:
    """Python's times are no finer."""
    if "[ns" not in str(kind):
        return kind
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_in_microseconds(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_in_microseconds(kind.key_type), _in_microseconds(kind.item_type))
    if pa.types.is_nested(kind):
        return pa.large_list(_in_microseconds(kind.value_type))
    if pa.types.is_dictionary(kind):
        return _in_microseconds(kind.value_type)
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")


def _select(schema: pa.Schema, fields: Fields) -> tuple[list[str], bool]:
    """The wanted columns, and whether each row is sure to be one record."""
    columns = fields.select(schema.names)
    example = {field.name: _example(field.type) for field in schema}
    is_one_record = len(fields.records(example)) == 1 and fields.has_seen_all()
    # A map's keys are in the rows, not in the schema.
    if not any(pa.types.is_map(schema.field(name).type) for name in columns):
        fields.confirm_seen()
    return columns, is_one_record


def _example(kind: pa.DataType) -> Any:
    """A value of a type, in which each list has two items."""
    if pa.types.is_struct(kind):
        return {field.name: _example(field.type) for field in kind}
    if pa.types.is_map(kind):
        return {}
    if pa.types.is_dictionary(kind):
        return _example(kind.value_type)
    if pa.types.is_nested(kind):
        return [_example(kind.field(0).type)] * 2
    if pa.types.is_null(kind):
        return None
    return "text" if any(word in str(kind) for word in ("string", "binary")) else 0


def _batches(
    parquet: pq.ParquetFile, groups: dict[int, RecordRange], columns: list[str]
) -> Iterator[pa.RecordBatch]:
    for index, group in groups.items():
        row_bytes = group.size // max(group.stop - group.start, 1)
        if row_bytes > MAX_RECORD_BYTES:
            raise BadFile(f"has, in row group {index}, rows {TOO_LARGE}")
        rows = min(CHUNK_BYTES // (row_bytes + 1) + 1, MAX_BATCH_ROWS)
        # A value that is stored once can stand in every row, and be as large as its column.
        rows = min(rows, max(MAX_BATCH_BYTES // (group.size + 1), MIN_BATCH_ROWS))
        yield from parquet.iter_batches(rows, [index], columns, use_threads=False)


def _row_groups(parquet: pq.ParquetFile, columns: list[str]) -> Iterator[RecordRange]:
    prefixes = tuple(f"{name}." for name in columns)
    start = 0
    for group in map(parquet.metadata.row_group, range(parquet.num_row_groups)):
        size = sum(
            chunk.total_uncompressed_size
            for chunk in map(group.column, range(group.num_columns))
            if f"{chunk.path_in_schema}.".startswith(prefixes)
        )
        yield RecordRange(start, start + group.num_rows, size)
        start += group.num_rows
