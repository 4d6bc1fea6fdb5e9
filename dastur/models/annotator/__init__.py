"""The one path from text to rows, which the Python call, the terminal and every runner share."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, get_args

import pyarrow as pa

from dastur.errors import DasturError
from dastur.models.annotator.batching import (
    Texts,
    batches,
    items,
    refusing_surrogates,
    sections,
    strings,
)
from dastur.models.annotator.documents import Document, documents_of
from dastur.models.annotator.labels import WordLabeller
from dastur.models.annotator.table import DOCUMENT_SCHEMA, Origin, document_table, sentence_table
from dastur.models.annotator.words import SharedTable
from dastur.models.device import choose_device
from dastur.models.dictionary import Dictionary, read_dictionary
from dastur.models.folder import Location, has_transformer
from dastur.models.processors import ProcessorChain, model_processors
from dastur.models.text_layer import load_normaliser, load_splitter, search_terms
from dastur.options import LAYER_COLUMNS, Device, SentenceMode, check_layers
from dastur.storage.schema import SCHEMA
from dastur.text.arrays import Ints, lengths_of
from dastur.text.dictionary import DictionaryMatcher
from dastur.text.languages import PERSIAN, LanguageDetector
from dastur.text.segmentation.assembly import Proposal


class Annotator:
    """Made by `dastur.load`. Threads can share it, and it pickles as its arguments."""

    def __init__(
        self,
        model: Location,
        *,
        device: Device,
        layers: Collection[str] | str,
        sentences: SentenceMode,
        dictionary: Dictionary | Location = None,
    ) -> None:
        if sentences not in get_args(SentenceMode):
            raise DasturError(f"sentences is lines, unwrap or none, not {sentences!r}.")
        layers = check_layers(layers)
        if dictionary is not None and not isinstance(dictionary, Dictionary):
            dictionary = read_dictionary(dictionary)
        self._reload = partial(
            Annotator,
            model,
            device=device,
            layers=layers,
            sentences=sentences,
            dictionary=dictionary,
        )
        self._mode, self._layers = sentences, layers
        self._dictionary = DictionaryMatcher(dictionary.entries) if dictionary else None
        place = choose_device(device, transformer=has_transformer(model))
        normaliser = load_normaliser(model)
        self._splitter = load_splitter(model, normaliser, place)
        self._languages = LanguageDetector(normaliser.lexicon)
        processors = model_processors(model, normaliser, place)
        columns = [column for layer in layers for column in LAYER_COLUMNS[layer]]
        self._label = WordLabeller(ProcessorChain(processors, columns), columns, self._dictionary)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reload, ()

    def __call__(self, text: str) -> Document:
        """Annotate one text. For many, `pipe` is several times as fast."""
        if not isinstance(text, str):
            kind = type(text).__name__
            raise DasturError(f"nlp(text) takes one string, not {kind}. For many, use nlp.pipe.")
        return next(documents_of([text], self._sentence_rows([text])))

    def pipe(self, texts: Texts) -> Iterator[Document]:
        """A document for each text, blank ones too. Texts are read a batch at a time."""
        return (
            document
            for batch in batches(strings(texts, "pipe takes a list of texts"), len)
            for document in documents_of(batch, self._sentence_rows(batch))
        )

    def terms(self, texts: Texts) -> list[list[str]]:
        """Each text's search terms. They are the same whatever was passed to `dastur.load`."""
        return [*map(search_terms, strings(texts, "terms takes a list of texts"))]

    def annotate(
        self, texts: Texts, *, by: Literal["sentence", "document"] = "sentence"
    ) -> pa.Table:
        """One row for each sentence, whose `record` is its text's index in `texts`, or exactly one
        for each text. None and NaN are blank texts, here and wherever texts are taken."""
        if by == "sentence":
            return _concatenated(self.tables(texts))
        if by != "document":
            raise DasturError(f"by is sentence or document, not {by!r}.")
        tables = (
            document_table(batch, self._sentence_rows(batch))
            for batch in batches(strings(texts, "annotate takes a list of texts"), len)
        )
        return _concatenated(tables, DOCUMENT_SCHEMA)

    def tables(self, texts: Texts) -> Iterator[pa.Table]:
        """The rows of `annotate`, a table of bounded size at a time. A long text has several."""
        return self._tables(strings(texts, "annotate takes a list of texts"))

    def annotate_words(self, sentences: Iterable[Sequence[str]]) -> pa.Table:
        """One row for each list of words. No word is joined or split."""
        usage = "annotate_words takes lists of words"
        lists = [[*strings(words, usage)] for words in items(sentences, usage)]
        if not all(map(all, lists)):
            raise DasturError("annotate_words was given an empty word.")
        tables, record = [], 0
        with refusing_surrogates():
            for batch in batches(lists, lambda words: sum(map(len, words))):
                proposal = self._splitter.propose_words(batch)
                tables.append(self._rows(proposal, Origin(record)))
                record += len(batch)
        return _concatenated(tables)

    def _sentence_rows(self, texts: Iterable[str]) -> SharedTable:
        return SharedTable(_concatenated(self._tables(texts)), self._layers)

    def _tables(self, texts: Iterable[str]) -> Iterator[pa.Table]:
        record = 0
        with refusing_surrogates():
            for first, *others in batches(texts, len):
                sentence = end = 0
                # A text that has more than one section is alone in its batch.
                for start, section in sections(first, self._mode, self._sentence_starts):
                    proposal = self._splitter.propose([section, *others], self._mode)
                    table = self._rows(proposal, Origin(record, sentence, start, first[end:start]))
                    if len(table) and len(section) < len(first):
                        end = table["doc_start"][-1].as_py() + len(table["text"][-1].as_py())
                    sentence += len(table)
                    yield table
                record += 1 + len(others)

    def _sentence_starts(self, text: str) -> Ints:
        return self._splitter.split([text], self._mode).sentence_starts

    def _rows(self, proposal: Proposal, origin: Origin) -> pa.Table:
        languages = self._languages(proposal)
        persian = languages.flags(PERSIAN.__eq__)
        as_written = (~persian).repeat(lengths_of(proposal.tokens.offsets))
        proposal = replace(proposal, joins=proposal.joins & ~as_written)
        split = plain = self._splitter.assemble(proposal, as_written)
        if self._dictionary and not proposal.is_split:
            proposal, matched = self._dictionary.protect(proposal, ~as_written)
            split = self._splitter.assemble(proposal, as_written | matched)
        return sentence_table(split, languages, *self._label(split, persian, plain), origin)


def _concatenated(tables: Iterable[pa.Table], schema: pa.Schema = SCHEMA) -> pa.Table:
    first, *others = [*tables] or [schema.empty_table()]
    return pa.concat_tables([first, *others]) if others else first
