"""Reads each input once and cuts it into splits.

A compressed file cannot be entered in the middle, and a record's number depends on all before it,
so one worker reads such a file through. That is many times faster than annotating it, and it
finds a truncated or changing file before any of its rows are published.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from dastur.errors import DasturError
from dastur.storage.folder import Folder
from dastur.storage.inputs.kept import with_types
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers import UnreadableFile, list_ranges, read_records
from dastur.storage.inputs.sources import Source
from dastur.storage.inputs.splits import Excerpt, Split, write_split
from dastur.storage.inputs.tally import Tally
from dastur.storage.records import Numbered, RawDocument, RecordRange

MIN_SPLIT_BYTES = 1 << 20
MAX_SPLIT_BYTES = 32 << 20
SPLITS_WANTED = 128
# These bound a split's memory and its part's footer when records or files are tiny.
MAX_SPLIT_RECORDS = 250_000
MAX_GROUP_FILES = 1000
# How much one worker reads of a file that can be entered in the middle.
SPLITS_A_RANGE = 4
READ_ATTEMPTS = 2

T = TypeVar("T")


@dataclass(frozen=True)
class FileGroup:
    """Files for one worker to read, or the records in `span` of one. `size` is their bytes."""

    files: list[Source]
    size: int
    split_size: int
    span: RecordRange | None = None


@dataclass
class Staged:
    """What came of a group. The splits of a source that is in `failed` are not to be used.

    Attributes:
        files: The files as they were when they were read. Stored rows have none.
    """

    splits: list[Split] = field(default_factory=list)
    tallies: dict[str, Tally] = field(default_factory=dict)
    files: dict[str, Source] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)

    def add(self, other: "Staged") -> None:
        self.splits += other.splits
        self.files |= other.files
        self.failed |= other.failed
        for name, tally in other.tallies.items():
            self.tallies[name] = self.tallies[name] + tally if name in self.tallies else tally


def default_split_size(total: int) -> int:
    """Splits grow with the input, but only by doubling, so that a resumed run cuts them alike."""
    return min(
        max(1 << (total // SPLITS_WANTED).bit_length() >> 1, MIN_SPLIT_BYTES), MAX_SPLIT_BYTES
    )


def group_files(
    files: Sequence[Source], options: ReadOptions | None = None, *, split_size: int | None = None
) -> list[FileGroup]:
    """Group small files. Given the options to read them with, share out large ones too."""
    split_size = split_size or default_split_size(sum(file.size or 0 for file in files))
    groups, whole = [], []
    for file in files:
        size = file.size or 0
        spans = _spans(file, options, split_size) if options and size > split_size else []
        if len(spans) > 1:
            groups += [FileGroup([file], size // len(spans), split_size, span) for span in spans]
        else:
            whole.append((file, size))
    return groups + [FileGroup(some, size, split_size) for some, size in pack(whole, split_size)]


def pack(sized: Iterable[tuple[T, int]], split_size: int) -> list[tuple[list[T], int]]:
    """The large alone and first, then the small in their order, with each group's size."""
    groups: list[list[T]] = []
    sizes: list[int] = []
    for item, size in sorted(sized, key=lambda pair: pair[1] < split_size):
        if not groups or sizes[-1] >= split_size or len(groups[-1]) == MAX_GROUP_FILES:
            groups.append([])
            sizes.append(0)
        groups[-1].append(item)
        sizes[-1] += size
    return list(zip(groups, sizes, strict=True))


def stage_files(folder: Folder, group: FileGroup, options: ReadOptions) -> Staged:
    return Stager(folder, group.split_size).read(group, options)


class Stager:
    """Writes splits. A source's records count only once `accept` has been called for them.

    Args:
        manifest: The number of the one that the work is done on.
        types: Those of the kept fields.
    """

    def __init__(
        self, folder: Folder, split_size: int, manifest: int = 0, types: Mapping[str, str] = {}
    ) -> None:
        self._staged, self._split_size = Staged(), split_size
        self._write = partial(write_split, folder, manifest=manifest)
        self._types = {path: kind for path, kind in types.items() if kind != "string"}
        self._shared: list[Excerpt] = []
        self._shared_size = self._shared_records = 0

    def read(self, group: FileGroup, options: ReadOptions) -> Staged:
        for source in group.files:
            try:
                self._staged.files[source.name] = self._read_file(source, options, group.span)
            except UnreadableFile as error:
                self._staged.failed[source.name] = str(error)
        return self.finish()

    def cut(
        self, name: str, records: Iterable[Numbered], start: int = 0, stop: int = 0
    ) -> tuple[Tally, list[Split], Excerpt]:
        """Write the full splits of a source's records from `start`, and give the rest."""
        tally, splits, excerpt = Tally(records=stop), [], Excerpt(name, start)
        for number, record in records:
            if self._types and isinstance(record, RawDocument):
                record = with_types(record, self._types)
            if record and self._is_full(excerpt.size, len(excerpt.records)):
                excerpt.stop = number
                splits.append(self._write([excerpt]))
                excerpt = Excerpt(name, number)
            if record:
                excerpt.records.append((number, record))
                excerpt.size += tally.count(number, record)
            tally.records = max(number + 1, stop)
        excerpt.stop = tally.records
        return tally, splits, excerpt

    def accept(self, tally: Tally, splits: list[Split], rest: Excerpt) -> None:
        """Short excerpts share a split."""
        self._staged.add(Staged(splits, {rest.source: tally}))
        if self._is_full(rest.size, len(rest.records)):
            self._staged.splits.append(self._write([rest]))
            return
        self._shared.append(rest)
        self._shared_size += rest.size
        self._shared_records += len(rest.records)
        if self._is_full(self._shared_size, self._shared_records):
            self.finish()

    def finish(self) -> Staged:
        if self._shared:
            self._staged.splits.append(self._write(self._shared))
            self._shared, self._shared_size, self._shared_records = [], 0, 0
        return self._staged

    def _is_full(self, size: int, records: int) -> bool:
        return size >= self._split_size or records >= MAX_SPLIT_RECORDS

    def _read_file(self, source: Source, options: ReadOptions, span: RecordRange | None) -> Source:
        """All ranges must be of the file as it was listed, so none is read a second time."""
        for _ in range(1 if span else READ_ATTEMPTS):
            records = read_records(source, options, span=span)
            cut = self.cut(source.name, records, *span[:2] if span else ())
            listed, source = source, _refreshed(source)
            if source == listed:
                self.accept(*cut)
                return source
        raise UnreadableFile(f"{source.name} kept changing while it was read. Run again later.")


def _refreshed(source: Source) -> Source:
    try:
        return source.refreshed()
    except DasturError as error:
        raise UnreadableFile(*error.args) from None


def _spans(source: Source, options: ReadOptions, split_size: int) -> list[RecordRange]:
    """None for a file that cannot be read, which the worker that tries it will report."""
    with suppress(UnreadableFile):
        return list(_joined(list_ranges(source, options), SPLITS_A_RANGE * split_size))
    return []


def _joined(ranges: Sequence[RecordRange], enough: int) -> Iterator[RecordRange]:
    start = size = 0
    for each in ranges:
        size += each.size
        if each.stop > start and (size >= enough or each is ranges[-1]):
            yield RecordRange(start, each.stop, size)
            start, size = each.stop, 0
