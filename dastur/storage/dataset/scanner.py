"""Reads chosen fields of chosen rows of Parquet files, and puts their documents together again."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import accumulate, groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dastur.storage.dataset.manifest import Manifest, Part, Piece
from dastur.storage.dataset.parts import open_part, read_rejects
from dastur.storage.folder import Folder
from dastur.storage.records import Numbered, RawDocument, Record
from dastur.storage.schema import SCHEMA, WORD, dataset_schema
from dastur.storage.urls import is_local
from dastur.text.arrays import Ints, spans

# A task ends at this size, unless it has begun a row group that it has not finished.
TASK_WORDS = 50_000
# Files that are neighbours by name may lie in different parts. A large task decodes each of
# their row groups once, and not once for each file.
MAX_TASK_WORDS = 500_000
MAX_TASK_GROUPS = 256
CACHED_FOOTERS = 256
DOCUMENT_COLUMNS = ("source", "record", "doc_id", "meta", "doc_start", "space_before", "text")
STOPS = tuple(".!?؟…")
PARAGRAPH_SEPARATOR = "\u2029"

_ENCODED = pa.dictionary(pa.int32(), pa.string())

# A part, and a range of its rows.
RowRange = tuple[str, int, int]
# A part, and the index of one of its row groups.
RowGroup = tuple[str, int]
# Row groups, each with a range of rows within it.
ScanTask = list[tuple[RowGroup, int, int]]


def rows_of(pieces: Iterable[tuple[str, Piece]]) -> Iterator[RowRange]:
    return ((piece.part, piece.row, piece.row + piece.sentences) for _, piece in pieces)


class Scanner:
    """The `names` that `read` takes are those of the schema's columns and of a word's fields.

    The fields come inside the column `words`. Those that are named have their strings
    dictionary-encoded. What a file lacks of the schema is null.
    """

    def __init__(
        self, url_of: Callable[[str], str], parts: Mapping[str, Part], schema: pa.Schema
    ) -> None:
        self.url_of, self._parts, self.schema = url_of, parts, schema
        self._metadata = lru_cache(CACHED_FOOTERS)(self._read_metadata)
        self.bounds = cache(self._bounds)

    def tables(self, wanted: Iterable[RowRange], names: Collection[str]) -> Iterator[pa.Table]:
        return (self.read(task, names) for task in self.tasks(wanted))

    def tasks(
        self, wanted: Iterable[RowRange], skipped: Callable[[RowGroup], bool] = lambda _: False
    ) -> Iterator[ScanTask]:
        """Shares of these rows, in their order. Each can be read on its own."""
        task: ScanTask = []
        words, unfinished = 0.0, {}
        for group, start, stop in self.cut(wanted):
            if skipped(group):
                continue
            rows, group_words = self._parts[group[0]].groups[group[1]]
            task.append((group, start, stop))
            words += (stop - start) * group_words / rows
            unfinished[group] = stop < rows
            is_full = words >= MAX_TASK_WORDS or len(unfinished) == MAX_TASK_GROUPS
            if is_full or (words >= TASK_WORDS and stop == rows and not any(unfinished.values())):
                yield task
                task, words, unfinished = [], 0.0, {}
        if task:
            yield task

    def cut(self, wanted: Iterable[RowRange]) -> Iterator[tuple[RowGroup, int, int]]:
        for part, start, stop in _joined(wanted):
            bounds = self.bounds(part)
            while start < stop:
                first = bounds[group := bisect_right(bounds, start) - 1]
                yield (part, group), start - first, (start := min(stop, bounds[group + 1])) - first

    def read(self, task: ScanTask, names: Collection[str]) -> pa.Table:
        groups = {group: index for index, group in enumerate(dict.fromkeys(x[0] for x in task))}
        owners, starts, stops = np.array([(groups[x[0]], *x[1:]) for x in task]).T
        rows, owners = spans(starts, stops - starts), np.repeat(owners, stops - starts)
        tables = [_take(self._read_group(x, names), rows[owners == n]) for x, n in groups.items()]
        order = np.argsort(np.argsort(owners, kind="stable"))
        return _take(pa.concat_tables(tables).combine_chunks(), order)

    def _bounds(self, part: str) -> list[int]:
        """The first row of each row group, and then the end."""
        return [*accumulate((rows for rows, _ in self._parts[part].groups), initial=0)]

    def _read_metadata(self, part: str) -> pq.FileMetaData:
        with open_part(self.url_of(part)) as file:
            return pq.read_metadata(file)

    def _read_group(self, group: RowGroup, names: Collection[str]) -> pa.Table:
        url, metadata = self.url_of(group[0]), self._metadata(group[0])
        schema = self._schema_for(names)
        leaves = [column.path for column in metadata.schema if column.path.startswith("words.")]
        encoded = [path for path in leaves if path.rpartition(".")[2] in names]
        paths = [name for name in names if name not in WORD.names] + encoded
        if "words" in schema.names and not encoded:  # Only a field tells a sentence's length.
            paths.append(leaves[0])
        with open_part(url) as file:
            rows = pq.ParquetFile(
                file,
                metadata=metadata,
                read_dictionary=encoded,
                pre_buffer=not is_local(url),
                page_checksum_verification=True,
            ).read_row_group(group[1], paths, use_threads=False)
            if rows.schema == schema:
                return rows
            count = metadata.row_group(group[1]).num_rows
            columns = {name: rows[name].combine_chunks() for name in rows.schema.names}
            return pa.table([_filled(columns.get(x.name), x.type, count) for x in schema], schema)

    def _schema_for(self, names: Collection[str]) -> pa.Schema:
        fields = [
            field.with_type(_ENCODED) if field.name in names and field.type == "string" else field
            for field in self.schema.field("words").type.value_type
            if field.name in names or "words" in names
        ]
        words = pa.field("words", pa.list_(pa.struct(fields)))
        columns = [x for x in self.schema if x.name in names or (x.name == "words" and fields)]
        return pa.schema(words if column.name == "words" else column for column in columns)


def scanner_of(folder: Folder, manifest: Manifest) -> Scanner:
    """Where `meta` is no struct, it is given as the map of formats 1 and 2."""
    kept = manifest.footer.meta
    return Scanner(folder.url_of, manifest.parts, dataset_schema(kept) if kept else SCHEMA)


def stored_documents(
    folder: Folder, manifest: Manifest, sources: Iterable[str]
) -> Iterator[RawDocument]:
    """Those of each source in turn, as they were read but for white space at their ends.

    Formats 1 and 2 store only the length of the space between two sentences. It becomes what
    best keeps them apart, which is line breaks unless those are mere wrapping.
    """
    wanted = rows_of(manifest.pieces(sources))
    tables = scanner_of(folder, manifest).tables(wanted, DOCUMENT_COLUMNS)
    columns = (table.select(DOCUMENT_COLUMNS).to_pydict().values() for table in tables)
    rows = (row for each in columns for row in zip(*each, strict=True))
    for (source, record, doc_id), sentences in groupby(rows, itemgetter(0, 1, 2)):
        unwraps = manifest.sources[source].footer.options.get("sentences") == "unwrap"
        pieces, end = list[str](), 0
        for *_, meta, start, space, text in sentences:  # noqa: B007
            if space is None:
                space = "\n" * (start - end)
                if unwraps and space == "\n":
                    space = " " if end and pieces[-1].endswith(STOPS) else PARAGRAPH_SEPARATOR
            pieces += [space, text]
            end = start + len(text)
        kept = {path: x if x is None else str(x) for path, x in dict(meta or {}).items()}
        yield RawDocument("".join(pieces), doc_id, kept or None, source, record)


def stored_records(
    folder: Folder, manifest: Manifest, sources: Collection[str]
) -> Iterator[tuple[str, Piece, list[Numbered]]]:
    """Each piece with its documents and rejects, in order."""
    rejects = defaultdict(list)
    for reject in read_rejects(folder, pieces := manifest.pieces(sources)):
        rejects[reject.source].append(reject)
    upcoming = next(documents := stored_documents(folder, manifest, sources), None)
    for name, piece in pieces:
        numbers = range(piece.start, piece.stop)
        records: dict[Any, Record] = {x.record: x for x in rejects[name] if x.record in numbers}
        while upcoming and upcoming.source == name and upcoming.record in numbers:
            records[upcoming.record], upcoming = upcoming, next(documents, None)
        yield name, piece, sorted(records.items())


def _joined(wanted: Iterable[RowRange]) -> Iterator[RowRange]:
    """Ranges that follow each other in a part, as one."""
    part, start, stop = "", 0, 0
    for rows in wanted:
        if rows[:2] != (part, stop):
            if start < stop:
                yield part, start, stop
            part, start = rows[:2]
        stop = rows[2]
    if start < stop:
        yield part, start, stop


def _take(table: pa.Table, rows: Ints) -> pa.Table:
    is_one_run = bool((np.diff(rows) == 1).all())
    return table.slice(rows[0], len(rows)) if is_one_run else table.take(rows)


def _filled(values: pa.Array | None, kind: pa.DataType, count: int) -> pa.Array:
    """The values in this type, with nulls for the columns and fields that a file lacks."""
    if values is None or values.null_count == count:
        return pa.nulls(count, kind)
    if values.type == kind or not pa.types.is_list(kind):
        return values.cast(kind)
    words, fields = values.values, list(kind.value_type)
    held = {name: words.field(name) for name in words.type.names}
    arrays = [_filled(held.get(field.name), field.type, len(words)) for field in fields]
    offsets = values.offsets.cast(pa.int32())
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(arrays, fields=fields))
