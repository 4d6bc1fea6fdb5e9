"""Runs the annotator over a table of documents. Every job and transform labels through here."""

from __future__ import annotations

import atexit
import gc
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from tempfile import TemporaryFile, gettempdir
from threading import Lock
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

import dastur
from dastur.errors import DasturError
from dastur.models.device import use_one_thread
from dastur.models.folder import identify
from dastur.options import LAYERS, Device, SentenceMode
from dastur.storage.records import Reject
from dastur.storage.schema import ANNOTATION_VERSION, SCHEMA
from dastur.storage.urls import describe, reporting

if TYPE_CHECKING:
    from dastur.models.annotator import Annotator
    from dastur.models.dictionary import Dictionary
    from dastur.storage.dataset.manifest import Footer

# The annotator is fastest on about this much text a call.
CALL_BYTES = 1 << 20
# The rows of a larger document wait on disk until all of them are made.
LARGE_DOCUMENT_BYTES = 2 << 20
INHERITED = ("source", "record", "doc_id", "meta")
NAMESPACE = "dastur"
HARMLESS_TEXT = "این جمله ساده است."

# ONNX Runtime and torch raise plain errors when memory runs out or a GPU fails.
_OUT_OF_MEMORY = re.compile(r"out of memory|allocat(e|ion)|bad_alloc|start new thread", re.I)
_GPU_FAULT = re.compile(r"CUDA|CUBLAS|CUDNN", re.I)
_LOADING = Lock()


@dataclass(frozen=True)
class ModelSpec:
    """The arguments of `dastur.load`, which travel to a worker in place of the weights."""

    model: str | None = None
    device: Device = "auto"
    layers: tuple[str, ...] = LAYERS
    sentences: SentenceMode = "lines"
    dictionary: Dictionary | None = None

    def load(self) -> Annotator:
        return dastur.load(
            self.model,
            device=self.device,
            layers=self.layers,
            sentences=self.sentences,
            dictionary=self.dictionary,
        )

    def load_in_worker(self, footer: Footer | None = None) -> Annotator:
        """One copy for all of a process's threads. It must be the one that `footer` describes."""
        with _LOADING:
            expected = (footer.model["digest"], footer.annotation_version) if footer else None
            return _load_once(self, expected)


@lru_cache(maxsize=1)
def _load_once(spec: ModelSpec, expected: tuple[str, int] | None) -> Annotator:
    if expected and expected != (identify(spec.model).digest, ANNOTATION_VERSION):
        raise DasturError(
            "A worker found another model or another dastur than the run began with. "
            "Give the workers the launcher's version of both."
        )
    # Runners already keep every core busy with a process or thread of its own.
    use_one_thread()
    # Loading makes many lasting objects, which the collector would keep scanning.
    gc.disable()
    try:
        return spec.load()
    finally:
        gc.freeze()
        # At exit, torch's libraries report each of their frozen objects as a leak.
        if "torch" in sys.modules:
            atexit.register(gc.unfreeze)
        gc.enable()


@dataclass(frozen=True)
class Labelled:
    """Sentences with the index of each one's document, and rejects by that index."""

    rows: pa.Table
    owners: pa.ChunkedArray
    rejects: dict[int, Reject]
    documents: int
    seconds: float

    @property
    def lengths(self) -> pa.ChunkedArray:
        """The words in each sentence."""
        return pc.list_value_length(self.rows["words"])

    def count(self) -> None:
        for name, amount in {
            "documents": self.documents,
            "sentences": len(self.rows),
            "words": pc.sum(self.lengths, min_count=0).as_py(),
            "rejects": len(self.rejects),
        }.items():
            count_metric(name, amount)
        if metrics := sys.modules.get("apache_beam.metrics"):
            timing = metrics.Metrics.distribution(NAMESPACE, "batch_milliseconds")
            timing.update(round(self.seconds * 1000))


def count_metric(name: str, amount: int) -> None:
    """A local run has no Beam, and counts nothing."""
    if metrics := sys.modules.get("apache_beam.metrics"):
        metrics.Metrics.counter(NAMESPACE, name).inc(amount)


def label_in_tables(annotator: Annotator, documents: pa.Table) -> Iterator[Labelled]:
    """Annotate a table that has the fields of a RawDocument, and give a bounded table at a time.

    A large document spans several. One that fails is rejected alone.
    """
    start = size = 0
    for index, length in enumerate(pc.binary_length(documents["text"]).to_pylist()):
        is_large = length > LARGE_DOCUMENT_BYTES
        if start < index and (is_large or size >= CALL_BYTES):
            yield _label(annotator, documents, start, index)
            start, size = index, 0
        size += length
        if is_large:
            yield from _label_large(annotator, documents, index)
            start, size = index + 1, 0
    if start < len(documents):
        yield _label(annotator, documents, start, len(documents))


def _label(annotator: Annotator, documents: pa.Table, start: int, stop: int) -> Labelled:
    started = time.perf_counter()
    failures: dict[int, str] = {}
    tables = _bisect(annotator, documents["text"][start:stop], start, failures)
    rows = pa.concat_tables(tables or [SCHEMA.empty_table()])
    rejects = {index: _reject(documents, index, reason) for index, reason in failures.items()}
    count, seconds = stop - start - len(rejects), time.perf_counter() - started
    return Labelled(_inheriting(rows, documents), rows["record"], rejects, count, seconds)


def _label_large(annotator: Annotator, documents: pa.Table, index: int) -> Iterator[Labelled]:
    """If it fails halfway, it is rejected whole, and none of its rows is given."""
    started, no_rows = time.perf_counter(), SCHEMA.empty_table()
    failures: list[Exception] = []

    def tables() -> Iterator[pa.Table]:
        try:
            yield from annotator.tables(documents["text"][index : index + 1])
        except Exception as error:
            failures.append(error)

    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with TemporaryFile(prefix="dastur-") as file:
        with (
            reporting("write in", gettempdir()),
            pa.ipc.new_stream(file, SCHEMA, options=options) as spool,
        ):
            for rows in tables():
                spool.write_table(rows)
        rejects = {}
        if failures:
            rejects[index] = _reject(documents, index, _blame_document(annotator, failures[0]))
        seconds = time.perf_counter() - started
        yield Labelled(no_rows, no_rows["record"], rejects, 1 - len(rejects), seconds)
        file.seek(0)
        for batch in () if rejects else pa.ipc.open_stream(file):
            rows = _numbered_from(pa.table(batch), index)
            yield Labelled(_inheriting(rows, documents), rows["record"], {}, 0, 0.0)


def _bisect(
    annotator: Annotator, texts: pa.ChunkedArray, offset: int, failures: dict[int, str]
) -> list[pa.Table]:
    """Halving finds the document at fault, and needs less memory if that was what failed."""
    try:
        return [_numbered_from(annotator.annotate(texts), offset)]
    except Exception as error:
        if len(texts) < 2:
            failures[offset] = _blame_document(annotator, error)
            return []
    half = len(texts) // 2
    first = _bisect(annotator, texts[:half], offset, failures)
    return first + _bisect(annotator, texts[half:], offset + half, failures)


def _blame_document(annotator: Annotator, error: Exception) -> str:
    """The reason for a reject. A worker's fault is raised, as a reject is never tried again."""
    message = describe(error)
    if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(message):
        raise MemoryError(message) from None
    if isinstance(error, OSError) or _GPU_FAULT.search(message):
        raise error
    annotator.annotate([HARMLESS_TEXT])
    return f"the model failed on it: {type(error).__name__}: {message}"


def _numbered_from(rows: pa.Table, offset: int) -> pa.Table:
    numbers = pc.add(rows["record"], offset)
    return rows.set_column(SCHEMA.get_field_index("record"), "record", numbers)


def _inheriting(rows: pa.Table, documents: pa.Table) -> pa.Table:
    owners = rows["record"]
    for name in INHERITED:
        rows = rows.set_column(SCHEMA.get_field_index(name), name, documents[name].take(owners))
    return rows


def _reject(documents: pa.Table, index: int, reason: str) -> Reject:
    [document] = documents[index : index + 1].to_pylist()
    return Reject(reason, document["text"].encode(), document["source"], document["record"])
