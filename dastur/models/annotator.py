"""The one path from text to rows, which the Python call, the terminal and every runner share."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar, get_args

import numpy as np
import pyarrow as pa

from dastur.errors import DasturError
from dastur.models.chain import ProcessorChain
from dastur.models.device import choose_device
from dastur.models.folder import Location
from dastur.models.processors import model_processors
from dastur.models.table import sentence_table
from dastur.models.text_layer import load_normaliser, load_splitter
from dastur.options import LAYER_COLUMNS, Device, SentenceMode, check_layers
from dastur.storage.schema import SCHEMA
from dastur.text.segmentation.splitter import Segmentation
from dastur.text.spelling import has_written_ezafe
from dastur.text.words import Column

# Enough text to fill batches with sentences of one length, and little enough to bound memory.
CHARACTERS_AT_ONCE = 1_200_000

T = TypeVar("T")


class Annotator:
    """Made by `dastur.load`. Threads can share it, and it pickles as its arguments."""

    def __init__(
        self, model: Location, *, device: Device, layers: Collection[str], sentences: SentenceMode
    ) -> None:
        if sentences not in get_args(SentenceMode):
            raise DasturError(f"sentences is lines, unwrap or none, not {sentences!r}.")
        self._reload = partial(Annotator, model, device=device, layers=layers, sentences=sentences)
        self._mode = sentences
        self._columns = [
            column for layer in check_layers(layers) for column in LAYER_COLUMNS[layer]
        ]
        place = choose_device(device)
        self._normaliser = load_normaliser(model)
        self._splitter = load_splitter(model, self._normaliser, place)
        processors = model_processors(model, self._normaliser, place)
        given = {layer for processor in processors for layer in processor.gives}
        self._columns = [column for column in self._columns if column in given]
        self._plan = ProcessorChain(processors, self._columns)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reload, ()

    def annotate(self, texts: Iterable[str] | pa.Array | pa.ChunkedArray) -> pa.Table:
        """One row for each sentence of each text. A text's index in `texts` is its `record`."""
        split = partial(self._splitter.split, mode=self._mode)
        return self._table(_strings(texts, "annotate takes a list of texts"), len, split)

    def annotate_words(self, sentences: Iterable[Sequence[str]]) -> pa.Table:
        """One row for each list of words. No word is joined or split."""
        lists = [[*_strings(words, "annotate_words takes lists of words")] for words in sentences]
        if not all(map(all, lists)):
            raise DasturError("annotate_words was given an empty word.")
        return self._table(lists, lambda words: sum(map(len, words)), Segmentation.as_given)

    def _table(
        self,
        documents: Iterable[T],
        size: Callable[[T], int],
        split: Callable[[list[T]], Segmentation],
    ) -> pa.Table:
        tables, done = [], 0
        for group in _groups(documents, size):
            try:
                tables.append(self._rows(split(group), first_record=done))
            except UnicodeEncodeError as error:
                lone = ord(error.object[error.start])
                raise DasturError(f"A text holds U+{lone:X}, half of a surrogate pair.") from None
            done += len(group)
        return pa.concat_tables(tables) if tables else SCHEMA.empty_table()

    def _rows(self, split: Segmentation, first_record: int) -> pa.Table:
        if not len(split.forms):
            return sentence_table(split, {}, None, first_record)
        clitics = Column([False, True], split.clitics.astype(np.int8))
        words = split.forms.respell(self._normaliser.normalise).with_layers({"clitic": clitics})
        words = self._plan(words)
        if "ezafe" in self._columns:
            words = words.with_layers(
                {"ezafe": self._with_sure_ezafe(words.layers["ezafe"], split)}
            )
        layers = {"norm": words.column} | {name: words.layers[name] for name in self._columns}
        chances = [x.confidence for x in words.layers.values() if x.confidence is not None]
        confidence = np.minimum.reduce(chances).round(2) if chances else None
        return sentence_table(split, layers, confidence, first_record)

    def _with_sure_ezafe(self, predicted: Column, split: Segmentation) -> Column:
        """An ezafe that is written is read, and none comes between a word and its clitic."""
        normalise = self._normaliser.normalise
        forms = split.forms.column
        written = forms.map(lambda form: has_written_ezafe(form, normalise(form))).to_numpy(bool)
        is_host = np.roll(split.clitics, -1)
        ezafe = written | (predicted.to_numpy(bool) & ~is_host)
        confidence = predicted.confidence
        if confidence is not None:
            confidence = np.where(written | is_host, np.float32(1), confidence)
        return Column([False, True], ezafe.astype(np.int8), confidence)


def _strings(values: Any, usage: str) -> Iterator[str]:
    if isinstance(values, str | bytes):
        raise DasturError(f"{usage}, not one string. Put it in a list.")
    is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
    for index, value in enumerate(values.to_pylist() if is_arrow else values):
        if not isinstance(value, str):
            raise DasturError(f"{usage}, but item {index} is {type(value).__name__}.")
        yield value


def _groups(documents: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    group, total = [], 0
    for document in documents:
        group.append(document)
        total += size(document) + 1
        if total >= CHARACTERS_AT_ONCE:
            yield group
            group, total = [], 0
    if group:
        yield group
