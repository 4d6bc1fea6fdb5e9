"""The sentences of a dataset that a command works on."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from dastur.explore.words import OF_HEAD
from dastur.options import LAYER_COLUMNS
from dastur.storage.dataset.reader import Reader
from dastur.storage.schema import WORD
from dastur.text.languages import PERSIAN

T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selection:
    """The sentences in some languages, or with none given, all of them."""

    reader: Reader
    languages: Collection[str] = ()

    def map(
        self, function: Callable[[pa.Table], T], columns: Iterable[str], *, ordered: bool = True
    ) -> Iterator[T]:
        """The function's result for each batch, from which `WordColumns` can give the columns."""
        names = self._stored_names(columns)
        if not names.intersection(WORD.names):
            names.add("clitic")  # Only a word's field tells how many words a sentence has.
        if not self.languages:
            return self.reader.map(function, names, ordered=ordered)
        return self._map_languages(function, names, ordered)

    def require(self, columns: Iterable[str]) -> None:
        """Refuse columns that were never filled, which would look as if no word had a value."""
        names, reader = self._stored_names(columns), self.reader
        for layer, filled in LAYER_COLUMNS.items():
            if layer in reader.layers or names.isdisjoint(filled):
                continue
            if not any(layer in footer.layers for footer in reader.footers):
                reader.require(layer)
            log.warning("Some rows of %s do not have the layer %s yet.", reader.name, layer)

    def _stored_names(self, columns: Iterable[str]) -> set[str]:
        names = set()
        for column in columns:
            names.add(name := column.removeprefix(OF_HEAD))
            if name != column:
                names.add("head")
        return names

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
