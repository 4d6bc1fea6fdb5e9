"""What the text layer's functions give for the commonest forms, worked out once in training.

Text is Zipfian, so this table answers for nearly every word, and Python runs only for the rest.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any, Generic, Self, TypeVar, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.text.arrays import Ints, transposed
from dastur.text.cache import cached
from dastur.text.letters import HALF_SPACE

Row = TypeVar("Row", bound=tuple[Any, ...])
"""A named tuple of strings, integers and flags."""

KEY = "form"
# Reading the table takes as long as working out this many forms, so a small job never reads it.
WORTH_READING = 3000

_DTYPES = {str: object, int: np.int64, bool: np.bool_}


def key_of(form: str) -> str:
    """These ways to type a Persian word change nothing that is worked out from it."""
    return form.replace("ي", "ی").replace("ك", "ک").replace(" ", HALF_SPACE)


class FormTable:
    """A Parquet file with a row for each form. A string that equals its form is stored as null."""

    def __init__(self, content: bytes = b"") -> None:
        self.content = content
        self._columns: dict[str, np.ndarray] = {}
        self._index: dict[str, int] = {}
        self._asked = 0

    @classmethod
    def of(cls, forms: Iterable[str], functions: Iterable["FormFunction[Any]"]) -> Self:
        import pyarrow.parquet as pq

        keys = sorted(forms)
        columns = {KEY: pa.array(keys, pa.string())}
        for function in functions:
            for name, values in function.columns(keys).items():
                columns[name] = pa.array(values)
                if values.dtype == object:
                    is_key = pc.equal(columns[name], columns[KEY])
                    columns[name] = pc.if_else(is_key, None, columns[name])
        sink = pa.BufferOutputStream()
        pq.write_table(
            pa.table(columns),
            sink,
            compression="zstd",
            compression_level=15,
            use_dictionary=[x for x in columns if x != KEY and columns[x].type == pa.string()],
            column_encoding={KEY: "DELTA_BYTE_ARRAY"},
        )
        return cls(sink.getvalue().to_pybytes())

    def rows(self, forms: Sequence[str], *, exact: bool) -> Ints:
        """The row of each form, or -1. Unless it must be `exact`, that of its key will do."""
        self._asked += len(forms)
        if self.content and not self._index and self._asked > WORTH_READING:
            keys = self.column(KEY).tolist()
            self._index = dict(zip(keys, range(len(keys)), strict=True))
        rows = np.fromiter(map(self._index.get, forms, repeat(-1)), np.int64, len(forms))
        if exact or not self._index:
            return rows
        others = np.flatnonzero(rows < 0)
        rows[others] = [self._index.get(key_of(forms[i]), -1) for i in others.tolist()]
        return rows

    def row(self, form: str) -> int:
        return self._index.get(form, -1)

    def column(self, name: str) -> np.ndarray:
        if name not in self._columns:
            import pyarrow.parquet as pq

            file = pq.ParquetFile(pa.py_buffer(self.content), read_dictionary={name} - {KEY})
            values = file.read([name], use_threads=False)[name].combine_chunks()
            self._columns[name] = self._to_numpy(values)
        return self._columns[name]

    def _to_numpy(self, values: pa.Array) -> np.ndarray:
        """Rows with equal strings share one object."""
        if not pa.types.is_dictionary(values.type):
            return values.to_numpy(zero_copy_only=False)
        strings = self.column(KEY).copy()
        labels = values.dictionary.to_numpy(zero_copy_only=False)
        strings[values.is_valid().to_numpy(False)] = labels[values.indices.drop_null().to_numpy()]
        return strings


class FormFunction(Generic[Row]):
    """A function of one form, which can also be asked about many at once."""

    def __init__(
        self,
        function: Callable[[str], Row],
        row: type[Row],
        table: FormTable,
        *,
        exact: bool = False,
    ) -> None:
        """`exact` says that the function does not standardise the form first."""
        self._exact = exact
        self._function, self._row, self._table = cached(function), row, table
        self._dtypes = {name: _DTYPES[kind] for name, kind in get_type_hints(row).items()}

    def __call__(self, form: str) -> Row:
        if (row := self._table.row(form)) < 0:
            return self._function(form)
        return self._row(*[self._table.column(name).item(row) for name in self._dtypes])

    def columns(self, forms: Sequence[str]) -> dict[str, np.ndarray]:
        """Each field of the result, for each form."""
        rows = self._table.rows(forms, exact=self._exact)
        new = np.flatnonzero(rows < 0)
        results = [self._function(forms[i]) for i in new.tolist()]
        fields = zip(self._dtypes.items(), transposed(results, len(self._dtypes)), strict=True)
        if len(new) == len(forms):
            return {name: np.array(values, dtype) for (name, dtype), values in fields}
        columns = {}
        for (name, _), values in fields:
            columns[name] = self._table.column(name).take(rows)
            columns[name][new] = values
        return columns
