"""Documents and sentences, as views of the Arrow rows that `annotate` returns."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, overload

import pyarrow as pa

from dastur.models.annotator.words import SharedTable, Span, Word, quoted

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

# A notebook stalls on the drawings of a whole book.
MOST_DRAWN = 50


class _Sentences:
    """What a document and a sentence share. Both are sequences of words."""

    text: str

    def __init__(self, rows: SharedTable, start: int, stop: int) -> None:
        self._rows, self._start, self._stop = rows, start, stop

    @cached_property
    def words(self) -> list[Word]:
        offsets = self._rows.offsets
        return self._rows.words(offsets[self._start], offsets[self._stop])

    @property
    def entities(self) -> list[Span]:
        """The names, each with its type as its label: PER, LOC, ORG or one of your own."""
        self._rows.require("entities")
        names = self._rows.names(self._start, self._stop)
        return [Span(self._rows.words(start, stop), label) for start, stop, label in names]

    @property
    def ezafe_phrases(self) -> list[Span]:
        """Each run of words that ezafe links, with the word that ends it."""
        self._rows.require("ezafe")
        phrases: list[list[Word]] = []
        for before, word in pairwise(self.words):
            if before.ezafe and word.id > 1:
                if not phrases or phrases[-1][-1] != before:
                    phrases.append([before])
                phrases[-1].append(word)
        return [*map(Span, phrases)]

    def to_arrow(self) -> pa.Table:
        """The rows, in the dataset's schema."""
        return self._rows.table[self._start : self._stop]

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __len__(self) -> int:
        return self._rows.offsets[self._stop] - self._rows.offsets[self._start]

    @overload
    def __getitem__(self, index: int) -> Word: ...
    @overload
    def __getitem__(self, index: slice) -> list[Word]: ...
    def __getitem__(self, index: int | slice) -> Word | list[Word]:
        return self.words[index]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"{type(self).__name__}({quoted(self.text)}, words={len(self)})"

    def _repr_html_(self) -> str:
        from dastur.models.drawing import draw_sentences

        rows = self.to_arrow()
        rest = f"<p>Only {MOST_DRAWN} of {len(rows):,} sentences are drawn.</p>"
        return draw_sentences(rows[:MOST_DRAWN].to_pylist()) + rest * (len(rows) > MOST_DRAWN)


class Sentence(_Sentences):
    def __init__(self, rows: SharedTable, index: int) -> None:
        super().__init__(rows, index, index + 1)
        self.text: str = rows.sentences["text"][index]
        """Exactly as written."""
        self.doc_start: int = rows.sentences["doc_start"][index]
        """Where the text starts in its document."""
        self.doc_end = self.doc_start + len(self.text)
        self.language: str = rows.sentences["language"][index]
        """`fa`, another ISO 639 code, or `und`."""

    @property
    def norm(self) -> str:
        """The sentence in standard spelling."""
        return self._rows.norms[self._start]

    @property
    def formal(self) -> str:
        """The sentence in formal Persian."""
        return self._rows.formals[self._start]


class Document(_Sentences):
    def __init__(self, text: str, rows: SharedTable, start: int, stop: int) -> None:
        super().__init__(rows, start, stop)
        self.text = text

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [Sentence(self._rows, index) for index in range(self._start, self._stop)]

    @property
    def norm(self) -> str:
        """The text in standard spelling."""
        return self._joined(self._rows.norms)

    @property
    def formal(self) -> str:
        """The text in formal Persian."""
        return self._joined(self._rows.formals)

    def to_spacy(self, vocab: "Vocab | None" = None) -> "Doc":
        """A spaCy `Doc` of the same text. `vocab` is that of a pipeline that is to work on it."""
        from dastur.models.annotator.spacy_docs import spacy_doc

        names = self.entities if "entities" in self._rows.layers else None
        return spacy_doc(self.text, self.words, names, vocab, has_tree="tree" in self._rows.layers)

    def _joined(self, sentences: Sequence[str]) -> str:
        """Line breaks between sentences stay, and any other gap is one space."""
        texts, starts = self._rows.sentences["text"], self._rows.sentences["doc_start"]
        parts = [*sentences[self._start : self._stop]]
        for place, index in enumerate(range(self._start, self._stop - 1)):
            gap = self.text[starts[index] + len(texts[index]) : starts[index + 1]]
            parts[place] += "\n" * (len(f"{gap}.".splitlines()) - 1) or " "
        return "".join(parts)


def documents_of(texts: Sequence[str], rows: SharedTable) -> Iterator[Document]:
    """One for each text, given the rows of them all."""
    bounds = rows.bounds(len(texts))
    return map(Document, texts, repeat(rows), bounds, bounds[1:])
