"""SQL over a dataset, on DuckDB."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from os import PathLike
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import TypeVar

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from pyarrow.dataset import Dataset

from dastur.errors import DasturError
from dastur.explore.words import ENTITY_FIELDS, PLACE, Selection, WordColumns
from dastur.storage.dataset.reader import ROW_ID, Reader
from dastur.storage.schema import SCHEMA, WORD
from dastur.text.arrays import Ints

ROWS_AT_ONCE = 10_000
# Past this, sorts, joins and groups spill to disk.
MEGABYTES_A_THREAD = 300
# `sentences` with each row's id.
NUMBERED = "_numbered_sentences"
REJECTS = pa.schema(
    [*map(SCHEMA.field, ("source", "record")), ("reason", pa.string()), ("bytes", pa.binary())]
)
REJECTS_AT_ONCE = 100

# Given the names of some columns and a filter, tables that hold at least those columns and rows.
ScanColumns = Callable[[Sequence[str], pc.Expression | None], Iterator[pa.Table]]
T = TypeVar("T")


@contextmanager
def query(reader: Reader, sql: str, **tables: pa.Table) -> Iterator[pa.RecordBatchReader]:
    """The rows of the last statement, which may use the dataset's views and these tables."""
    with TemporaryDirectory(prefix="dastur-") as spill, _connect(spill) as connection:
        connection.execute("set TimeZone = 'UTC'")
        for name, view in (_views(reader) | tables).items():
            connection.register(name, view)
        rows = _wait_for(partial(_start, connection, sql), connection)
        batches = iter(partial(_wait_for, partial(next, rows, None), connection), None)
        yield pa.RecordBatchReader.from_batches(rows.schema, batches)


def rows_where(reader: Reader, condition: str, **tables: pa.Table) -> Ints:
    """The ids of the sentences that meet a condition in SQL, for `Reader.only`."""
    try:
        duckdb.SQLExpression(condition)  # It must not close our brackets, or be a statement.
    except (duckdb.Error, TypeError) as error:
        raise DasturError(f"--where takes one condition. {_in_one_line(str(error))}") from None
    meta = reader.schema.field("meta").type
    for name in meta.names if pa.types.is_struct(meta) else ():
        # DuckDB tells a scan of a filter on meta."date", but not of the same on meta['date'].
        quoted = name.replace('"', '""')
        condition = condition.replace(f"meta['{name}']", f'meta."{quoted}"')
    sql = f"select {ROW_ID} from {NUMBERED} as sentences where (\n{condition}\n)"
    with query(reader, sql, **tables) as rows:
        return rows.read_all()[ROW_ID].to_numpy()


def _connect(spill: str) -> DuckDBPyConnection:
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": spill,
            "threads": pa.cpu_count(),
            "memory_limit": f"{MEGABYTES_A_THREAD * max(pa.cpu_count(), 2)}MB",
        }
    )


def _start(connection: DuckDBPyConnection, sql: str) -> pa.RecordBatchReader:
    if re.search(r"[\ud800-\udfff]", sql):  # How Python passes on bytes that do not decode.
        raise DasturError("The query is not UTF-8. Check your terminal's encoding.")
    if not (statements := connection.extract_statements(sql)):
        raise DasturError("The query is empty. Try: select * from words limit 10")
    if any(statement.type == duckdb.StatementType.LOAD for statement in statements):
        raise DasturError("A query cannot install or load extensions. Use DuckDB itself for that.")
    result = connection.sql(sql)
    return pa.table({}).to_reader() if result is None else result.to_arrow_reader(ROWS_AT_ONCE)


def _wait_for(work: Callable[[], T], connection: DuckDBPyConnection) -> T:
    """A thread that is inside DuckDB is deaf to Ctrl-C, so the work goes to another."""
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(work).result()
        except KeyboardInterrupt:
            connection.interrupt()
            raise
        except (duckdb.Error, pa.ArrowException, OSError) as error:  # Arrow relays late errors.
            raise DasturError(_in_one_line(str(error))) from None


def _in_one_line(message: str) -> str:
    """Our own message if reading the dataset failed, or else DuckDB's without its appendices."""
    if ours := re.search(r"\bdastur\.[\w.]+Error: (.*)", message):
        return ours[1]
    return " ".join(re.split(r"\n\n|\n\s*Candidate functions", message)[0].split())


def _views(reader: Reader) -> dict[str, Dataset]:
    """DuckDB's own Parquet reader decodes all the fields of a word to give one of them. A scan of
    these tables is told which columns a query uses, and decodes only those."""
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
    """DuckDB asks a PyArrow dataset for only its schema and a scanner, and that for its reader."""

    def __init__(self, schema: pa.Schema, scan: ScanColumns) -> None:
        self._schema, self._scan = schema, scan

    @property
    def schema(self) -> pa.Schema:
        return self._schema

    def scanner(
        self, columns: Sequence[str] | None = None, filter: pc.Expression | None = None
    ) -> SimpleNamespace:
        wanted = pa.schema(map(self.schema.field, columns or self.schema.names))
        # An expression does not list its columns. A name that is only in a string does no harm.
        used = {*wanted.names, *re.findall(r"\w+", str(filter))}
        tables = self._scan([name for name in self.schema.names if name in used], filter)
        kept = (table if filter is None else table.filter(filter) for table in tables)
        batches = (
            x for table in kept for x in table.select(wanted.names).cast(wanted).to_batches()
        )
        return SimpleNamespace(
            to_reader=partial(pa.RecordBatchReader.from_batches, wanted, batches)
        )


def word_counts(
    location: str | PathLike[str],
) -> Iterator[tuple[str, str | None, bool | None, int]]:
    """How often each norm occurs with each xpos, with and without ezafe."""
    sql = "select norm, xpos, ezafe, count(*) from words group by all order by all"
    with query(Reader(location), sql) as rows:
        for batch in rows:
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
