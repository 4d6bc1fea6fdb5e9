"""Reads a raw file as a stream of records, in bounded memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, repeat

from dastur.errors import DasturError
from dastur.storage.inputs.opening import OpenFile, check_unpacked, is_seekable
from dastur.storage.inputs.options import ReadOptions, format_of
from dastur.storage.inputs.readers import columnar, json, subtitles, text, xml
from dastur.storage.inputs.readers.fields import Fields, fold, raw
from dastur.storage.inputs.readers.tables import (
    Table,
    delimited_tables,
    has_column,
    read_tables,
    too_wide,
)
from dastur.storage.inputs.sources import Source
from dastur.storage.records import (
    MAX_RECORD_BYTES,
    SAMPLE_CHARS,
    TOO_LARGE,
    BadFile,
    Numbered,
    RawDocument,
    RecordRange,
    Reject,
    check_unicode,
)
from dastur.storage.urls import absolute, reporting

# What a record counts for beside its text, so that a flood of empty ones meets the limit soon.
RECORD_BYTES = 100


class UnreadableFile(DasturError):
    """One input is at fault, so the others can still be read."""


def read_records(
    source: Source, options: ReadOptions, *, span: RecordRange | None = None
) -> Iterator[Numbered]:
    """Each record of a file in order, or those of a span of the ranges that `list_ranges` gave.

    Raises:
        UnreadableFile: At any point up to the end, and then no earlier record is to be trusted.
    """
    with _opened(source) as file:
        yield from _checked(_parse(file, source, options, span), file)


def list_ranges(source: Source, options: ReadOptions) -> list[RecordRange]:
    """The ranges of a file that can be read apart, or none if it must be read from its start."""
    if format_of(source.filename, options.format) != "parquet" or not is_seekable(source):
        return []
    with _opened(source) as file:
        return columnar.parquet_ranges(file.seekable(), Fields(options, source.partitions))


def named_rows(url: str, required: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row of a small CSV, TSV or Excel table that must have no fault, with its line's number.

    The header is the row that names `required`. A row's keys are its names, in lower case.
    """
    source = Source(absolute(url), None, None)
    format = format_of(source.filename, None) or "csv"
    with _opened(source) as file:
        for header, rows in _tables(file, format, ReadOptions(text_field=required)):
            if not has_column(header, required):
                raise BadFile(f"has no column {required!r}, only {', '.join(header):.200}")
            for row in rows:
                if fault := row.reject.reason if row.reject else too_wide(row, header):
                    raise BadFile(f"has a fault in line {row.line}: {fault}")
                if "".join(row.cells).strip():
                    cells = chain(row.cells, repeat(""))
                    yield row.line, dict(zip(map(fold, header), cells, strict=False))


def _checked(records: Iterator[Numbered], file: OpenFile) -> Iterator[Numbered]:
    """The limits that hold for every format."""
    unpacked = 0
    for number, record in records:
        unpacked += RECORD_BYTES
        if isinstance(record, RawDocument):
            unpacked += (size := len(raw(record.text)))
            if size > MAX_RECORD_BYTES:
                record = Reject(TOO_LARGE, raw(record.text[:SAMPLE_CHARS]))
            else:
                record = check_unicode(record)
        check_unpacked(unpacked, file.size)
        yield number, record


def _parse(
    file: OpenFile, source: Source, options: ReadOptions, span: RecordRange | None
) -> Iterator[Numbered]:
    format = format_of(source.filename, options.format)
    fields = Fields(options, source.partitions if options.keep else {})
    match format:
        case "parquet":
            return columnar.read_parquet(file.seekable(), fields, span)
        case "arrow":
            return columnar.read_arrow(file.seekable(), fields)
        case "csv" | "tsv" | "xlsx":
            return enumerate(read_tables(_tables(file, format, options), fields))
        case "docx":
            from dastur.storage.inputs.readers.office import read_docx

            return enumerate(read_docx(file.seekable(), options, fields))
        case "html" | "warc":
            from dastur.storage.inputs.readers import web

            read = web.read_html if format == "html" else web.read_warc
            return enumerate(read(file.stream(), options, fields))
        case "json" | "jsonl":
            return enumerate(
                json.read_json(file.stream(), options, fields, lines=format == "jsonl")
            )
        case "xml":
            return enumerate(xml.read_xml(file.stream(), options, fields))
        case "srt" | "vtt":
            return enumerate(subtitles.read_subtitles(file.stream(), options, fields))
        case _:
            return text.read_text(file.stream(), options, fields)


def _tables(file: OpenFile, format: str, options: ReadOptions) -> Iterator[Table]:
    if format == "xlsx":
        from dastur.storage.inputs.readers.office import excel_tables

        return excel_tables(file.seekable(), options.text_field)
    return delimited_tables(file.stream(), options, usual="\t" if format == "tsv" else ",")


@contextmanager
def _opened(source: Source) -> Iterator[OpenFile]:
    """Any fault in the block is worded as this file's."""
    try:
        with reporting("read", source.url):
            try:
                with OpenFile(source) as file:
                    yield file
            except EOFError:
                raise DasturError(f"{source.name} is cut short. Copy it again.") from None
            except RecursionError:
                raise DasturError(f"{source.name} is nested too deeply to be read.") from None
            except BadFile as fault:
                raise DasturError(f"{source.name} {fault}.") from None
    except DasturError as error:
        raise UnreadableFile(*error.args) from None
