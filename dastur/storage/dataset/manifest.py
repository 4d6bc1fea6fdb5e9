"""Which records of which sources a dataset holds, worked out from its parts' footers alone."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Self

from dastur.storage.dataset.parts import Footer, Part, Placement, Segment


@dataclass
class Totals:
    documents: int = 0
    rejects: int = 0
    sentences: int = 0
    words: int = 0

    @classmethod
    def of(cls, segments: Iterable[Segment]) -> Self:
        totals = cls()
        for segment in segments:
            totals.documents += segment.documents
            totals.rejects += segment.rejects
            totals.sentences += segment.sentences
            totals.words += segment.words
        return totals


class Version:
    """One content of a source, by one annotator: segments that do not overlap, in order.

    Attributes:
        latest: The segment that was read last. It speaks for the whole source.
        records: The source's record count, or None until all of it is there.
    """

    __slots__ = ("latest", "placements", "records")

    def __init__(self, candidates: list[Placement]) -> None:
        """Of two copies of a segment, the earlier candidate counts."""
        candidates = sorted(candidates, key=lambda placed: placed.segment.start)
        whole = _whole(candidates)
        self.placements = whole or _without_overlaps(candidates)
        self.records = whole[-1].segment.stop if whole else None
        self.latest = max(self.segments, key=attrgetter("read_at"))

    @property
    def segments(self) -> list[Segment]:
        return [placed.segment for placed in self.placements]

    @property
    def footer(self) -> Footer:
        return self.placements[0].part.footer

    @property
    def is_whole(self) -> bool:
        return self.records is not None


class Manifest:
    """Settles which rows count.

    New rows are published before old ones are removed, so the parts can hold several versions of
    a source. The newest whole one counts or, if none is whole, the fullest. A source that has
    moved counts under its old name until it is whole under the new one.

    Attributes:
        sources: The version that counts, by the name of its source.
        versions: The same, with the versions that do not count.
        stamps: By version, for files that were touched since, and found unchanged.
        missing: The parts that have vanished, each with the segments that nothing has replaced.
            Their size is 0, so the footer of one that is restored is read again.
    """

    def __init__(
        self,
        parts: Iterable[Part],
        *,
        vanished: Iterable[Part] = (),
        stamps: Mapping[str, str] | None = None,
    ) -> None:
        self.parts = list(parts)
        self.stamps = stamps or {}
        versions = _versions_in(self.parts)
        self._moved_at: dict[str, str] = {}
        self._first_read_at: dict[str, str] = {}
        for version in sorted(versions, key=attrgetter("latest.read_at")):
            self._first_read_at.setdefault(version.latest.source, version.latest.read_at)
            if version.is_whole:
                self._moved_at[version.latest.replaces] = version.latest.read_at
        self.versions: dict[str, list[Version]] = {}
        for version in versions:
            if not self._has_moved(version.latest):
                self.versions.setdefault(version.latest.source, []).append(version)
        self.sources = {
            name: max(arrived, key=_rank)
            for name, rivals in self.versions.items()
            if (arrived := [version for version in rivals if not self._is_moving(version)])
        }
        self.missing = [
            replace(part, segments=lost, size=0)
            for part in vanished
            if (lost := tuple(filter(self._is_lost, part.segments)))
        ]

    def placements(self) -> list[Placement]:
        """The segments that count."""
        return [placed for version in self.sources.values() for placed in version.placements]

    def totals(self, sources: Iterable[str]) -> Totals:
        return Totals.of(segment for name in sources for segment in self.sources[name].segments)

    def stamp_of(self, version: Version) -> str:
        return self.stamps.get(version.latest.version, version.latest.stamp)

    def lost_sources(self) -> set[str]:
        return {segment.source for part in self.missing for segment in part.segments}

    def has_stale_rows(self) -> bool:
        return len(self.placements()) < sum(len(part.segments) for part in self.parts)

    def _has_moved(self, segment: Segment) -> bool:
        return segment.read_at < self._moved_at.get(segment.source, "")

    def _is_moving(self, version: Version) -> bool:
        """Whether it is unfinished, and the rows that it is to replace are still there."""
        origin, read_at = version.latest.replaces, version.latest.read_at
        return not version.is_whole and self._first_read_at.get(origin, read_at) < read_at

    def _is_lost(self, segment: Segment) -> bool:
        held = self.sources.get(segment.source)
        is_replaced = held and held.is_whole and held.latest.read_at >= segment.read_at
        return not (is_replaced or self._has_moved(segment))


def _versions_in(parts: list[Part]) -> list[Version]:
    """All runs prefer the same copy, so two never each remove the one that the other keeps."""
    candidates = defaultdict(list)
    for part in sorted(parts, key=lambda part: (-part.generation, len(part.segments), part.stem)):
        for placed in part.placements:
            candidates[placed.segment.source, placed.segment.version].append(placed)
    return [Version(placements) for placements in candidates.values()]


def _whole(candidates: list[Placement]) -> list[Placement]:
    """Segments that lead from the first record to the last. Two runs may have cut differently."""
    leading_to: dict[int, Placement] = {}
    for placed in candidates:
        if placed.segment.start == 0 or placed.segment.start in leading_to:
            if placed.segment.is_last:
                chain = [placed]
                while start := chain[-1].segment.start:
                    chain.append(leading_to[start])
                return chain[::-1]
            leading_to.setdefault(placed.segment.stop, placed)
    return []


def _without_overlaps(candidates: list[Placement]) -> list[Placement]:
    chosen = candidates[:1]
    for placed in candidates[1:]:
        if placed.segment.start >= chosen[-1].segment.stop:
            chosen.append(placed)
    return chosen


def _rank(version: Version) -> tuple[bool, int, str]:
    held = 0 if version.is_whole else sum(each.stop - each.start for each in version.segments)
    return version.is_whole, held, version.latest.read_at
