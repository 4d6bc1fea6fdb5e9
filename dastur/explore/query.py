"""SQL over a dataset, on DuckDB."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryDirectory
from typing import TypeVar

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from dastur.errors import DasturError
from dastur.explore.views import NUMBERED, views_of
from dastur.storage.dataset.reader import ROW_ID, Reader
from dastur.text.arrays import Ints

ROWS_AT_ONCE = 10_000
# Past this, sorts, joins and groups spill to disk.
MEGABYTES_A_THREAD = 300

T = TypeVar("T")


@contextmanager
def query(reader: Reader, sql: str, **tables: pa.Table) -> Iterator[pa.RecordBatchReader]:
    """The rows of the last statement, which may use the dataset's views and these tables."""
    with TemporaryDirectory(prefix="dastur-") as spill, _connect(spill) as connection:
        connection.execute("set TimeZone = 'UTC'")
        for name, view in (views_of(reader) | tables).items():
            connection.register(name, view)
        rows = _wait_for(partial(_start, connection, sql), connection)
        yield pa.RecordBatchReader.from_batches(rows.schema, _batches(rows, connection))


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


def _batches(
    rows: pa.RecordBatchReader, connection: DuckDBPyConnection
) -> Iterator[pa.RecordBatch]:
    while (batch := _wait_for(lambda: next(rows, None), connection)) is not None:
        yield batch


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
