"""Reads the rows of chosen segments in a chosen order, and only the fields that are asked for."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dastur.errors import DasturError
from dastur.storage.dataset.dataset import Dataset, PartGone
from dastur.storage.dataset.parts import Placement
from dastur.storage.schema import SCHEMA, WORD
from dastur.storage.urls import is_local

# A task ends at this size, unless it has begun a row group that it has not finished.
TASK_WORDS = 50_000
# Files that are neighbours by name may lie in different parts. A large task decodes each of
# their row groups once, and not once for each file.
MAX_TASK_WORDS = 500_000
MAX_TASK_GROUPS = 256
CACHED_FOOTERS = 256

_FIELD_PATH = "words.list.element.{}"
_ENCODED = pa.dictionary(pa.int32(), pa.string())

# A segment's source, version and first record, which stay the same when it changes parts.
SegmentKey = tuple[str, str, int]


class RowRange(NamedTuple):
    """Some sentences of a segment."""

    segment: SegmentKey
    start: int
    stop: int


ScanTask = list[RowRange]


class _Layout(NamedTuple):
    """A part's row groups: the first row of each and the end, and each one's words a row."""

    bounds: list[int]
    row_words: list[float]


class Scanner:
    """The `names` that `read` takes are those of the schema's columns and of a word's fields.

    The fields come inside the column `words`. Those that are named have their strings
    dictionary-encoded. What format 1 lacks is null.
    """

    def __init__(self, dataset: Dataset, placements: Iterable[Placement]) -> None:
        self._dataset = dataset
        self._placements = _by_key(placements)
        self._metadata = lru_cache(CACHED_FOOTERS)(self._read_metadata)
        self._layout = cache(self._read_layout)

    def tables(self, names: Collection[str]) -> Iterator[pa.Table]:
        return (self.read(task, names) for task in self.tasks())

    def tasks(self, placements: Iterable[Placement] | None = None) -> Iterator[ScanTask]:
        """Shares of these segments, or of all, in their order. Each can be read on its own."""
        task: ScanTask = []
        words, begun, unfinished = 0.0, set(), set()
        wanted = self._placements if placements is None else _by_key(placements)
        for key, placed in wanted.items():
            start = 0
            for part, group, low, high in self._locate(RowRange(key, 0, placed.segment.sentences)):
                bounds, row_words = self._layout(part)
                task.append(RowRange(key, start, start := start + high - low))
                words += (high - low) * row_words[group]
                begun.add((part, group))
                unfinished.add((part, group))
                if bounds[group] + high == bounds[group + 1]:
                    unfinished.remove((part, group))
                enough = MAX_TASK_WORDS if unfinished else TASK_WORDS
                if words >= enough or len(begun) == MAX_TASK_GROUPS:
                    yield task
                    task, words, begun, unfinished = [], 0.0, set(), set()
        if task:
            yield task

    def read(self, task: ScanTask, names: Collection[str]) -> pa.Table:
        while True:
            try:
                return self._read(task, names)
            except PartGone as gone:
                self._follow(gone)

    def _read(self, task: ScanTask, names: Collection[str]) -> pa.Table:
        rows: dict[tuple[str, int], list[np.ndarray]] = {}
        places: dict[tuple[str, int], list[np.ndarray]] = {}
        at = 0
        for span in task:
            for part, group, low, high in self._locate(span):
                rows.setdefault((part, group), []).append(np.arange(low, high))
                places.setdefault((part, group), []).append(np.arange(at, at := at + high - low))
        tables = [
            _take(self._read_group(*group, names), np.concatenate(rows[group])) for group in rows
        ]
        order = np.argsort(np.concatenate([each for some in places.values() for each in some]))
        return _take(pa.concat_tables(tables).combine_chunks(), order)

    def _locate(self, span: RowRange) -> list[tuple[str, int, int, int]]:
        """Each row group that a span lies in, as its part, its index, and the rows within it."""
        while span.start < span.stop:
            if not (placed := self._placements.get(span.segment)):
                raise DasturError(
                    f"{self._dataset.name} changed while it was read: a run has replaced or "
                    f"removed the rows of {span.segment[0]}. Try again."
                )
            try:
                bounds = self._layout(placed.part.name).bounds
            except PartGone as gone:
                self._follow(gone)
                continue
            start, stop = placed.row + span.start, placed.row + span.stop
            return [
                (placed.part.name, group, max(start - first, 0), min(stop, end) - first)
                for group in range(bisect_right(bounds, start) - 1, bisect_right(bounds, stop - 1))
                for first, end in [bounds[group : group + 2]]
            ]
        return []

    def _follow(self, gone: PartGone) -> None:
        """A run merges parts while we read, so look where their rows are now."""
        manifest = self._dataset.manifest()
        if any(part.name == gone.part for part in (*manifest.parts, *manifest.missing)):
            raise gone
        versions = [version for rivals in manifest.versions.values() for version in rivals]
        self._placements = _by_key(placed for version in versions for placed in version.placements)

    def _read_metadata(self, part: str) -> pq.FileMetaData:
        with self._dataset.open_part(part) as file:
            return pq.read_metadata(file)

    def _read_layout(self, part: str) -> _Layout:
        metadata = self._metadata(part)
        ids = [column.path for column in metadata.schema].index(_FIELD_PATH.format("id"))
        groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
        return _Layout(
            [*accumulate((group.num_rows for group in groups), initial=0)],
            [group.column(ids).num_values / max(group.num_rows, 1) for group in groups],
        )

    def _read_group(self, part: str, group: int, names: Collection[str]) -> pa.Table:
        schema = _schema_for(frozenset(names))
        encoded = [_FIELD_PATH.format(name) for name in names if name in WORD.names]
        metadata = self._metadata(part)
        stored = {column.path for column in metadata.schema}
        paths = [name for name in names if name not in WORD.names] + encoded
        if encoded and stored.isdisjoint(encoded):  # Only a field tells a sentence's length.
            paths.append(_FIELD_PATH.format("id"))
        with self._dataset.open_part(part) as file:
            rows = pq.ParquetFile(
                file,
                metadata=metadata,
                read_dictionary=stored.intersection(encoded),
                pre_buffer=not is_local(self._dataset.folder.url),
                page_checksum_verification=True,
            ).read_row_group(group, paths, use_threads=False)
        if rows.schema == schema:
            return rows
        count = metadata.row_group(group).num_rows
        return pa.table([_filled(rows, field, count) for field in schema], schema)


def _by_key(placements: Iterable[Placement]) -> dict[SegmentKey, Placement]:
    return {(p.segment.source, p.segment.version, p.segment.start): p for p in placements}


def _take(table: pa.Table, rows: np.ndarray) -> pa.Table:
    is_one_run = bool((np.diff(rows) == 1).all())
    return table.slice(rows[0], len(rows)) if is_one_run else table.take(rows)


@cache
def _schema_for(names: frozenset[str]) -> pa.Schema:
    fields = [
        field.with_type(_ENCODED) if field.name in names and field.type == pa.string() else field
        for field in WORD
        if field.name in names or "words" in names
    ]
    words = pa.field("words", pa.list_(pa.struct(fields)))
    columns = [
        field for field in SCHEMA if field.name in names or (field.name == "words" and fields)
    ]
    return pa.schema(words if field.name == "words" else field for field in columns)


def _filled(rows: pa.Table, column: pa.Field, count: int) -> pa.Array | pa.ChunkedArray:
    """A column, with nulls for what a part in format 1 lacks."""
    if column.name != "words":
        return (
            rows[column.name] if column.name in rows.schema.names else pa.nulls(count, column.type)
        )
    lists = rows["words"].combine_chunks()
    words, fields = lists.values, list(column.type.value_type)
    arrays = [
        words.field(each.name) if each.name in words.type.names else pa.nulls(len(words), each.type)
        for each in fields
    ]
    return pa.ListArray.from_arrays(
        lists.offsets, pa.StructArray.from_arrays(arrays, fields=fields)
    )
