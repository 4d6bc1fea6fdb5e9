"""Parquet files that hold dastur's rows and are no dataset, such as a user's pipeline writes."""

from collections.abc import Collection
from posixpath import basename

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dastur.errors import DasturError
from dastur.options import LAYER_COLUMNS
from dastur.storage.dataset.manifest import Footer, Manifest, Part
from dastur.storage.dataset.parts import read_each, row_groups
from dastur.storage.dataset.scanner import RowGroup, Rows, Scanner
from dastur.storage.schema import SCHEMA
from dastur.storage.urls import absolute, locate, redact, reporting, url_beside
from dastur.text.arrays import offsets_of, owners, places

PLACE = ("source", "record", "doc_id", "sentence")


def loose_files(location: str) -> tuple[Manifest, Scanner, list[Rows]]:
    """A manifest of a file, folder or glob, their scanner, and their rows in document order."""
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

    def put_in_order(self, urls: list[str]) -> list[Rows]:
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
