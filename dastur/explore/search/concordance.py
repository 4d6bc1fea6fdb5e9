"""The matches of a pattern, each with the text on either side, or counted."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError
from dastur.explore.search.patterns import Pattern
from dastur.explore.words import PLACE, Frequencies, Selection, WordColumns
from dastur.storage.schema import SCHEMA
from dastur.text.arrays import Ints, offsets_of, spans

ROWS_AT_ONCE = 10_000


def concordance(
    selection: Selection,
    pattern: Pattern,
    *,
    context: int,
    limit: int | None = None,
    shown: Sequence[str] = (),
) -> pa.RecordBatchReader:
    """Matches in document order, each with up to `context` words of its sentence on each side.

    The kept fields that are `shown` come before the id of the first word.
    """
    meta = selection.reader.schema.field("meta").type
    is_map = pa.types.is_map(meta)
    kept = {x for footer in selection.reader.footers for x in footer.options.get("keep", shown)}
    for name in shown:
        if name not in (names := sorted(kept) if is_map else meta.names):
            fields = f"It keeps {', '.join(names)}" if names else "Annotate with --keep"
            raise DasturError(f"{selection.reader.name} has no kept field {name!r}. {fields}.")
    extra = [(name, meta.item_type if is_map else meta.field(name).type) for name in shown]
    sides = [(side, pa.string()) for side in ("before", "match", "after")]
    schema = pa.schema([*map(SCHEMA.field, PLACE), *extra, ("id", pa.int32()), *sides])
    columns = [*PLACE, *["meta"] * bool(shown), "text", "start_char", "end_char", *pattern.columns]
    tables = selection.map(partial(_lines, pattern, context, shown, schema), columns)
    return pa.RecordBatchReader.from_batches(schema, _up_to(limit, tables))


def frequencies(
    selection: Selection, pattern: Pattern, *, field: str, limit: int | None = None
) -> pa.RecordBatchReader:
    """The matches, told apart by one field of their words, with the commonest first."""
    selection.require([field])
    counts = Frequencies()
    spelt = partial(_spelt_matches, pattern, field)
    for matches in selection.map(spelt, [field, *pattern.columns], ordered=False):
        counts.add(matches)
    ranked = counts.commonest_first().rename_columns({"value": "match"})
    return ranked[:limit].to_reader(ROWS_AT_ONCE)


def _up_to(limit: int | None, tables: Iterator[pa.Table]) -> Iterator[pa.RecordBatch]:
    for table in tables:
        yield from table[:limit].to_batches(ROWS_AT_ONCE)
        if limit is not None and (limit := limit - len(table)) <= 0:
            return


def _spelt_matches(pattern: Pattern, field: str, sentences: pa.Table) -> pa.Array:
    """A word that has no value, as the first part of a compound verb has no lexeme, is left out."""
    words = WordColumns(sentences)
    firsts, stops = pattern.matches(words)
    values = words[field].take(spans(firsts, stops - firsts)).cast(pa.string())
    bounds = offsets_of(values.is_valid().to_numpy(False))[offsets_of(stops - firsts)]
    return pc.binary_join(pa.ListArray.from_arrays(bounds, values.drop_null()), " ")


def _lines(
    pattern: Pattern, context: int, shown: Sequence[str], schema: pa.Schema, sentences: pa.Table
) -> pa.Table:
    words = WordColumns(sentences)
    firsts, stops = pattern.matches(words)
    if not len(firsts):
        return schema.empty_table()
    rows = np.searchsorted(words.offsets, firsts, "right") - 1
    low, high = words.offsets[rows], words.offsets[rows + 1]
    context = min(context, len(words))
    starts, ends = words["start_char"].to_numpy(), words["end_char"].to_numpy()
    cuts = (
        starts[np.maximum(firsts - context, low)],
        starts[firsts],
        ends[stops - 1],
        ends[np.minimum(stops + context, high) - 1],
    )
    hit, places = np.unique(rows, return_inverse=True)
    sides = _slices(sentences["text"].combine_chunks().take(hit), places, cuts)
    place = sentences.select(PLACE).take(rows).columns
    kept = (_kept(sentences["meta"].take(rows), name) for name in shown)
    return pa.table([*place, *kept, firsts - low + 1, *sides], schema=schema)


def _kept(meta: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    is_map = pa.types.is_map(meta.type)
    return pc.map_lookup(meta, name, "first") if is_map else pc.struct_field(meta, [name])


def _slices(texts: pa.Array, rows: Ints, cuts: tuple[Ints, ...]) -> Iterator[pa.Array]:
    """The rows' text between each two cuts, which count code points. Arrow has no such kernel."""
    content = np.frombuffer(texts.buffers()[2], np.uint8)
    # In UTF-8, the bytes that go on with a character are 10xxxxxx.
    characters = np.append(np.flatnonzero(content & 0xC0 != 0x80), len(content))
    origins = offsets_of(pc.utf8_length(texts).to_numpy())[rows]
    for start, stop in pairwise(characters[origins + at] for at in cuts):
        cut = pa.LargeListViewArray.from_arrays(start, stop - start, content).flatten().to_numpy()
        offsets = pa.py_buffer(offsets_of(stop - start))
        strings = pa.LargeStringArray.from_buffers(len(rows), offsets, pa.py_buffer(cut))
        yield pc.utf8_trim_whitespace(strings).cast(pa.string())
