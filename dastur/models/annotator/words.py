"""Words and runs of words, as views of Arrow rows."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, repeat
from typing import Any, Generic, Self, TypeVar, overload

import pyarrow as pa

from dastur.errors import DasturError
from dastur.text.joining import join_words
from dastur.text.spans import spans_in, well_formed

T = TypeVar("T")


class SharedTable(dict[str, list[Any]]):
    """The table that some documents share. It maps a field to its value for every word, and
    converts each field when that is first read."""

    def __init__(self, table: pa.Table, layers: Collection[str]) -> None:
        self.table, self.layers = table, layers
        words = table["words"]
        self.lists = words.chunk(0) if words.num_chunks == 1 else words.combine_chunks()
        self.offsets: list[int] = self.lists.offsets.to_pylist()
        """Where each sentence's words start."""

    def __missing__(self, name: str) -> list[Any]:
        values = self[name] = _as_list(self.lists.values.field(name))
        return values

    @cached_property
    def sentences(self) -> dict[str, list[Any]]:
        return {name: self.table[name].to_pylist() for name in ("text", "doc_start", "language")}

    @cached_property
    def norms(self) -> list[str]:
        return join_words(self.lists, "norm").to_pylist()

    @cached_property
    def formals(self) -> list[str]:
        self.require("formal")
        return join_words(self.lists, "formal").to_pylist()

    def words(self, start: int, stop: int) -> list[Word]:
        return [*map(Word, repeat(self), range(start, stop))]

    def bounds(self, documents: int) -> list[int]:
        """Where each document's sentences start, and then where the last one's end."""
        records = self.table["record"].to_pylist()
        return [bisect_left(records, record) for record in range(documents + 1)]

    def names(self, first: int, stop: int) -> Iterator[tuple[int, int, str]]:
        """The first word, the end and the type of each name in a range of sentences."""
        for offset, end in pairwise(self.offsets[first : stop + 1]):
            if any(tags := self["entity"][offset:end]):
                # A tagger of the user's own may give an I that continues nothing.
                for a, b, label in spans_in(well_formed(tags)):
                    yield offset + a, offset + b, label

    def sentence_of(self, word: int) -> int:
        return bisect_right(self.offsets, word) - 1

    def require(self, layer: str) -> None:
        if layer not in self.layers:
            raise DasturError(f"This needs the layer {layer!r}. Add it to load(layers=...).")


def _as_list(values: pa.Array) -> list[Any]:
    """Text converts several times as fast through NumPy."""
    is_text = pa.types.is_string(values.type)
    return values.to_numpy(zero_copy_only=False).tolist() if is_text else values.to_pylist()


class _Field(Generic[T]):
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, word: None, owner: type) -> Self: ...
    @overload
    def __get__(self, word: Word, owner: type) -> T: ...
    def __get__(self, word: Word | None, owner: type) -> Self | T:
        return self if word is None else word._rows[self._name][word._index]


class Word:
    """A word, with the fields of docs/schema.md. Those of a layer that was not run are None."""

    __slots__ = ("_index", "_rows")

    id = _Field[int]()
    start_char = _Field[int]()
    end_char = _Field[int]()
    form = _Field[str]()
    norm = _Field[str]()
    clitic = _Field[bool]()
    lemma = _Field[str | None]()
    prefix = _Field[str | None]()
    stem = _Field[str | None]()
    variation = _Field[str | None]()
    suffix = _Field[str | None]()
    upos = _Field[str | None]()
    xpos = _Field[str | None]()
    feats = _Field[str | None]()
    ezafe = _Field[bool | None]()
    head = _Field[int | None]()
    deprel = _Field[str | None]()
    role = _Field[str | None]()
    phrase_role = _Field[str | None]()
    confidence = _Field[float | None]()
    formal = _Field[str | None]()
    lexeme = _Field[str | None]()
    entity = _Field[str | None]()

    def __init__(self, rows: SharedTable, index: int) -> None:
        self._rows, self._index = rows, index

    @property
    def text(self) -> str:
        """The same as `form`, under the name that a sentence and a span use."""
        return self.form

    @property
    def doc_start(self) -> int:
        """Where it starts in the document. `start_char` counts from the start of the sentence."""
        sentence = self._rows.sentence_of(self._index)
        return self._rows.sentences["doc_start"][sentence] + self.start_char

    @property
    def doc_end(self) -> int:
        return self.doc_start + len(self.form)

    @property
    def parent(self) -> Word | None:
        """The word whose `id` is this one's `head`. The root has none."""
        return Word(self._rows, self._index - self.id + self.head) if self.head else None

    @property
    def children(self) -> list[Word]:
        sentence = self._rows.sentence_of(self._index)
        words = self._rows.words(*self._rows.offsets[sentence : sentence + 2])
        return [word for word in words if word.head == self.id]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Word) and other._rows is self._rows and other._index == self._index

    def __hash__(self) -> int:
        return hash(self._index)

    def __str__(self) -> str:
        return self.form

    def __repr__(self) -> str:
        shown = {name: getattr(self, name) for name in ("lemma", "upos", "role", "entity")}
        labels = [f"{name}='{value}'" for name, value in shown.items() if value]
        return f"Word({', '.join([quoted(self.form), *labels])})"


@dataclass(frozen=True, repr=False)
class Span:
    """Words that follow each other in one sentence, such as a name."""

    words: Sequence[Word] = field(hash=False)
    label: str | None = None

    @property
    def text(self) -> str:
        """As it was written."""
        first, last = self.words[0], self.words[-1]
        sentence = first._rows.sentences["text"][first._rows.sentence_of(first._index)]
        return sentence[first.start_char : last.end_char]

    @property
    def doc_start(self) -> int:
        """Where it starts in the document."""
        return self.words[0].doc_start

    @property
    def doc_end(self) -> int:
        return self.words[-1].doc_end

    @property
    def norm(self) -> str:
        """In standard spelling."""
        first = self.words[0]
        words = first._rows.lists.values.slice(first._index, len(self.words))
        return join_words(pa.ListArray.from_arrays([0, len(words)], words))[0].as_py()

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Span({quoted(self.text)}{f', label={self.label!r}' if self.label else ''})"


def quoted(text: str, longest: int = 60) -> str:
    """As `repr` does, but shortened, and with half-spaces left as they read."""
    short = text if len(text) <= longest else f"{text[: longest - 1]}…"
    return "\u200c".join(repr(short).split("\\u200c"))
