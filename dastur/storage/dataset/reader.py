"""Streams a dataset in pieces, on all cores, and decodes only the fields that are asked for."""

import logging
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate, pairwise
from os import PathLike
from typing import NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from dastur.errors import DasturError
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.manifest import Manifest
from dastur.storage.schema import WORD
from dastur.storage.urls import is_local, locate, reporting

# Python's lock leaves more threads than this with nothing to do.
MOST_THREADS = 8
PIECE_SENTENCES = 500
# Small files that are neighbours by name may lie in different parts, which are then read in turn.
REMEMBERED = 16

T = TypeVar("T")

log = logging.getLogger(__name__)


class Span(NamedTuple):
    """Some rows of one row group."""

    part: str
    group: int
    start: int
    stop: int
    is_whole: bool


Piece = list[Span]


class Reader:
    """Gives the rows that count, so one that an interrupted run left twice comes once.

    The `names` that its methods take are those of the schema's columns and of a word's fields.
    The fields come inside the column `words`, with their strings dictionary-encoded.
    """

    def __init__(self, location: str | PathLike[str]) -> None:
        self.dataset = Dataset(location)
        self.footer = self.dataset.footer()
        self._parts = self.dataset.parts()
        self.manifest = Manifest(self._parts)
        self._metadata = lru_cache(REMEMBERED)(self._read_metadata)
        self._shared_group = lru_cache(REMEMBERED)(self._read_group)
        if not self.dataset.is_complete():
            log.warning("%s may be incomplete: its last run has not succeeded.", self.dataset.name)

    def require(self, *layers: str) -> None:
        for layer in layers:
            if layer not in self.footer.layers:
                raise DasturError(f"{self.dataset.name} was annotated without the layer {layer}.")

    def map(
        self, function: Callable[[pa.Table], T], names: Collection[str], *, ordered: bool = True
    ) -> Iterator[T]:
        """The function's result for each piece, in document order if `ordered`."""
        count = min(pa.cpu_count(), MOST_THREADS)
        ahead: deque[Future[T]] = deque()
        with ThreadPoolExecutor(count) as threads:
            for piece in self.pieces(ordered=ordered):
                ahead.append(threads.submit(lambda rows: function(self.read(rows, names)), piece))
                if len(ahead) > count:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()

    def pieces(self, *, ordered: bool = True) -> Iterator[Piece]:
        piece: Piece = []
        for run in self._runs(ordered):
            for span in self._spans(*run):
                piece.append(span)
                sentences = sum(each.stop - each.start for each in piece)
                if span.is_whole or sentences >= PIECE_SENTENCES or len(piece) == REMEMBERED:
                    yield piece
                    piece = []
        if piece:
            yield piece

    def read(self, piece: Piece, names: Collection[str]) -> pa.Table:
        paths = tuple(sorted(f"words.list.element.{n}" if n in WORD.names else n for n in names))
        tables = []
        for span in piece:
            read_group = self._read_group if span.is_whole else self._shared_group
            tables.append(read_group(span.part, span.group, paths)[span.start : span.stop])
        return pa.concat_tables(tables).combine_chunks()

    def _runs(self, ordered: bool) -> list[tuple[str, int, int]]:
        """Each stretch of a part's rows. A part holds its segments' sentences in their order."""
        placed = []
        for part in self._parts:
            valid = set(self.manifest.valid[part.stem])
            bounds = pairwise(accumulate((s.sentences for s in part.segments), initial=0))
            for segment, (start, stop) in zip(part.segments, bounds, strict=True):
                if segment in valid and start < stop:
                    placed.append(((segment.source, segment.start), part.name, start, stop))
        runs: list[tuple[str, int, int]] = []
        for _, name, start, stop in sorted(placed) if ordered else placed:
            if runs and (runs[-1][0], runs[-1][2]) == (name, start):
                start = runs.pop()[1]
            runs.append((name, start, stop))
        return runs

    def _spans(self, part: str, start: int, stop: int) -> Iterator[Span]:
        metadata = self._metadata(part)
        sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
        firsts = [*accumulate(sizes, initial=0)]
        for group in range(bisect_right(firsts, start) - 1, bisect_right(firsts, stop - 1)):
            low, high = max(start - firsts[group], 0), min(stop - firsts[group], sizes[group])
            yield Span(part, group, low, high, is_whole=high - low == sizes[group])

    def _read_metadata(self, part: str) -> pq.FileMetaData:
        with self._open(part) as file:
            return file.metadata

    def _read_group(self, part: str, group: int, paths: tuple[str, ...]) -> pa.Table:
        fields = [path for path in paths if path.startswith("words.")]
        with self._open(part, metadata=self._metadata(part), read_dictionary=fields) as file:
            return file.read_row_group(group, paths, use_threads=False)

    @contextmanager
    def _open(self, part: str, **options: object) -> Iterator[pq.ParquetFile]:
        url = self.dataset.folder.url_of(part)
        with reporting("read", url):
            fs, path = locate(url)
            with fs.open(path, "rb", cache_type="none") as file:
                yield pq.ParquetFile(file, pre_buffer=not is_local(url), **options)
