"""`Annotate`, for a user's own pipeline."""

import json
import os
from collections.abc import Collection, Iterator
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.utils.shared import Shared
from apache_beam.utils.windowed_value import WindowedValue

from dastur.errors import DasturError
from dastur.models.dictionary import Dictionary, read_dictionary
from dastur.models.labelling import CALL_BYTES, ModelSpec, count_metric, label_in_tables
from dastur.options import LAYERS, Device, SentenceMode, check_layers
from dastur.storage.records import (
    MAX_RECORD_BYTES,
    SAMPLE_CHARS,
    TOO_LARGE,
    RawDocument,
    Reject,
    check_unicode,
)
from dastur.storage.schema import SCHEMA

DOCUMENT = pa.struct(map(SCHEMA.field, RawDocument._fields))
REJECTS = "rejects"
# Rows become dicts a few at a time, so that they are gone before the garbage collector scans them.
ROWS_AT_ONCE = 64


class Annotate(beam.PTransform):
    """Turns strings or `RawDocument`s, bounded or not, into one dict a sentence.

    A dict has the columns of `dastur.SCHEMA`, and its document's timestamp and
    window. All arguments but the last are those of `dastur.load`. A dictionary is read here, so
    the workers need no copy of its file.

    Args:
        rejects: Is given a `Reject` for each document that cannot be annotated. Without it, such
            a document fails the pipeline.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        device: Device = "auto",
        layers: Collection[str] = LAYERS,
        sentences: SentenceMode = "lines",
        dictionary: Dictionary | str | os.PathLike[str] | None = None,
        rejects: beam.PTransform | None = None,
    ) -> None:
        super().__init__()
        location = None if model is None else os.fspath(model)
        if dictionary is not None and not isinstance(dictionary, Dictionary):
            dictionary = read_dictionary(dictionary)
        self._spec = ModelSpec(location, device, check_layers(layers), sentences, dictionary)
        self._rejects = rejects

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        label = beam.ParDo(_Label(self._spec, may_reject=bool(self._rejects)))
        if not self._rejects:  # A runner pays for each step in each bundle, even an empty one.
            return documents | "Label" >> label
        outputs = documents | "Label" >> label.with_outputs(REJECTS, main="sentences")
        outputs[REJECTS] | "Rejects" >> self._rejects
        return outputs.sentences


class _Label(beam.DoFn):
    """Annotates a bundle's documents together, whatever their windows.

    It keeps none for a later bundle: the watermark would pass them, and their rows come too late.
    """

    def __init__(self, spec: ModelSpec, *, may_reject: bool) -> None:
        self._spec, self._may_reject, self._shared = spec, may_reject, Shared()

    def setup(self) -> None:
        self._annotator = self._shared.acquire(self._spec.load)

    def start_bundle(self) -> None:
        self._waiting: list[WindowedValue] = []
        self._bytes = 0

    def process(
        self,
        element: Any,
        timestamp: Any = beam.DoFn.TimestampParam,
        window: Any = beam.DoFn.WindowParam,
        pane: Any = beam.DoFn.PaneInfoParam,
    ) -> Iterator[Any]:
        document = _checked(element)
        windowed = WindowedValue(document, timestamp, (window,), pane)
        if isinstance(document, Reject):
            count_metric("rejects", 1)
            yield self._set_aside(windowed)
            return
        self._waiting.append(windowed)
        self._bytes += 1 + 2 * len(document.text)  # A Persian letter takes two.
        if self._bytes >= CALL_BYTES:
            yield from self.finish_bundle()

    def finish_bundle(self) -> Iterator[Any]:
        waiting = self._waiting
        self.start_bundle()
        documents = pa.Table.from_struct_array(pa.array([x.value for x in waiting], DOCUMENT))
        for labelled in label_in_tables(self._annotator, documents):
            labelled.count()
            batches = labelled.rows.to_batches(ROWS_AT_ONCE)
            rows = (row for batch in batches for row in batch.to_pylist())
            for owner, row in zip(labelled.owners.to_pylist(), rows, strict=True):
                yield waiting[owner].with_value(row)
            for owner, reject in labelled.rejects.items():
                yield self._set_aside(waiting[owner].with_value(reject))

    def _set_aside(self, reject: WindowedValue) -> beam.TaggedOutput:
        if not self._may_reject:
            raise DasturError(
                f"A document was rejected ({reject.value.reason}). To set such documents aside, "
                "give Annotate a transform as `rejects`."
            )
        return beam.TaggedOutput(REJECTS, reject)


def _checked(element: Any) -> RawDocument | Reject:
    document = RawDocument(element) if isinstance(element, str) else element
    if not isinstance(document, RawDocument) or not isinstance(document.text, str):
        raise TypeError(f"Annotate takes strings or RawDocuments of them, not {element!r:.80}.")
    meta = document.meta and {str(x): _as_text(y) for x, y in dict(document.meta).items()}
    checked = check_unicode(document._replace(doc_id=_as_text(document.doc_id), meta=meta))
    if isinstance(checked, RawDocument) and len(document.text.encode()) > MAX_RECORD_BYTES:
        start = document.text[:SAMPLE_CHARS].encode()
        return Reject(TOO_LARGE, start, document.source, document.record)
    return checked


def _as_text(value: object) -> str | None:
    """A schema that fits every pipeline can hold only strings. Lists and truth values are JSON."""
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if value is None else str(value)
