"""Writes a dataset in document order, to one stream or to a file for each source."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError
from dastur.explore.output import open_output
from dastur.storage.dataset.reader import Reader
from dastur.storage.folder import Folder


class SentenceFormat(NamedTuple):
    """The columns and fields that a format reads, and its text for each sentence."""

    names: Collection[str]
    render: Callable[[pa.Table], pa.Array]


def write_sentences(reader: Reader, format: SentenceFormat, file: BinaryIO) -> None:
    """Each sentence's text is followed by a line break."""

    def render(sentences: pa.Table) -> pa.Buffer:
        lines = pc.binary_join_element_wise(format.render(sentences), "\n", "")
        return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()

    file.writelines(reader.map(render, format.names))


def write_aligned(reader: Reader, format: SentenceFormat, folder: Folder, suffix: str) -> None:
    """Line n of a source's file holds the sentences of its record n, if it had any."""
    counts = {}
    for source, held in sorted(reader.manifest.sources.items()):
        if (records := held.records) is None:
            raise DasturError(f"{source} is only partly annotated. Run `dastur annotate` again.")
        counts[source] = records
    names = _file_names(counts)
    pieces = reader.map(partial(_placed, format), {"source", "record", *format.names})
    by_source = groupby((row for piece in pieces for row in piece), itemgetter(0))
    upcoming, rows = next(by_source, (None, iter(())))
    for source, records in counts.items():
        with open_output(folder.url_of(names[source] + suffix), reader.dataset) as file:
            file.writelines(_aligned_lines(rows if source == upcoming else (), records))
        if source == upcoming:
            upcoming, rows = next(by_source, (None, iter(())))


def _placed(format: SentenceFormat, sentences: pa.Table) -> Iterator[tuple[str, int, bytes]]:
    columns = sentences["source"], sentences["record"], format.render(sentences).cast(pa.binary())
    return zip(*(column.to_pylist() for column in columns), strict=True)


def _aligned_lines(rows: Iterable[tuple[str, int, bytes]], records: int) -> Iterator[bytes]:
    written = 0
    for record, sentences in groupby(rows, itemgetter(1)):
        yield b"\n" * (record - written) + b" ".join(line for *_, line in sentences) + b"\n"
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
