"""Opening a labelled corpus, in whichever format it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import webencodings

from dastur.corpora.formats.annotated import is_folder, read_dataset
from dastur.corpora.formats.columns import Tagset, column_format, read_bijankhan, read_columns
from dastur.corpora.formats.conllu import read_conllu
from dastur.corpora.formats.inline import is_inline, read_inline
from dastur.corpora.sentence import Sentence, words_of
from dastur.errors import DasturError
from dastur.storage.urls import locate, redact, reporting
from dastur.text.words import Words

Format = Literal["conllu", "inline", "bijankhan", "iob", "ezafe", "dataset"]


@dataclass(frozen=True)
class Corpus:
    url: str
    format: Format
    tagset: str | None
    """The name of the tag set of `xpos`."""
    sentences: Sequence[Sentence]

    @property
    def name(self) -> str:
        return redact(self.url)

    @cached_property
    def words(self) -> Words:
        return words_of(self.sentences)

    def has_labels(self, layer: str) -> bool:
        """Whether any word has a label in the layer."""
        column = self.words.layers.get(layer)
        return column is not None and any(label is not None for label in column.labels)


def read_corpus(url: str, tagset: Tagset = "40", *, corrected: bool = True) -> Corpus:
    """Read a file or a dataset, at a path or a URL.

    Args:
        tagset: How far Bijankhan's tags are reduced.
        corrected: Whether a treebank's plainly wrong labels are corrected.
    """
    name = redact(url)
    if is_folder(url):
        corpus = Corpus(url, "dataset", *read_dataset(url))
    elif _is_conllu(name, lines := read_lines(url)):
        corpus = Corpus(url, "conllu", "ud", read_conllu(lines, name, corrected=corrected))
    elif is_inline(lines):
        corpus = Corpus(url, "inline", "ud", read_inline(lines, name))
    elif kind := column_format(lines):
        corpus = Corpus(url, kind, None, read_columns(lines, name, kind))
    else:
        sentences = read_bijankhan(lines, name, tagset)
        corpus = Corpus(url, "bijankhan", f"bijankhan-{tagset}", sentences)
    if not corpus.sentences:
        raise DasturError(f"{name} holds no sentences.")
    return corpus


def _is_conllu(url: str, lines: list[str]) -> bool:
    """Files of names are often called .conll too."""
    named = ".conll" in url.rpartition("/")[2].lower() and column_format(lines) != "iob"
    return named or any(line.count("\t") == 9 for line in lines[:100])


def read_lines(url: str) -> list[str]:
    """The lines of a file in UTF-8, or in the encoding that its byte-order mark names."""
    filesystem, path = locate(url)
    with reporting("read", url), filesystem.open(path, compression="infer") as file:
        content = file.read()
    try:
        text, _ = webencodings.decode(content, "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DasturError(f"{redact(url)}, line {line}: not UTF-8. Save it as UTF-8.") from None
    return re.split(r"\r\n?|\n", text)
