"""Reads a raw file as a stream of records, in bounded memory."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from dastur.errors import DasturError
from dastur.storage.inputs.formats import format_of
from dastur.storage.inputs.opening import Digest, OpenFile, is_seekable
from dastur.storage.inputs.options import Format, ReadOptions
from dastur.storage.inputs.readers.delimited import read_csv, read_tsv
from dastur.storage.inputs.readers.json import read_json, read_json_lines
from dastur.storage.inputs.readers.parquet import read_parquet, row_groups
from dastur.storage.inputs.readers.text import read_text
from dastur.storage.inputs.sources import Source
from dastur.storage.records import BadFile, Numbered, RecordRange
from dastur.storage.urls import reporting

__all__ = [
    "RecordRange",
    "UnreadableFile",
    "content_hash",
    "describe_reading",
    "list_ranges",
    "read_records",
]

READERS: dict[Format, Callable[[BinaryIO, ReadOptions], Iterator[Numbered]]] = {
    "text": read_text,
    "jsonl": read_json_lines,
    "json": read_json,
    "csv": read_csv,
    "tsv": read_tsv,
    "parquet": read_parquet,
}


class UnreadableFile(DasturError):
    """One input is at fault, so the others can still be read."""


def read_records(
    source: Source,
    options: ReadOptions,
    *,
    span: RecordRange | None = None,
    digest: Digest | None = None,
) -> Iterator[Numbered]:
    """Each record of a file, in order.

    Args:
        span: Only these records, of a file for which `list_ranges` gave any.
        digest: By the end, it has been given every stored byte of the file.

    Raises:
        UnreadableFile: At any point up to the end, and then no earlier record is to be trusted.
    """
    format = format_of(source.filename, options.format) or "text"
    with _opened(source, digest) as file:
        if format == "parquet":
            yield from read_parquet(file.seekable(), options, span)
        else:
            yield from READERS[format](file.stream(), options)
        file.finish_digest()


def list_ranges(source: Source, options: ReadOptions) -> list[RecordRange]:
    """The ranges of a file that can be read apart, or none if it must be read from its start."""
    if format_of(source.filename, options.format) != "parquet" or not is_seekable(source):
        return []
    with _opened(source) as file:
        return row_groups(file.seekable(), options)


def content_hash(source: Source) -> str:
    """The SHA-256 of a file's stored bytes."""
    digest = hashlib.sha256()
    with _opened(source, digest) as file:
        file.finish_digest()
    return digest.hexdigest()


def describe_reading(source: Source, options: ReadOptions) -> str:
    """All that shapes a file's records, beside its content and format. Versions hash this."""
    return options.describe()


@contextmanager
def _opened(source: Source, digest: Digest | None = None) -> Iterator[OpenFile]:
    """Any fault in the block is worded as this file's."""
    try:
        with reporting("read", source.url):
            try:
                with OpenFile(source, digest) as file:
                    yield file
            except EOFError:
                raise DasturError(f"{source.name} is cut short. Copy it again.") from None
            except BadFile as fault:
                raise DasturError(f"{source.name} {fault}.") from None
    except DasturError as error:
        raise UnreadableFile(*error.args) from None
