"""The counts behind `dastur stats`."""

from collections.abc import Iterator
from os import PathLike

from dastur.explore.query import query
from dastur.storage.dataset.reader import Reader


def word_counts(
    location: str | PathLike[str],
) -> Iterator[tuple[str, str | None, bool | None, int]]:
    """How often each norm occurs with each xpos, with and without ezafe."""
    sql = "select norm, xpos, ezafe, count(*) from words group by all order by all"
    with query(Reader(location), sql) as rows:
        for batch in rows:
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
