"""What a plan would cost, judged from a sample of its text."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.planning import Group, StoredGroup
from dastur.storage.dataset.parts import PartWriter
from dastur.storage.dataset.stored_text import stored_records
from dastur.storage.inputs.readers import UnreadableFile, read_sample
from dastur.storage.inputs.sources import Source
from dastur.storage.inputs.staging import FileGroup
from dastur.storage.records import Document
from dastur.storage.schema import SCHEMA
from dastur.transforms.labelling import INHERITED, label

SAMPLE_FILES = 16
# A file's share of text is judged from this much, as readers fetch a megabyte ahead.
READ_BYTES = 8 << 20
SAMPLE_CHARACTERS = 1 << 20
EXCERPT_CHARACTERS = 5000
TRIAL_SECONDS = 1.5
DOCUMENTS = pa.schema([SCHEMA.field(name) for name in ("text", *INHERITED)])


class Estimate(NamedTuple):
    words: float
    core_hours: float
    output_bytes: float


def estimate(job: AnnotateJob, groups: Sequence[Group]) -> Estimate | None:
    """None if the sample holds no words."""
    files = {file: None for each in groups if isinstance(each, FileGroup) for file in each.files}
    names = [name for each in groups if isinstance(each, StoredGroup) for name in each.names]
    manifest = job.dataset.manifest()
    sample: list[Document] = []
    characters = 0.0
    for documents, times in _samples(job, list(files)):
        sample += documents
        characters += times * _length(documents)
    if names and not sample:
        for records in stored_records(job.dataset, manifest.sources[names[0]].placements[:1]):
            sample = [record for _, record in records if isinstance(record, Document)]
    tried, rows, seconds_a_character = _try_out(job, sample)
    if not (found := pc.sum(pc.list_value_length(rows["words"]), min_count=0).as_py()):
        return None
    (writer := PartWriter()).add(rows)
    with writer.finish(job.footer, ()) as part:
        size = part.tell()
    words = manifest.totals(names).words + characters * found / tried
    seconds = words * tried / found * seconds_a_character
    return Estimate(words, seconds / 3600, words * size / found)


def _try_out(job: AnnotateJob, sample: list[Document]) -> tuple[int, pa.Table, float]:
    """Annotate ever more of the sample for a few seconds. The last call is the most like a run's.

    Gives the characters that were annotated, their rows, and the CPU seconds for a character.
    """
    annotator = replace(job.spec, device="cpu").load_in_worker()
    excerpts = [
        document._replace(text=document.text[at : at + EXCERPT_CHARACTERS])
        for document in sample
        for at in range(0, len(document.text), EXCERPT_CHARACTERS)
    ]
    Random(0).shuffle(excerpts)
    tables, done, seconds, pace = [SCHEMA.empty_table()], 0, 0.0, 0.0
    for halvings in reversed(range(len(excerpts).bit_length())):
        if seconds < TRIAL_SECONDS:
            some = excerpts[done : (done := len(excerpts) >> halvings)]
            documents = pa.Table.from_pylist([each._asdict() for each in some], DOCUMENTS)
            started = time.process_time()
            tables.append(label(annotator, documents).rows)
            seconds = time.process_time() - started
            pace = seconds / _length(some)
    return _length(excerpts[:done]), pa.concat_tables(tables), pace


def _samples(job: AnnotateJob, files: list[Source]) -> Iterator[tuple[list[Document], float]]:
    """The start of the files at even steps through all their bytes, and how often it fits in."""
    ends = np.cumsum([file.size or 1 for file in files])
    steps = (np.arange(SAMPLE_FILES) + 0.5) / SAMPLE_FILES * ends[-1:, None]
    picked = np.unique(np.searchsorted(ends, steps), return_counts=True)
    for index, hits in zip(*picked, strict=True):
        file, wanted = files[index], hits * SAMPLE_CHARACTERS // SAMPLE_FILES
        with suppress(UnreadableFile):
            documents, share = read_sample(file, job.read_options, READ_BYTES)
            if some := _first(documents, wanted):
                share *= _length(some) / _length(documents)
                yield some, hits / SAMPLE_FILES * ends[-1] / (file.size or 1) / share


def _first(documents: list[Document], size: int) -> list[Document]:
    """Up to this many characters, even of one huge document."""
    some = []
    for document in documents:
        if size > 0:
            some.append(document._replace(text=document.text[:size]))
            size -= len(document.text)
    return some


def _length(documents: list[Document]) -> int:
    return sum(len(document.text) for document in documents)
