"""Reads each input once and cuts it into splits.

A compressed file cannot be entered in the middle, and a record's number depends on all before it,
so one worker reads a file through. That is many times faster than annotating it, and it
finds a truncated or changing file before any of its rows are published.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dastur.errors import DasturError
from dastur.storage.dataset.manifest import Coverage
from dastur.storage.dataset.parts import Segment
from dastur.storage.folder import Folder
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers import UnreadableFile, read_records
from dastur.storage.inputs.sources import Source
from dastur.storage.inputs.splits import Piece, Split, write_split
from dastur.storage.records import Document, Numbered, Reject

MIN_SPLIT_BYTES = 1 << 20
MAX_SPLIT_BYTES = 32 << 20
SPLITS_WANTED = 128
# These bound a split's memory and its part's footer when records or files are tiny.
MAX_SPLIT_RECORDS = 250_000
MAX_BATCH_FILES = 1000
READ_ATTEMPTS = 2


class Pending(NamedTuple):
    """A source to read, and what the dataset already holds under its name."""

    source: Source
    held: Coverage | None = None


@dataclass(frozen=True)
class Batch:
    """Sources for one worker to read. `read_at` orders this reading among all others."""

    files: list[Pending]
    split_size: int
    read_at: str

    @property
    def size(self) -> int:
        return sum(file.source.size or 0 for file in self.files)


@dataclass
class Staged:
    """A batch's size and splits, the sources whose old rows are out of date, and the failed."""

    size: int
    splits: list[Split] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)


def make_batches(
    files: Sequence[Pending], *, split_size: int | None = None, read_at: str = ""
) -> list[Batch]:
    """Group small files. By default, splits grow with the input, so that many workers have some."""
    total = sum(file.source.size or 0 for file in files)
    split_size = split_size or min(max(total // SPLITS_WANTED, MIN_SPLIT_BYTES), MAX_SPLIT_BYTES)
    batches: list[Batch] = []
    room = 0
    for file in sorted(files, key=lambda file: (file.source.size or 0) < split_size):
        if room <= 0 or len(batches[-1].files) == MAX_BATCH_FILES:
            batches.append(Batch([], split_size, read_at))
            room = split_size
        batches[-1].files.append(file)
        room -= file.source.size or 0
    return batches


@dataclass(frozen=True)
class Stager:
    """Stages batches in a folder. A source is read anew if `reading` or `variant` changes."""

    folder: Folder
    reading: ReadOptions
    variant: str = ""

    def version_of(self, source: Source) -> str:
        stored = ("format", "encoding", "documents", "quoting", "text_field", "id_field", "keep")
        options = ", ".join(f"{name}={getattr(self.reading, name)!r}" for name in stored)
        described = f"{source.size} {source.stamp} Reading({options}) {self.variant}"
        return hashlib.sha256(described.encode(errors="surrogatepass")).hexdigest()[:16]

    def stage(self, batch: Batch) -> Staged:
        staged = Staged(batch.size)
        shared: list[Piece] = []
        size = records = 0
        for source, held in batch.files:
            try:
                version, splits, short_pieces = self._stage_file(source, held, batch)
            except UnreadableFile as error:
                staged.failed[source.name] = str(error)
                continue
            staged.splits += splits
            if held and held.version != version:
                staged.changed.append(source.name)
            for piece in short_pieces:
                shared.append(piece)
                size, records = size + piece.size, records + len(piece.records)
                if _is_full(size, records, batch.split_size):
                    staged.splits.append(write_split(self.folder, shared))
                    shared, size, records = [], 0, 0
        if shared:
            staged.splits.append(write_split(self.folder, shared))
        return staged

    def _stage_file(
        self, source: Source, held: Coverage | None, batch: Batch
    ) -> tuple[str, list[Split], list[Piece]]:
        """The version that was read, its full splits, and pieces that can share a split."""
        for _ in range(READ_ATTEMPTS):
            version = self.version_of(source)
            done = held.segments if held and held.version == version else []
            start = Segment(source.name, version, batch.read_at, 0, 0, is_last=False)
            splits, short_pieces = [], []
            for piece in _cut(read_records(source, self.reading), start, done, batch.split_size):
                if _is_full(piece.size, len(piece.records), batch.split_size):
                    splits.append(write_split(self.folder, [piece]))
                else:
                    short_pieces.append(piece)
            listed, source = source, _refreshed(source)
            if source == listed:
                return version, splits, short_pieces
        raise UnreadableFile(f"{source.name} kept changing while it was read. Run again later.")


def _refreshed(source: Source) -> Source:
    try:
        return source.refreshed()
    except DasturError as error:
        raise UnreadableFile(*error.args) from None


def _cut(
    records: Iterable[Numbered], start: Segment, done: Sequence[Segment], split_size: int
) -> Iterator[Piece]:
    """Pieces that, with the segments already done, account for every record exactly once."""
    ahead = list(reversed(done))
    piece = Piece(start)
    stop = 0
    for number, record in records:
        while ahead and number >= ahead[-1].start:
            skipped = ahead.pop()
            if piece.segment.start < skipped.start:
                yield _closed(piece, skipped.start)
            piece = Piece(start._replace(start=skipped.stop))
        if number < piece.segment.start:
            continue
        if record and _is_full(piece.size, len(piece.records), split_size):
            yield _closed(piece, number)
            piece = Piece(start._replace(start=number))
        if record:
            piece.records.append((number, record))
            piece.size += _size(record)
        stop = number + 1
    if not (done and done[-1].is_last):
        yield _closed(piece, stop, is_last=True)


def _closed(piece: Piece, stop: int, *, is_last: bool = False) -> Piece:
    rejects = sum(isinstance(record, Reject) for _, record in piece.records)
    piece.segment = piece.segment._replace(
        stop=stop, is_last=is_last, documents=len(piece.records) - rejects, rejects=rejects
    )
    return piece


def _size(record: Document | Reject) -> int:
    if isinstance(record, Reject):
        return len(record.content) + 1
    extras = (record.doc_id, *record.meta.values()) if record.meta else (record.doc_id,)
    return len(record.text.encode()) + sum(len(extra) for extra in extras if extra) + 1


def _is_full(size: int, records: int, split_size: int) -> bool:
    return size >= split_size or records >= MAX_SPLIT_RECORDS
