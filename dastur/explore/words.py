"""The words of some sentences, end to end, with the columns that follow from their trees."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.storage.schema import SCHEMA, WORD
from dastur.text.arrays import Flags, Ints, offsets_of, owners

OF_HEAD = "head_"
PLACE = ("source", "record", "doc_id", "sentence")
COLUMNS = pa.schema(
    [
        *map(SCHEMA.field, PLACE),
        *WORD,
        ("head_lemma", pa.string()),
        SCHEMA.field("meta"),
    ]
)


def stored_names(columns: Iterable[str]) -> set[str]:
    """What has to be read to give these columns of a `WordColumns`."""
    names = set()
    for column in columns:
        if column.startswith(OF_HEAD):
            names |= stored_names(["head", column.removeprefix(OF_HEAD)])
        else:
            names |= {"lemma", "norm", "upos", "head", "deprel"} if column == "lexeme" else {column}
    # Only a word's field tells how many words a sentence has.
    return names if names.intersection(WORD.names) else names | {"clitic"}


class WordColumns:
    """By name: any of COLUMNS, and with `head_` before it, the same of each word's head."""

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
        if name == "lexeme":
            return self._lexemes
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

    def by_sentence(self, values: pa.Array, kept: Flags | None = None) -> pa.ListArray:
        """Cut a column into a list for each sentence. It has the `kept` words' values only."""
        offsets = self.offsets if kept is None else offsets_of(kept.astype(int))[self.offsets]
        return pa.ListArray.from_arrays(offsets.astype(np.int32), values)

    @cached_property
    def _heads(self) -> Ints:
        """The place of each word's head, or -1."""
        heads = self["head"].fill_null(0).to_numpy()
        return np.where(heads > 0, self.offsets[self.owners] + heads - 1, -1)

    @cached_property
    def _lexemes(self) -> pa.Array:
        """A verb's lemma follows its parts, which have no lexeme, so that each counts once."""
        heads, verbal = self._heads, self.among("upos", "VERB", "AUX")
        attached = (heads >= 0) & (verbal != verbal[heads])
        under_verb = attached & ~verbal & self.among("deprel", "compound:lvc", "compound:prt")
        # Seraji turns تمام شد the other way up: the verb hangs under its part.
        light = self.among("deprel", "compound", "compound:lvc", "aux:pass")
        over_verb = attached & verbal & light
        parts = np.concatenate([np.flatnonzero(under_verb), heads[over_verb]])
        verbs = np.concatenate([heads[under_verb], np.flatnonzero(over_verb)])

        compounds, sizes = np.unique(verbs, return_counts=True)
        spelt = self["norm"].take(parts[np.lexsort((parts, verbs))]).cast(pa.string())
        openings = pc.binary_join(pa.ListArray.from_arrays(offsets_of(sizes), spelt), " ")
        lemmas = self.strings("lemma")
        joined = pc.binary_join_element_wise(openings, lemmas.take(compounds), " ")
        places = np.arange(len(self))
        places[compounds] = len(self) + np.arange(len(compounds))
        places[parts] = -1
        return pa.concat_arrays([lemmas, joined]).take(pa.array(places, mask=places < 0))
