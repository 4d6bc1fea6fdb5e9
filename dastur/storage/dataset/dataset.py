"""An output folder: its manifests, its parts and the bookkeeping. docs/runs.md has the layout."""

import logging
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from os import PathLike
from typing import Any, TypeVar

import orjson

from dastur.errors import DasturError
from dastur.storage.dataset.manifest import Manifest
from dastur.storage.dataset.parts import CURE, PART_NAME, REJECTS, STEM
from dastur.storage.dataset.recovery import OLD_BOOKKEEPING, RECORD_COUNTS, released_manifest
from dastur.storage.folder import DRAFT, Folder
from dastur.storage.urls import is_web, locate, redact, reporting

SUCCESS = "_SUCCESS"
OWNER = "_owner"
SUBFOLDERS = ("_manifests", "_removed", "_runs", "_staging", REJECTS)
MANIFEST_NAME = re.compile(r"\d{9}\.json\.gz")
# Another reader may be about to open one that it has just listed.
MANIFESTS_KEPT = 3
OWNERS_REMEMBERED = 200

_MADE = re.compile(rf"(?P<stem>{STEM})\.(?:parquet|jsonl|split)")

T = TypeVar("T")

log = logging.getLogger(__name__)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def time_in_name(time: str) -> str:
    return f"{datetime.fromisoformat(time):%Y%m%dT%H%M%S.%f}Z"


class Dataset:
    """The newest manifest is the truth, and `commit` is the one moment at which rows change."""

    def __init__(self, location: str | PathLike[str]) -> None:
        self.folder = Folder.at(location)
        self.name = redact(self.folder.url)
        self.manifests, self.removed, self.summaries, self.staging, self._rejects = (
            self.folder / name for name in SUBFOLDERS
        )
        self._newest: tuple[object, Manifest] = None, Manifest()

    def __reduce__(self) -> tuple[Any, ...]:
        """The manifest stays out of job graphs."""
        return Dataset, (self.folder.url,)

    def manifest(self) -> Manifest:
        """The newest. A large one is slow to read, so it is kept until there is a newer."""
        files = sorted(x for x in self.manifests.sizes().items() if MANIFEST_NAME.fullmatch(x[0]))
        if not files:
            return self._without_manifest()
        if (newest := files[-1]) != self._newest[0]:
            if (content := self.manifests.read(newest[0])) is None:  # Newer ones have displaced it.
                return self.manifest()
            self._newest = newest, self.decode(newest[0], content)
        return self._newest[1]

    def manifest_names(self) -> list[str]:
        """The oldest first."""
        return [*filter(MANIFEST_NAME.fullmatch, self.manifests.names())]

    def with_newest(self, work: Callable[[Manifest], T]) -> T:
        """Do something with the newest manifest, and again if it failed as a newer one came."""
        while True:
            manifest = self.manifest()
            try:
                return work(manifest)
            except DasturError:
                if self.manifest().number == manifest.number:
                    raise

    def successor(self, base: Manifest, *, settles: bool) -> Manifest:
        """The same as `base`, with the next number and a later time, whatever the clocks say."""
        times = [now()]
        if base.committed:
            after = datetime.fromisoformat(base.committed) + timedelta(microseconds=1)
            times.append(after.isoformat(timespec="microseconds"))
        settled = base.number + 1 if settles else base.settled
        return replace(base, number=base.number + 1, settled=settled, committed=max(times))

    def commit(self, manifest: Manifest) -> None:
        """Of two rivals that would create the same manifest, one fails."""
        name, content = f"{manifest.number:09}.json.gz", manifest.encode()

        def is_newest() -> bool:  # Old manifests are removed, so a free name proves nothing.
            return max(self.manifest_names(), default="") <= name

        if not (is_newest() and self.manifests.create(name, content) and is_newest()):
            raise DasturError(f"Another run has changed {self.name}. Try again.")
        self._newest = (name, len(content)), manifest

    def unlisted(self, manifest: Manifest) -> Iterator[tuple[Folder, re.Match[str]]]:
        """The parts, rejects and splits that are not the manifest's, with their names parsed."""
        for folder in (self.folder, self.staging, self._rejects):
            for made in filter(None, map(_MADE.fullmatch, folder.names())):
                if f"{made['stem']}.parquet" not in manifest.parts or folder == self.staging:
                    yield folder, made

    def tidy(self) -> bool:
        """Remove what no manifest can list any more, and say whether all of it went.

        That holds however late it is called, and whatever run is at work.
        """
        manifest = self.manifest()
        litter = [
            (folder, made[0])
            for folder, made in self.unlisted(manifest)
            if int(made["number"] or 0) < (manifest.number if made["copy"] else manifest.settled)
        ]
        litter += [(self.manifests, name) for name in self.manifest_names()[:-MANIFESTS_KEPT]]
        scraps = re.compile(f"{DRAFT.pattern}|{OLD_BOOKKEEPING}")
        for folder in (self.folder, self.staging, self._rejects, self.manifests):
            litter += [(folder, name) for name in filter(scraps.fullmatch, folder.names())]
        is_clean = True
        for folder, name in litter:
            try:
                folder.remove(name)
            except DasturError as error:  # Windows cannot delete a file that a reader has open.
                log.warning("%s It is left for the next run.", error)
                is_clean = False
        counts = sorted((name, entry.records) for name, entry in manifest.sources.items())
        lines = (orjson.dumps({"source": name, "records": n}) + b"\n" for name, n in counts)
        self.folder.write(RECORD_COUNTS, b"".join(lines))
        return is_clean

    def lost_sources(self, manifest: Manifest) -> dict[str, str]:
        """The sources that have rows in a missing part, each with the error that says so."""
        sizes, missing = self.folder.sizes(), set()
        for name, part in manifest.parts.items():
            if name not in sizes:
                missing.add(name)
            elif part.size != sizes[name]:
                raise DasturError(f"{self.name}/{name} was changed after dastur wrote it. {CURE}")
        return {
            source: f"In {self.name}, {piece.part} is missing, with rows of {source}. Restore it, "
            "or annotate its files again. To go on without those rows, run `dastur repair`."
            for source, piece in manifest.pieces(manifest.sources if missing else ())
            if piece.part in missing
        }

    def check_whole(self, manifest: Manifest) -> Manifest:
        for error in self.lost_sources(manifest).values():
            raise DasturError(error)
        return manifest

    def foreign_files(self) -> list[str]:
        """Parquet files that readers would take for parts, though dastur did not write them."""
        names = [name for name in self.folder.names() if name.endswith(".parquet")]
        return [name for name in names if name[0] not in "._" and not PART_NAME.fullmatch(name)]

    def is_bare_copy(self) -> bool:
        """Whether someone has copied the parts here, and nothing else."""
        return all(name.endswith(".parquet") for name in self.folder.names())

    def take_ownership(self, run: str) -> None:
        """Ask any earlier run to stop. That saves work, while the manifests keep the rows safe.

        Earlier owners are remembered, so that a restarted job does not take the output back.
        """
        if run in (owners := self.owners()):
            self.check_ownership(run)
        else:
            self.folder.write(OWNER, "\n".join([run, *owners[:OWNERS_REMEMBERED]]).encode())
            self.mark(complete=False)

    def check_ownership(self, run: str) -> None:
        if not (owners := self.owners()):
            raise DasturError(f"{self.name} was removed or unmounted, so this run has stopped.")
        if owners[0] != run:
            raise DasturError(f"Another run has taken over {self.name}, so this one has stopped.")

    def owners(self) -> list[str]:
        """The newest first."""
        return (self.folder.read(OWNER) or b"").decode(errors="replace").splitlines()

    def is_complete(self) -> bool:
        """Whether the last run was a batch run that succeeded."""
        return self.folder.read(SUCCESS) is not None

    def mark(self, *, complete: bool) -> None:
        if complete:
            self.folder.write(SUCCESS, b"")
        else:
            self.folder.remove(SUCCESS)

    def decode(self, name: str, content: bytes) -> Manifest:
        with suppress(OSError, EOFError, zlib.error, ValueError):
            return Manifest.decode(content)
        raise DasturError(
            f"{self.name}/_manifests/{name} is damaged. Restore it, or run `dastur repair`."
        )

    def _without_manifest(self) -> Manifest:
        parts = [*filter(None, map(PART_NAME.fullmatch, self.folder.names()))]
        if not (released := [part[0] for part in parts if not part["number"]]):
            if not any(int(part["number"]) for part in parts):
                return Manifest()
            if self.manifest_names():  # One has just come.
                return self.manifest()
            raise DasturError(f"{self.name} has lost its manifests. Run `dastur repair`.")
        if released != self._newest[0]:
            manifest = released_manifest(self.folder, released, is_complete=self.is_complete())
            self._newest = released, manifest
        return self._newest[1]


def is_dataset(url: str) -> bool:
    """Whether a path or URL is a folder that `dastur annotate` has written to."""
    if is_web(url):  # Listing a web address would download it.
        return False
    with reporting("list", url):
        fs, path = locate(url)
        names = Folder.at(url).names() if fs.isdir(path) else []
    return "_manifests" in names or any(map(PART_NAME.fullmatch, names))
