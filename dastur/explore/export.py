"""Writes a dataset in document order, to one stream or to a file for each source."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import BinaryIO, NamedTuple

import pyarrow as pa

from dastur.corpora.formats.conllu_writer import CONLLU_NAMES, conllu_blocks
from dastur.errors import DasturError
from dastur.explore.output import open_output
from dastur.explore.results import as_lines
from dastur.explore.selection import Selection
from dastur.storage.folder import Folder


class SentenceFormat(NamedTuple):
    """The columns and fields that a format reads, and its text for each sentence."""

    columns: Collection[str]
    render: Callable[[pa.Table], pa.Array]
    join: Callable[[Iterable[bytes]], bytes] = b" ".join
    """Makes one line of the sentences of a record."""


def write_sentences(selection: Selection, format: SentenceFormat, file: BinaryIO) -> None:
    file.writelines(selection.map(lambda rows: as_lines(format.render(rows)), format.columns))


def write_conllu(selection: Selection, file: BinaryIO) -> None:
    """A document may go on in the next batch, and may have lost its first sentences."""

    def render(sentences: pa.Table) -> tuple[list[object], pa.Buffer]:
        ends = sentences.select(["source", "record"]).take([0, len(sentences) - 1])
        return ends.to_pylist(), as_lines(conllu_blocks(sentences))

    previous = None
    for (first, last), lines in selection.map(render, CONLLU_NAMES):
        text = lines.to_pybytes()
        file.write(text[text.index(b"\n# sent_id") + 1 :] if first == previous else text)
        previous = last


def write_aligned(
    selection: Selection, format: SentenceFormat, folder: Folder, suffix: str
) -> None:
    """Line n of a source's file holds the sentences of its record n, if it had any."""
    counts, reader = {}, selection.reader
    if not reader.dataset:
        raise DasturError(f"--aligned needs a dataset, and {reader.name} is only Parquet files.")
    for source, held in sorted(reader.manifest.sources.items()):
        if (records := held.records) is None:
            raise DasturError(f"{source} is only partly annotated. Run `dastur annotate` again.")
        counts[source] = records
    names = _file_names(counts)
    batches = selection.map(partial(_placed, format), {"source", "record", *format.columns})
    by_source = groupby((row for batch in batches for row in batch), itemgetter(0))
    upcoming, rows = next(by_source, (None, iter(())))
    for source, records in ((name, counts[name]) for name in reader.sources):
        with open_output(folder.url_of(names[source] + suffix)) as file:
            file.writelines(_aligned_lines(rows if source == upcoming else (), records, format))
        if source == upcoming:
            upcoming, rows = next(by_source, (None, iter(())))


def _placed(format: SentenceFormat, sentences: pa.Table) -> Iterator[tuple[str, int, bytes]]:
    columns = sentences["source"], sentences["record"], format.render(sentences).cast(pa.binary())
    return zip(*(column.to_pylist() for column in columns), strict=True)


def _aligned_lines(
    rows: Iterable[tuple[str, int, bytes]], records: int, format: SentenceFormat
) -> Iterator[bytes]:
    written = 0
    for record, sentences in groupby(rows, itemgetter(1)):
        yield b"\n" * (record - written) + format.join(line for *_, line in sentences) + b"\n"
        written = record + 1
    yield b"\n" * (records - written)


def _file_names(sources: Collection[str]) -> dict[str, str]:
    """Each source's path below the folder that they all share. None can lead out of a folder."""
    paths = {
        source: "/".join(step for step in source.split("/") if step not in ("", ".", ".."))
        for source in sources
    }
    if len(set(paths.values())) < len(paths):
        raise DasturError("Two sources differ only in / or . in their URLs, so their files clash.")
    shared = posixpath.commonpath([posixpath.dirname(path) for path in paths.values()] or [""])
    return {source: path.removeprefix(shared).lstrip("/") for source, path in paths.items()}
