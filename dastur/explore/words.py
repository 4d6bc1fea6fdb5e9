"""The words of some sentences, end to end, with the columns that follow from their trees."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.storage.schema import WORD
from dastur.text.arrays import Flags, Ints, offsets_of, owners
from dastur.text.joining import JOINED_FIELDS, join_words
from dastur.text.letters import HAMZA_ABOVE

OF_HEAD = "head_"
PLACE = ("source", "record", "doc_id", "sentence")
ENTITY_FIELDS = ("entity", *JOINED_FIELDS)


class Entities(NamedTuple):
    """Which words open a name, and for each of those, the name and its label, such as PER."""

    firsts: Flags
    names: pa.Array
    labels: pa.Array


class WordColumns:
    """By name: any field or column, and with `head_` before it, the same of each word's head."""

    def __init__(self, sentences: pa.Table) -> None:
        self.sentences = sentences
        lists = sentences["words"].combine_chunks()
        self._words = lists.flatten()
        self.offsets = offsets_of(lists.value_lengths().to_numpy())

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, name: str) -> pa.Array:
        if name.startswith(OF_HEAD):
            heads = pa.array(self._heads, mask=self._heads < 0)
            return self[name.removeprefix(OF_HEAD)].take(heads)
        if name in WORD.names:
            return self._words.field(name)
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

    def phrases(self, members: Flags, firsts: Flags) -> pa.Array:
        """The norms of each run of `members` that opens with one of `firsts`, as running text."""
        bounds = np.append(offsets_of(members.view(np.int8))[:-1][firsts], members.sum())
        return join_words(pa.ListArray.from_arrays(bounds, self._words.filter(members)))

    @cached_property
    def entities(self) -> Entities:
        """A name is spelt without the ezafe that some write on it, so that its mentions agree."""
        members = self["entity"].is_valid().to_numpy(zero_copy_only=False)
        firsts = self.passing("entity", lambda tags: pc.starts_with(tags.cast(pa.string()), "B-"))
        names = pc.replace_substring(self.phrases(members, firsts), HAMZA_ABOVE, "")
        labels = pc.utf8_slice_codeunits(self["entity"].filter(firsts).cast(pa.string()), 2)
        return Entities(firsts, names, labels)

    @cached_property
    def _heads(self) -> Ints:
        """The place of each word's head, or -1."""
        heads = self["head"].fill_null(0).to_numpy()
        return np.where(heads > 0, self.offsets[self.owners] + heads - 1, -1)
