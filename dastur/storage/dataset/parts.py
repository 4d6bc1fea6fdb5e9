"""A part is one Parquet file of a dataset. Its footer says which records it accounts for."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import accumulate
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO, Any, NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dastur.storage.dataset.format1 import migrate_footer
from dastur.storage.schema import FORMAT_VERSION, SCHEMA
from dastur.storage.urls import reporting

STEM_PATTERN = r"part-[0-9a-f]{24}"
PART_NAME = re.compile(rf"{STEM_PATTERN}\.parquet")
FOOTER_KEY = b"dastur"
CHECKSUM_KEY = b"dastur.crc32"
ROW_GROUP_WORDS = 150_000
# A larger part is built in the temporary folder.
IN_MEMORY_BYTES = 32 << 20
WORD_BYTES = 10
# What a segment or a reject counts for, so that a merged part's footer and rejects stay bounded.
ENTRY_BYTES = 1000


class Segment(NamedTuple):
    """The records from `start` up to `stop` of one version of one source.

    The names of the fields are stored. The counts and `languages` describe the segment, and
    the other attributes below its whole source.

    Attributes:
        read_at: When the source was read, which orders its versions.
        stamp: Stands for the file's size and timestamp, and the options that it was read with.
        digest: Of all the source's records, exactly as they were read.
        fingerprint: The same without white space, so that stored rows give it too.
        replaces: The name that the source had before it moved.
        is_copy: Whether the rows were copied from that name, and not annotated.
        languages: Each language's code and its count of sentences.
    """

    source: str
    version: str
    read_at: str
    start: int
    stop: int
    is_last: bool
    documents: int = 0
    rejects: int = 0
    sentences: int = 0
    words: int = 0
    stamp: str = ""
    digest: str = ""
    fingerprint: str = ""
    replaces: str = ""
    is_copy: bool = False
    languages: Sequence[tuple[str, int]] = ()


def text_size_of(segments: Iterable[Segment]) -> int:
    """About the bytes of input that they stand for."""
    return sum(WORD_BYTES * each.words + ENTRY_BYTES * (1 + each.rejects) for each in segments)


def digest_of(*values: Any, length: int = 16) -> str:
    """A name for some JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:length]


def stem_for(segments: Sequence[Segment], generation: int = 0) -> str:
    """Work that is done twice gets the same name, so it overwrites itself."""
    return f"part-{digest_of([segment[:6] for segment in segments], generation, length=24)}"


@dataclass(frozen=True)
class Footer:
    """What made a part's rows. The names of the fields are stored.

    Attributes:
        model: Its name, the digest of its weights, and its tag set.
        options: How the input was read, and `sentences`.
        rules: The digest of the code that reads and annotates.
        lineage: Is the same for a model in every release.
        all_layers: Whether `layers` were all that the release had.
        dictionary: The digest of the user's dictionary, if there was one.
    """

    model: dict[str, str]
    layers: list[str]
    options: dict[str, Any]
    format_version: int = FORMAT_VERSION
    release: str = ""
    rules: str = ""
    lineage: str = ""
    all_layers: bool = False
    dictionary: str = ""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise NewerFormat(f"it is in format {version}. Upgrade dastur to read it")
        return cls(**stored if "release" in stored else migrate_footer(stored))

    def to_json(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def annotator(self) -> tuple[str, ...]:
        """Is equal for rows that belong in one finished dataset."""
        return self.model["digest"], self.release, self.rules, self.dictionary, *self.layers

    @cached_property
    def key(self) -> str:
        """Is equal for rows that can share a part."""
        return digest_of(self.options, self.annotator)


class NewerFormat(Exception):
    """A later release wrote the dataset."""


@dataclass(frozen=True, eq=False)
class Part:
    """`generation` counts how often its rows have been copied, and `size` is its file's."""

    stem: str
    footer: Footer
    segments: tuple[Segment, ...]
    generation: int = 0
    size: int = 0

    @property
    def name(self) -> str:
        return f"{self.stem}.parquet"

    @cached_property
    def placements(self) -> list["Placement"]:
        """A part holds its segments' sentences in their order."""
        rows = accumulate((segment.sentences for segment in self.segments), initial=0)
        return [Placement(each, self, row) for each, row in zip(self.segments, rows, strict=False)]

    @cached_property
    def text_size(self) -> int:
        return text_size_of(self.segments)

    @classmethod
    def from_metadata(cls, stem: str, metadata: Mapping[bytes, bytes], size: int) -> Self:
        content = metadata[FOOTER_KEY]
        if metadata.get(CHECKSUM_KEY) not in (None, _checksum(content)):
            raise ValueError("its footer does not match its checksum")
        stored = json.loads(content)
        segments, generation = stored.pop("segments"), stored.pop("generation", 0)
        footer = Footer.from_json(stored)
        return cls(stem, footer, tuple(Segment(**each) for each in segments), generation, size)


class Placement(NamedTuple):
    """A segment, the part that holds it, and its first row there."""

    segment: Segment
    part: Part
    row: int


class PartWriter:
    """Builds a part aside, so that a failure cannot publish half of it."""

    def __init__(self, row_group_words: int = ROW_GROUP_WORDS) -> None:
        self._row_group_words = row_group_words
        self._sink = SpooledTemporaryFile(IN_MEMORY_BYTES, prefix="dastur-")  # noqa: SIM115
        self._writer = pq.ParquetWriter(
            self._sink, SCHEMA, compression="zstd", write_page_checksum=True
        )

    def add(self, rows: pa.Table) -> None:
        if rows.num_rows:
            words = pc.sum(pc.list_value_length(rows["words"])).as_py()
            groups = words // self._row_group_words + 1
            with reporting("write in", gettempdir()):
                self._writer.write_table(rows, row_group_size=-(-rows.num_rows // groups))

    def finish(self, footer: Footer, segments: Iterable[Segment], generation: int = 0) -> IO[bytes]:
        """The part's file, at its end. The caller closes it."""
        stored = footer.to_json() | {
            "format_version": FORMAT_VERSION,
            "generation": generation,
            "segments": [segment._asdict() for segment in segments],
        }
        content = json.dumps(stored, separators=(",", ":")).encode()
        self._writer.add_key_value_metadata({FOOTER_KEY: content, CHECKSUM_KEY: _checksum(content)})
        with reporting("write in", gettempdir()):
            self._writer.close()
        return self._sink


def _checksum(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content)
