"""The analyses of many forms at once, as columns.

Text is Zipfian, so a table that training stores answers for nearly every word, and Python runs
only for the rest.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple, Self, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.text.analysis import Analysis, FormAnalyser, ReadingRow
from dastur.text.arrays import Ints, lengths_of, offsets_of, spans, transposed, where
from dastur.text.cache import cached
from dastur.text.letters import attached, with_persian_keys
from dastur.text.lexicon import Lexicon
from dastur.text.morphology.analyser import Analyser
from dastur.text.morphology.readings import Parts
from dastur.text.morphology.tags import TAG_LAYERS, Tag
from dastur.text.spelling import is_persian
from dastur.text.words import Column, Words

# Reading the table takes as long as working out this many forms, so a small job never reads it.
WORTH_READING = 3000

_KEY, _COUNT = "form", "readings"
_DTYPES = {str: object, int: np.int64, bool: np.bool_, float: np.float32}
_FORM_FIELDS, _READING_FIELDS = (
    {name: _DTYPES[kind] for name, kind in get_type_hints(row).items() if kind in _DTYPES}
    for row in (Analysis, ReadingRow)
)
_FIELDS = _FORM_FIELDS | _READING_FIELDS | {_COUNT: np.int64}


def key_of(form: str) -> str:
    """These ways to type a Persian word change nothing that is worked out from it."""
    key = reduce(attached, with_persian_keys(form).split() or [form])
    return key if key == form or is_persian(key) else form


class FormTable:
    """Two Parquet files, of `forms` and of their `readings`. A form's own spelling is null."""

    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        self.files = files or {}
        self._columns: dict[str, np.ndarray] = {}
        self._index: dict[str, int] = {}
        self._asked = 0

    @classmethod
    def of(cls, forms: Sequence[str], analyses: "Analyses") -> Self:
        keys = pa.array(forms, pa.string())
        by_form = {_KEY: keys, _COUNT: pa.array(np.diff(analyses.offsets))}
        for name, dtype in _FORM_FIELDS.items():
            by_form[name] = values = pa.array(analyses[name])
            if dtype is object:
                by_form[name] = pc.if_else(pc.equal(values, keys), None, values)
        by_reading = {name: pa.array(analyses[name]) for name in _READING_FIELDS}
        return cls({"forms": _parquet(by_form), "readings": _parquet(by_reading)})

    @property
    def forms(self) -> list[str]:
        return self.column(_KEY).tolist()

    def rows(self, forms: Sequence[str]) -> Ints:
        """The row of each form or of its key, or -1."""
        self._asked += len(forms)
        if self.files and not self._index and self._asked > WORTH_READING:
            keys = self.forms
            self._index = dict(zip(keys, range(len(keys)), strict=True))
        rows = np.fromiter(map(self._index.get, forms, repeat(-1)), np.int64, len(forms))
        if self._index and len(others := where(rows < 0)):
            rows[others] = [self._index.get(key_of(forms[i]), -1) for i in others.tolist()]
        return rows

    @cached_property
    def offsets(self) -> Ints:
        """Where each form's readings start."""
        return offsets_of(self.column(_COUNT))

    def column(self, name: str) -> np.ndarray:
        if name not in self._columns:
            import pyarrow.parquet as pq

            content = self.files["readings" if name in _READING_FIELDS else "forms"]
            file = pq.ParquetFile(pa.py_buffer(content), read_dictionary={name} - {_KEY})
            values = file.read([name], use_threads=False)[name].combine_chunks()
            self._columns[name] = self._to_numpy(values)
        return self._columns[name]

    def _to_numpy(self, values: pa.Array) -> np.ndarray:
        """Rows with equal strings share one object."""
        if not pa.types.is_dictionary(values.type):
            return values.to_numpy(zero_copy_only=False)
        labels = values.dictionary.to_numpy(zero_copy_only=False)
        if not values.null_count:
            return labels[values.indices.to_numpy()]
        strings = self.column(_KEY).copy()
        strings[values.is_valid().to_numpy(False)] = labels[values.indices.drop_null().to_numpy()]
        return strings


class _Mixed(NamedTuple):
    """Rows of the table, but for some places, at which stand rows that were newly worked out."""

    rows: Ints
    places: Ints
    new: Sequence[Any]


class Analyses(dict[str, np.ndarray]):
    """The analyses of some forms, as columns that are gathered when they are first read.

    A field of `Analysis` has a value for each form, and one of `ReadingRow` for each reading.
    """

    def __init__(self, table: FormTable, rows: Ints, new: Sequence[Analysis]) -> None:
        """`new` are the analyses of the forms whose row in the table is -1."""
        self._table, self._forms = table, _Mixed(rows, where(rows < 0), new)

    def __missing__(self, name: str) -> np.ndarray:
        mixed = self._forms if name in _FORM_FIELDS else self._readings
        values = self[name] = self._gathered(name, mixed, attrgetter(name))
        return values

    @cached_property
    def offsets(self) -> Ints:
        """Where each form's readings start."""
        return offsets_of(self._gathered(_COUNT, self._forms, lambda x: len(x.readings)))

    @cached_property
    def _readings(self) -> _Mixed:
        rows, places, new = self._forms
        counts = lengths_of(self.offsets)
        firsts = self._table.offsets[rows] if len(new) < len(rows) else rows
        readings = [reading for analysis in new for reading in analysis.readings]
        return _Mixed(spans(firsts, counts), spans(self.offsets[places], counts[places]), readings)

    def _gathered(self, name: str, mixed: _Mixed, value_of: Callable[[Any], object]) -> np.ndarray:
        rows, places, new = mixed
        if len(new) == len(rows):
            return np.array([*map(value_of, new)], _FIELDS[name])
        values = self._table.column(name).take(rows, mode="clip")
        if new:
            values[places] = [*map(value_of, new)]
        return values


def _parquet(columns: Mapping[str, pa.Array]) -> bytes:
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    pq.write_table(
        pa.table(columns),
        sink,
        compression="zstd",
        compression_level=15,
        use_dictionary=[name for name in columns if name != _KEY],
        dictionary_pagesize_limit=1 << 24,
        column_encoding={_KEY: "DELTA_BYTE_ARRAY"} if _KEY in columns else None,
    )
    return sink.getvalue().to_pybytes()


class Normaliser:
    def __init__(self, lexicon: Lexicon, table: FormTable | None = None) -> None:
        self.lexicon, self.table = lexicon, table or FormTable()
        self.analyser = Analyser(lexicon)
        self.analyse = cached(FormAnalyser(self.analyser))
        self._last: tuple[Sequence[str], Analyses] | None = None

    def analyses(self, forms: Sequence[str]) -> Analyses:
        """Several steps in a row ask about one vocabulary, so the last answer is kept."""
        if (last := self._last) and last[0] is forms:
            return last[1]
        rows = self.table.rows(forms)
        new = [self.analyse(key_of(forms[i])) for i in where(rows < 0).tolist()]
        self._last = last = forms, Analyses(self.table, rows, new)
        return last[1]

    def precomputed(self, forms: Iterable[str]) -> FormTable:
        keys = sorted(forms)
        return FormTable.of(keys, Normaliser(self.lexicon).analyses(keys))

    def normalise(self, form: str) -> str:
        """The likeliest norm. In context, the splitter may choose another."""
        return self.analyse(form).norm

    def morphology(self, words: Words) -> dict[str, Column]:
        """The four parts of each word."""
        analyses = self.analyses(words.vocabulary)
        return {name: Column(analyses[name].tolist(), words.ids) for name in Parts._fields}

    def annotations(self, words: Words) -> dict[str, Column]:
        parts = (column.labels for column in self.morphology(words).values())
        labels = [each.annotation for each in map(Parts, *parts)]
        return {"morphology": Column(labels, words.ids).merged()}

    def tag_layers(self, words: Words) -> dict[str, Column]:
        """The three parts of each tag. A verb's form says whether it is negated."""
        labels, ids, confidence = words.layers["tag"]
        ids = 3 * ids + 1 + self.analyses(words.vocabulary)["polarity"][words.ids]
        parts = zip(TAG_LAYERS, _parts_by_polarity(tuple(labels)), strict=True)
        return {layer: Column(each, ids, confidence) for layer, each in parts}


@lru_cache(16)
def _parts_by_polarity(labels: tuple[str, ...]) -> list[list[str]]:
    """For each tag in turn, its parts where the word's polarity is -1, 0 and 1."""
    tags = [
        tag.with_polarity(polarity < 0) if polarity and tag.has_polarity else tag
        for tag in map(Tag.of, labels)
        for polarity in (-1, 0, 1)
    ]
    return transposed(tags, len(TAG_LAYERS))
