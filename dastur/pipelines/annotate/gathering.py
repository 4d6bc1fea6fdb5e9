"""Decides, now that the inputs' contents are known, which records have to be annotated."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from posixpath import basename
from typing import NamedTuple

from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.planning import Plan
from dastur.storage.dataset.manifest import Manifest, Version
from dastur.storage.dataset.parts import Footer, Segment, digest_of
from dastur.storage.inputs.splits import Extent, Split
from dastur.storage.inputs.staging import Staged
from dastur.storage.inputs.tally import Tally


class Task(NamedTuple):
    """A split to annotate in the round that has this token, with a segment for each extent."""

    split: Split
    segments: tuple[Segment, ...]
    footer: Footer
    token: str

    @property
    def name(self) -> str:
        return self.split.name

    @property
    def size(self) -> int:
        return self.split.size


@dataclass
class Round:
    """A plan whose inputs have been read, and what its commit needs to know of them.

    Attributes:
        expected: By source, the version that is to count when the round ends.
        copies: The moved sources whose rows need only be copied, each as a segment with no records.
        stamps: By version, the new stamp of each file that was read and found unchanged.
        failed: By source, the error of each file that could not be read.
        refused: By source, the error of each file that was mostly rejected, and keeps its rows.
    """

    plan: Plan
    expected: dict[str, str] = field(default_factory=dict)
    copies: list[Segment] = field(default_factory=list)
    stamps: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)


class _Wanted(NamedTuple):
    """A version to complete: a segment to copy its fields from, and the segments that it has."""

    model: Segment
    footer: Footer
    done: list[Segment]
    records: int | None


class Gatherer:
    """Give it the files first, and then what was read from stored rows."""

    def __init__(self, job: AnnotateJob, plan: Plan, stored: Staged) -> None:
        self.round = Round(plan)
        self.tasks: list[Task] = []
        self._job, self._plan = job, plan
        self._manifest: Manifest = job.dataset.manifest()
        self._moved: set[str] = set()
        # By fingerprint, both with a source's file name and without.
        self._unnamed: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name, fingerprint in sorted(_fingerprints(self._manifest, set(plan.unnamed), stored)):
            for filename in (basename(name), ""):
                self._unnamed[fingerprint, filename].append(name)

    def add_files(self, staged: Staged) -> None:
        self.round.failed |= staged.failed
        wanted = {
            name: self._file(name, tally, self._job.stamp_of(staged.files[name]))
            for name, tally in sorted(staged.tallies.items())
            if name not in staged.failed
        }
        self._add_tasks(staged.splits, wanted)

    def add_stored(self, staged: Staged) -> None:
        self.round.failed = staged.failed | self.round.failed
        wanted = {
            name: self._stored(name, tally)
            for name, tally in staged.tallies.items()
            if name not in staged.failed and name not in self._moved
        }
        self._add_tasks(staged.splits, wanted)

    def _file(self, name: str, tally: Tally, stamp: str) -> _Wanted | None:
        job, held = self._job, self._manifest.sources.get(name)
        if held and held.is_whole and self._is_made_of(held, tally.digest, job.footer):
            self.round.stamps[held.latest.version] = stamp
            return None
        if held and held.latest.read_at > self._plan.read_at:  # This step has come late.
            return None
        is_changed = held and held.latest.digest != tally.digest
        has_rows = is_changed and self._manifest.totals([name]).documents
        if has_rows and job.is_mostly_rejected(tally.documents, tally.rejects):
            self.round.refused[name] = _refusal(name, tally)
            return None
        is_new = not (held and held.is_whole and held.latest.fingerprint in ("", tally.fingerprint))
        origin = self._origin_of(name, tally) if is_new else ""
        model = self._model(name, tally.digest, tally.fingerprint, stamp, origin)
        moved = self._manifest.sources.get(origin)
        if moved and moved.is_whole and self._is_made_of(moved, tally.digest, job.footer):
            self.round.copies.append(model)
            self.round.expected[name] = model.version
            return None
        return self._wanted(model, job.footer, tally.records)

    def _stored(self, name: str, tally: Tally) -> _Wanted | None:
        """Rows keep the options that they were made with, which decide where a sentence ends."""
        if not (held := self._manifest.sources.get(name)) or not self._job.is_outdated(held):
            return None
        fingerprint = held.latest.fingerprint or tally.fingerprint
        model = self._model(name, tally.digest, fingerprint, stamp="", origin="")
        last = held.segments[-1]
        footer = replace(self._job.footer, options=held.footer.options)
        return self._wanted(model, footer, last.stop if last.is_last else None)

    def _origin_of(self, name: str, tally: Tally) -> str:
        """A source that no input names any more, with this content or with its beginning."""
        same, filename = tally.fingerprint, basename(name)
        for key in ((same, filename), (same, ""), (tally.grown_from or same, filename)):
            candidates = self._unnamed.get(key)
            while candidates:
                if (origin := candidates.pop()) not in self._moved:
                    self._moved.add(origin)
                    return origin
        return ""

    def _model(self, name: str, digest: str, fingerprint: str, stamp: str, origin: str) -> Segment:
        """Every attempt at a round gives the same content the same version."""
        version = digest_of(name, digest, self._plan.round.since, origin, self._job.footer.key)
        place = Segment(name, version, self._plan.read_at, 0, 0, is_last=False)
        return place._replace(stamp=stamp, digest=digest, fingerprint=fingerprint, replaces=origin)

    def _wanted(self, model: Segment, footer: Footer, records: int | None) -> _Wanted:
        """Take up a version that an earlier attempt began, if there is one."""
        done: list[Segment] = []
        for begun in self._manifest.versions.get(model.source, ()):
            is_alike = begun.latest.replaces == model.replaces and not begun.is_whole
            if is_alike and self._is_made_of(begun, model.digest, footer):
                model, done = model._replace(version=begun.latest.version), begun.segments
        self.round.expected[model.source] = model.version
        return _Wanted(model, footer, done, records)

    def _is_made_of(self, version: Version, digest: str, footer: Footer) -> bool:
        same_mode = version.footer.options["sentences"] == footer.options["sentences"]
        return version.latest.digest == digest and same_mode and not self._job.is_outdated(version)

    def _add_tasks(self, splits: list[Split], wanted: dict[str, _Wanted | None]) -> None:
        for split in splits:
            segments: list[Segment] = []
            footer = None
            for extent in split.extents:
                if version := wanted.get(extent.source):
                    segments += _undone(extent, version)
                    footer = version.footer
            if footer and segments:
                extents = tuple(Extent(each.source, each.start, each.stop) for each in segments)
                narrowed = split._replace(extents=extents)
                self.tasks.append(Task(narrowed, tuple(segments), footer, self._plan.round.token))


def _fingerprints(manifest: Manifest, names: set[str], stored: Staged) -> set[tuple[str, str]]:
    """Each content that these sources have had. Format 1 stores none, but its rows give it."""
    held = names & manifest.sources.keys()
    segments = [version.latest for name in held for version in manifest.versions[name]]
    segments += [each for part in manifest.missing for each in part.segments]
    known = {(each.source, each.fingerprint) for each in segments if each.source in names}
    return known | {(name, stored.tallies[name].fingerprint) for name in held & {*stored.tallies}}


def _undone(extent: Extent, wanted: _Wanted) -> Iterator[Segment]:
    """The stretches of an extent that the version lacks. An empty source has one of no records."""
    inside = [each for each in wanted.done if each.start < extent.stop and extent.start < each.stop]
    starts = [extent.start, *(each.stop for each in inside)]
    stops = [*(each.start for each in inside), extent.stop]
    for start, stop in zip(starts, stops, strict=True):
        if start < stop or wanted.records == 0:
            yield wanted.model._replace(start=start, stop=stop, is_last=stop == wanted.records)


def _refusal(name: str, tally: Tally) -> str:
    number, reason = tally.first_reject or (0, "")
    return (
        f"{name} keeps its earlier rows, as {tally.rejects:,} of its "
        f"{tally.rejects + tally.documents:,} records are now rejected "
        f"(record {number}: {reason}). Mend the file, or accept it with --max-rejected 1."
    )
