"""The one reader of dastur's rows, from a snapshot of a dataset or from any Parquet files."""

import copy
import logging
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from os import PathLike, fspath
from posixpath import basename
from typing import Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dastur.errors import DasturError
from dastur.options import LAYER_COLUMNS
from dastur.storage.dataset.dataset import Dataset, is_dataset
from dastur.storage.dataset.manifest import Footer, Manifest, Part
from dastur.storage.dataset.parts import (
    ROW_GROUP_WORDS,
    PartGone,
    open_part,
    read_each,
    read_rejects,
    row_groups,
)
from dastur.storage.dataset.scanner import (
    RowGroup,
    RowRange,
    Scanner,
    ScanTask,
    rows_of,
    scanner_of,
)
from dastur.storage.records import Reject
from dastur.storage.schema import SCHEMA
from dastur.storage.urls import absolute, locate, redact, reporting, url_beside
from dastur.text.arrays import Ints, offsets_of, owners, places, spans

# A column that can be asked for, which tells the rows of one reader apart.
ROW_ID = "_row"
# Python's lock leaves more threads than this with nothing to do.
MOST_THREADS = 8
PLACE = ("source", "record", "doc_id", "sentence")

T = TypeVar("T")

log = logging.getLogger(__name__)


class Reader:
    """Gives the rows that counted when it was opened, even while a run is at work.

    The `names` that its methods take are those of the schema's columns and of a word's fields.
    The fields come inside the column `words`, with their strings dictionary-encoded.

    Attributes:
        dataset: None for files that are no dataset. Their manifest has parts and no sources.
        footer: What made the newest rows.
        layers: The layers that all rows have.
        whole: The reader that this one was narrowed from, or else itself.
    """

    def __init__(self, location: str | PathLike[str]) -> None:
        is_managed = is_dataset(fspath(location)) and not Dataset(location).is_bare_copy()
        self.dataset = dataset = Dataset(location) if is_managed else None
        self.name = dataset.name if dataset else redact(fspath(location))
        if dataset:
            self.manifest = manifest = dataset.with_newest(dataset.check_whole)
            if not dataset.is_complete():
                log.warning("%s may be incomplete: its last run has not succeeded.", self.name)
            self._scanner = scanner_of(dataset.folder, manifest)
            self._rows = [*rows_of(manifest.pieces(sorted(manifest.sources)))]
        else:
            self.manifest, self._scanner, self._rows = _loose_files(fspath(location))
        self.schema, self.footer = self._scanner.schema, self.manifest.footer
        self.footers = self.manifest.footers(self.manifest.sources) or [self.footer]
        self.layers = [x for x in self.footer.layers if all(x in y.layers for y in self.footers)]
        parts = self.manifest.parts
        groups = ((name, index) for name in parts for index in range(len(parts[name].groups)))
        self._group_ids = {group: number << 32 for number, group in enumerate(groups)}
        self._chosen: Ints | None = None
        self.sources, self.whole = sorted(self.manifest.sources), self

    def require(self, *layers: str) -> None:
        for layer in layers:
            if layer not in self.layers:
                raise DasturError(f"{self.name} was annotated without the layer {layer}.")

    def only(self, row_ids: Ints) -> Self:
        """A reader of these rows, which decodes no row group that has none of them."""
        narrower = copy.copy(self)
        earlier = self._chosen
        narrower._chosen = np.sort(row_ids) if earlier is None else np.intersect1d(earlier, row_ids)
        return narrower

    def of_sources(self, sources: Iterable[str]) -> Self:
        narrower = copy.copy(self)
        narrower.sources = sorted(sources)
        narrower._rows = [*rows_of(self.manifest.pieces(narrower.sources))]
        return narrower

    def rejects(self) -> Iterable[Reject]:
        pieces = self.manifest.pieces(self.manifest.sources)
        return read_rejects(self.dataset.folder, pieces) if self.dataset else ()

    def map(
        self,
        function: Callable[[pa.Table], T],
        names: Collection[str],
        *,
        ordered: bool = True,
        needed: pc.Expression | None = None,
    ) -> Iterator[T]:
        """The function's result for each table of sentences, in document order if `ordered`.

        A row group is skipped if its statistics show that no row is `needed`.
        """

        def results(task: ScanTask) -> list[T]:
            return [function(table) for table in _bounded(self.read(task, names))]

        count = min(pa.cpu_count(), MOST_THREADS)
        ahead: deque[Future[list[T]]] = deque()
        with ThreadPoolExecutor(count) as threads:
            for task in self.scan_tasks(ordered=ordered, needed=needed):
                ahead.append(threads.submit(results, task))
                if len(ahead) > count:
                    yield from ahead.popleft().result()
            while ahead:
                yield from ahead.popleft().result()

    def scan_tasks(
        self, *, ordered: bool = True, needed: pc.Expression | None = None
    ) -> Iterator[ScanTask]:
        """Shares of the rows, each of which any process can `read`."""
        groups = {*self._group_ids}
        if self._chosen is not None:
            used = {*np.unique(self._chosen >> 32 << 32).tolist()}
            groups = {group for group in groups if self._group_ids[group] in used}
        if needed is not None:
            groups &= {
                x for part in {x[0] for x in groups} for x in self._groups_with(part, needed)
            }
        rows = self._rows if ordered else sorted(self._rows)
        return self._scanner.tasks(rows, skipped=lambda group: group not in groups)

    def read(self, task: ScanTask, names: Collection[str]) -> pa.Table:
        stored = [name for name in names if name != ROW_ID] or ["sentence"]
        try:
            table = self._scanner.read(task, stored)
        except PartGone:
            if not self.dataset:
                raise
            table = self.dataset.with_newest(lambda newer: self._read_from(newer, task, stored))
        if ROW_ID in names or self._chosen is not None:
            firsts, counts = np.array([(self._group_ids[x] + a, b - a) for x, a, b in task]).T
            ids = spans(firsts, counts)
            table = table.append_column(ROW_ID, pa.array(ids)) if ROW_ID in names else table
            if self._chosen is not None:
                at = self._chosen.searchsorted(ids)
                table = table.filter(self._chosen.take(at, mode="clip") == ids)
        return table

    def _groups_with(self, part: str, needed: pc.Expression) -> list[RowGroup]:
        """All of them, if the file cannot tell, as when it lacks a column."""
        import pyarrow.dataset as ds

        with suppress(DasturError), open_part(self._scanner.url_of(part)) as file:
            found = ds.ParquetFileFormat().make_fragment(file).subset(needed).row_groups
            return [(part, group.id) for group in found]
        return [(part, index) for index in range(len(self.manifest.parts[part].groups))]

    def _read_from(self, newer: Manifest, task: ScanTask, names: Collection[str]) -> pa.Table:
        """A run merges parts while we read, so find the task's rows where they are now."""
        assert self.dataset
        pieces = defaultdict(list)
        for name, entry in self.manifest.sources.items():
            for index, piece in enumerate(entry.pieces):
                pieces[piece.part].append((piece.row, piece.sentences, name, index))
        changed = DasturError(f"{self.name} changed while it was read. Try again.")
        moved: list[RowRange] = []
        for (part, group), start, stop in task:
            if part not in pieces:
                raise changed
            start, stop = (self._scanner.bounds(part)[group] + at for at in (start, stop))
            for row, count, name, index in sorted(x for x in pieces[part] if x[0] < stop):
                if (low := max(start - row, 0)) < (high := min(stop - row, count)):
                    now = newer.sources.get(name)
                    if not now or now.changed != self.manifest.sources[name].changed:
                        raise changed
                    if (piece := now.pieces[index]).sentences != count:
                        raise changed
                    moved.append((piece.part, piece.row + low, piece.row + high))
        scanner = scanner_of(self.dataset.folder, newer)
        return scanner.read([*scanner.cut(moved)], names)


def _bounded(table: pa.Table) -> Iterator[pa.Table]:
    """Slices of about one row group, as a function may need many times their memory."""
    has_words = "words" in table.schema.names and len(table)
    words = pc.sum(pc.list_value_length(table["words"])).as_py() if has_words else 0
    step = -(-table.num_rows // (words // ROW_GROUP_WORDS + 1))
    return (table.slice(at, step) for at in range(0, table.num_rows, step or 1))


def _loose_files(location: str) -> tuple[Manifest, Scanner, list[RowRange]]:
    """Parquet files that hold dastur's rows and are no dataset, such as a user's pipeline writes.

    Gives a manifest of that file, folder or glob, their scanner, and their rows in document order.
    """
    if not (urls := _parquet_files(absolute(location))):
        raise DasturError(
            f"{redact(location)} is not a dataset, and has no Parquet file. "
            "Make one with `dastur annotate`."
        )
    found = read_each(urls, _describe)
    parts = {url: part for url, (part, _, _) in zip(urls, found, strict=True)}
    filled = {name for _, names, _ in found for name in names}
    layers = [layer for layer, names in LAYER_COLUMNS.items() if filled.intersection(names)]
    metas = [meta for *_, meta in found if pa.types.is_nested(meta.field(0).type)]
    with reporting("combine the columns `meta` of", location):
        meta = pa.unify_schemas(metas or [SCHEMA]).field("meta")
    scanner = _NumberingScanner(str, parts, SCHEMA.set(SCHEMA.get_field_index("meta"), meta))
    footer = Footer({"name": "an unknown model", "digest": "", "tagset": "ud"}, layers, {})
    return Manifest(footer=footer, parts=parts), scanner, scanner.put_in_order(urls)


def _parquet_files(url: str) -> list[str]:
    """Beam's files have no extension unless it is told one."""
    with reporting("list", url):
        fs, root = locate(url)
        if fs.isfile(root):
            return [url]
        found = [root] if fs.isdir(root) else fs.glob(root)
        paths = sorted(
            path
            for top in found
            for path in fs.find(top)
            if not any(step.startswith((".", "_")) for step in path[top.rfind("/") :].split("/"))
        )
    named = [path for path in paths if path.endswith(".parquet")]
    return [url_beside(url, root, x) for x in named or [x for x in paths if "." not in basename(x)]]


def _describe(metadata: pq.FileMetaData, size: int) -> tuple[Part, set[str], pa.Schema]:
    """A file's layout, the fields that any of its words has, and its column `meta`."""
    schema = metadata.schema.to_arrow_schema()
    if not {"text", "words"} <= {*schema.names} or not pa.types.is_nested(
        schema.field("words").type
    ):
        raise ValueError("it does not hold dastur's rows, with the columns `text` and `words`")
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    filled = {
        chunk.path_in_schema.rpartition(".")[2]
        for chunk in chunks
        if not chunk.is_stats_set or chunk.statistics.num_values
    }
    meta = schema.field("meta").type if "meta" in schema.names else pa.null()
    meta = pa.map_(meta.key_type, meta.item_type) if pa.types.is_map(meta) else meta
    return Part(size, 0, row_groups(metadata)), filled, pa.schema([("meta", meta)])


class _NumberingScanner(Scanner):
    """Gives a document that has no `record` its number among all, as the Python call would."""

    _records: dict[str, np.ndarray] | None = None

    def put_in_order(self, urls: list[str]) -> list[RowRange]:
        """Shards part a document's sentences. Rows that name no document stay as they come."""
        whole = [(url, 0, self.bounds(url)[-1]) for url in urls]
        if not (tables := [*self.tables(whole, PLACE)]):
            return []
        keys, sizes = pa.concat_tables(tables), offsets_of([rows for *_, rows in whole])
        is_named = pc.or_(keys["record"].is_valid(), keys["doc_id"].is_valid())
        ranks = keys.set_column(3, "sentence", pc.if_else(is_named, keys["sentence"], 0))
        order = pc.sort_indices(ranks, [(x, "ascending") for x in PLACE]).to_numpy().astype(int)
        if keys["record"].null_count:
            opens = np.diff(keys["sentence"].fill_null(0).to_numpy()[order], prepend=1 << 31) <= 0
            for name in ("source", "doc_id"):
                codes = keys[name].combine_chunks().dictionary_encode("encode").indices.to_numpy()
                opens |= np.diff(codes[order], prepend=-1) != 0
            numbers = (np.cumsum(opens) - 1)[np.argsort(order)]
            self._records = dict(zip(urls, np.split(numbers, sizes[1:-1]), strict=True))
        files, rows = owners(sizes)[order], places(sizes)[order]
        firsts = np.flatnonzero((np.diff(order, prepend=-2) != 1) | (rows == 0))
        runs = np.column_stack([files[firsts], rows[firsts], np.diff(firsts, append=len(order))])
        return [(urls[file], row, row + count) for file, row, count in runs.tolist()]

    def _read_group(self, group: RowGroup, names: Collection[str]) -> pa.Table:
        rows = super()._read_group(group, names)
        if not self._records or "record" not in names:
            return rows
        numbers = self._records[group[0]][self.bounds(group[0])[group[1]] :][: len(rows)]
        filled = pc.coalesce(rows["record"], pa.array(numbers))
        return rows.set_column(rows.schema.get_field_index("record"), "record", filled)
