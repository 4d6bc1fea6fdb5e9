"""Laying split and labelled words out as the rows of a dataset."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from dastur.storage.schema import SCHEMA, WORD
from dastur.text.arrays import Floats, owners, places
from dastur.text.segmentation.splitter import Segmentation
from dastur.text.syntax.roles import NO_ROLE
from dastur.text.words import Column


def sentence_table(
    split: Segmentation, layers: Mapping[str, Column], confidence: Floats | None, first_record: int
) -> pa.Table:
    offsets, starts = split.forms.offsets, split.sentence_starts
    ends = starts.copy()
    filled = np.diff(offsets) > 0
    ends[filled] = split.ends[offsets[1:][filled] - 1]
    documents = np.searchsorted(split.documents, starts, "right") - 1
    columns = {
        "record": documents + first_record,
        "sentence": np.arange(len(starts)) - np.searchsorted(documents, documents),
        "doc_start": starts - split.documents[documents],
        "text": [split.text[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)],
        "words": pa.ListArray.from_arrays(
            offsets.astype(np.int32), _words(split, layers, confidence)
        ),
    }
    return pa.table([_array(columns.get(f.name), f.type, len(starts)) for f in SCHEMA], SCHEMA)


def _words(
    split: Segmentation, layers: Mapping[str, Column], confidence: Floats | None
) -> pa.StructArray:
    offsets = split.forms.offsets
    origins = split.sentence_starts[owners(offsets)]
    fields: dict[str, object] = {
        "id": places(offsets) + 1,
        "start_char": split.starts - origins,
        "end_char": split.ends - origins,
        "form": split.forms.column,
        "clitic": split.clitics,
        "confidence": confidence,
        **layers,
    }
    for layer in {"role", "phrase_role"} & layers.keys():
        fields[layer] = layers[layer].map(lambda role: None if role == NO_ROLE else role)
    arrays = [_array(fields.get(field.name), field.type, len(split.forms)) for field in WORD]
    return pa.StructArray.from_arrays(arrays, fields=list(WORD))


def _array(values: object, kind: pa.DataType, length: int) -> pa.Array:
    if values is None:
        return pa.nulls(length, kind)
    return values.to_arrow(kind) if isinstance(values, Column) else pa.array(values, kind)
