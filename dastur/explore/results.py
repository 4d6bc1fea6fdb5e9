"""Where a command's output goes, and its rows as JSON Lines, CSV, Parquet or a terminal's tables.

A search can give a million rows, so text and whole numbers never become Python objects.
"""

import codecs
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import repeat
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from wcwidth import wcwidth

from dastur.errors import DasturError, escaped
from dastur.storage.dataset.dataset import SUBFOLDERS, is_dataset
from dastur.storage.folder import Folder, atomic_write
from dastur.storage.urls import absolute, is_local, redact
from dastur.text.arrays import Ints, code_points, offsets_of

ROW_GROUP_BYTES = 32 << 20
TABLE_ROWS = 10_000

_FORMULA = r"^(?:[\s\v\pZ\x1c-\x1f\x85]*[=+\-@＝＋－＠]|[\t\r\n])"
# What would move a terminal's cursor, or reorder the rest of a line.
_CONTROL = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"

_join = pc.binary_join_element_wise


@contextmanager
def open_output(url: str | None) -> Iterator[BinaryIO]:
    """Standard output for None, or a file that appears whole or not at all, and in no dataset."""
    if url is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target = str(Path(absolute(url)).resolve()) if is_local(url) else url
    if any(map(belongs_to_dataset, {url, target})):
        raise DasturError(f"{redact(url)} would pass for a part of a dataset. Write it elsewhere.")
    with atomic_write(url) as file:
        yield file


def belongs_to_dataset(url: str) -> bool:
    """Whether a file is, or would pass for, a part or the bookkeeping of any dataset."""
    folder, _, name = Folder.at(url).url.rpartition("/")
    above, _, folder_name = folder.rpartition("/")
    if folder_name in SUBFOLDERS:
        return is_dataset(above)
    return (name.endswith(".parquet") or name.startswith("_")) and is_dataset(folder)


def write_rows(rows: pa.RecordBatchReader, output: str | None, format: str | None) -> None:
    """With no format, the output's extension gives it."""
    writers = {
        "table": _write_tables,
        "jsonl": _write_jsonl,
        "csv": _write_csv,
        "parquet": _write_parquet,
    }
    format = format or ("table" if output is None else output.rpartition(".")[2].lower())
    if format not in writers:
        raise DasturError("Add --format, or end the file's name in .jsonl, .csv or .parquet.")
    if format == "parquet" and not output and sys.stdout.isatty():
        raise DasturError("Parquet is not for a terminal. Add -o FILE.")
    with open_output(output) as file:
        writers[format](rows, file)


def _write_jsonl(rows: pa.RecordBatchReader, file: BinaryIO) -> None:
    keys = [f"{_json(name)}: " for name in _distinct(rows.schema.names)]
    for batch in rows:
        members = map(_join, keys, map(json_cells, batch.columns), repeat(""))
        file.write(as_lines(_join("{", _join(*members, ", "), "}", "")))


def _write_csv(rows: pa.RecordBatchReader, file: BinaryIO) -> None:
    """Excel takes a file for UTF-8 only if it has the byte-order mark."""
    header = ",".join(_csv_cells(pa.array(rows.schema.names)).to_pylist())
    file.write(codecs.BOM_UTF8 + f"{header}\r\n".encode())
    for batch in rows:
        file.write(as_lines(_join(*map(_csv_cells, batch.columns), ","), "\r\n"))


def _write_tables(rows: pa.RecordBatchReader, file: BinaryIO) -> None:
    """A long result comes as many tables, as aligning one takes all of its rows."""
    page = rows.schema.empty_table()
    for batch in rows:
        page = pa.concat_tables([page, pa.table(batch)])
        while len(page) > TABLE_ROWS:
            file.write(_table(page[:TABLE_ROWS]))
            page = page[TABLE_ROWS:]
    file.write(_table(page))


def _write_parquet(rows: pa.RecordBatchReader, file: BinaryIO) -> None:
    names = _distinct(rows.schema.names)
    group = empty = rows.schema.empty_table().rename_columns(names)
    with pq.ParquetWriter(file, empty.schema, compression="zstd") as writer:
        for batch in rows:
            group = pa.concat_tables([group, pa.table(batch).rename_columns(names)])
            if group.nbytes >= ROW_GROUP_BYTES:
                writer.write_table(group)
                group = empty
        if len(group):
            writer.write_table(group)


def as_lines(texts: pa.Array, end: str = "\n") -> pa.Buffer:
    lines = pa.ListArray.from_arrays([0, len(texts)], _join(texts, end, ""))
    return pc.binary_join(lines, "")[0].as_buffer()


def _table(page: pa.Table) -> pa.Buffer:
    texts = [_texts(values.combine_chunks()).fill_null("") for values in page.columns]
    numbers = [pa.types.is_integer(kind) or pa.types.is_decimal(kind) for kind in page.schema.types]
    return aligned(page.column_names, texts, numbers)


def aligned(names: Sequence[str], texts: Sequence[pa.Array], numbers: Sequence[bool]) -> pa.Buffer:
    """A table of these columns and then a blank line. Those of `numbers` are set to the right."""
    columns = []
    fillers = pa.array([" ", "-", *" " * len(texts[0])])
    for name, values, is_number in zip(names, texts, numbers, strict=True):
        cells, widths = _measured(pa.concat_arrays([pa.array([name, ""]), values]))
        fill = pc.binary_repeat(fillers, widths.max() - widths)
        columns.append(_join(fill, cells, "") if is_number else _join(cells, fill, ""))
    lines = pc.ascii_rtrim(_join(*columns, "  "), " ")
    return as_lines(pa.concat_arrays([lines, pa.array([""])]))


def _measured(cells: pa.Array) -> tuple[pa.Array, Ints]:
    """The cells as they are shown, and how many columns of a terminal each takes.

    A half-space takes none, and an emoji two.
    """
    text = str(as_lines(cells, ""), "utf-8")
    if text.isascii() and text.isprintable():
        return cells, pc.binary_length(cells).to_numpy()
    widths = np.bincount(points := code_points(text))
    letters = "".join(map(chr, distinct := np.flatnonzero(widths)))
    if re.search(_CONTROL, letters):
        return _measured(_mended(cells, _CONTROL, escaped))
    widths[distinct] = [max(wcwidth(letter), 0) for letter in letters]
    return cells, np.diff(offsets_of(widths[points])[offsets_of(pc.utf8_length(cells).to_numpy())])


def json_cells(column: pa.Array) -> pa.Array:
    if column.type == pa.string():
        escaped = _mended(column, r'["\\\x00-\x1f]', lambda text: _json(text)[1:-1])
        return _join('"', escaped, '"', "").fill_null("null")
    if pa.types.is_integer(column.type):
        return _texts(column).fill_null("null")
    return pa.array(map(_json, _values(column)), pa.string())


def _csv_cells(column: pa.Array) -> pa.Array:
    """All text is quoted, as Excel splits at semicolons in some countries."""
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    if any(is_number(column.type) for is_number in kinds):
        return _texts(column).fill_null('""')
    if column.type == pa.bool_():
        return pc.if_else(column, "True", "False").fill_null('""')
    texts = _mended(_texts(column).fill_null(""), _FORMULA, "'{}".format)
    return _join('"', pc.replace_substring(texts, '"', '""'), '"', "")


def _texts(column: pa.Array) -> pa.Array:
    """Text as it is, and any other value as JSON has it."""
    if column.type == pa.string() or pa.types.is_integer(column.type):
        return column.cast(pa.string())
    texts = (x if x is None or isinstance(x, str) else _json(x) for x in _values(column))
    return pa.array(texts, pa.string())


def _mended(texts: pa.Array, fault: str, mend: Callable[[str], str]) -> pa.Array:
    """Only the few texts that match the regular expression go through Python."""
    faulty = pc.match_substring_regex(texts, fault).fill_null(False)
    if not faulty.true_count:
        return texts
    return pc.replace_with_mask(
        texts, faulty, pa.array(map(mend, texts.filter(faulty).to_pylist()))
    )


def _values(column: pa.Array) -> list[Any]:
    """Only what JSON can hold."""
    if column.type == pa.float32():  # So that 0.9 does not become 0.8999999762.
        column = column.cast(pa.string()).cast(pa.float64())
    return [_plain(value) for value in column.to_pylist(maps_as_pydicts="lossy")]


def _plain(value: object) -> Any:
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal():
            return int(value) if value.as_tuple().exponent == 0 else float(value)
        case bytes():
            return value.decode(errors="backslashreplace")
        case list() | tuple():
            return [_plain(item) for item in value]
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
    return str(value)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _distinct(names: Iterable[str]) -> list[str]:
    """A join can give two columns one name."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_"
        distinct.append(name)
    return distinct
