"""JSON Lines, and JSON files that hold an array of records or a run of them."""

from collections.abc import Iterable, Iterator
from typing import IO

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.decoding import TextFile, raw, without_end
from dastur.storage.inputs.readers.fields import Fields
from dastur.storage.inputs.readers.json_values import DECODER, JsonValues, Value
from dastur.storage.records import Document, Numbered, Reject, check_unicode


def read_json_lines(file: IO[bytes], options: ReadOptions, fields: Fields) -> Iterator[Numbered]:
    text = TextFile(file, options.encoding)
    return _read(map(_parse, map(without_end, text.lines())), text, options, fields)


def read_json(file: IO[bytes], options: ReadOptions, fields: Fields) -> Iterator[Numbered]:
    text = TextFile(file, options.encoding)
    others = [path for path in (options.id_field, *options.keep) if path]
    return _read(JsonValues(text, options.text_field, others), text, options, fields)


def _parse(line: str) -> Value:
    """A line that is not JSON is parsed as its reject."""
    try:
        # Files that were joined end to end keep their byte-order marks.
        return Value(line, DECODER.decode(line.lstrip("\ufeff").strip() or "null"))
    except (ValueError, RecursionError) as error:
        return Value(line, Reject(f"not JSON: {error}", b""))


def _read(
    values: Iterable[Value], text: TextFile, options: ReadOptions, fields: Fields
) -> Iterator[Numbered]:
    number = 0
    for written, parsed in values:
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
                record = check_unicode(record) if isinstance(record, Document) else record
                if isinstance(record, Reject):
                    record = record._replace(content=raw(written))
                record = text.inspect(number, written) or record
            elif isinstance(record, Document):  # One garbled item must not spoil the others.
                record = text.inspect(number, record.text) or record
            yield number, record
            number += 1
    text.confirm_encoding()
    fields.confirm_seen()
