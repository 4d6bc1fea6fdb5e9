"""Plain text, where a document is a line, a paragraph or the file."""

from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain, groupby
from typing import BinaryIO

from dastur.storage.inputs.options import DocumentMode, ReadOptions
from dastur.storage.inputs.readers.decoding import Oversized, TextFile, raw
from dastur.storage.records import MAX_RECORD_BYTES, Document, Numbered


def read_text(file: BinaryIO, reading: ReadOptions) -> Iterator[Numbered]:
    text = TextFile(file, reading.encoding)
    for number, record in _records(text.lines(), reading.documents):
        if _is_blank(record):
            yield number, None
        else:
            yield number, text.inspect(number, record) or Document(record)
    text.confirm_encoding()


def _records(lines: Iterator[str], mode: DocumentMode) -> Iterator[tuple[int, str]]:
    """Each record, numbered by its first line."""
    if mode == "line":
        yield from enumerate(lines)
    elif mode == "file":
        yield 0, _join(lines)
    else:
        for _, paragraph in groupby(enumerate(lines), key=lambda line: _is_blank(line[1])):
            number, first = next(paragraph)
            yield number, _join(chain([first], (line for _, line in paragraph)))  # noqa: B031


def _join(lines: Iterable[str]) -> str:
    text, size = StringIO(), -1
    for line in lines:
        text.write(f"{line}\n")
        size += len(raw(line)) + 1
        if size > MAX_RECORD_BYTES or isinstance(line, Oversized):
            return Oversized.of(text.getvalue())
    return text.getvalue()[:-1]


def _is_blank(record: str) -> bool:
    return not record.strip() and not isinstance(record, Oversized)
