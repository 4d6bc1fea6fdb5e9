"""Tables: a header to find and rows of cells under it, and how CSV and TSV files spell them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec, module_from_spec
from itertools import chain, count
from typing import IO, Any, NamedTuple

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.fields import Fields, fold, raw
from dastur.storage.inputs.readers.text import Oversized, TextFile, without_end
from dastur.storage.records import MAX_RECORD_BYTES, TOO_LARGE, BadFile, Record, Reject

HEADER_WITHIN_ROWS = 20
DELIMITERS = ",;\t|"
TOP_LINES = 1000  # With the blank ones.
QUOTING_CURE = "If its quotation marks are plain text, add --quoting none"

# The limit on a cell belongs to the csv module, so we raise it in a copy that the host never sees.
_spec: Any = find_spec("_csv")
_spec.loader.exec_module(csv := module_from_spec(_spec))
csv.field_size_limit(MAX_RECORD_BYTES)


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


def delimited_tables(file: IO[bytes], options: ReadOptions, *, usual: str) -> Iterator[Table]:
    """The file's one table, or none if it is empty."""
    text = TextFile(file, options.encoding)
    lines = enumerate(text.lines(), 1)
    if not (top := _top(lines)):
        return
    filled = [(number, line) for number, line in top if line.strip()]
    # With no header to show otherwise, the first column of a TSV ends only at a tab.
    is_settled = usual == "\t" and options.text_field == "1"
    delimiters = list(dict.fromkeys(usual if is_settled else usual + DELIMITERS))
    ways = [[_cells(line, delimiter, options) for delimiter in delimiters] for _, line in filled]
    header = find_header(ways, options.text_field)
    for _, line in filled[: header.rows_taken]:
        text.inspect(0, line)
    text.confirm_encoding()
    if not header.names:
        raise BadFile("has no header that can be read. Save it again as CSV")
    delimiter = delimiters[header.way]
    last, written = filled[header.rows_taken - 1] if header.rows_taken else (0, filled[0][1])
    spaced = written.count(f"{delimiter} ")
    dialect = {
        "delimiter": delimiter,
        "quoting": _quoting(options),
        "skipinitialspace": spaced > 0 and (last > 0 or spaced == written.count(delimiter)),
        "strict": True,
    }
    body = chain(((number, line) for number, line in top if number > last), lines)
    unquoted = [line for number, line in filled if number > last and '"' not in line]
    width = len(header.names) if options.quoting == "standard" else 0
    yield Table(header.names, _rows(body, text, dialect, width, unquoted))
    text.confirm_encoding()


def _top(lines: Iterator[tuple[int, str]]) -> list[tuple[int, str]]:
    """The lines in which to look for the header, from the first that is not blank."""
    top: list[tuple[int, str]] = []
    filled = 0
    for number, line in lines:
        if top or line.strip():
            top.append((number, line))
            filled += bool(line.strip())
        if filled == HEADER_WITHIN_ROWS or len(top) == TOP_LINES:
            break
    return top


def _quoting(options: ReadOptions) -> Any:
    return csv.QUOTE_NONE if options.quoting == "none" else csv.QUOTE_MINIMAL


def _cells(line: str, delimiter: str, options: ReadOptions) -> list[str]:
    # A header may be quoted even if the rows are not.
    quoting: Any = _quoting(options) if options.text_field.isdecimal() else csv.QUOTE_MINIMAL
    try:
        return next(csv.reader([line], delimiter=delimiter, quoting=quoting, skipinitialspace=True))
    except csv.Error:
        return []


def _rows(
    lines: Iterator[tuple[int, str]],
    text: TextFile,
    dialect: dict[str, Any],
    width: int,
    examples: list[str],
) -> Iterator[Row]:
    """The rows under a header. Given their `width`, it looks out for stray quotation marks."""
    taken: list[str] = []
    first = size = 0

    def fault(cause: str) -> BadFile:
        return BadFile(f"has, at record {record} (line {first}), {cause}")

    def feed() -> Iterator[str]:
        nonlocal first, size
        for number, line in lines:
            first, size = (first, size + len(raw(line))) if taken else (number, len(raw(line)))
            if size > MAX_RECORD_BYTES or isinstance(line, Oversized):
                raise fault(f"a row {TOO_LARGE}. {QUOTING_CURE}")
            taken.append(line)
            yield line

    reader = csv.reader(feed(), **dialect)
    for record in count():
        cells, error = [], ""
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as cause:
            error = f"not a well-formed row: {cause}. {QUOTING_CURE}"
        # There is no telling how many rows a stray quotation mark has swallowed.
        if len(taken) > 1 and error:
            raise fault(f"an unmatched quotation mark. {QUOTING_CURE}")
        if len(taken) > 1 and width > 1 and _are_rows(taken, dialect["delimiter"], width, examples):
            raise fault(
                f"quotation marks around {len(taken)} lines that each look like a row. "
                f"{QUOTING_CURE}, and if those lines are one cell, --quoting multiline"
            )
        written = without_end("".join(taken))
        reject = text.inspect(record, written) or (Reject(error, raw(written)) if error else None)
        yield Row(first, written, cells, reject)
        taken.clear()


def _are_rows(lines: list[str], delimiter: str, width: int, examples: list[str]) -> bool:
    """Prose has hardly any tabs. It has commas, but they make no column of numbers or labels."""
    rows = [_shapes(line, delimiter) for line in lines if line.strip()]
    if delimiter == "\t" or set(map(len, rows)) != {width}:
        return delimiter == "\t" and min(map(len, rows)) >= width
    known = {cell for line in examples for cell in enumerate(_shapes(line, delimiter))}
    # Among columns of Persian, one of ASCII holds labels or translations.
    may_be_english = not "".join(lines).isascii() and len(rows) > 2
    return any(
        len(set(column)) == 1
        or {(index, cell) for cell in column} <= known
        or (may_be_english and "".join(column).isascii())
        for index, column in enumerate(zip(*rows, strict=True))
        if all(column)
    )


def _shapes(line: str, delimiter: str) -> list[str]:
    """A line's cells, in which all numbers are alike."""
    return [cell.strip() for cell in re.sub(r"\d+", "0", line).split(delimiter)]
