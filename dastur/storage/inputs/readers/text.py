"""From bytes to text, lines and the records of a plain text file. Nothing guesses an encoding."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from io import StringIO
from itertools import chain, groupby
from typing import IO

import webencodings

from dastur.errors import DasturError
from dastur.storage.inputs.options import DocumentMode, ReadOptions
from dastur.storage.inputs.readers.fields import Fields, raw
from dastur.storage.records import (
    MAX_RECORD_BYTES,
    SAMPLE_CHARS,
    TOO_LARGE,
    BadFile,
    Numbered,
    Reject,
)

CHUNK_BYTES = 1 << 20
# A file is given up once this many records are garbled, and more than are sound.
GARBLED_LIMIT = 100

# A byte that did not decode, or the NUL that UTF-16 has in every space and line end.
GARBLED = re.compile("[\0\udc80-\udcff]")
_DECLARED = re.compile(
    rb"<(?:meta\s[^<>]*charset|\?xml\s[^<>]*encoding)\s*=\s*[\"']?\s*([\w-]+)", re.I
)


class Oversized(str):
    """The start of a record that is too large to hold."""

    @classmethod
    def of(cls, start: str) -> "Oversized":
        return cls(start[:SAMPLE_CHARS])


def check_encoding(label: str) -> str:
    """An encoding's standard name."""
    if not (encoding := webencodings.lookup(label)):
        raise DasturError(f"There is no encoding {label!r}. Try utf-8, utf-16 or cp1256.")
    return encoding.name


def without_end(line: str) -> str:
    return line if isinstance(line, Oversized) else line.removesuffix("\n").removesuffix("\r")


def declared_encoding(markup: bytes) -> str:
    """What HTML or XML says of itself. If it can say UTF-16 in ASCII, it means UTF-8."""
    declared = _DECLARED.search(markup, 0, 1 << 16)
    encoding = declared and webencodings.lookup(declared[1].decode())
    return re.sub("utf-16.e", "utf-8", encoding.name) if encoding else ""


class TextFile:
    """A file's text. A byte-order mark overrules the encoding that was asked for.

    A few garbled records are rejected. When they outnumber the sound ones, the encoding is wrong.
    """

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        blocks = iter(partial(file.read, CHUNK_BYTES), b"")
        self.chunks, decoded_as = webencodings.iter_decode(blocks, encoding, "surrogateescape")
        self.encoding = decoded_as.name.upper()
        self._sound = self._garbled = 0
        self._advice = ""

    def lines(self) -> Iterator[str]:
        """Each line with its end. A lone CR ends one only in a file that has more CRs than LFs."""
        first = next(self.chunks, "")
        ends_at_cr = first.count("\r") - first.count("\r\n") > first.count("\n")
        ends = ("\n", "\r") if ends_at_cr else ("\n",)
        held: list[str] = []
        size = 0
        for chunk in _keeping_crlf(chain([first], self.chunks)):
            for line in StringIO(chunk, newline="" if ends_at_cr else "\n"):
                is_ended = line.endswith(ends)
                if is_ended and not held:
                    yield line
                    continue
                if size <= MAX_RECORD_BYTES:
                    held.append(line)
                size += len(raw(without_end(line)))
                if is_ended:
                    yield _join(held, size)
                    held, size = [], 0
        if held:
            yield _join(held, size)

    def inspect(self, number: int, record: str) -> Reject | None:
        """The reject for a record that is too large or garbled."""
        if isinstance(record, Oversized):
            return Reject(TOO_LARGE, raw(record))
        if not (garbled := GARBLED.search(record)):
            # ASCII reads the same in most encodings, so it vouches for none.
            self._sound += not record.isascii() or "\\u" in record
            return None
        byte = "a NUL byte" if garbled[0] == "\0" else f"byte 0x{ord(garbled[0]) & 0xFF:02X}"
        self._advice = self._advice or (
            f"is not {self.encoding} ({byte} in record {number}). For Windows Persian, add "
            "--encoding cp1256, and for UTF-16 with no mark, --encoding utf-16le"
        )
        self._garbled += 1
        if self._garbled >= GARBLED_LIMIT:
            self.confirm_encoding()
        return Reject(f"not {self.encoding} text ({byte})", raw(record))

    def confirm_encoding(self) -> None:
        """Fail if most of what has been inspected is garbled."""
        if self._garbled > self._sound:
            raise BadFile(self._advice)


def _keeping_crlf(chunks: Iterator[str]) -> Iterator[str]:
    """The same text, never cut between a CR and its LF."""
    carried = ""
    for chunk in chunks:
        yield carried + chunk.removesuffix("\r")
        carried = "\r" if chunk.endswith("\r") else ""
    yield carried


def _join(pieces: list[str], size: int) -> str:
    return Oversized.of("".join(pieces[:2])) if size > MAX_RECORD_BYTES else "".join(pieces)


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
