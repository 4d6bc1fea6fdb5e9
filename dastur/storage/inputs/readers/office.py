"""Word files, where a record is a paragraph, and Excel workbooks. Both are XML in a zip archive.

Only a workbook's cells are read, so no fault in a style or a chart can lose one.
"""

import posixpath
import re
from array import array
from collections.abc import Iterable, Iterator
from datetime import datetime
from heapq import nlargest
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import BadZipFile, ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from dastur.storage.inputs.opening import blocks_of, check_unpacked
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.elements import GAP, Elements, attribute, joined, name_of
from dastur.storage.inputs.readers.fields import Fields, raw
from dastur.storage.inputs.readers.tables import (
    HEADER_WITHIN_ROWS,
    Row,
    Table,
    find_header,
    has_column,
)
from dastur.storage.inputs.readers.text import Oversized, join_lines
from dastur.storage.records import TOO_LARGE, BadFile, Record, Reject

# The XML in a Word or Excel file shrinks to a twentieth or so.
PART_BYTES, PART_RATIO = 32 << 20, 100
# Word and Excel write mostly tags, whose tree takes many times the room.
PART_BLOCK_BYTES = 1 << 17
MAX_SHEET_ROWS = 1 << 20
# How a workbook spells what XML cannot hold, in UTF-16.
_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_PARTS = [
    re.compile(rf"word/{name}\d*\.xml", re.I) for name in ("document", "footnotes", "endnotes")
]
_STANDS_FOR = {
    **dict.fromkeys(("tab", "ptab"), "\t"),
    **dict.fromkeys(("br", "cr"), "\n"),
    # Persian typists use Word's optional hyphen as a half-space, and the normaliser reads it so.
    "softHyphen": "\xad",
    "noBreakHyphen": "-",
}
_APART = frozenset({"footnoteReference", "endnoteReference", "inline", "pict", "object", "oMath"})
# Formatting, tracked deletions, and readings above Japanese.
_NOT_TEXT = frozenset({"pPr", "rPr", "del", "moveFrom", "rt", "rPh"})


def read_docx(file: IO[bytes], options: ReadOptions, fields: Fields) -> Iterator[Record]:
    texts = _paragraphs(file)
    if options.documents != "file":
        yield from map(fields.plain, texts)
    elif isinstance(whole := join_lines(f"{text}\n\n" for text in texts), Oversized):
        yield Reject(TOO_LARGE, raw(whole))
    else:
        yield fields.plain(whole.rstrip())


def _open_zip(file: IO[bytes]) -> ZipFile:
    """The archive that a Word or Excel file is."""
    try:
        archive = ZipFile(file)
    except BadZipFile:
        raise BadFile(
            "is cut short, locked with a password or in an old format. Save it again"
        ) from None
    # zipfile reads no more of a member than its declared size.
    for member in archive.infolist():
        if member.filename.lower().endswith((".xml", ".rels")):
            check_unpacked(member.file_size, member.compress_size, PART_BYTES, PART_RATIO)
    return archive


def _elements_named(part: IO[bytes], *names: str) -> Iterator[Element]:
    return Elements(blocks_of(part, PART_BLOCK_BYTES)).named(names)


def _rich_text(element: Element, paragraphs: list[str]) -> str:
    """The text of Word's and Excel's runs. Paragraphs among them go to `paragraphs` instead."""
    pieces: list[str] = []
    _gather(element, pieces, paragraphs)
    return joined(pieces)


def _paragraphs(file: IO[bytes]) -> Iterator[str]:
    """Those of the body and its tables, and then those of the notes."""
    with _open_zip(file) as archive:
        parts = [name for part in _PARTS for name in archive.namelist() if part.fullmatch(name)]
        if not parts:
            raise BadFile("holds no Word document")
        for name in parts:
            for element in _elements_named(archive.open(name), "p", "AlternateContent", "altChunk"):
                paragraphs: list[str] = []
                _gather([element], [], paragraphs)
                yield from paragraphs


def _gather(children: Iterable[Element], pieces: list[str], paragraphs: list[str]) -> None:
    is_chosen = False
    for child in children:
        if (name := name_of(child)) == "t":
            pieces.append(child.text or "")
        elif name in _NOT_TEXT:
            continue
        elif name == "p":  # One inside another, as in a text box, comes first.
            paragraphs.append(_rich_text(child, paragraphs))
        elif name == "sym":  # A font of symbols draws codes that are no characters.
            symbol = chr(int(attribute(child, "char") or "0", 16))
            pieces.append(GAP if "\uf000" <= symbol <= "\uf0ff" else symbol)
        elif name in ("Choice", "Fallback"):  # The same thing for a newer Word and for an older.
            if not is_chosen and (is_chosen := any(map(str.strip, child.itertext()))):
                _gather(child, pieces, paragraphs)
        elif name == "altChunk":
            raise BadFile("holds text that Word has yet to import. Open it in Word and save it")
        else:
            pieces.append(_STANDS_FOR.get(name, gap := GAP * (name in _APART)))
            _gather(child, pieces, paragraphs)
            pieces.append(gap)


def excel_tables(file: IO[bytes], text_field: str) -> Iterator[Table]:
    """Each sheet that has the text's column. If none has, the widest, for the error to describe."""
    with _open_zip(file) as archive, TemporaryFile() as strings:
        sheets = _Workbook(archive, strings).sheets()
        tables = [table for rows in sheets if (table := _table(rows, text_field))]
        widest = nlargest(1, tables, key=lambda table: len(table.header))
        yield from [table for table in tables if has_column(table.header, text_field)] or widest


def _table(rows: Iterator[Row], text_field: str) -> Table | None:
    top = list(islice((row for row in rows if row.written.strip()), HEADER_WITHIN_ROWS))
    if not top:
        return None
    width = max(len(row.cells) for row in top)
    names, taken, _ = find_header([[_padded(row.cells, width)] for row in top], text_field)
    last = top[taken - 1].line if taken else 0
    return Table(names, _filled(chain(top[taken:], rows), last, len(names)))


def _filled(rows: Iterator[Row], last: int, width: int) -> Iterator[Row]:
    """Excel stores no empty rows or cells, and what lies beside a table is no part of it."""
    for row in rows:
        if row.line > MAX_SHEET_ROWS:
            raise BadFile(f"has a sheet of over {MAX_SHEET_ROWS:,} rows, which is Excel's limit")
        yield from (Row(line, "", []) for line in range(last + 1, row.line))
        yield Row(last := row.line, row.written, _padded(row.cells, width))


def _padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


class _Workbook:
    """Its one table of all its text is kept in the file `strings`, and not in memory."""

    def __init__(self, archive: ZipFile, strings: IO[bytes]) -> None:
        self._archive, self._strings, self._ends = archive, strings, array("q", [0])
        self._parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        for shared in self._elements(r".*sharedstrings\d*\.xml", "si"):
            self._ends.append(self._ends[-1] + strings.write(_rich_text(shared, []).encode()))
        styles = r"xl/styles\d*\.xml"
        codes = {str(number): code for number, code in BUILTIN_FORMATS.items()} | {
            each.get("numFmtId"): each.get("formatCode")
            for formats in self._elements(styles, "numFmts")
            for each in formats
        }
        self._date_formats = {
            str(index): code
            for index, style in enumerate(chain(*self._elements(styles, "cellXfs")))
            if is_date_format(code := codes.get(style.get("numFmtId")))
        }
        settings = self._elements(r"xl/workbook\d*\.xml", "workbookPr")
        is_1904 = any(each.get("date1904") in ("1", "true") for each in settings)
        self._epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH

    def sheets(self) -> Iterator[Iterator[Row]]:
        links = self._elements(r"xl/_rels/workbook\d*\.xml\.rels", "Relationship")
        targets = {link.get("Id"): unquote(link.get("Target", "")) for link in links}
        if not (sheets := list(self._elements(r"xl/workbook\d*\.xml", "sheet"))):
            raise BadFile("holds no Excel workbook. Save it as xlsx")
        for sheet in sheets:
            # A sheet of macros has no link.
            if link := attribute(sheet, "id"):
                part = posixpath.normpath(posixpath.join("/xl", targets.get(link, "")))[1:].lower()
                if part not in self._parts:
                    raise BadFile(f"has lost its sheet {sheet.get('name')!r}. Copy it again")
                yield self._rows(part)

    def _elements(self, part: str, name: str) -> Iterator[Element]:
        for found in filter(re.compile(part).fullmatch, self._parts):
            yield from _elements_named(self._archive.open(self._parts[found]), name)

    def _rows(self, part: str) -> Iterator[Row]:
        line = 0
        for row in self._elements(re.escape(part), "row"):
            line, column = int(row.get("r", line + 1)), 0
            cells: list[str] = []
            for cell in row:
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) if letters else column + 1
                if shown := self._shown(cell):
                    cells += [""] * (column - len(cells))
                    cells[column - 1] = shown
            yield Row(line, "\t".join(cells), cells)

    def _shown(self, cell: Element) -> str:
        kind = cell.get("t", "n")
        value = next((each.text or "" for each in cell if name_of(each) == "v"), "")
        if not value:
            value = _rich_text(cell, [])
        elif kind == "s":
            start, end = self._ends[int(value)], self._ends[int(value) + 1]
            self._strings.seek(start)
            value = self._strings.read(end - start).decode()
        elif kind == "b":
            value = "TRUE" if value in ("1", "true") else "FALSE"
        elif kind == "d":
            value = value.removesuffix("T00:00:00")
        elif kind == "n":
            value = self._number(value, self._date_formats.get(cell.get("s", "0")))
        return _ESCAPES.sub(_unescaped, value)

    def _number(self, value: str, date_format: str | None) -> str:
        try:
            if not date_format:
                return value if value.isdecimal() else str(float(value)).removesuffix(".0")
            moment = from_excel(float(value), self._epoch, is_timedelta_format(date_format))
        except (ValueError, OverflowError):
            return value  # Such as 14030101 in the style of a date.
        if isinstance(moment, datetime):
            return moment.isoformat().removesuffix("T00:00:00")
        return str(moment)


def _unescaped(escapes: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[_x]", "", escapes[0])).decode("utf-16-be", "replace")
