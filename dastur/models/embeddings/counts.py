"""How often words occur, alone and near each other.

A vocabulary is a table of `word` and `count`, most frequent first. The counts of pairs are the
upper half of a symmetric sparse matrix.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array, csr_array

from dastur.errors import DasturError
from dastur.text.arrays import offsets_of

COUNTS = pa.schema([("word", pa.string()), ("count", pa.int64())])
PAIRS = pa.schema([("row", pa.int32()), ("column", pa.int32()), ("count", pa.float32())])


def count_words(sentences: pa.Array | pa.ChunkedArray) -> pa.Table:
    """How often each word occurs in these lists of words."""
    return pa.table(pc.value_counts(pc.list_flatten(sentences)).flatten(), schema=COUNTS)


def vocabulary_of(counts: Iterable[pa.Table], min_count: int) -> pa.Table:
    """Add up the counts of a corpus's pieces, and keep the words that are common enough."""
    total, waiting = COUNTS.empty_table(), COUNTS.empty_table()
    for piece in counts:
        waiting = pa.concat_tables([waiting, piece])
        if len(waiting) > len(total):
            total, waiting = _added(total, waiting), COUNTS.empty_table()
    total = _added(total, waiting)
    kept = total.filter(pc.field("count") >= min_count)
    if len(kept) < 2:
        words = pc.sum(total["count"], min_count=0).as_py()
        raise DasturError(
            f"There is too little text to learn vectors from: in its {words:,} words, fewer than "
            f"two different ones reach --min-count {min_count}. Add text, or lower --min-count."
        )
    return kept.sort_by([("count", "descending"), ("word", "ascending")])


def _added(*counts: pa.Table) -> pa.Table:
    sums = pa.concat_tables(counts).group_by("word").aggregate([("count", "sum")])
    return pa.table([sums["word"], sums["count_sum"]], schema=COUNTS)


def count_pairs(sentences: pa.Array, vocabulary: pa.Table, window: int) -> coo_array:
    """Two words at distance d in one sentence count 1/d. As in GloVe, rare words take no room."""
    ranks = pc.index_in(pc.list_flatten(sentences), vocabulary["word"])
    owners = pc.list_parent_indices(sentences).filter(ranks.is_valid()).to_numpy()
    words = ranks.drop_null().to_numpy()
    total = csr_array((len(vocabulary), len(vocabulary)), dtype=np.float32)
    for distance in range(1, window + 1):
        together = owners[:-distance] == owners[distance:]
        left, right = words[:-distance][together], words[distance:][together]
        cells = np.minimum(left, right), np.maximum(left, right)
        # Whole numbers add up exactly, where small fractions would stop adding to a large sum.
        counts = csr_array((np.ones(len(left), np.int32), cells), total.shape)
        total += counts.astype(np.float32) / distance
    return total.tocoo()


def in_shards(pairs: coo_array, shards: int) -> Iterator[pa.RecordBatch]:
    """A pair always falls in the same shard, and each shard has some of every word's pairs."""
    shard_of = (pairs.row + pairs.col) % shards
    order = np.argsort(shard_of, kind="stable")
    for start, stop in pairwise(offsets_of(np.bincount(shard_of, minlength=shards))):
        cells = order[start:stop]
        yield pa.record_batch([pairs.row[cells], pairs.col[cells], pairs.data[cells]], PAIRS)


def add_up(batches: Iterable[pa.RecordBatch], words: int) -> coo_array:
    total = csr_array((words, words), dtype=np.float32)
    for batch in batches:
        rows, columns, counts = (column.to_numpy() for column in batch.columns)
        total += csr_array((counts, (rows, columns)), total.shape)
    return total.tocoo()
