"""The texts that a recipe names for the text layer."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Self

from dastur.corpora.files import read_corpus
from dastur.corpora.formats.unlabelled import Portion, clean_documents, with_copula_apart
from dastur.corpora.sentence import Sentence
from dastur.training.text import marking
from dastur.training.text.recipe import TextSource

# A file with a word on each line does not say where the spaces were.
_LOOSE_MARK = re.compile(r" (?=[.،:؛؟!)»])|(?<=[(«]) ")


@dataclass(frozen=True)
class TextCorpus:
    entry: TextSource
    documents: Sequence[Sequence[str]]
    """The clean lines of raw text, or for a labelled corpus each sentence alone."""
    treebank: Sequence[Sentence] = ()
    """The same sentences, if they are tagged."""

    @classmethod
    def read(cls, entry: TextSource, folder: str, portion: Portion) -> Self:
        url = f"{folder}/{entry.path}"
        if entry.raw:
            documents = clean_documents(url, portion)
            return cls(entry, [[*map(with_copula_apart, lines)] for lines in documents])
        sentences = read_corpus(url).sentences
        if any(sentences[0].labels("upos")):
            return cls(entry, [[sentence.text] for sentence in sentences], sentences)
        return cls(entry, [[with_copula_apart(_LOOSE_MARK.sub("", x.text))] for x in sentences])

    @property
    def pair_table(self) -> str:
        return f"{self.entry.pairs or ('web' if self.entry.raw else 'edited')}_pair"

    def fold(self, number: int, folds: int) -> Self:
        size = len(self.documents)
        kept = slice(size * number // folds, size * (number + 1) // folds)
        return replace(self, documents=self.documents[kept], treebank=self.treebank[kept])

    def texts(self) -> list[str]:
        return [*map("\n".join, self.documents)]

    def marked(self, random: Random) -> Iterable[list[str]]:
        if self.treebank:
            return marking.treebank_documents(self.treebank, random)
        return ([*map(marking.marked_line, lines)] for lines in self.documents)
