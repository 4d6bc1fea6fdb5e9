"""Laying split and labelled words out as the rows of a dataset."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dastur.storage.schema import SCHEMA, WORD
from dastur.text.arrays import Floats, lengths_of, places, previous, slices
from dastur.text.segmentation.splitter import Segmentation
from dastur.text.syntax.roles import NO_ROLE
from dastur.text.words import Column

_WORD_TYPES, _SENTENCE_TYPES = ({field.name: field.type for field in x} for x in (WORD, SCHEMA))
# The empty fields of one type share an array.
_nulls = lru_cache(16)(pa.nulls)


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
    filled = lengths_of(offsets) > 0
    ends[filled] = split.ends[offsets[1:][filled] - 1]
    documents = split.documents.searchsorted(starts, "right") - 1
    numbers = np.arange(len(starts)) - documents.searchsorted(documents)
    gaps = np.maximum(previous(ends), split.documents[documents])
    spaces = slices(split.text, gaps, starts)
    if spaces:
        spaces[0] = origin.space + spaces[0]
    columns = {
        "record": documents + origin.record,
        "sentence": (numbers + origin.sentence).astype(np.int32),
        "doc_start": starts - split.documents[documents] + origin.character,
        "text": slices(split.text, starts, ends),
        "words": pa.ListArray.from_arrays(
            offsets.astype(np.int32), _words(split, layers, confidence)
        ),
        "language": languages,
        "space_before": spaces,
    }
    return pa.Table.from_arrays(_arrays(columns, _SENTENCE_TYPES, len(starts)), schema=SCHEMA)


def _words(
    split: Segmentation, layers: Mapping[str, Column], confidence: Floats | None
) -> pa.StructArray:
    offsets = split.forms.offsets
    origins = split.sentence_starts.repeat(lengths_of(offsets))
    fields: dict[str, object] = {
        "id": (places(offsets) + 1).astype(np.int32),
        "start_char": (split.starts - origins).astype(np.int32),
        "end_char": (split.ends - origins).astype(np.int32),
        "form": split.forms.column,
        "clitic": split.clitics,
        "confidence": confidence,
        **layers,
    }
    for layer in {"role", "phrase_role"} & layers.keys():
        fields[layer] = layers[layer].map(lambda role: None if role == NO_ROLE else role)
    arrays = _arrays(fields, _WORD_TYPES, len(split.forms))
    return pa.StructArray.from_arrays(arrays, type=WORD)


def _arrays(
    values: Mapping[str, object], types: Mapping[str, pa.DataType], length: int
) -> list[pa.Array]:
    return [_array(values.get(name), kind, length) for name, kind in types.items()]


def _array(values: object, kind: pa.DataType, length: int) -> pa.Array:
    if values is None:
        return _nulls(length, kind)
    if isinstance(values, Column):
        return values.to_arrow(kind)
    return values if isinstance(values, pa.Array) else pa.array(values, kind, from_pandas=True)
