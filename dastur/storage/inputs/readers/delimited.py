"""CSV and TSV. The header is the first row that names the text field."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.decoding import Oversized, TextFile, raw
from dastur.storage.inputs.readers.fields import Fields, is_same_name
from dastur.storage.records import MAX_RECORD_BYTES, TOO_LARGE, BadFile, Document, Numbered, Reject

DELIMITERS = ",;\t|"
HEADER_WITHIN_LINES = 20
QUOTING_CURE = "If its quotation marks are plain text, add --quoting none"


def _read_table(file: BinaryIO, reading: ReadOptions, *, usual: str) -> Iterator[Numbered]:
    csv.field_size_limit(MAX_RECORD_BYTES)
    text, fields = TextFile(file, reading.encoding), Fields(reading)
    lines = text.lines()
    top, header, delimiter = _find_header(lines, reading, usual)
    if not top:
        return
    for line in top:
        text.inspect(0, line)
    text.confirm_encoding()
    fields.select(header)
    rows = _Rows(lines, _dialect(top[-1], delimiter, reading))
    for number, (written, cells) in enumerate(rows):
        yield number, text.inspect(number, written) or _record(written, cells, header, fields)
    text.confirm_encoding()


read_csv = partial(_read_table, usual=",")
read_tsv = partial(_read_table, usual="\t")


def _find_header(
    lines: Iterator[str], reading: ReadOptions, usual: str
) -> tuple[list[str], list[str], str]:
    """The lines up to the header, its names and its delimiter.

    A title is narrower than its table, so the word "text" in a row of data is no header. If there
    is none, the first of the widest rows is taken, so that the error can list its names.
    """
    top: list[str] = []
    widest: list[str] = []
    widths = dict.fromkeys(usual + DELIMITERS, 0)
    for line in islice((line for line in lines if line.strip()), HEADER_WITHIN_LINES):
        top.append(line)
        for delimiter, width_above in widths.items():
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                names = [cell for cell in cells if cell]
                is_wider = len(names) > width_above or max(widths.values()) == 1
                if is_wider and any(is_same_name(name, reading.text_field) for name in names):
                    return top, cells, delimiter
                widths[delimiter] = max(width_above, len(names))
                widest = max(widest, names, key=len)
    if top and not widest:
        raise BadFile("has no header that ends in LF or CRLF. Save it again as CSV")
    return top, widest, usual


def _dialect(header: str, delimiter: str, reading: ReadOptions) -> dict[str, Any]:
    return {
        "delimiter": delimiter,
        "quoting": csv.QUOTE_NONE if reading.quoting == "none" else csv.QUOTE_MINIMAL,
        "skipinitialspace": f"{delimiter} " in header,
        "strict": True,
    }


def _record(
    written: str, cells: list[str] | csv.Error, header: list[str], fields: Fields
) -> Document | Reject | None:
    if isinstance(cells, csv.Error):
        return Reject(f"not a well-formed row: {cells}. {QUOTING_CURE}", raw(written))
    if not "".join(cells).strip():
        return None
    named = max(index for index, name in enumerate(header, 1) if name)
    if any(cell.strip() for cell in cells[named:]):
        reason = f"it has {len(cells)} cells under {named} names; quote text that holds a delimiter"
        return Reject(reason, raw(written))
    record = fields.document(dict(zip(header, cells, strict=False)))
    return record._replace(content=raw(written)) if isinstance(record, Reject) else record


class _Rows:
    """Each row as written, with its cells or with what is wrong with it."""

    def __init__(self, lines: Iterator[str], dialect: dict[str, Any]) -> None:
        self._reader = csv.reader(self._feed(lines), **dialect)
        self._lines: list[str] = []
        self._size = self._count = 0

    def __iter__(self) -> Iterator[tuple[str, list[str] | csv.Error]]:
        while True:
            cells: list[str] | csv.Error
            try:
                cells = next(self._reader)
            except StopIteration:
                return
            except csv.Error as error:
                # There is no telling how many rows a stray quotation mark has swallowed.
                if len(self._lines) > 1:
                    raise self._fault(f"an unmatched quotation mark. {QUOTING_CURE}") from None
                cells = error
            yield "\n".join(self._lines), cells
            self._lines, self._size = [], 0
            self._count += 1

    def _feed(self, lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            self._lines.append(line)
            self._size += len(raw(line)) + 1
            if self._size > MAX_RECORD_BYTES or isinstance(line, Oversized):
                raise self._fault(f"a row {TOO_LARGE}")
            yield f"{line}\n"

    def _fault(self, cause: str) -> BadFile:
        return BadFile(f"has, at record {self._count}, {cause}")
