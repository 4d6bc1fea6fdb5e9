"""Which documents an export gives: the newest copy of each id, or what has changed since a time."""

import hashlib
from typing import Literal

import pyarrow as pa

from dastur.errors import DasturError
from dastur.explore.query import query, rows_where
from dastur.storage.dataset.reader import Reader
from dastur.storage.dataset.removal import removed_since

Ids = Literal["own", "latest", "place"]

LONGEST_ID_BYTES = 512

_PLACE = "concat(source, '#', record)"
_DIGEST = f"left(sha256({_PLACE}), 32)"
_OWN = f"coalesce(nullif(doc_id, ''), {_DIGEST})"
_DOCUMENTS = "(select distinct source, record, doc_id from sentences)"


def index_id(source: str | None, record: int, doc_id: str | None, ids: Ids) -> str:
    """A document with no id of its own gets one that is made of its source and record."""
    if doc_id and ids != "place":
        return doc_id
    return hashlib.sha256(f"{source or ''}#{record}".encode()).hexdigest()[:32]


def changed_sources(reader: Reader, since: str) -> list[str]:
    """Those whose rows were committed after that time, whenever their run began."""
    if not reader.dataset:
        raise DasturError(f"--since needs a dataset, and {reader.name} is only Parquet files.")
    return [name for name, entry in reader.manifest.sources.items() if entry.changed > since]


def for_index(reader: Reader, ids: Ids, since: str | None) -> tuple[Reader, set[str]]:
    """The rows to index, and with `since` the ids whose documents may have changed or gone."""
    whole, key = reader.whole, _DIGEST if ids == "place" else _OWN
    if ids != "place":
        _check_ids(reader, may_repeat=ids == "latest")
    if ids == "latest":
        held = whole.manifest.sources
        sources = {"source": [*held], "first_read": [entry.read for entry in held.values()]}
        newest = f"""
            {_PLACE} in (
                select arg_max({_PLACE}, (first_read, source, record))
                from {_DOCUMENTS} left join sources using (source) group by {key}
            )
        """
        reader = reader.only(rows_where(whole, newest, sources=_table(sources)))
    if not since:
        return reader, set()
    changed = whole.of_sources(changed_sources(whole, since))
    assert whole.dataset
    sql = f"select {key} as id from {_DOCUMENTS} union select {key} from removed"
    with query(changed, sql, removed=removed_since(whole.dataset, since)) as rows:
        touched = rows.read_all()
    # When the newest copy of an id goes, an older one in another source takes its place.
    reader = reader.only(rows_where(whole, f"{key} in (from touched)", touched=touched))
    return reader, {x for x in touched["id"].to_pylist() if len(x.encode()) <= LONGEST_ID_BYTES}


def _table(columns: dict[str, list[str]]) -> pa.Table:
    return pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string())))


def _check_ids(reader: Reader, *, may_repeat: bool) -> None:
    """An index keeps only the last of the documents that share an id."""
    sql = f"""
        select doc_id, count(*) as documents, strlen(doc_id) > {LONGEST_ID_BYTES} as is_long
        from {_DOCUMENTS} where doc_id <> '' group by doc_id
        having is_long or documents > 1 and not {may_repeat} limit 1
    """
    with query(reader, sql) as rows:
        faults = rows.read_all().to_pylist()
    for doc_id, documents, is_long in map(dict.values, faults):
        why = "is long" if is_long else f"is that of {documents} documents"
        raise DasturError(
            f"The id {doc_id[:60]!r} {why}, "
            "so an index would lose some. Add --ids place to name each document by its source and "
            f"record{'' if is_long else ', or --ids latest to keep only the newest of each id'}."
        )
