"""Runs the annotator over a table of documents. Every transform labels through here."""

from __future__ import annotations

import gc
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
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
from dastur.storage.schema import SCHEMA
from dastur.storage.urls import describe

if TYPE_CHECKING:
    from dastur.models.annotator import Annotator

# The annotator is fastest on about this much text a call.
CALL_BYTES = 1 << 20
INHERITED = ("source", "record", "doc_id", "meta")
HARMLESS_TEXT = "این جمله ساده است."

_LOADING = Lock()


@dataclass(frozen=True)
class ModelSpec:
    """The arguments of `dastur.load`, which travel to a worker in place of the weights."""

    model: str | None = None
    device: Device = "auto"
    layers: tuple[str, ...] = LAYERS
    sentences: SentenceMode = "lines"

    def load(self) -> Annotator:
        return dastur.load(
            self.model, device=self.device, layers=self.layers, sentences=self.sentences
        )

    def load_in_worker(self, digest: str | None = None) -> Annotator:
        """One copy for all of a process's threads. `digest` is that of the launcher's model."""
        with _LOADING:
            return _load_once(self, digest)


@lru_cache(maxsize=1)
def _load_once(choice: ModelSpec, digest: str | None) -> Annotator:
    if digest and identify(choice.model).digest != digest:
        raise DasturError(
            "A worker found another model than the run began with. "
            "Give the workers the launcher's version of dastur and of the model."
        )
    # Runners already keep every core busy with a process or thread of its own.
    use_one_thread()
    # Loading makes many lasting objects, which the collector would keep scanning.
    gc.disable()
    try:
        return choice.load()
    finally:
        gc.freeze()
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


def in_calls(documents: pa.Table) -> Iterator[pa.Table]:
    """Slices that each hold enough text for one call."""
    start = size = 0
    for stop, length in enumerate(pc.binary_length(documents["text"]).to_pylist(), 1):
        size += length
        if size >= CALL_BYTES or stop == len(documents):
            yield documents[start:stop]
            start, size = stop, 0


def label(annotator: Annotator, documents: pa.Table) -> Labelled:
    """Annotate a table that has the fields of a Document. One that fails is rejected alone."""
    started = time.perf_counter()
    failures: dict[int, str] = {}
    tables = _bisect(annotator, documents["text"].combine_chunks(), 0, failures)
    rows = pa.concat_tables([SCHEMA.empty_table(), *tables])
    owners = rows["record"]
    for name in INHERITED:
        rows = rows.set_column(SCHEMA.get_field_index(name), name, documents[name].take(owners))
    rejects = {index: _reject(documents, index, reason) for index, reason in failures.items()}
    seconds = time.perf_counter() - started
    return Labelled(rows, owners, rejects, len(documents) - len(rejects), seconds)


def _bisect(
    annotator: Annotator, texts: pa.Array, offset: int, failures: dict[int, str]
) -> list[pa.Table]:
    try:
        rows = annotator.annotate(texts)
    except Exception as error:
        reason = f"the model failed on it: {type(error).__name__}: {describe(error)}"
    else:
        at = SCHEMA.get_field_index("record")
        return [rows.set_column(at, "record", pc.add(rows["record"], offset))]
    if len(texts) > 1:
        half = len(texts) // 2
        first = _bisect(annotator, texts[:half], offset, failures)
        return first + _bisect(annotator, texts[half:], offset + half, failures)
    # If this fails too, the fault is the worker's, and it must not go on to reject everything.
    annotator.annotate([HARMLESS_TEXT])
    failures[offset] = reason
    return []


def _reject(documents: pa.Table, index: int, reason: str) -> Reject:
    [document] = documents[index : index + 1].to_pylist()
    return Reject(reason, document["text"].encode(), document["source"], document["record"])
