"""Laying split and labelled words out as Arrow rows, one for each sentence or for each document."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dastur.models.annotator.documents import documents_of
from dastur.models.annotator.words import SharedTable
from dastur.storage.schema import SCHEMA, WORD
from dastur.text.arrays import Floats, Ints, lengths_of, places, previous, slices
from dastur.text.segmentation.assembly import Segmentation
from dastur.text.syntax.roles import NO_ROLE
from dastur.text.words import Column

_WORD_TYPES, _SENTENCE_TYPES = ({field.name: field.type for field in x} for x in (WORD, SCHEMA))
# The empty fields of one type share an array.
_nulls = lru_cache(16)(pa.nulls)

_OFFSETS = [pa.field("doc_start", pa.int64()), pa.field("doc_end", pa.int64())]
_WORD = pa.struct([*WORD, pa.field("sentence", pa.int32()), *_OFFSETS])
_SENTENCE = pa.struct([("text", pa.string()), ("language", pa.string()), *_OFFSETS])
_NAME = pa.struct([("text", pa.string()), ("label", pa.string()), *_OFFSETS])

# There is no `text`, as the frame has it already and would refuse a second one.
DOCUMENT_SCHEMA = pa.schema(
    [
        ("norm", pa.string()),
        ("entities", pa.list_(_NAME)),
        ("sentences", pa.list_(_SENTENCE)),
        ("words", pa.list_(_WORD)),
    ]
)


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


def document_table(texts: Sequence[str], rows: SharedTable) -> pa.Table:
    """Given the rows of all the texts' sentences. The words' fields are shared, and not copied."""
    table, words, counts = rows.table, rows.lists.flatten(), np.diff(rows.offsets)
    origins = table["doc_start"].to_numpy().repeat(counts)
    starts, ends = (origins + words.field(name).to_numpy() for name in ("start_char", "end_char"))
    numbers = table["sentence"].to_numpy().repeat(counts)
    offsets = np.array(rows.offsets)
    sentences = [rows.sentences["text"], rows.sentences["language"]]
    sentences += [starts[offsets[:-1]], ends[offsets[1:] - 1]]
    bounds = rows.bounds(len(texts))

    def names(text: str, first: int, stop: int) -> list[tuple[str, str, int, int]]:
        spans = ((label, starts[a], ends[b - 1]) for a, b, label in rows.names(first, stop))
        return [(text[start:end], label, start, end) for label, start, end in spans]

    has_names = "entities" in rows.layers
    columns = [
        [document.norm for document in documents_of(texts, rows)],
        [*map(names, texts, bounds, bounds[1:])] if has_names else [None] * len(texts),
        _lists(bounds, sentences, _SENTENCE),
        _lists(offsets[bounds], [*words.flatten(), numbers, starts, ends], _WORD),
    ]
    return pa.Table.from_arrays(columns, schema=DOCUMENT_SCHEMA)


def _lists(offsets: Ints | Sequence[int], fields: Sequence[Any], kind: pa.StructType) -> pa.Array:
    arrays = [
        values if isinstance(values, pa.Array) else pa.array(values, kind.field(place).type)
        for place, values in enumerate(fields)
    ]
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(arrays, type=kind))
