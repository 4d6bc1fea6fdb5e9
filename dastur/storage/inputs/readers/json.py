"""JSON Lines, and JSON files that hold an array of records or a run of them."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.decoding import TextFile, raw
from dastur.storage.inputs.readers.fields import Fields
from dastur.storage.records import (
    MAX_RECORD_BYTES,
    SAMPLE_CHARS,
    TOO_LARGE,
    BadFile,
    Document,
    Numbered,
    Reject,
)

# Tabs and other control characters are often left unescaped, and mean only one thing.
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")


def read_json_lines(file: BinaryIO, reading: ReadOptions) -> Iterator[Numbered]:
    text, fields = TextFile(file, reading.encoding), Fields(reading)
    for number, line in enumerate(text.lines()):
        yield number, text.inspect(number, line) or _parse(line, fields, reading)
    text.confirm_encoding()
    fields.confirm_seen()


def read_json(file: BinaryIO, reading: ReadOptions) -> Iterator[Numbered]:
    text, fields = TextFile(file, reading.encoding), Fields(reading)
    for number, (written, value) in enumerate(_Values(text)):
        yield number, text.inspect(number, written) or _record(written, value, fields, reading)
    text.confirm_encoding()
    fields.confirm_seen()


def _parse(line: str, fields: Fields, reading: ReadOptions) -> Document | Reject | None:
    # Files that were joined end to end keep their byte-order marks.
    if not (written := line.lstrip("\ufeff").strip()):
        return None
    try:
        value = _DECODER.decode(written)
    except (ValueError, RecursionError) as error:
        return Reject(f"not JSON: {error}", raw(line))
    return _record(line, value, fields, reading)


def _record(
    written: str, value: Any, fields: Fields, reading: ReadOptions
) -> Document | Reject | None:
    if isinstance(value, str | None):
        value = {reading.text_field: value}
    if not isinstance(value, dict):
        return Reject("not a JSON object or string", raw(written))
    record = fields.document(value)
    return record._replace(content=raw(written)) if isinstance(record, Reject) else record


class _Values:
    """The items of a JSON array, or else the values at the top level, as written and as parsed."""

    def __init__(self, text: TextFile) -> None:
        self._text = text
        self._buffer = ""
        self._at = self._count = 0

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        if not self._take("["):
            while self._peek():
                yield self._value()
            return
        while not self._take("]"):
            yield self._value()
            if not self._take(",") and self._peek() != "]":
                raise self._fault("Expecting ',' or ']'")
        if self._peek():
            raise self._fault("More follows the array")

    def _value(self) -> tuple[str, Any]:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                if not self._read_more():
                    raise self._fault(error.msg) from None
                continue
            # A number at the end of the buffer may go on in the next chunk.
            if end < len(self._buffer) or not self._read_more():
                written, self._at = self._buffer[self._at : end], end
                if len(raw(written)) > MAX_RECORD_BYTES:
                    raise self._fault(f"It is {TOO_LARGE}")
                self._count += 1
                return written, value

    def _read_more(self) -> bool:
        """Double what is unread, so that a long value is parsed only a few times."""
        pieces = [self._buffer[self._at :]]
        if len(raw(pieces[0])) > MAX_RECORD_BYTES:
            raise self._fault(f"It is malformed, or {TOO_LARGE}")
        added = 0
        while added <= len(pieces[0]) and (chunk := next(self._text.chunks, "")):
            pieces.append(chunk)
            added += len(chunk)
        if added:
            self._buffer, self._at = "".join(pieces), 0
        return added > 0

    def _peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def _take(self, mark: str) -> bool:
        found = self._peek() == mark
        self._at += found
        return found

    def _fault(self, cause: str) -> BadFile:
        # The wrong encoding also breaks the syntax, and is the better explanation.
        self._text.inspect(self._count, self._buffer[self._at : self._at + SAMPLE_CHARS])
        self._text.confirm_encoding()
        return BadFile(
            f"cannot be read as JSON at record {self._count}: {cause}. "
            "If it holds one record a line, add --format jsonl"
        )
