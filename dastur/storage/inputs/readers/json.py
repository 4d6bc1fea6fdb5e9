"""JSON Lines, and JSON files of any size, which are parsed as a stream of small values."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.fields import (
    DEFAULT_ID_FIELD,
    PATHS_OFFERED,
    Fields,
    after,
    raw,
    spooled,
)
from dastur.storage.inputs.readers.text import TextFile, without_end
from dastur.storage.records import (
    MAX_RECORD_BYTES,
    SAMPLE_CHARS,
    TOO_LARGE,
    BadFile,
    RawDocument,
    Record,
    Reject,
    check_unicode,
)

# Tabs and other control characters are often left unescaped, and mean only one thing.
DECODER = json.JSONDecoder(strict=False)
# A longer array or object is read a member at a time.
WHOLE_BYTES = 1 << 19

_SPACE = re.compile(r"\s*")
_NUMBER_TAIL = re.compile(r"[-+.eE]*")


class Value(NamedTuple):
    written: str
    parsed: Any


def read_json(
    file: IO[bytes], options: ReadOptions, fields: Fields, *, lines: bool
) -> Iterator[Record]:
    text, number = TextFile(file, options.encoding), 0
    others = [path for path in (options.id_field, *options.keep) if path]
    for written, parsed in (
        map(_parse_line, map(without_end, text.lines()))
        if lines
        else _Values(text, options.text_field, others)
    ):
        if isinstance(parsed, dict):
            records = fields.records(parsed)
        elif isinstance(parsed, str):
            records = fields.records({options.text_field: parsed})
        elif isinstance(parsed, Reject | None):
            records = [parsed]
        else:
            records = [Reject("not a JSON object or string", b"")]
        for record in records:
            if len(records) == 1:
                record = check_unicode(record) if isinstance(record, RawDocument) else record
                if isinstance(record, Reject):
                    record = record._replace(content=raw(written))
                record = text.inspect(number, written) or record
            elif isinstance(record, RawDocument):  # One garbled item must not spoil the others.
                record = text.inspect(number, record.text) or record
            yield record
            number += 1
    text.confirm_encoding()
    fields.confirm_seen()


def _parse_line(line: str) -> Value:
    """A line that is not JSON is parsed as its reject."""
    try:
        # Files that were joined end to end keep their byte-order marks.
        return Value(line, DECODER.decode(line.lstrip("\ufeff").strip() or "null"))
    except (ValueError, RecursionError) as error:
        return Value(line, Reject(f"not JSON: {error}", b""))


class _Values:
    """The items of the file's array, or else the values at its top level.

    A long value comes as several of the same shape, which together hold the same documents:
    `{"name": …, "messages": [a, b]}` as `{"name": …, "messages": [a]}` and the same with `b`.
    """

    def __init__(self, text: TextFile, path: str, others: Sequence[str]) -> None:
        self._text, self._path, self._others = text, path, others
        self._buffer = ""
        self._at = self._count = self._lines_before = 0

    def __iter__(self) -> Iterator[Value]:
        is_array = self._peek() == "["
        for _ in self._members("]") if is_array else iter(self._peek, ""):
            yield from self._pieces(self._path, self._others)
            self._count += 1
        if self._peek():
            raise self._fault("More follows the array")

    def _pieces(self, path: str, others: Sequence[str]) -> Iterator[Value]:
        if value := self._unless_long():
            yield value
        elif self._peek() == "[":
            for _ in self._members("]"):
                for written, parsed in self._pieces(path, others):
                    yield Value(written, [parsed])
        else:
            yield from self._object_pieces(path, others)

    def _object_pieces(self, path: str, others: Sequence[str]) -> Iterator[Value]:
        """A wanted field may follow the long member, whose pieces wait in a file until then."""
        members: dict[str, Any] = {}
        long_key = ""
        waiting: Iterable[Value] = ()
        for key in self._keys():
            rest = after(key, path)
            onward = [left for other in others if (left := after(key, other)) is not None]
            if rest and (value := self._unless_long()):
                members[key] = value.parsed
            elif rest and not long_key:
                long_key, waiting = key, spooled(self._pieces(rest, onward))
            elif rest is not None or onward or after(key, DEFAULT_ID_FIELD) == "":
                members[key] = self._whole().parsed
            elif len(members) < PATHS_OFFERED:
                members[key] = self._skim()
            else:
                self._skim()
        if not long_key:
            yield Value(json.dumps(members, ensure_ascii=False), members)
        for written, parsed in waiting:
            yield Value(written, members | {long_key: parsed})

    def _skim(self) -> Any:
        """Pass over a value, and keep enough of it to tell the user what it holds."""
        if value := self._unless_long():
            return value.parsed
        is_array = self._peek() == "["
        kept = {}
        for index, key in enumerate(self._members("]") if is_array else self._keys()):
            member = self._skim()
            if index < PATHS_OFFERED:
                kept[index if is_array else key] = member
        return list(kept.values()) if is_array else kept

    def _members(self, closing: str) -> Iterator[None]:
        """Stop before each member of the array or object that opens here."""
        self._at += 1
        while not self._take(closing):
            yield
            if not self._take(",") and self._peek() != closing:
                raise self._fault(f"Expecting ',' or '{closing}'")

    def _keys(self) -> Iterator[str]:
        for _ in self._members("}"):
            key = self._whole().parsed
            if not isinstance(key, str) or not self._take(":"):
                raise self._fault("Expecting a name and ':'")
            yield key

    def _unless_long(self) -> Value | None:
        """The next value, unless it is a long array or object."""
        return self._parse(WHOLE_BYTES) if self._peek() in ("[", "{") else self._whole()

    def _whole(self) -> Value:
        self._peek()
        value = self._parse(MAX_RECORD_BYTES)
        if not value or len(raw(value.written)) > MAX_RECORD_BYTES:
            raise self._fault(f"It is malformed, or {TOO_LARGE}")
        return value

    def _parse(self, within_bytes: int) -> Value | None:
        while True:
            try:
                parsed, end = DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                # More text can mend only a fault at the end, or a string that is not closed.
                is_cut = len(self._buffer) - error.pos < 20 or "Unterminated" in error.msg
                if is_cut and len(raw(self._buffer[self._at :])) > within_bytes:
                    return None
                if not is_cut or not self._read_more():
                    raise self._fault(error.msg.removesuffix(" at"), error.pos) from None
                continue
            # A number at the end of the buffer may go on in the next chunk.
            if not _NUMBER_TAIL.fullmatch(self._buffer, end) or not self._read_more():
                written, self._at = self._buffer[self._at : end], end
                return Value(written, parsed)

    def _read_more(self) -> bool:
        """Double what is unread, so that a long value is parsed only a few times."""
        pieces = [self._buffer[self._at :]]
        added = 0
        while added <= len(pieces[0]) and (chunk := next(self._text.chunks, "")):
            pieces.append(chunk)
            added += len(chunk)
        if added:
            self._lines_before += self._buffer.count("\n", 0, self._at)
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

    def _fault(self, cause: str, at: int = 0) -> BadFile:
        # The wrong encoding also breaks the syntax, and is the better explanation.
        self._text.inspect(self._count, self._buffer[self._at : self._at + SAMPLE_CHARS])
        self._text.confirm_encoding()
        at = at or self._at
        line = self._lines_before + self._buffer.count("\n", 0, at) + 1
        return BadFile(
            f"cannot be read as JSON at record {self._count}: {cause} in line {line}, at "
            f"'{self._buffer[at : at + 30]}'. If it holds one record a line, add --format jsonl"
        )
