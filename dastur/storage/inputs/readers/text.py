"""Plain text, where a document is a line, a paragraph or the file."""

from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain, groupby
from typing import IO

from dastur.storage.inputs.options import DocumentMode, ReadOptions
from dastur.storage.inputs.readers.decoding import Oversized, TextFile, raw, without_end
from dastur.storage.inputs.readers.fields import Fields
from dastur.storage.records import MAX_RECORD_BYTES, Numbered


def read_text(file: IO[bytes], options: ReadOptions, fields: Fields) -> Iterator[Numbered]:
    text = TextFile(file, options.encoding)
    for number, record in _records(text.lines(), options.documents):
        if _is_blank(record):
            yield number, None
        else:
            yield number, text.inspect(number, record) or fields.plain(record)
    text.confirm_encoding()


def join_lines(lines: Iterable[str]) -> str:
    """Lines as one record. Their ends stay as written, so that offsets fit the file."""
    text, size = StringIO(newline=""), 0
    for line in lines:
        text.write(line)
        size += len(raw(line))
        if size > MAX_RECORD_BYTES + len("\r\n") or isinstance(line, Oversized):
            return Oversized.of(text.getvalue())
    return without_end(text.getvalue())


def _records(lines: Iterator[str], mode: DocumentMode) -> Iterator[tuple[int, str]]:
    """Each record, numbered by its first line."""
    if mode == "line":
        yield from enumerate(map(without_end, lines))
    elif mode == "file":
        yield 0, join_lines(lines)
    else:
        for _, paragraph in groupby(enumerate(lines), key=lambda line: _is_blank(line[1])):
            number, first = next(paragraph)
            yield number, join_lines(chain([first], (line for _, line in paragraph)))  # noqa: B031


def _is_blank(record: str) -> bool:
    return not record.strip() and not isinstance(record, Oversized)
