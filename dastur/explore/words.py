"""The sentences that a command works on, and their words as columns."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.options import LAYER_COLUMNS
from dastur.storage.dataset.reader import Reader
from dastur.storage.schema import WORD
from dastur.text.arrays import Flags, Ints, offsets_of, owners
from dastur.text.joining import JOINED_FIELDS, join_words
from dastur.text.languages import PERSIAN
from dastur.text.letters import HAMZA_ABOVE

OF_HEAD = "head_"
PLACE = ("source", "record", "doc_id", "sentence")
ENTITY_FIELDS = ("entity", *JOINED_FIELDS)

T = TypeVar("T")

log = logging.getLogger(__name__)


class Entities(NamedTuple):
    """Which words open a name, and for each of those, the name and its label, such as PER."""

    firsts: Flags
    names: pa.Array
    labels: pa.Array


class WordColumns:
    """The words of some sentences, end to end.

    By name it gives any field or column, and with `head_` before it, that of each word's head.
    """

    def __init__(self, sentences: pa.Table) -> None:
        self.sentences = sentences
        lists = sentences["words"].combine_chunks()
        self.structs = lists.flatten()
        self.offsets = offsets_of(lists.value_lengths().to_numpy())

    def __len__(self) -> int:
        return len(self.structs)

    def __getitem__(self, name: str) -> pa.Array:
        if name.startswith(OF_HEAD):
            heads = pa.array(self.heads, mask=self.heads < 0)
            return self[name.removeprefix(OF_HEAD)].take(heads)
        if name in WORD.names:
            return self.structs.field(name)
        return self.sentences[name].combine_chunks().take(self.owners)

    @cached_property
    def owners(self) -> Ints:
        """The row of each word's sentence."""
        return owners(self.offsets)

    def strings(self, name: str) -> pa.Array:
        return self[name].cast(pa.string())

    def passing(self, name: str, test: Callable[[pa.Array], pa.Array]) -> Flags:
        """Which words have a value that passes an Arrow kernel. A null never does."""
        column = self[name]
        is_encoded = isinstance(column, pa.DictionaryArray)
        passed = test(column.dictionary).take(column.indices) if is_encoded else test(column)
        return passed.fill_null(False).to_numpy(zero_copy_only=False)

    def among(self, name: str, *values: object) -> Flags:
        return self.passing(name, lambda column: pc.is_in(column, pa.array(values, column.type)))

    def by_sentence(self, values: pa.Array) -> pa.ListArray:
        """Cut a column into a list for each sentence."""
        return pa.ListArray.from_arrays(self.offsets.astype(np.int32), values)

    def phrases(self, members: Flags, firsts: Flags) -> pa.Array:
        """The norms of each run of `members` that opens with one of `firsts`, as running text."""
        bounds = np.append(offsets_of(members.view(np.int8))[:-1][firsts], members.sum())
        return join_words(pa.ListArray.from_arrays(bounds, self.structs.filter(members)))

    @cached_property
    def entities(self) -> Entities:
        """A name is spelt without the ezafe that some write on it, so that its mentions agree."""
        members = self["entity"].is_valid().to_numpy(zero_copy_only=False)
        firsts = self.passing("entity", lambda tags: pc.starts_with(tags.cast(pa.string()), "B-"))
        names = pc.replace_substring(self.phrases(members, firsts), HAMZA_ABOVE, "")
        labels = pc.utf8_slice_codeunits(self["entity"].filter(firsts).cast(pa.string()), 2)
        return Entities(firsts, names, labels)

    @cached_property
    def heads(self) -> Ints:
        """The place of each word's head, or -1."""
        heads = self["head"].fill_null(0).to_numpy()
        return np.where(heads > 0, self.offsets[self.owners] + heads - 1, -1)


@dataclass(frozen=True)
class Selection:
    """The sentences in some languages, or with none given, all of them."""

    reader: Reader
    languages: Collection[str] = ()

    def map(
        self, function: Callable[[pa.Table], T], columns: Iterable[str], *, ordered: bool = True
    ) -> Iterator[T]:
        """The function's result for each batch, from which `WordColumns` can give the columns."""
        names = _stored_names(columns)
        if not names.intersection(WORD.names):
            names.add("clitic")  # Only a word's field tells how many words a sentence has.
        if not self.languages:
            return self.reader.map(function, names, ordered=ordered)
        return self._map_languages(function, names, ordered)

    def require(self, columns: Iterable[str]) -> None:
        """Refuse columns that were never filled, which would look as if no word had a value."""
        names, reader = _stored_names(columns), self.reader
        for layer, filled in LAYER_COLUMNS.items():
            if layer in reader.layers or names.isdisjoint(filled):
                continue
            if not any(layer in footer.layers for footer in reader.footers):
                reader.require(layer)
            log.warning("Some rows of %s do not have the layer %s yet.", reader.name, layer)

    def _map_languages(
        self, function: Callable[[pa.Table], T], names: set[str], ordered: bool
    ) -> Iterator[T]:
        wanted = pa.array(self.languages)
        met: set[str | None] = set()

        def filtered(sentences: pa.Table) -> list[T]:
            met.update(sentences["language"].unique().to_pylist())
            kept = sentences.filter(pc.is_in(sentences["language"].fill_null(PERSIAN), wanted))
            return [function(kept)] if len(kept) else []

        for results in self.reader.map(filtered, {*names, "language"}, ordered=ordered):
            yield from results
        name = self.reader.name
        if None in met:
            log.warning("%s has rows from before languages were marked. They count as fa.", name)
        held = sorted({language or PERSIAN for language in met})
        for language in sorted(set(self.languages).difference(held)):
            log.warning("No sentence of %s is in %s. It has: %s.", name, language, ", ".join(held))


class Frequencies:
    """Counts strings, in memory that follows the distinct ones. Threads may add at once."""

    SCHEMA = pa.schema([("value", pa.string()), ("count", pa.int64())])

    def __init__(self) -> None:
        self._tables, self._lock = [self.SCHEMA.empty_table()], Lock()

    def add(self, values: pa.Array) -> None:
        counts = pa.table(pc.value_counts(values).flatten(), schema=self.SCHEMA)
        with self._lock:
            self._tables.append(counts)
            # Summing only when the rows have multiplied keeps the time linear.
            if sum(map(len, self._tables)) > 3 * len(self._tables[0]):
                self._tables = [self._totals()]

    def commonest_first(self) -> pa.Table:
        return self._totals().sort_by([("count", "descending"), ("value", "ascending")])

    def _totals(self) -> pa.Table:
        groups = pa.concat_tables(self._tables).group_by("value", use_threads=False)
        return groups.aggregate([("count", "sum")]).rename_columns({"count_sum": "count"})


def _stored_names(columns: Iterable[str]) -> set[str]:
    stored = {column: column.removeprefix(OF_HEAD) for column in columns}
    return {*stored.values(), *("head" for column in stored if column != stored[column])}
