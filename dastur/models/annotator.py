"""The one path from text to rows, which the Python call, the terminal and every runner share."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import numpy as np
import pyarrow as pa

from dastur.errors import DasturError
from dastur.models.batching import batches, sections
from dastur.models.chain import NO_CORRECTIONS, ProcessorChain
from dastur.models.device import choose_device
from dastur.models.dictionary import Dictionary, corrections, read_dictionary
from dastur.models.folder import Location
from dastur.models.processors import model_processors
from dastur.models.table import Origin, sentence_table
from dastur.models.text_layer import load_normaliser, load_splitter
from dastur.options import LAYER_COLUMNS, Device, SentenceMode, check_layers
from dastur.storage.schema import SCHEMA
from dastur.text.arrays import Flags, Floats, Ints, following, offsets_of
from dastur.text.dictionary import DictionaryMatcher
from dastur.text.languages import PERSIAN, LanguageDetector
from dastur.text.segmentation.splitter import Proposal, Segmentation
from dastur.text.spelling import has_written_ezafe
from dastur.text.words import Column, Words

Texts = Iterable[str] | pa.Array | pa.ChunkedArray

_SURROGATE = re.compile("[\ud800-\udfff]")


class Annotator:
    """Made by `dastur.load`. Threads can share it, and it pickles as its arguments."""

    def __init__(
        self,
        model: Location,
        *,
        device: Device,
        layers: Collection[str],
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
        self._mode = sentences
        self._columns = [column for layer in layers for column in LAYER_COLUMNS[layer]]
        self._dictionary = DictionaryMatcher(dictionary.entries) if dictionary else None
        place = choose_device(device)
        self._normaliser = normaliser = load_normaliser(model)
        self._splitter = load_splitter(model, normaliser, place)
        self._languages = LanguageDetector(normaliser.lexicon, normaliser.normalise)
        processors = model_processors(model, normaliser, place)
        given = {layer for processor in processors for layer in processor.gives}
        self._columns = [column for column in self._columns if column in given]
        self._chain = ProcessorChain(processors, self._columns)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reload, ()

    def annotate(self, texts: Texts) -> pa.Table:
        """One row for each sentence of each text. A text's index in `texts` is its `record`."""
        return _concatenated(self.tables(texts))

    def tables(self, texts: Texts) -> Iterator[pa.Table]:
        """The rows of `annotate`, a table of bounded size at a time. A long text has several."""
        return self._tables(_strings(texts, "annotate takes a list of texts"))

    def annotate_words(self, sentences: Iterable[Sequence[str]]) -> pa.Table:
        """One row for each list of words. No word is joined or split."""
        usage = "annotate_words takes lists of words"
        lists = [[*_strings(words, usage)] for words in _items(sentences, usage)]
        if not all(map(all, lists)):
            raise DasturError("annotate_words was given an empty word.")
        tables, record = [], 0
        for batch in batches(lists, lambda words: sum(map(len, words))):
            tables.append(self._rows(self._splitter.propose_words(batch), Origin(record), True))
            record += len(batch)
        return _concatenated(tables)

    def _tables(self, texts: Iterable[str]) -> Iterator[pa.Table]:
        record = 0
        for first, *others in batches(texts, len):
            sentence = 0
            # A text that has more than one section is alone in its batch.
            for start, section in sections(first, self._mode, self._sentence_starts):
                proposal = self._splitter.propose([section, *others], self._mode)
                table = self._rows(proposal, Origin(record, sentence, start))
                sentence += len(table)
                yield table
            record += 1 + len(others)

    def _sentence_starts(self, text: str) -> Ints:
        return self._splitter.split([text], self._mode).sentence_starts

    def _rows(self, proposal: Proposal, origin: Origin, is_split: bool = False) -> pa.Table:
        """`is_split` says that the tokens are the user's own words."""
        languages = self._languages(proposal)
        persian = languages.map(PERSIAN.__eq__).to_numpy(bool)
        as_written = ~np.repeat(persian, np.diff(proposal.tokens.offsets))
        proposal = replace(proposal, joins=proposal.joins & ~as_written)
        if self._dictionary and not is_split:
            proposal, matched = self._dictionary.protect(proposal, ~as_written)
            as_written |= matched
        split = self._splitter.assemble(proposal, as_written)
        layers, confidence = self._label(split, persian)
        return sentence_table(split, languages, layers, confidence, origin)

    def _label(
        self, split: Segmentation, sentences: Flags
    ) -> tuple[dict[str, Column], Floats | None]:
        """The columns of all the words. Only those of the given sentences get labels."""
        chosen = np.repeat(sentences, np.diff(split.forms.offsets))
        layers = {"norm": split.norms.column}
        if "upos" in self._columns:
            layers["upos"] = Column(["X"], np.zeros(len(chosen), np.int64))
        if not chosen.any():
            return layers, None
        forms, words = (_only(each, sentences, chosen) for each in (split.forms, split.norms))
        clitics, correct = split.clitics[chosen], NO_CORRECTIONS
        if self._dictionary:
            correct = corrections(self._dictionary.entries(forms, clitics))
            words = Words(*correct["norm"](words.column)[:2], words.offsets)
        words = words.with_layers({"clitic": Column([False, True], clitics.astype(np.int8))})
        words = self._chain(words, correct)
        found = {**words.layers, "norm": words.column}
        if "ezafe" in self._columns:
            found["ezafe"] = self._with_sure_ezafe(found["ezafe"], forms, clitics)
        for name in ("norm", *self._columns):
            layers[name] = _spread(found[name], chosen, layers.get(name))
        probabilities = [x.confidence for x in found.values() if x.confidence is not None]
        if not probabilities:
            return layers, None
        confidence = np.full(len(chosen), np.nan, np.float32)
        confidence[chosen] = np.minimum.reduce(probabilities).round(2)
        return layers, confidence

    def _with_sure_ezafe(self, predicted: Column, forms: Words, clitics: Flags) -> Column:
        """An ezafe that is written is read, and none comes between a word and its clitic."""
        normalise = self._normaliser.normalise
        written = forms.column.map(lambda x: has_written_ezafe(x, normalise(x))).to_numpy(bool)
        is_host = following(clitics)
        ezafe = written | (predicted.to_numpy(bool) & ~is_host)
        confidence = predicted.confidence
        if confidence is not None:
            confidence = np.where(written | is_host, np.float32(1), confidence)
        return Column([False, True], ezafe.astype(np.int8), confidence)


def _only(words: Words, sentences: Flags, chosen: Flags) -> Words:
    if sentences.all():
        return words
    vocabulary, ids, _ = Column(words.vocabulary, words.ids[chosen]).compacted()
    return Words(vocabulary, ids, offsets_of(np.diff(words.offsets)[sentences]))


def _spread(column: Column, chosen: Flags, others: Column | None) -> Column:
    """The chosen words' column among the labels of the others, which are null by default."""
    if len(column.ids) == len(chosen):
        return column
    others = others or Column([None], np.zeros(len(chosen), np.int64))
    ids = others.ids + len(column.labels)
    ids[chosen] = column.ids
    return Column([*column.labels, *others.labels], ids)


def _concatenated(tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables([*tables] or [SCHEMA.empty_table()])


def _items(values: Any, usage: str) -> Iterable[Any]:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values.to_pylist()
    if isinstance(values, str | bytes):
        raise DasturError(f"{usage}, not one string. Put it in a list.")
    # A mapping or a data frame would give its keys, which are not what was meant.
    if isinstance(values, Mapping) or hasattr(type(values), "columns"):
        raise DasturError(f"{usage}, not a {type(values).__name__}. Pass the texts in it.")
    try:
        return iter(values)
    except TypeError:
        raise DasturError(f"{usage}, not {type(values).__name__}.") from None


def _strings(values: Any, usage: str) -> Iterator[str]:
    """Checks the collection at once, and each item as it is reached."""
    return (_string(x, f"{usage}, but item", i) for i, x in enumerate(_items(values, usage)))


def _string(value: Any, usage: str, index: int) -> str:
    if not isinstance(value, str):
        raise DasturError(f"{usage} {index} is {type(value).__name__}.")
    if lone := _SURROGATE.search(value):
        raise DasturError(f"A text holds U+{ord(lone[0]):X}, half of a surrogate pair.")
    return value
