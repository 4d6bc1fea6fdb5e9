"""A part is one Parquet file of a dataset. Its footer says which records it accounts for."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from dastur.storage.schema import FORMAT_VERSION, SCHEMA

STEM_PATTERN = r"part-[0-9a-f]{24}"
PART_NAME = re.compile(rf"{STEM_PATTERN}\.parquet")
FOOTER_KEY = b"dastur"


class Segment(NamedTuple):
    """The records from `start` up to `stop` of one version of one source."""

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


def stem_for(segments: Sequence[Segment]) -> str:
    """Work that is done twice gets the same name, so it overwrites itself."""
    identity = json.dumps([segment[:6] for segment in segments])
    return f"part-{hashlib.sha256(identity.encode()).hexdigest()[:24]}"


@dataclass(frozen=True)
class Footer:
    """What made a part: the model's name, digest and tag set, its layers and other options."""

    model: dict[str, str]
    layers: list[str]
    options: dict[str, Any]
    format_version: int = FORMAT_VERSION

    def is_compatible(self, other: Self) -> bool:
        """Whether the rows of both belong in one dataset."""
        return (self.model["digest"], self.layers) == (other.model["digest"], other.layers)


@dataclass(frozen=True)
class Part:
    stem: str
    footer: Footer
    segments: tuple[Segment, ...]

    @property
    def name(self) -> str:
        return f"{self.stem}.parquet"

    @classmethod
    def of(cls, stem: str, metadata: pq.FileMetaData) -> Self:
        footer = json.loads(metadata.metadata[FOOTER_KEY])
        if (version := footer["format_version"]) != FORMAT_VERSION:
            raise ValueError(f"it has format version {version}, and this dastur reads only 1")
        segments = tuple(Segment(**segment) for segment in footer.pop("segments"))
        return cls(stem, Footer(**footer), segments)


class PartWriter:
    """Builds a part in memory, so that a failure cannot publish half of it."""

    def __init__(self) -> None:
        self._sink = pa.BufferOutputStream()
        self._writer = pq.ParquetWriter(self._sink, SCHEMA, compression="zstd")

    def add(self, rows: pa.Table) -> None:
        if rows.num_rows:
            self._writer.write_table(rows)

    def finish(self, footer: Footer, segments: Iterable[Segment]) -> bytes:
        described = asdict(footer) | {"segments": [segment._asdict() for segment in segments]}
        self._writer.add_key_value_metadata({FOOTER_KEY: json.dumps(described)})
        self._writer.close()
        return self._sink.getvalue().to_pybytes()
