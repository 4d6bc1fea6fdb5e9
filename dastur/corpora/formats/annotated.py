"""Reading the output of `dastur annotate` as a corpus, so that one model can teach another."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.corpora.sentence import SentenceViews, sentences_among
from dastur.options import LAYER_COLUMNS
from dastur.storage.dataset.reader import Reader
from dastur.storage.urls import locate, reporting
from dastur.text.arrays import offsets_of
from dastur.text.morphology.tags import Tag
from dastur.text.spans import OUTSIDE
from dastur.text.words import Column, Words, applied

# The other layers follow from these by rule.
PREDICTED = ("pos", "ezafe", "tree", "entities")


def is_folder(url: str) -> bool:
    filesystem, path = locate(url)
    with reporting("read", url):
        # A web server may call any page a folder.
        return not filesystem.isfile(path) and filesystem.isdir(path)


def read_dataset(url: str) -> tuple[str, SentenceViews]:
    """The name of its tag set, and its Persian sentences, whose words are their norms."""
    reader = Reader(url)
    tagset = reader.footer.model["tagset"]
    layers = [layer for layer in PREDICTED if layer in reader.footer.layers]
    fields = ["clitic", *(field for layer in layers for field in LAYER_COLUMNS[layer])]
    tables = [*reader.map(lambda table: table, ["language", "norm", *fields])]
    if not tables:
        return tagset, SentenceViews(Words.of([]))
    words = stored_words(pa.concat_tables(tables), fields)
    derived = {}
    if tagset == "ud" and "pos" in layers:
        columns = (words.layers[name] for name in LAYER_COLUMNS["pos"])
        derived["tag"] = applied(lambda *parts: Tag(*parts).label, *columns)
    if "entities" in layers and any(words.layers["entity"].labels):
        derived["entity"] = words.layers["entity"].map(lambda tag: tag or OUTSIDE)
    return tagset, SentenceViews(words.with_layers(derived))


def stored_words(rows: pa.Table, fields: Iterable[str]) -> Words:
    """The norms of the Persian sentences, with those fields as layers."""
    flat = pc.list_flatten(rows["words"])

    def column(name: str) -> Column:
        values = pc.struct_field(flat, name)
        if pa.types.is_dictionary(values.type):
            values = values.cast(values.type.value_type)
        distinct = pc.unique(values)
        ids = pc.index_in(values, distinct).to_numpy().astype(np.int64)
        return Column(distinct.to_pylist(), ids)

    norms, offsets = column("norm"), offsets_of(pc.list_value_length(rows["words"]).to_numpy())
    words = Words(norms.labels, norms.ids, offsets, {name: column(name) for name in fields})
    is_persian = pc.equal(rows["language"].cast(pa.string()), "fa").fill_null(True)
    return sentences_among(words, is_persian.to_numpy())
