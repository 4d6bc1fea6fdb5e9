"""`Annotate`, for a user's own pipeline."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import apache_beam as beam
import pyarrow as pa
from apache_beam.ml.inference.base import ModelHandler, RunInference
from apache_beam.utils.timestamp import Timestamp
from apache_beam.utils.windowed_value import PaneInfo, WindowedValue

from dastur.errors import DasturError
from dastur.options import LAYERS, Device, SentenceMode, check_layers
from dastur.storage.records import (
    MAX_RECORD_BYTES,
    SAMPLE_CHARS,
    TOO_LARGE,
    Document,
    Reject,
    check_unicode,
)
from dastur.storage.schema import SCHEMA
from dastur.transforms import metrics
from dastur.transforms.labelling import CALL_BYTES, INHERITED, ModelSpec, label

if TYPE_CHECKING:
    from dastur.models.annotator import Annotator

Row = dict[str, Any]
DOCUMENTS = pa.schema([SCHEMA.field(name) for name in ("text", *INHERITED)])
REJECTS = "rejects"


class Annotate(beam.PTransform):
    """Turns strings or `Document`s, bounded or not, into one dict a sentence.

    A dict has the columns of `dastur.storage.schema.SCHEMA`, and its document's timestamp and
    window. The first four arguments are those of `dastur.load`.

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
        rejects: beam.PTransform | None = None,
    ) -> None:
        super().__init__()
        location = None if model is None else os.fspath(model)
        self._choice = ModelSpec(location, device, check_layers(layers), sentences)
        self._rejects = rejects

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        outputs = (
            documents
            | "Stamp" >> beam.Map(_stamp)
            | RunInference(_Handler(self._choice))
            | "Unstamp" >> beam.FlatMap(_unstamp).with_outputs(REJECTS, main="sentences")
        )
        outputs[REJECTS] | "Rejects" >> (self._rejects or beam.Map(_refuse))
        return outputs.sentences


class _Stamped(NamedTuple):
    """Batching forgets each element's timestamp and pane, so they travel with it."""

    value: Any
    timestamp: Timestamp
    pane: PaneInfo


class _Handler(ModelHandler):
    def __init__(self, choice: ModelSpec) -> None:
        super().__init__()
        self._choice = choice

    def load_model(self) -> Annotator:
        return self._choice.load()

    def batch_elements_kwargs(self) -> dict[str, Any]:
        sizes = {"min_batch_size": CALL_BYTES, "max_batch_size": CALL_BYTES}
        return sizes | {"element_size_fn": _weight}

    def get_num_bytes(self, batch: Sequence[_Stamped]) -> int:
        return sum(map(_weight, batch))

    def get_metrics_namespace(self) -> str:
        return metrics.NAMESPACE

    def run_inference(
        self,
        batch: Sequence[_Stamped],
        model: Annotator,
        inference_args: dict[str, Any] | None = None,
    ) -> Iterable[_Stamped]:
        """Each document's rows, or its reject."""
        sound = [item for item in batch if isinstance(item.value, Document)]
        refused = [item for item in batch if isinstance(item.value, Reject)]
        labelled = label(model, pa.Table.from_pylist([i.value._asdict() for i in sound], DOCUMENTS))
        metrics.count_call(labelled)
        metrics.count("rejects", len(refused))
        results: list[list[Row | Reject]] = [[] for _ in sound]
        for owner, row in zip(labelled.owners.to_pylist(), labelled.rows.to_pylist(), strict=True):
            results[owner].append(row)
        for owner, reject in labelled.rejects.items():
            results[owner].append(reject)
        return [
            *(item._replace(value=rows) for item, rows in zip(sound, results, strict=True)),
            *(item._replace(value=[item.value]) for item in refused),
        ]


def _stamp(
    element: Any, timestamp: Any = beam.DoFn.TimestampParam, pane: Any = beam.DoFn.PaneInfoParam
) -> Any:
    document = Document(element) if isinstance(element, str) else element
    if not isinstance(document, Document) or not isinstance(document.text, str):
        raise TypeError(f"Annotate takes strings or Documents of strings, not {element!r:.80}.")
    checked = check_unicode(document)
    if isinstance(checked, Document) and len(document.text.encode()) > MAX_RECORD_BYTES:
        start = document.text[:SAMPLE_CHARS].encode()
        checked = Reject(TOO_LARGE, start, document.source, document.record)
    return _Stamped(checked, timestamp, pane)


def _weight(item: _Stamped) -> int:
    """About its bytes: a Persian letter takes two."""
    return 1 + 2 * len(item.value.text if isinstance(item.value, Document) else item.value.content)


def _unstamp(item: Any, window: Any = beam.DoFn.WindowParam) -> Iterator[Any]:
    for result in item.value:
        placed = WindowedValue(result, item.timestamp, (window,), item.pane)
        yield beam.TaggedOutput(REJECTS, placed) if isinstance(result, Reject) else placed


def _refuse(reject: Reject) -> None:
    raise DasturError(
        f"A document was rejected ({reject.reason}). To set such documents aside, "
        "give Annotate a transform as `rejects`."
    )
