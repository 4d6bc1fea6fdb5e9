"""From split text to its columns: the processors run on the Persian sentences alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dastur.models.chain import NO_CORRECTIONS, ProcessorChain
from dastur.models.dictionary import corrections
from dastur.text.arrays import Flags, Floats, following, offsets_of
from dastur.text.dictionary import DictionaryMatcher
from dastur.text.segmentation.splitter import Segmentation
from dastur.text.spelling import has_written_ezafe, standardise
from dastur.text.words import Column, Words


@dataclass(frozen=True)
class WordLabeller:
    chain: ProcessorChain
    columns: Sequence[str]
    dictionary: DictionaryMatcher | None

    def __call__(
        self, split: Segmentation, persian: Flags
    ) -> tuple[dict[str, Column], Floats | None]:
        """The columns and the confidence of all the words, given which sentences are Persian."""
        chosen = np.repeat(persian, np.diff(split.forms.offsets))
        columns = {"norm": split.norms.column}
        if "upos" in self.columns:
            columns["upos"] = Column(["X"], np.zeros(len(chosen), np.int64))
        if not chosen.any():
            return columns, None
        found = self._layers(split, persian, chosen)
        for name in ("norm", *self.columns):
            columns[name] = _spread(found[name], chosen, columns.get(name))
        probabilities = [x.confidence for x in found.values() if x.confidence is not None]
        if not probabilities:
            return columns, None
        confidence = np.full(len(chosen), np.nan, np.float32)
        confidence[chosen] = np.minimum.reduce(probabilities).round(2)
        return columns, confidence

    def _layers(self, split: Segmentation, persian: Flags, chosen: Flags) -> dict[str, Column]:
        words, clitics = _only(split.norms, persian, chosen), split.clitics[chosen]
        correct = NO_CORRECTIONS
        if self.dictionary:
            forms = _only(split.forms, persian, chosen)
            correct = corrections(self.dictionary.entries(forms, clitics))
            norms = correct["norm"](words.column).compacted()
            words = Words(norms.labels, norms.ids, words.offsets)
        words = self.chain(words.with_layers({"clitic": _column(clitics)}), correct)
        layers = {**words.layers, "norm": words.column}
        if "ezafe" in self.columns:
            forms = split.forms.column
            written = forms.map(lambda x: has_written_ezafe(x, standardise(x))).to_numpy(bool)[
                chosen
            ]
            layers["ezafe"] = _with_certain_ezafe(layers["ezafe"], written, following(clitics))
        return layers


def _with_certain_ezafe(predicted: Column, written: Flags, is_host: Flags) -> Column:
    """An ezafe that is written is read, and none comes between a word and its clitic."""
    confidence = predicted.confidence
    if confidence is not None:
        confidence = np.where(written | is_host, np.float32(1), confidence)
    return _column(written | (predicted.to_numpy(bool) & ~is_host), confidence)


def _column(flags: Flags, confidence: Floats | None = None) -> Column:
    return Column([False, True], flags.astype(np.int8), confidence)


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
