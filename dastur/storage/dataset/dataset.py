"""An output folder: its parts, their rejects and the bookkeeping. docs/runs.md has the layout."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from os import PathLike
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from dastur.errors import DasturError
from dastur.storage.dataset.manifest import Manifest
from dastur.storage.dataset.parts import (
    PART_NAME,
    STEM_PATTERN,
    Footer,
    Part,
    PartWriter,
    Segment,
    stem_for,
)
from dastur.storage.folder import DRAFT_PATTERN, Folder
from dastur.storage.records import Reject
from dastur.storage.urls import locate, redact, reporting

SUCCESS = "_SUCCESS"
OWNER = "_owner"
RECORD_COUNTS = "_sources.jsonl"
FOOTER_THREADS = 16
REWRITE_THREADS = 4

_LEFTOVER = re.compile(rf"{DRAFT_PATTERN}|{STEM_PATTERN}\.(jsonl|split)")


class Dataset:
    """Reads and changes an output folder. The parts are the only record of what is done."""

    def __init__(self, location: str | PathLike[str]) -> None:
        self.folder = Folder.at(location)
        self.name = redact(self.folder.url)
        self.staging = self.folder / "_staging"
        self.summaries = self.folder / "_runs"
        self._rejects = self.folder / "_rejects"
        self._parts: dict[str, Part] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """The footers that have been read stay out of job graphs."""
        return Dataset, (self.folder.url,)

    def parts(self) -> list[Part]:
        """The parts that are there now. A part never changes, so its footer is read once."""
        names = [name for name in self.folder.names() if PART_NAME.fullmatch(name)]
        unread = [name for name in names if name not in self._parts]
        with ThreadPoolExecutor(FOOTER_THREADS) as threads:
            read = list(threads.map(self._read_part, unread))
        self._parts |= {part.name: part for part in read if part}
        if None in read:  # A run has just replaced a part, so the listing is out of date.
            return self.parts()
        self._parts = {name: self._parts[name] for name in names}
        return list(self._parts.values())

    def footer(self) -> Footer:
        """The model, layers and options. Only the options can differ from part to part."""
        if not (parts := self.parts()):
            raise DasturError(f"{self.name} is not a dataset. Make one with `dastur annotate`.")
        return parts[0].footer

    def is_complete(self) -> bool:
        """Whether the last run was a batch run that succeeded."""
        return self.folder.read(SUCCESS) is not None

    def record_counts(self) -> dict[str, int | None]:
        """Each source's records, with the blank and rejected ones. None if it is unfinished."""
        return {name: held.records for name, held in sorted(Manifest(self.parts()).sources.items())}

    def rejects(self) -> Iterator[Reject]:
        for part in self.parts():
            yield from self._read_rejects(part)

    def strangers(self) -> list[str]:
        """Parquet files that readers would take for parts, though dastur did not write them."""
        names = [name for name in self.folder.names() if name.endswith(".parquet")]
        return [name for name in names if name[0] not in "._" and not PART_NAME.fullmatch(name)]

    def claim(self, run: str) -> None:
        """Become the one run that may write here. Unlike a lock, a claim cannot go stale."""
        self.folder.write(OWNER, run.encode())
        self.folder.remove(SUCCESS)

    def check_claim(self, run: str) -> None:
        if self.folder.read(OWNER) != run.encode():
            raise DasturError(f"Another run has taken over {self.name}, so this one has stopped.")

    def publish(self, part: Part, rows: PartWriter, rejects: Sequence[Reject] = ()) -> None:
        """The part comes last, as it is what says that the work is done."""
        if rejects:
            self._rejects.write(f"{part.stem}.jsonl", _json_lines(map(_reject_as_json, rejects)))
        self.folder.write(part.name, rows.finish(part.footer, part.segments))

    def tidy(self, footer: Footer, *, dropping: Collection[str] = ()) -> None:
        """Remove the rows of these sources, of other models, and any that are there twice."""
        parts = self.parts()
        compatible = [part for part in parts if part.footer.is_compatible(footer)]
        valid = Manifest(compatible, dropping=dropping).valid
        for part in parts:
            is_placeholder = not valid and not part.segments and part.footer.is_compatible(footer)
            if part.stem not in valid and not is_placeholder:
                self.folder.remove(part.name)
                del self._parts[part.name]
        stale = [part for part in parts if 0 < len(valid[part.stem]) < len(part.segments)]
        with ThreadPoolExecutor(REWRITE_THREADS) as threads:
            list(threads.map(lambda part: self._carry_over(part, valid[part.stem]), stale))
        if not self.parts():
            self.publish(Part(stem_for(()), footer, ()), PartWriter())

    def sweep(self) -> None:
        """Remove what unfinished work and removed parts left behind, and update the counts."""
        in_use = {f"{part.stem}.jsonl" for part in self.parts()}
        for folder in (self.folder, self.staging, self.summaries, self._rejects):
            for name in folder.names():
                if _LEFTOVER.fullmatch(name) and name not in in_use:
                    folder.remove(name)
        counts = ({"source": name, "records": n} for name, n in self.record_counts().items())
        self.folder.write(RECORD_COUNTS, _json_lines(counts))

    def mark_complete(self) -> None:
        self.folder.write(SUCCESS, b"")

    def _carry_over(self, part: Part, segments: Sequence[Segment]) -> None:
        """Replace a part with one that holds only these segments of it."""
        holds, rows = _membership(segments), PartWriter()
        with reporting("read", self.folder.url_of(part.name)):
            old = pq.ParquetFile(pa.BufferReader(self.folder.read(part.name)))
            for index in range(old.num_row_groups):
                table = old.read_row_group(index)
                places = map(holds, table["source"].to_pylist(), table["record"].to_pylist())
                rows.add(table.filter(list(places)))
        rejects = [each for each in self._read_rejects(part) if holds(each.source, each.record)]
        self.publish(Part(stem_for(segments), part.footer, tuple(segments)), rows, rejects)
        self.folder.remove(part.name)

    def _read_part(self, name: str) -> Part | None:
        with reporting("read", self.folder.url_of(name)), suppress(FileNotFoundError):
            fs, path = locate(self.folder.url_of(name))
            with fs.open(path, "rb", cache_type="none") as file:
                return Part.of(name.removesuffix(".parquet"), pq.read_metadata(file))
        return None

    def _read_rejects(self, part: Part) -> Iterator[Reject]:
        if any(segment.rejects for segment in part.segments):
            for line in (self._rejects.read(f"{part.stem}.jsonl") or b"").splitlines():
                row = json.loads(line)
                content = base64.b64decode(row["bytes"])
                yield Reject(row["reason"], content, row["source"], row["record"])


def _membership(segments: Iterable[Segment]) -> Callable[[Any, Any], bool]:
    spans = defaultdict(list)
    for segment in segments:
        spans[segment.source].append(range(segment.start, segment.stop))
    return lambda source, record: any(record in span for span in spans[source])


def _reject_as_json(reject: Reject) -> dict[str, Any]:
    content = base64.b64encode(reject.content).decode()
    return {
        "source": reject.source,
        "record": reject.record,
        "reason": reject.reason,
        "bytes": content,
    }


def _json_lines(rows: Iterable[dict[str, Any]]) -> bytes:
    lines = "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)
    return lines.encode(errors="backslashreplace")
