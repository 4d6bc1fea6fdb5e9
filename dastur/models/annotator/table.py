"""Laying split and labelled words out as the rows of a dataset."""

from collections.abc import Mapping
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dastur.storage.schema import SCHEMA, WORD
from dastur.text.arrays import Floats, owners, places, previous
from dastur.text.segmentation.splitter import Segmentation
from dastur.text.syntax.roles import NO_ROLE
from dastur.text.words import Column

_WORD_FIELDS = list(WORD)
_SENTENCE_FIELDS = list(SCHEMA)


class Origin(NamedTuple):
    """Where the first document starts among all the texts. It may be a section of one.

    `space` is what followed the last sentence of the sections before.
    """

    record: int
    sentence: int = 0
    character: int = 0
    space: str = ""


def sentence_table(
    split: Segmentation,
    languages: Column,
    layers: Mapping[str, Column],
    confidence: Floats | None,
    origin: Origin,
) -> pa.Table:
    """A confidence of NaN is stored as null."""
    offsets, starts = split.forms.offsets, split.sentence_starts
    ends = starts.copy()
    filled = np.diff(offsets) > 0
    ends[filled] = split.ends[offsets[1:][filled] - 1]
    documents = np.searchsorted(split.documents, starts, "right") - 1
    numbers = np.arange(len(starts)) - np.searchsorted(documents, documents)
    gaps = np.maximum(previous(ends), split.documents[documents])
    spaces = [split.text[a:b] for a, b in zip(gaps.tolist(), starts.tolist(), strict=True)]
    if spaces:
        spaces[0] = origin.space + spaces[0]
    columns = {
        "record": documents + origin.record,
        "sentence": numbers + origin.sentence,
        "doc_start": starts - split.documents[documents] + origin.character,
        "text": [split.text[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)],
        "words": pa.ListArray.from_arrays(
            offsets.astype(np.int32), _words(split, layers, confidence)
        ),
        "language": languages,
        "space_before": spaces,
    }
    return pa.Table.from_arrays(_arrays(columns, _SENTENCE_FIELDS, len(starts)), schema=SCHEMA)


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
    arrays = _arrays(fields, _WORD_FIELDS, len(split.forms))
    return pa.StructArray.from_arrays(arrays, fields=_WORD_FIELDS)


def _arrays(values: Mapping[str, object], fields: list[pa.Field], length: int) -> list[pa.Array]:
    """The empty fields of one type share an array."""
    nulls = cache(partial(pa.nulls, length))
    return [
        nulls(field.type) if (own := values.get(field.name)) is None else _array(own, field.type)
        for field in fields
    ]


def _array(values: object, kind: pa.DataType) -> pa.Array:
    if isinstance(values, Column):
        return values.to_arrow(kind)
    return values if isinstance(values, pa.Array) else pa.array(values, kind, from_pandas=True)
