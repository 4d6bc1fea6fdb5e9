import gzip
import io
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers import (
    UnreadableFile,
    list_ranges,
    read_records,
)
from dastur.storage.records import MAX_RECORD_BYTES, RawDocument, RecordRange, Reject

from .support import BOTH, FIRST, SECOND, parquet


def test_parquet_may_hold_nulls_and_plain_bytes(read):
    records = read("a.parquet", parquet(text=[FIRST.encode(), None, b"\xc7"]))
    assert (records[0], list(records), type(records[2])) == (RawDocument(FIRST), [0, 2], Reject)


def test_an_oversized_parquet_row_is_refused_from_the_footer(read):
    with pytest.raises(UnreadableFile, match="row group 0, rows larger than the limit"):
        read("a.parquet", parquet(text=["a" * (MAX_RECORD_BYTES + 1)]))


def test_row_groups_are_read_apart_with_the_numbers_of_the_whole(save):
    sink = io.BytesIO()
    table = pa.table({"post": [{"text": f"متن {number}"} for number in range(10)]})
    pq.write_table(table, sink, row_group_size=4)
    source, options = save("a.parquet", sink.getvalue()), ReadOptions(text_field="post.text")
    ranges = list_ranges(source, options)
    assert [(start, stop) for start, stop, size in ranges if size] == [(0, 4), (4, 8), (8, 10)]
    for span in [*ranges, RecordRange(3, 9, 0)]:
        expected = [(n, RawDocument(f"متن {n}")) for n in range(span.start, span.stop)]
        assert list(read_records(source, options, span=span)) == expected


def test_a_file_that_must_be_read_from_its_start_has_no_ranges(save, read):
    content = parquet(posts=[[{"text": FIRST}, {"text": SECOND}]])
    assert list_ranges(save("a.parquet", content), ReadOptions(text_field="posts.text")) == []
    packed = gzip.compress(parquet(text=[FIRST, SECOND]))
    assert list_ranges(save("a.parquet.gz", packed), ReadOptions()) == []
    assert read("a.parquet.gz", packed) == BOTH


NANOS = pa.timestamp("ns")
NOON = 1_710_936_000_123_456_789


@pytest.mark.parametrize(
    ("column", "kept"),
    [
        (pa.array([NOON], NANOS), "2024-03-20T12:00:00.123456"),
        (pa.array([NOON // 10**9], pa.timestamp("s", "+03:30")), "2024-03-20T15:30:00+03:30"),
        (pa.array([19802], pa.date32()), "2024-03-20"),
        (pa.array([1001], pa.time64("ns")), "00:00:00.000001"),
        (pa.array([None], NANOS), None),
        (pa.array([float("nan")]), None),
        (
            pa.array([[{"a": NOON}]], pa.list_(pa.struct({"a": NANOS}))),
            '[{"a": "2024-03-20T12:00:00.123456"}]',
        ),
        (
            pa.array([{"a": NOON}], pa.map_(pa.string(), NANOS)),
            '{"a": "2024-03-20T12:00:00.123456"}',
        ),
    ],
)
def test_a_kept_time_is_iso_8601(read, column, kept):
    [record] = read("a.parquet", parquet(text=[FIRST], at=column), keep=("at",)).values()
    assert record.meta == {"at": kept}


def test_sparks_timestamps_reach_the_end_of_the_calendar(read):
    sink, table = io.BytesIO(), pa.table({"text": [FIRST], "at": [datetime(9999, 12, 31)]})
    pq.write_table(table, sink, use_deprecated_int96_timestamps=True)
    assert read("a.parquet", sink.getvalue(), keep=("at",))[0].meta == {"at": "9999-12-31T00:00:00"}
