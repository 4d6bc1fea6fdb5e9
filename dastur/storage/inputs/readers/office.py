"""Word and Excel files, which are zip archives of XML."""

import re
import warnings
from array import array
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache
from heapq import nlargest
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from dastur.storage.inputs.compression import blocks_of, check_unpacked
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.decoding import Oversized, raw
from dastur.storage.inputs.readers.fields import Fields
from dastur.storage.inputs.readers.tables import (
    HEADER_WITHIN_ROWS,
    Row,
    Table,
    find_header,
    has_column,
)
from dastur.storage.inputs.readers.text import join_lines
from dastur.storage.records import TOO_LARGE, BadFile, Numbered, Reject

# XML shrinks to a twentieth or so. A cell or a paragraph is held whole, so the limit is tight.
UNPACKED_BYTES = 32 << 20
UNPACKED_RATIO = 100
MAX_SHEET_ROWS = 1 << 20

_WORD_PARTS = [
    re.compile(rf"word/{name}\d*\.xml") for name in ("document", "footnotes", "endnotes")
]
# Persian typists use Word's optional hyphen as a half-space, and the normaliser reads it so.
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "softHyphen": "\xad", "noBreakHyphen": "-"}
# Formatting, tracked deletions, a second copy of each text box, and readings above Japanese.
_NOT_TEXT = frozenset({"pPr", "rPr", "del", "moveFrom", "Fallback", "rPh"})
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")


def read_word(file: IO[bytes], options: ReadOptions, fields: Fields) -> Iterator[Numbered]:
    """The paragraphs of the body and its tables, and then those of the notes."""
    with _open_archive(file) as archive:
        parts = [
            name for part in _WORD_PARTS for name in archive.namelist() if part.fullmatch(name)
        ]
        if not parts:
            raise BadFile("holds no Word document")
        texts = (text for name in parts for text in _texts(archive.open(name), "p"))
        if options.documents != "file":
            yield from enumerate(map(fields.plain, texts))
        elif isinstance(whole := join_lines(f"{text}\n\n" for text in texts), Oversized):
            yield 0, Reject(TOO_LARGE, raw(whole))
        else:
            yield 0, fields.plain(whole.rstrip())


def excel_tables(file: IO[bytes], options: ReadOptions) -> Iterator[Table]:
    """Each sheet that has the text's column. If none has, the widest, for the error to describe."""
    from openpyxl.reader.excel import ExcelReader

    class Reader(ExcelReader):
        def read_strings(self) -> None:
            names = [
                name for name in self.valid_files if name.lower().endswith("sharedstrings.xml")
            ]
            texts = (text for name in names for text in _texts(self.archive.open(name), "si"))
            self.shared_strings = _StringsOnDisk(texts, spool)

    # It warns of what it would drop on saving, which we never do.
    warnings.filterwarnings("ignore", ".*(will be removed|default)", module="openpyxl")
    with _open_archive(file), TemporaryFile() as spool:
        reader = Reader(file, read_only=True, data_only=True, keep_links=False)
        reader.read()
        sheets = (_table(sheet, options.text_field) for sheet in reader.wb.worksheets)
        tables = [table for table in sheets if table]
        widest = nlargest(1, tables, key=lambda table: len(table.header))
        yield from [t for t in tables if has_column(t.header, options.text_field)] or widest


def _table(sheet: Any, text_field: str) -> Table | None:
    sheet.reset_dimensions()  # Many programs write a wrong size, and rows past it would be lost.
    rows = _rows(sheet)
    top = list(islice((row for row in rows if row.written.strip()), HEADER_WITHIN_ROWS))
    if not top:
        return None
    width = max(len(row.cells) for row in top)
    names, taken, _ = find_header([[_padded(row, width).cells] for row in top], text_field)
    filled = {row.line: row for row in top}
    first = top[taken - 1].line + 1 if taken else 1
    start = (filled.get(line) or Row(line, "", []) for line in range(first, top[-1].line + 1))
    return Table(names, (_padded(row, len(names)) for row in chain(start, rows)))


def _rows(sheet: Any) -> Iterator[Row]:
    for line, values in enumerate(sheet.values, 1):
        if line > MAX_SHEET_ROWS:
            raise BadFile(f"has a sheet of over {MAX_SHEET_ROWS:,} rows, which is Excel's limit")
        cells = [_as_shown(value) for value in values]
        yield Row(line, "\t".join(cells), cells)


def _padded(row: Row, width: int) -> Row:
    """Excel stores no empty cells, and what lies beside a table is no part of it."""
    return row._replace(cells=row.cells[:width] + [""] * (width - len(row.cells)))


def _as_shown(value: Any) -> str:
    if isinstance(value, str):
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value).removesuffix(".0")


class _StringsOnDisk:
    """A workbook keeps all its text in one table, which openpyxl would hold in memory."""

    def __init__(self, texts: Iterator[str], file: IO[bytes]) -> None:
        self._file, self._ends = file, array("q", [0])
        for text in texts:
            self._ends.append(self._ends[-1] + file.write(text.encode()))

    def __getitem__(self, index: int) -> str:
        self._file.seek(self._ends[index])
        return self._file.read(self._ends[index + 1] - self._ends[index]).decode()


def _open_archive(file: IO[bytes]) -> ZipFile:
    try:
        archive = ZipFile(file)
    except BadZipFile:
        raise BadFile(
            "is cut short, locked with a password or in an old format. Save it again"
        ) from None
    # zipfile reads no more of a member than its declared size.
    for member in archive.infolist():
        if member.filename.endswith((".xml", ".rels")):
            check_unpacked(
                member.file_size, member.compress_size, allowed=UNPACKED_BYTES, ratio=UNPACKED_RATIO
            )
    return archive


def _texts(xml: IO[bytes], unit: str) -> Iterator[str]:
    """The text of each element named `unit`. One inside another, as in a text box, comes first."""
    finished: list[str] = []
    open_units: list[list[str]] = [[]]
    skipped = 0
    local_name = lru_cache(1024)(lambda tag: tag.rpartition(":")[2])

    def start(tag: str, _: object) -> None:
        nonlocal skipped
        if (name := local_name(tag)) in _NOT_TEXT:
            skipped += 1
        elif skipped:
            return
        elif name == "t":
            parser.CharacterDataHandler = open_units[-1].append
        elif name == unit:
            open_units.append([])
        elif name in _CHARACTERS:
            open_units[-1].append(_CHARACTERS[name])

    def end(tag: str) -> None:
        nonlocal skipped
        if skipped:
            skipped -= local_name(tag) in _NOT_TEXT
        elif (name := local_name(tag)) == "t":
            parser.CharacterDataHandler = None
        elif name == unit:
            finished.append("".join(open_units.pop()))

    parser = expat.ParserCreate()
    parser.buffer_text = parser.ordered_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    with xml:
        for block in chain(blocks_of(xml), [b""]):
            parser.Parse(block, not block)
            yield from finished
            finished.clear()
