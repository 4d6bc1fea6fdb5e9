"""CSV and TSV."""

import csv
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.decoding import Oversized, TextFile, raw, without_end
from dastur.storage.inputs.readers.tables import HEADER_WITHIN_ROWS, Row, Table, find_header
from dastur.storage.records import MAX_RECORD_BYTES, TOO_LARGE, BadFile, Reject

DELIMITERS = ",;\t|"
TOP_LINES = 1000  # With the blank ones.
QUOTING_CURE = "If its quotation marks are plain text, add --quoting none"


def delimited_tables(file: IO[bytes], options: ReadOptions, *, usual: str) -> Iterator[Table]:
    """The file's one table, or none if it is empty."""
    csv.field_size_limit(MAX_RECORD_BYTES)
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
    width = len(header.names) if options.quoting == "standard" else None
    yield Table(header.names, iter(_Rows(body, text, dialect, width)))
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


def _has_column_of_numbers(rows: list[list[str]]) -> bool:
    return len(set(map(len, rows))) == 1 and any(
        all(cell.strip().isdecimal() for cell in column) for column in zip(*rows, strict=True)
    )


class _Rows:
    """The rows under a header. Given their `width`, it looks out for stray quotation marks."""

    def __init__(
        self,
        lines: Iterator[tuple[int, str]],
        text: TextFile,
        dialect: dict[str, Any],
        width: int | None,
    ) -> None:
        self._reader = csv.reader(self._feed(lines), **dialect)
        self._text, self._delimiter, self._width = text, dialect["delimiter"], width
        self._lines: list[str] = []
        self._first_line = self._size = self._count = 0

    def __iter__(self) -> Iterator[Row]:
        while True:
            cells, error = [], None
            try:
                cells = next(self._reader)
            except StopIteration:
                return
            except csv.Error as fault:
                error = fault
            if len(self._lines) > 1:
                self._check_quotes(error)
            written = without_end("".join(self._lines))
            reject = self._text.inspect(self._count, written)
            if error and not reject:
                reject = Reject(f"not a well-formed row: {error}. {QUOTING_CURE}", raw(written))
            yield Row(self._first_line, written, cells, reject)
            self._lines, self._size = [], 0
            self._count += 1

    def _check_quotes(self, error: csv.Error | None) -> None:
        """There is no telling how many rows a stray quotation mark has swallowed."""
        if error:
            raise self._fault(f"an unmatched quotation mark. {QUOTING_CURE}")
        rows = [line.split(self._delimiter) for line in self._lines if line.strip()]
        if not self._width or self._width == 1 or min(map(len, rows)) < self._width:
            return
        # Prose has commas but hardly tabs, so with commas it takes a column of numbers too.
        if self._delimiter == "\t" or _has_column_of_numbers(rows):
            raise self._fault(
                f"quotation marks around {len(rows)} lines that each look like a row. "
                f"{QUOTING_CURE}, and if those lines are one cell, --quoting multiline"
            )

    def _feed(self, lines: Iterator[tuple[int, str]]) -> Iterator[str]:
        for number, line in lines:
            if not self._lines:
                self._first_line = number
            self._lines.append(line)
            self._size += len(raw(line))
            if self._size > MAX_RECORD_BYTES or isinstance(line, Oversized):
                raise self._fault(f"a row {TOO_LARGE}. {QUOTING_CURE}")
            yield line

    def _fault(self, cause: str) -> BadFile:
        return BadFile(f"has, at record {self._count} (line {self._first_line}), {cause}")
