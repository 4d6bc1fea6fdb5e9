"""From bytes to text and lines. Nothing here guesses an encoding."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO

import webencodings

from dastur.errors import DasturError
from dastur.storage.records import MAX_RECORD_BYTES, SAMPLE_CHARS, TOO_LARGE, BadFile, Reject

CHUNK_BYTES = 1 << 20
# A file is given up once this many records are garbled, and more than are sound.
GARBLED_LIMIT = 100

# A byte that did not decode, or the NUL that UTF-16 has in every space and line end.
_GARBLED = re.compile("[\0\udc80-\udcff]")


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


def raw(text: str) -> bytes:
    """Decoded text as UTF-8, with the bytes that did not decode put back."""
    return text.encode(errors="surrogateescape")


class TextFile:
    """A file's text. A byte-order mark overrules the encoding that was asked for.

    A few garbled records are rejected. When they outnumber the sound ones, the encoding is wrong.
    """

    def __init__(self, file: BinaryIO, encoding: str) -> None:
        blocks = iter(partial(file.read, CHUNK_BYTES), b"")
        first = next(blocks, b"")
        self.chunks, self._encoding = webencodings.iter_decode(
            chain([first], blocks), encoding, errors="surrogateescape"
        )
        if not self._encoding.name.startswith("utf") and _is_utf8_beyond_ascii(first):
            raise BadFile(f"is UTF-8, not {encoding}. Read it in a run without --encoding")
        self._sound = self._garbled = 0
        self._first_fault = ""

    def lines(self) -> Iterator[str]:
        """Each line without its LF or CRLF."""
        held: list[str] = []
        size = 0
        for chunk in self.chunks:
            continued, *lines = chunk.split("\n")
            if size <= MAX_RECORD_BYTES:
                held.append(continued)
            size += len(raw(continued))
            if lines:
                yield _join(held, size)
                held = [lines.pop()]
                size = len(raw(held[0]))
                yield from (line.removesuffix("\r") for line in lines)
        if size:
            yield _join(held, size)

    def inspect(self, number: int, record: str) -> Reject | None:
        """The reject for a record that is too large or garbled."""
        if isinstance(record, Oversized):
            return Reject(TOO_LARGE, raw(record))
        if not (garbled := _GARBLED.search(record)):
            # ASCII reads the same in most encodings, so it vouches for none.
            self._sound += not record.isascii() or "\\u" in record
            return None
        byte = "a NUL byte" if garbled[0] == "\0" else f"byte 0x{ord(garbled[0]) & 0xFF:02X}"
        self._first_fault = self._first_fault or f"{byte} in record {number}"
        self._garbled += 1
        if self._garbled >= GARBLED_LIMIT:
            self.confirm_encoding()
        return Reject(f"not {self._encoding.name.upper()} text ({byte})", raw(record))

    def confirm_encoding(self) -> None:
        """Fail if most of what has been inspected is garbled."""
        if self._garbled > self._sound:
            raise BadFile(
                f"is not {self._encoding.name.upper()} ({self._first_fault}). For Windows "
                "Persian, add --encoding cp1256, and for UTF-16 with no mark, --encoding utf-16le"
            )


def _join(pieces: list[str], size: int) -> str:
    if size > MAX_RECORD_BYTES:
        return Oversized.of("".join(pieces[:2]))
    return "".join(pieces).removesuffix("\r")


def _is_utf8_beyond_ascii(block: bytes) -> bool:
    """Persian in a code page is never valid UTF-8, but UTF-8 decodes in one, to mojibake."""
    text = block.decode(errors="replace").removesuffix("\ufffd")
    return not text.isascii() and "\ufffd" not in text
