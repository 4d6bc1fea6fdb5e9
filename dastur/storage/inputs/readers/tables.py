"""What CSV, TSV and Excel files share: a header to find, and rows of cells under it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dastur.storage.inputs.readers.decoding import raw
from dastur.storage.inputs.readers.fields import Fields, fold
from dastur.storage.records import BadFile, Record, Reject

HEADER_WITHIN_ROWS = 20


class Row(NamedTuple):
    """A row as written and as cells, or with its reject. `line` is as an editor shows it."""

    line: int
    written: str
    cells: list[str]
    reject: Reject | None = None


class Table(NamedTuple):
    header: list[str]
    rows: Iterator[Row]


class Header(NamedTuple):
    """A table's names, how many of its top rows are no data, and which way to split rows fits."""

    names: list[str]
    rows_taken: int
    way: int


def find_header(top: Sequence[Sequence[list[str]]], text_field: str) -> Header:
    """The header among a table's first rows, each of which is split in one or more ways.

    A title is narrower than its table, so the word "text" in a row of data is no header. If there
    is none, the first of the widest rows is taken, so that the error can list its names.
    """
    if text_field.isdecimal() and (header := _numbered(top, int(text_field))):
        return header
    widths = [0] * len(top[0])
    widest = Header([], len(top), 0)
    for taken, ways in enumerate(top, 1):
        for way, cells in enumerate(ways):
            names = [fold(cell) for cell in cells if cell]
            is_wider = len(names) > widths[way] or max(widths) == 1
            if is_wider and fold(text_field) in names:
                return Header(_named(cells), taken, way)
            if len(names) > max(widths):
                widest = Header(_named(cells), taken, way)
            widths[way] = max(widths[way], len(names))
    return widest


def has_column(header: list[str], name: str) -> bool:
    return fold(name) in map(fold, header)


def read_tables(tables: Iterable[Table], fields: Fields) -> Iterator[Record]:
    for header, rows in tables:
        _check_header(header, fields)
        yield from (row.reject or _record(row, header, fields) for row in rows)


def too_wide(row: Row, header: list[str]) -> str | None:
    named = len(header)
    if any(cell.strip() for cell in row.cells[named:]):
        return (
            f"it has {len(row.cells)} cells under {named} names; quote text that holds a delimiter"
        )
    return None


def _named(cells: list[str]) -> list[str]:
    """Spreadsheets save empty columns after the last."""
    return cells[: max(index for index, cell in enumerate(cells, 1) if cell)]


def _numbered(top: Sequence[Sequence[list[str]]], column: int) -> Header | None:
    """Numbers for names, in a table with no header. pandas writes a header of numbers itself."""
    usual = [
        Counter(len(ways[way]) for ways in reversed(top)).most_common(1)[0]
        for way in range(len(top[0]))
    ]
    fitting = [way for way, (width, _) in enumerate(usual) if width >= max(column, 2)]
    way = max(fitting, key=lambda way: usual[way][1], default=0)
    width = usual[way][0]
    first = [cell.strip() for cell in top[0][way] if cell.strip()]
    if not 1 <= column <= width or (len(first) > 1 and all(map(str.isdecimal, first))):
        return None
    return Header([str(number) for number in range(1, width + 1)], 0, way)


def _check_header(header: list[str], fields: Fields) -> None:
    fields.select(header)
    fields.records(dict.fromkeys(header))
    try:
        fields.confirm_seen()
    except BadFile as fault:
        raise BadFile(f"{fault}. If it has no header, give the column's number, from 1") from None


def _record(row: Row, header: list[str], fields: Fields) -> Record:
    if not "".join(row.cells).strip():
        return None
    if reason := too_wide(row, header):
        return Reject(reason, raw(row.written))
    [record] = fields.records(dict(zip(header, row.cells, strict=False)))
    return record._replace(content=raw(row.written)) if isinstance(record, Reject) else record
