"""From bytes to text and lines. Nothing here guesses an encoding."""

import re
from collections.abc import Iterator
from functools import partial
from io import StringIO
from itertools import chain
from typing import IO

import webencodings

from dastur.errors import DasturError
from dastur.storage.records import MAX_RECORD_BYTES, SAMPLE_CHARS, TOO_LARGE, BadFile, Reject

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


def raw(text: str) -> bytes:
    """Decoded text as UTF-8, with the bytes that did not decode put back."""
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair.
        return text.encode(errors="surrogatepass")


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
