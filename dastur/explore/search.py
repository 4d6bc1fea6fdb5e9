"""A concordance: each match of a pattern, with the text on either side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa

from dastur.explore.patterns import Step, parse_pattern
from dastur.explore.words import PLACE, WordColumns, stored_names
from dastur.options import LAYER_COLUMNS, LAYERS
from dastur.storage.dataset.reader import Reader
from dastur.storage.schema import SCHEMA
from dastur.text.arrays import Ints

CONCORDANCE = pa.schema(
    [
        *map(SCHEMA.field, PLACE),
        ("id", pa.int32()),
        *((side, pa.string()) for side in ("before", "match", "after")),
    ]
)


def search(
    reader: Reader, pattern: str, *, context: int, limit: int | None = None
) -> pa.RecordBatchReader:
    """Matches in document order, each with up to `context` words of its sentence on each side."""
    steps = parse_pattern(pattern)
    _check_layers(reader, steps)
    tested = [condition.column for step in steps for condition in step.conditions]
    names = stored_names([*PLACE, "text", "start_char", "end_char", *tested])
    tables = reader.map(partial(_concordance, steps=steps, context=context), names)
    return pa.RecordBatchReader.from_batches(CONCORDANCE, _up_to(limit, tables))


def _check_layers(reader: Reader, steps: Sequence[Step]) -> None:
    """A condition on a layer that is not there would look like one that nothing meets."""
    asked = stored_names(
        c.column for step in steps if not step.any_will_do for c in step.conditions
    )
    for layer in sorted(set(LAYERS) - set(reader.footer.layers)):
        if asked.intersection(LAYER_COLUMNS[layer]):
            reader.require(layer)


def _up_to(limit: int | None, tables: Iterator[pa.Table]) -> Iterator[pa.RecordBatch]:
    for table in tables:
        yield from table[:limit].to_batches()
        if limit is not None and (limit := limit - len(table)) <= 0:
            return


def _concordance(sentences: pa.Table, steps: Sequence[Step], context: int) -> pa.Table:
    words = WordColumns(sentences)
    firsts, stops = _matches(words, steps)
    rows = words.owners[firsts]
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
    distinct = sentences["text"].take(hit).to_pylist()
    texts = [distinct[place] for place in places.tolist()]
    sides = (
        [text[a:b].strip() for text, a, b in zip(texts, left.tolist(), right.tolist(), strict=True)]
        for left, right in pairwise(cuts)
    )
    place = sentences.select(PLACE).take(rows).columns
    return pa.table([*place, firsts - low + 1, *sides], schema=CONCORDANCE)


def _matches(words: WordColumns, steps: Sequence[Step]) -> tuple[Ints, Ints]:
    """Each match's first word and the one after its last, found a step at a time for them all."""
    sentence_ends = words.offsets[words.owners + 1]
    every = np.arange(len(words))
    reached = defaultdict(list, {0: [np.stack([every, every])]})
    for step in steps:
        firsts, nexts = np.hstack(reached[step.start])
        going = (nexts < sentence_ends[firsts]) & step.fits(words).take(nexts, mode="clip")
        reached[step.stop].append(np.stack([firsts[going], nexts[going] + 1]))
    firsts, stops = np.hstack(reached[max(reached)])
    return np.divmod(np.unique(firsts * (len(words) + 1) + stops), len(words) + 1)
