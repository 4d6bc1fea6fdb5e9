"""A dataset's state, as one of its manifests writes it down."""

import gzip
import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import orjson

from dastur.errors import DasturError
from dastur.storage.schema import FORMAT_VERSION


def digest_of(*values: Any) -> str:
    """A name for some JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Footer:
    """What made some rows, as their part's footer also says. The names of the fields are stored.

    Attributes:
        model: Its name, the digest of its weights, and its tag set.
        options: How the input was read, and `sentences`.
        lineage: Is the same for a model in every release.
        all_layers: Whether `layers` were all that the release had.
        dictionary: The digest of the user's dictionary, if there was one.
        meta: The type of each field that any source of the dataset keeps.
    """

    model: dict[str, str]
    layers: list[str]
    options: dict[str, Any]
    format_version: int = FORMAT_VERSION
    release: str = ""
    annotation_version: int = 0
    lineage: str = ""
    all_layers: bool = False
    dictionary: str = ""
    meta: dict[str, str] = field(default_factory=dict)

    @cached_property
    def annotator(self) -> str:
        """Is equal for rows that belong in one dataset."""
        versions = self.format_version, self.annotation_version
        return digest_of(self.model["digest"], versions, self.dictionary, self.layers, self.meta)

    @cached_property
    def key(self) -> str:
        """Is equal for rows that can share a part."""
        return digest_of(self.options, self.annotator)


class Piece(NamedTuple):
    """A source's records from `start` up to `stop`, whose sentences begin at `row` of `part`."""

    start: int
    stop: int
    part: str = ""
    row: int = 0
    documents: int = 0
    rejects: int = 0
    sentences: int = 0
    words: int = 0


class Entry(NamedTuple):
    """What a dataset holds of one source. The order of the fields is stored.

    Attributes:
        stamp: The file's size and timestamp. While they stay the same, it need not be read.
        digest: Of its records. It is empty if they are known only from the rows.
        head: The key of its first text, which it still has when it has moved and grown.
        records: Their count, or None if an earlier release left the source unfinished.
        read: When this content was first read. Moves and upgrades keep it.
        changed: When its rows were committed under this name.
    """

    footer: Footer
    stamp: str = ""
    digest: str = ""
    head: int = 0
    records: int | None = None
    read: str = ""
    changed: str = ""
    pieces: Sequence[Piece] = ()

    @property
    def documents(self) -> int:
        return sum(piece.documents for piece in self.pieces)

    @classmethod
    def decode(cls, footer: Footer, stored: list[Any]) -> Self:
        return cls._make([footer, *stored[:-1], [*map(Piece._make, stored[-1])]])


class Part(NamedTuple):
    """A file's bytes, how many pieces it holds, and the rows and words of each row group."""

    size: int
    pieces: int
    groups: Sequence[Sequence[int]]


@dataclass
class Totals:
    documents: int = 0
    rejects: int = 0
    sentences: int = 0
    words: int = 0

    @classmethod
    def of(cls, pieces: Iterable[Piece]) -> Self:
        return cls(*map(sum, zip(*(piece[4:] for piece in pieces), strict=True)))


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """One snapshot of a dataset. An empty folder's has the number 0.

    Attributes:
        settled: The number of the last manifest that a run committed, as against a deletion.
            A file that was made on an earlier one can never be listed again, once it is not.
        committed: Its time, which is later than that of every earlier manifest.
        footer: That of the last run.
        deleted: By source, the keys by which its deleted documents are known.
        summary: That of the last run, which a restarted job could not work out again.
    """

    number: int = 0
    settled: int = 0
    committed: str = ""
    footer: Footer = field(default_factory=lambda: Footer({"digest": "", "tagset": "ud"}, [], {}))
    parts: Mapping[str, Part] = field(default_factory=dict)
    sources: Mapping[str, Entry] = field(default_factory=dict)
    deleted: Mapping[str, Sequence[str]] = field(default_factory=dict)
    summary: Mapping[str, Any] = field(default_factory=dict)

    def pieces(self, sources: Iterable[str]) -> list[tuple[str, Piece]]:
        return [(name, piece) for name in sources for piece in self.sources[name].pieces]

    def totals(self, sources: Iterable[str]) -> Totals:
        return Totals.of(piece for name in sources for piece in self.sources[name].pieces)

    def footers(self, sources: Iterable[str]) -> list[Footer]:
        """The distinct ones of these sources."""
        footers = (self.sources[name].footer for name in sources)
        return [*{footer.key: footer for footer in footers}.values()]

    def encode(self) -> bytes:
        footers = [self.footer, *self.footers(self.sources)]
        stored = {
            "format_version": FORMAT_VERSION,
            **vars(self),
            "footer": self.footer.key,
            "parts": sorted(self.parts),
            "layouts": self.parts,
            "footers": {footer.key: asdict(footer) for footer in reversed(footers)},
            "sources": [(name, x.footer.key, *x[1:]) for name, x in self.sources.items()],
        }
        return gzip.compress(orjson.dumps(stored, default=tuple), compresslevel=1, mtime=0)

    @classmethod
    def decode(cls, content: bytes) -> Self:
        stored = orjson.loads(gzip.decompress(content))
        check_format(stored.pop("format_version"))
        footers = {key: Footer(**footer) for key, footer in stored.pop("footers").items()}
        stored["footer"] = footers[stored["footer"]]
        stored["parts"] = {name: Part(*part) for name, part in stored.pop("layouts").items()}
        stored["sources"] = {x[0]: Entry.decode(footers[x[1]], x[2:]) for x in stored["sources"]}
        return cls(**stored)


def check_format(version: int) -> None:
    if version > FORMAT_VERSION:
        raise DasturError(f"The dataset is in format {version}. Upgrade dastur to read it.")
