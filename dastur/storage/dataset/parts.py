"""A part is one Parquet file of a dataset, with its rejects in a file of the same stem."""

import base64
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from typing import IO, Any, TypeVar

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dastur.errors import DasturError
from dastur.storage.dataset.manifest import Entry, Footer, Part, Piece
from dastur.storage.folder import Folder
from dastur.storage.records import Reject
from dastur.storage.urls import StoreError, describe, locate, redact, reporting

# The number of the manifest that a file was made on, and a digest. Formats 1 and 2 have no number.
STEM = r"part-(?:(?P<number>\d{6,})-(?P<copy>copy-)?(?P<digest>[0-9a-f]{16})|[0-9a-f]{24})"
PART_NAME = re.compile(rf"{STEM}\.parquet")
REJECTS = "_rejects"
FOOTER_KEY = b"dastur"
CHECKSUM_KEY = b"dastur.crc32"
ROW_GROUP_WORDS = 150_000
FOOTER_THREADS = 16
CURE = "Restore it, or move it out of the folder and run `dastur annotate` to make its rows again."

T = TypeVar("T")


class PartGone(DasturError):
    """A part that was listed is no longer there."""


def part_name(number: int, digest: str) -> str:
    return f"part-{number:06}-{digest}.parquet"


@contextmanager
def open_part(url: str) -> Iterator[IO[bytes]]:
    """Any fault in the block is worded as this part's."""
    fs, path = locate(url)
    try:
        with fs.open(path, "rb", cache_type="none") as file:
            yield file
    except (MemoryError, DasturError):
        raise
    except Exception as error:
        cause = f"Cannot read {redact(url)}: {describe(error)}."
        if isinstance(error, FileNotFoundError):
            raise PartGone(cause) from None
        raise StoreError(f"{cause} {CURE}" if PART_NAME.search(url) else cause) from None


def read_each(urls: Iterable[str], read: Callable[[pq.FileMetaData, int], T]) -> list[T]:
    """What `read` makes of each file's metadata and size."""

    def one(url: str) -> T:
        with open_part(url) as file:
            return read(pq.read_metadata(file), file.seek(0, 2))

    with ThreadPoolExecutor(FOOTER_THREADS) as threads:
        return [*threads.map(one, urls)]


def read_footer(metadata: pq.FileMetaData, size: int) -> tuple[Part, dict[str, Any]]:
    """A part's layout, and what dastur wrote in its footer."""
    if not (content := (metadata.metadata or {}).get(FOOTER_KEY)):
        raise ValueError("another program has rewritten it")
    if metadata.metadata.get(CHECKSUM_KEY) not in (None, _checksum(content)):
        raise ValueError("its footer does not match its checksum")
    stored = orjson.loads(content)
    pieces = stored.get("segments") or [x for each in stored.get("sources", ()) for x in each[-1]]
    return Part(size, len(pieces), row_groups(metadata)), stored


def pieces_in(footers: Iterable[Mapping[str, Any]]) -> list[tuple[str, Piece]]:
    """Those that parts hold, each with its source, by what `read_footer` gave."""
    sources = (source for footer in footers for source in footer["sources"])
    return [(name, Piece(*piece)) for name, *_, pieces in sources for piece in pieces]


def row_groups(metadata: pq.FileMetaData) -> list[tuple[int, int]]:
    """The rows and the words of each."""
    leaf = [column.path.partition(".")[0] for column in metadata.schema].index("words")
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [(group.num_rows, group.column(leaf).num_values) for group in groups]


class PartWriter:
    """Builds a part aside, so that a failure cannot publish half of it."""

    def __init__(self, schema: pa.Schema, row_group_words: int = ROW_GROUP_WORDS) -> None:
        self.rejects: list[Reject] = []
        self._row_group_words = row_group_words
        self._sink = pa.BufferOutputStream()
        self._writer = pq.ParquetWriter(
            self._sink, schema, compression="zstd", write_page_checksum=True
        )

    def add(self, rows: pa.Table) -> None:
        if rows.num_rows:
            words = pc.sum(pc.list_value_length(rows["words"])).as_py()
            groups = words // self._row_group_words + 1
            self._writer.write_table(rows, row_group_size=-(-rows.num_rows // groups))

    def publish(
        self, folder: Folder, name: str, footer: Footer, sources: Mapping[str, Entry], **notes: Any
    ) -> Part:
        """The entries have this part's pieces alone. A part that exists is never written again."""
        stored = asdict(footer) | notes | {"sources": [(x, *y[1:]) for x, y in sources.items()]}
        text = orjson.dumps(stored, default=tuple)
        self._writer.add_key_value_metadata({FOOTER_KEY: text, CHECKSUM_KEY: _checksum(text)})
        self._writer.close()
        content = self._sink.getvalue()
        if self.rejects:  # They come first, as the part is what says that the work is done.
            (folder / REJECTS).write(_rejects_name(name), b"".join(map(_line, self.rejects)))
        folder.create(name, content.to_pybytes())
        pieces = sum(len(entry.pieces) for entry in sources.values())
        return Part(len(content), pieces, row_groups(pq.read_metadata(pa.BufferReader(content))))


def read_rejects(folder: Folder, pieces: Sequence[tuple[str, Piece]]) -> Iterator[Reject]:
    wanted: dict[str, dict[str, list[range]]] = defaultdict(lambda: defaultdict(list))
    for source, piece in pieces:
        if piece.rejects:
            wanted[_rejects_name(piece.part)][source].append(range(piece.start, piece.stop))
    for name, sources in wanted.items():
        with reporting("read", (folder / REJECTS).url_of(name)):
            rows = [*map(json.loads, ((folder / REJECTS).read(name) or b"").splitlines())]
        for row in rows:
            if any(row["record"] in records for records in sources.get(row["source"], ())):
                content = base64.b64decode(row["bytes"])
                yield Reject(row["reason"], content, row["source"], row["record"])


def _rejects_name(part: str) -> str:
    return part.replace(".parquet", ".jsonl")


def _line(reject: Reject) -> bytes:
    reason, content, source, record = reject
    row = {"source": source, "record": record, "reason": reason}
    line = json.dumps(row | {"bytes": base64.b64encode(content).decode()}, ensure_ascii=False)
    return f"{line}\n".encode(errors="backslashreplace")


def _checksum(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content)
