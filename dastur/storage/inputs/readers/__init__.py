"""Reads a raw file as a stream of records, in bounded memory."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import BinaryIO

from fsspec import AbstractFileSystem
from fsspec.compression import compr

from dastur.errors import DasturError
from dastur.storage.inputs.formats import compression_of, format_of
from dastur.storage.inputs.options import Format, ReadOptions
from dastur.storage.inputs.readers.delimited import read_csv, read_tsv
from dastur.storage.inputs.readers.json import read_json, read_json_lines
from dastur.storage.inputs.readers.parquet import read_parquet
from dastur.storage.inputs.readers.text import read_text
from dastur.storage.inputs.sources import Source
from dastur.storage.records import BadFile, Numbered
from dastur.storage.urls import locate, reporting

__all__ = ["read_records"]

READERS: dict[Format, Callable[[BinaryIO, ReadOptions], Iterator[Numbered]]] = {
    "text": read_text,
    "jsonl": read_json_lines,
    "json": read_json,
    "csv": read_csv,
    "tsv": read_tsv,
    "parquet": read_parquet,
}
RANGE_BYTES = 8 << 20


class UnreadableFile(DasturError):
    """One input is at fault, so the others can still be read."""


def read_records(source: Source, reading: ReadOptions) -> Iterator[Numbered]:
    """Each record of a file, in order.

    Raises:
        UnreadableFile: At any point up to the end, and then no earlier record is to be trusted.
    """
    read = READERS[format_of(source.filename, reading.format) or "text"]
    try:
        with reporting("read", source.url), ExitStack() as files:
            fs, path = locate(source.url)
            try:
                yield from read(_open(source, fs, path, files), reading)
            except EOFError:
                raise DasturError(f"{source.name} is cut short. Copy it again.") from None
            except BadFile as fault:
                raise DasturError(f"{source.name} {fault}.") from None
    except DasturError as error:
        raise UnreadableFile(*error.args) from None


def _open(source: Source, fs: AbstractFileSystem, path: str, files: ExitStack) -> BinaryIO:
    # Many web servers ignore ranges, and a block size of 0 streams the whole answer.
    streamed = source.url.startswith("http") and not source.filename.endswith(".parquet")
    file = files.enter_context(fs.open(path, "rb", block_size=0 if streamed else RANGE_BYTES))
    if not (compression := compression_of(source.filename)):
        return file
    if source.size == 0:
        raise EOFError  # gzip would take it for an archive of nothing.
    return files.enter_context(compr[compression](file, mode="rb"))
