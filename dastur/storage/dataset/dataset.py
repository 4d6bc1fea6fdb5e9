"""An output folder: its parts, their rejects and the bookkeeping. docs/runs.md has the layout."""

import base64
import json
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from typing import IO, Any

import orjson
import pyarrow.parquet as pq

from dastur.errors import DasturError
from dastur.storage.dataset.manifest import Manifest
from dastur.storage.dataset.manifest_file import SavedManifest, decode_manifest, encode_manifest
from dastur.storage.dataset.parts import (
    IN_MEMORY_BYTES,
    PART_NAME,
    STEM_PATTERN,
    Footer,
    NewerFormat,
    Part,
    PartWriter,
    Placement,
)
from dastur.storage.folder import TEMPORARY_PATTERN, Folder, atomic_write
from dastur.storage.records import Reject
from dastur.storage.urls import StoreError, describe, is_web, locate, redact, reporting

SUCCESS = "_SUCCESS"
OWNER = "_owner"
MANIFEST = "_manifest.json.gz"
RECORD_COUNTS = "_sources.jsonl"
FOOTER_THREADS = 16
OWNERS_REMEMBERED = 200

_LEFTOVER = re.compile(rf"{TEMPORARY_PATTERN}|{STEM_PATTERN}\.(jsonl|split)|_round-\w+\.json")


class PartGone(DasturError):
    """A part that was listed is no longer there."""

    part = ""


class Dataset:
    """Reads and changes an output folder. The parts are the record of what is done."""

    def __init__(self, location: str | PathLike[str]) -> None:
        self.folder = Folder.at(location)
        self.name = redact(self.folder.url)
        self.staging = self.folder / "_staging"
        self.summaries = self.folder / "_runs"
        self._rejects = self.folder / "_rejects"
        self._saved: tuple[bytes | None, SavedManifest] = None, SavedManifest()
        self._latest: tuple[object, Manifest] = None, Manifest(())

    def __reduce__(self) -> tuple[Any, ...]:
        """The footers that have been read stay out of job graphs."""
        return Dataset, (self.folder.url,)

    def manifest(self) -> Manifest:
        """What the folder holds now. A run may be changing it, so a doubtful look is repeated."""
        while True:
            content = self.folder.read(MANIFEST)
            try:
                manifest = self._manifest_from(content)
            except PartGone as gone:
                if gone.part in self.folder.names():  # Such as a link to nothing.
                    raise
                continue
            if not manifest.missing or content == self.folder.read(MANIFEST):
                return manifest

    def parts(self) -> list[Part]:
        return self.manifest().parts

    def is_complete(self) -> bool:
        """Whether the last run was a batch run that succeeded."""
        return self.folder.read(SUCCESS) is not None

    def has_saved_manifest(self) -> bool:
        """As of the last call of `manifest`."""
        return bool(self._saved[1].parts)

    def finished_sources(self) -> list[str]:
        """The sources that were whole when the last run ended."""
        with reporting("read", self.folder.url_of(RECORD_COUNTS)):
            rows = map(json.loads, (self.folder.read(RECORD_COUNTS) or b"").splitlines())
            return [row["source"] for row in rows if row["records"] is not None]

    def rejects(self, placements: Iterable[Placement] | None = None) -> Iterator[Reject]:
        """Those of these segments or, by default, of all that count."""
        wanted: dict[str, dict[str | None, list[range]]] = {}
        for segment, part, _ in self.manifest().placements() if placements is None else placements:
            if segment.rejects:
                ranges = wanted.setdefault(part.stem, {}).setdefault(segment.source, [])
                ranges.append(range(segment.start, segment.stop))
        for stem, sources in wanted.items():
            with reporting("read", self._rejects.url_of(name := f"{stem}.jsonl")):
                found = [*map(_reject_from_json, (self._rejects.read(name) or b"").splitlines())]
            for reject in found:
                if any(reject.record in records for records in sources.get(reject.source, ())):
                    yield reject

    def foreign_files(self) -> list[str]:
        """Parquet files that readers would take for parts, though dastur did not write them."""
        names = [name for name in self.folder.names() if name.endswith(".parquet")]
        return [name for name in names if name[0] not in "._" and not PART_NAME.fullmatch(name)]

    @contextmanager
    def open_part(self, name: str) -> Iterator[IO[bytes]]:
        """Any fault in the block is worded as this part's."""
        url = self.folder.url_of(name)
        fs, path = locate(url)
        try:
            with fs.open(path, "rb", cache_type="none") as file:
                yield file
        except MemoryError:
            raise
        except Exception as error:
            cause = f"Cannot read {redact(url)}: {describe(error)}."
            if isinstance(error, FileNotFoundError):
                gone = PartGone(cause)
                gone.part = name
                raise gone from None
            if isinstance(error, NewerFormat):
                raise DasturError(cause) from None
            cure = "If it is damaged, restore it, or delete it and run `dastur annotate` again."
            raise StoreError(f"{cause} {cure}") from None

    def take_ownership(self, run: str) -> None:
        """Become the one run that may write here.

        The run's id is a fencing token, which unlike a lock cannot go stale. Earlier owners are
        remembered, so that a job that its runner restarts does not take the output back.
        """
        owners = self._owners()
        if run in owners:
            self.check_ownership(run)
        else:
            self.folder.write(OWNER, "\n".join([run, *owners[:OWNERS_REMEMBERED]]).encode())
            self.mark_incomplete()

    def check_ownership(self, run: str) -> None:
        if not (owners := self._owners()):
            raise DasturError(f"{self.name} was removed or unmounted, so this run has stopped.")
        if owners[0] != run:
            raise DasturError(f"Another run has taken over {self.name}, so this one has stopped.")

    def publish(self, part: Part, rows: PartWriter, rejects: Sequence[Reject] = ()) -> Part:
        """The part comes last, as it is what says that the work is done."""
        if rejects:
            self._rejects.write(f"{part.stem}.jsonl", _json_lines(map(_reject_as_json, rejects)))
        with rows.finish(part.footer, part.segments, part.generation) as content:
            size = content.tell()
            content.seek(0)
            if size <= IN_MEMORY_BYTES:
                self.folder.write(part.name, content.read())
            else:
                url = self.folder.url_of(part.name)
                with reporting("write", url), atomic_write(url) as file:
                    shutil.copyfileobj(content, file)
        return replace(part, size=size)

    def publish_placeholder(self, footer: Footer) -> Part:
        """A part with no rows, so that a dataset with none still opens and has a schema."""
        return self.publish(Part(f"part-{footer.key:0>24}", footer, ()), PartWriter())

    def switch_to(
        self, parts: Sequence[Part], former: Collection[Part], stamps: Mapping[str, str]
    ) -> None:
        """Save the manifest, which changes what our readers see at one stroke.

        Then remove those of the `former` parts that it does not hold.
        """
        names = {part.name for part in former}.union(self._saved[1].retired)
        names = names.intersection(self.folder.names()) - {part.name for part in parts}
        saved = SavedManifest(parts, sorted(names), stamps)
        if (content := encode_manifest(saved)) != self._saved[0]:
            self.folder.write(MANIFEST, content)
            self._saved = content, saved
        for name in saved.retired:
            self.folder.remove(name)

    def vacuum(self, run: str, *, keep: str, summaries_too: bool) -> None:
        """Remove what unfinished work and removed parts left behind, except the file `keep`."""
        folders = [self.folder, self.staging, self._rejects] + [self.summaries] * summaries_too
        found = [(folder, name) for folder in folders for name in folder.names()]
        in_use = {keep, *(f"{part.stem}.jsonl" for part in self.parts())}
        self.check_ownership(run)  # So all that was listed is older than any later run's work.
        for folder, name in found:
            if _LEFTOVER.fullmatch(name) and name not in in_use:
                folder.remove(name)

    def save_record_counts(self, manifest: Manifest) -> None:
        counts = sorted((name, held.records) for name, held in manifest.sources.items())
        lines = (orjson.dumps({"source": name, "records": n}) + b"\n" for name, n in counts)
        self.folder.write(RECORD_COUNTS, b"".join(lines))

    def mark_complete(self) -> None:
        self.folder.write(SUCCESS, b"")

    def mark_incomplete(self) -> None:
        self.folder.remove(SUCCESS)

    def _owners(self) -> list[str]:
        """The newest first."""
        return (self.folder.read(OWNER) or b"").decode(errors="replace").splitlines()

    def _manifest_from(self, content: bytes | None) -> Manifest:
        """A part never changes, so its footer is read only if neither we nor the file have it."""
        if content != self._saved[0]:
            with reporting("read", self.folder.url_of(MANIFEST)):
                self._saved = content, decode_manifest(content)
        saved, (seen, manifest) = self._saved[1], self._latest
        sizes = {name: n for name, n in self.folder.sizes().items() if PART_NAME.fullmatch(name)}
        for name in saved.retired:
            sizes.pop(name, None)
        if seen != (content, sizes):
            known = {(part.name, part.size): part for part in (*manifest.parts, *saved.parts)}
            unread = [file for file in sizes.items() if file not in known]
            with ThreadPoolExecutor(FOOTER_THREADS) as threads:
                known.update(zip(unread, threads.map(self._read_footer, unread), strict=True))
            manifest = Manifest(
                (known[file] for file in sorted(sizes.items())),
                vanished=[part for part in saved.parts if part.name not in sizes],
                stamps=saved.stamps,
            )
            self._latest = (content, sizes), manifest
        return manifest

    def _read_footer(self, file: tuple[str, int]) -> Part:
        name, size = file
        with self.open_part(name) as content:
            metadata = pq.read_metadata(content).metadata
            return Part.from_metadata(name.removesuffix(".parquet"), metadata, size)


def is_dataset(url: str) -> bool:
    """Whether a path or URL is a folder that `dastur annotate` has written to."""
    if is_web(url):  # Listing a web address would download it.
        return False
    with reporting("list", url):
        fs, path = locate(url)
        return fs.isdir(path) and any(map(PART_NAME.fullmatch, Folder.at(url).names()))


def belongs_to_dataset(url: str) -> bool:
    """Whether a file is, or would pass for, a part or the bookkeeping of any dataset."""
    folder, _, name = Folder.at(url).url.rpartition("/")
    above, _, folder_name = folder.rpartition("/")
    if folder_name in ("_rejects", "_runs", "_staging"):
        return is_dataset(above)
    return (name.endswith(".parquet") or name.startswith("_")) and is_dataset(folder)


def _reject_as_json(reject: Reject) -> dict[str, Any]:
    content = base64.b64encode(reject.content).decode()
    return {
        "source": reject.source,
        "record": reject.record,
        "reason": reject.reason,
        "bytes": content,
    }


def _reject_from_json(line: bytes) -> Reject:
    row = json.loads(line)
    return Reject(row["reason"], base64.b64decode(row["bytes"]), row["source"], row["record"])


def _json_lines(rows: Iterable[dict[str, Any]]) -> bytes:
    lines = "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)
    return lines.encode(errors="backslashreplace")
