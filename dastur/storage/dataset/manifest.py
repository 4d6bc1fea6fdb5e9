"""Which records of which sources a dataset holds, worked out from its parts' footers alone."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Self

from dastur.storage.dataset.parts import Part, Segment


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


@dataclass
class Coverage:
    """What a dataset holds of one source: segments of one version that do not overlap, in order."""

    segments: list[Segment] = field(default_factory=list)

    @property
    def version(self) -> str | None:
        return self.segments[0].version if self.segments else None

    @property
    def records(self) -> int | None:
        """The source's record count, or None until all of it is there."""
        starts = [segment.start for segment in self.segments]
        stops = [segment.stop for segment in self.segments]
        return stops[-1] if starts == [0, *stops[:-1]] and self.segments[-1].is_last else None


class Manifest:
    """Settles which segments count.

    A crash or a second run can leave a record in two parts. The one that was read later counts,
    and of two copies, the one in the part that has been cleared of more stale rows.
    """

    def __init__(self, parts: Iterable[Part], *, dropping: Collection[str] = ()) -> None:
        self.sources: dict[str, Coverage] = {}
        self.valid: dict[str, list[Segment]] = defaultdict(list)
        claims = defaultdict(list)
        for part in parts:
            for segment in part.segments:
                if segment.source not in dropping:
                    claims[segment.source].append((segment, part))
        for source, rivals in claims.items():
            rivals.sort(key=lambda claim: (claim[0].start, len(claim[1].segments), claim[1].stem))
            rivals.sort(key=lambda claim: claim[0].read_at, reverse=True)
            coverage = self.sources[source] = Coverage()
            for segment, part in rivals:
                if _admit(segment, coverage):
                    self.valid[part.stem].append(segment)

    def totals(self, sources: Iterable[str]) -> Totals:
        return Totals.of(segment for name in sources for segment in self.sources[name].segments)


def _admit(segment: Segment, coverage: Coverage) -> bool:
    held = coverage.segments
    at = bisect_left(held, segment.start, key=lambda other: other.start)
    fits = (
        coverage.version in (None, segment.version)
        and (at == 0 or held[at - 1].stop <= segment.start)
        and (at == len(held) or max(segment.stop, segment.start + 1) <= held[at].start)
    )
    if fits:
        held.insert(at, segment)
    return fits
