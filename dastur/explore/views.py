"""A dataset as tables that DuckDB can scan.

DuckDB's own Parquet reader decodes all the fields of a word to give one of them. A scan of these
tables is told which columns a query uses, and decodes only those.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.dataset import Dataset

from dastur.explore.selection import Selection
from dastur.explore.words import ENTITY_FIELDS, PLACE, WordColumns
from dastur.storage.dataset.reader import ROW_ID, Reader
from dastur.storage.schema import SCHEMA, WORD

# `sentences` with each row's id.
NUMBERED = "_numbered_sentences"
REJECTS = pa.schema(
    [*map(SCHEMA.field, ("source", "record")), ("reason", pa.string()), ("bytes", pa.binary())]
)
REJECTS_AT_ONCE = 100

# Given the names of some columns and a filter, tables that hold at least those columns and rows.
Scan = Callable[[Sequence[str], pc.Expression | None], Iterator[pa.Table]]


def views_of(reader: Reader) -> dict[str, Dataset]:
    place, meta = [*map(SCHEMA.field, PLACE)], reader.schema.field("meta")
    words = pa.schema([*place, *WORD, ("head_lemma", pa.string()), meta, SCHEMA.field("language")])
    names = [*place, WORD.field("id"), ("name", pa.string()), ("label", pa.string()), meta]
    numbered = reader.schema.append(pa.field(ROW_ID, pa.int64()))
    return {
        "sentences": _View(reader.schema, partial(_sentences, reader)),
        NUMBERED: _View(numbered, partial(_sentences, reader)),
        "words": _View(words, partial(_words, reader, words)),
        "entities": _View(pa.schema(names), partial(_entities, reader)),
        "rejects": _View(REJECTS, partial(_rejects, reader)),
    }


def _sentences(
    reader: Reader, names: Sequence[str], needed: pc.Expression | None
) -> Iterator[pa.Table]:
    return reader.map(lambda table: table, names, ordered=False, needed=needed)


def _words(
    reader: Reader, schema: pa.Schema, names: Sequence[str], _: object
) -> Iterator[pa.Table]:
    def flatten(sentences: pa.Table) -> pa.Table:
        words = WordColumns(sentences)
        return pa.table({name: words[name].cast(schema.field(name).type) for name in names})

    return Selection(reader).map(flatten, names, ordered=False)


def _entities(reader: Reader, names: Sequence[str], _: object) -> Iterator[pa.Table]:
    """A name has the place of its first word."""
    places = [name for name in names if name not in ("name", "label")]

    def flatten(sentences: pa.Table) -> pa.Table:
        words = WordColumns(sentences)
        entities = words.entities
        columns = {name: words[name].filter(entities.firsts) for name in places}
        return pa.table(columns | {"name": entities.names, "label": entities.labels})

    return Selection(reader).map(flatten, [*ENTITY_FIELDS, *places], ordered=False)


def _rejects(reader: Reader, *_: object) -> Iterator[pa.Table]:
    rows = ((r.source, r.record, r.reason, r.content) for r in reader.rejects())
    while some := list(islice(rows, REJECTS_AT_ONCE)):
        yield pa.Table.from_struct_array(pa.array(some, pa.struct(REJECTS)))


class _View(Dataset):
    """DuckDB asks a PyArrow dataset for only its schema and a scanner."""

    def __init__(self, schema: pa.Schema, scan: Scan) -> None:
        self._schema, self._scan = schema, scan

    @property
    def schema(self) -> pa.Schema:
        return self._schema

    def scanner(
        self, columns: Sequence[str] | None = None, filter: pc.Expression | None = None
    ) -> "_Scanner":
        wanted = pa.schema(map(self.schema.field, columns or self.schema.names))
        # An expression does not list its columns. A name that is only in a string does no harm.
        used = {*wanted.names, *re.findall(r"\w+", str(filter))}
        tables = self._scan([name for name in self.schema.names if name in used], filter)
        return _Scanner(wanted, tables, filter)


class _Scanner:
    def __init__(
        self, schema: pa.Schema, tables: Iterator[pa.Table], condition: pc.Expression | None
    ) -> None:
        self._schema, self._tables, self._condition = schema, tables, condition

    def to_reader(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self._schema, self._batches())

    def _batches(self) -> Iterator[pa.RecordBatch]:
        for table in self._tables:
            kept = table if self._condition is None else table.filter(self._condition)
            yield from kept.select(self._schema.names).cast(self._schema).to_batches()
