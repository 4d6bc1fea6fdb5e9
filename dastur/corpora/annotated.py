"""Reading the output of `dastur annotate` as a corpus, so that one model can teach another."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dastur.corpora.sentence import Sentence
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.urls import locate, reporting
from dastur.text.arrays import offsets_of
from dastur.text.words import Column

# Lemmas and roles are left out, as they follow from these by rule.
LAYERS = ("upos", "xpos", "feats", "ezafe", "head", "deprel")


def is_dataset(url: str) -> bool:
    filesystem, path = locate(url)
    with reporting("read", url):
        # A web server may call any page a folder.
        return not filesystem.isfile(path) and filesystem.isdir(path)


def read_dataset(url: str) -> tuple[str, list[Sentence]]:
    """The name of its tag set, and its sentences."""
    dataset = Dataset(url)
    tagset = dataset.footer().model["tagset"]
    sentences: list[Sentence] = []
    fields = [f"words.list.element.{name}" for name in ("form", *LAYERS)]
    for part in dataset.parts():
        with reporting("read", dataset.folder.url_of(part.name)):
            file = pq.ParquetFile(pa.BufferReader(dataset.folder.read(part.name)))
            sentences += _sentences(file.read(fields)["words"].combine_chunks(), tagset)
    return tagset, sentences


def _sentences(rows: pa.ListArray, tagset: str) -> Iterator[Sentence]:
    words = rows.flatten()
    columns = {name: words.field(name) for name in LAYERS if not words.field(name).null_count}
    if tagset == "ud" and {"upos", "xpos", "feats"} <= columns.keys():
        parts = (columns[name] for name in ("upos", "xpos", "feats"))
        columns["tag"] = pc.binary_join_element_wise(*parts, "\t")
    forms, layers = _shared(words.field("form")), {x: _shared(columns[x]) for x in columns}
    for start, end in pairwise(offsets_of(rows.value_lengths().to_numpy()).tolist()):
        yield Sentence(forms[start:end], {name: x[start:end] for name, x in layers.items()})


def _shared(column: pa.Array) -> list[Any]:
    """As a list, with one object for each distinct value."""
    encoded = pc.dictionary_encode(column)
    return Column(encoded.dictionary.to_pylist(), encoded.indices.to_numpy()).to_list()
