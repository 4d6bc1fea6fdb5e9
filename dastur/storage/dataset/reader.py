"""The one reader of datasets. It gives one version of each source, on all cores."""

import logging
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from os import PathLike
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError
from dastur.storage.dataset.dataset import MANIFEST, Dataset
from dastur.storage.dataset.manifest import Manifest
from dastur.storage.dataset.parts import ROW_GROUP_WORDS
from dastur.storage.dataset.scanner import Scanner, ScanTask

__all__ = ["Reader", "ScanTask", "describe_missing"]

# Python's lock leaves more threads than this with nothing to do.
MOST_THREADS = 8

T = TypeVar("T")

log = logging.getLogger(__name__)


class Reader:
    """Gives the rows that counted when it was opened, even while a run is at work.

    The `names` that its methods take are those of the schema's columns and of a word's fields.
    The fields come inside the column `words`, with their strings dictionary-encoded.

    Attributes:
        footer: What made the newest rows.
        layers: The layers that all rows have.
    """

    def __init__(self, location: str | PathLike[str]) -> None:
        self.dataset = Dataset(location)
        self.manifest = self.dataset.manifest()
        if self.manifest.missing:
            raise DasturError(describe_missing(self.dataset, self.manifest))
        if not self.manifest.parts:
            raise DasturError(
                f"{self.dataset.name} is not a dataset. Make one with `dastur annotate`."
            )
        self._check_finished()
        versions = sorted(self.manifest.sources.values(), key=lambda each: each.latest.read_at)
        footers = [version.footer for version in versions] or [self.manifest.parts[0].footer]
        self.footer = footers[-1]
        distinct = {tuple(footer.layers) for footer in footers}
        self.layers = [name for name in self.footer.layers if all(name in x for x in distinct)]
        self._scanner = Scanner(self.dataset, self.manifest.placements())

    def require(self, *layers: str) -> None:
        for layer in layers:
            if layer not in self.layers:
                raise DasturError(f"{self.dataset.name} was annotated without the layer {layer}.")

    def map(
        self, function: Callable[[pa.Table], T], names: Collection[str], *, ordered: bool = True
    ) -> Iterator[T]:
        """The function's result for each table of sentences, in document order if `ordered`."""

        def results(task: ScanTask) -> list[T]:
            return [function(table) for table in _bounded(self.read(task, names))]

        count = min(pa.cpu_count(), MOST_THREADS)
        ahead: deque[Future[list[T]]] = deque()
        with ThreadPoolExecutor(count) as threads:
            for task in self.scan_tasks(ordered=ordered):
                ahead.append(threads.submit(results, task))
                if len(ahead) > count:
                    yield from ahead.popleft().result()
            while ahead:
                yield from ahead.popleft().result()

    def scan_tasks(self, *, ordered: bool = True) -> Iterator[ScanTask]:
        """Shares of the rows, each of which any process can `read`."""
        placements = self.manifest.placements()
        if ordered:
            placements.sort(key=lambda placed: (placed.segment.source, placed.segment.start))
        else:
            placements.sort(key=lambda placed: (placed.part.stem, placed.row))
        return self._scanner.tasks(placements)

    def read(self, task: ScanTask, names: Collection[str]) -> pa.Table:
        return self._scanner.read(task, names)

    def _check_finished(self) -> None:
        name = self.dataset.name
        if not self.dataset.is_complete():
            log.warning("%s may be incomplete: its last run has not succeeded.", name)
        elif not self.dataset.has_saved_manifest():
            for source in self.dataset.finished_sources():
                if not (held := self.manifest.sources.get(source)) or not held.is_whole:
                    raise DasturError(
                        f"A part of {name} is missing, with rows of {source}. "
                        "Restore it, or run `dastur annotate` again."
                    )


def describe_missing(dataset: Dataset, manifest: Manifest) -> str:
    first, others = manifest.missing[0], len(manifest.missing) - 1
    return (
        f"{dataset.name}/{first.name} is missing, with rows of {first.segments[0].source}"
        f"{f', and so are {others:,} more parts' if others else ''}. Restore it, or annotate its "
        f"files again. To go on without those rows, delete {MANIFEST} and _sources.jsonl."
    )


def _bounded(table: pa.Table) -> Iterator[pa.Table]:
    """Slices of about one row group, as a function may need many times their memory."""
    has_words = "words" in table.schema.names
    words = pc.sum(pc.list_value_length(table["words"])).as_py() if has_words else 0
    step = -(-table.num_rows // (words // ROW_GROUP_WORDS + 1))
    return (table.slice(at, step) for at in range(0, table.num_rows, step))
