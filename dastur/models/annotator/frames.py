"""One row for each document, to stand beside the texts in a data frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from dastur.models.annotator.documents import documents_of
from dastur.models.annotator.words import SharedTable
from dastur.storage.schema import WORD
from dastur.text.arrays import Ints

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
