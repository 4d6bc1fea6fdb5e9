"""What a plan would cost, judged from a sample of its text."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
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
from dastur.transforms.labelling import HARMLESS_TEXT, INHERITED, label

SAMPLE_FILES = 16
SAMPLE_BYTES = 1 << 20
DOCUMENTS = pa.schema([SCHEMA.field(name) for name in ("text", *INHERITED)])


class Estimate(NamedTuple):
    words: int
    core_hours: float
    output_bytes: int


def estimate(job: AnnotateJob, groups: Sequence[Group]) -> Estimate | None:
    """None if the sample holds no words."""
    files = {file: None for each in groups if isinstance(each, FileGroup) for file in each.files}
    names = [name for each in groups if isinstance(each, StoredGroup) for name in each.names]
    manifest = job.dataset.manifest()
    typed_in_files = 0.0
    sample: list[Document] = []
    for documents, copies in _samples(job, list(files)):
        sample += documents
        typed_in_files += copies * sum(len(document.text.split()) for document in documents)
    if names and not sample:
        records = next(stored_records(job.dataset, manifest.sources[names[0]].placements))
        sample = _first([each for _, each in records if isinstance(each, Document)], SAMPLE_BYTES)
    if not (typed := sum(len(document.text.split()) for document in sample)):
        return None

    annotator = job.spec.load_in_worker()
    annotator.annotate([HARMLESS_TEXT])
    started, writer = time.process_time(), PartWriter()
    labelled = label(annotator, pa.Table.from_pylist([x._asdict() for x in sample], DOCUMENTS))
    writer.add(labelled.rows)
    size = len(writer.finish(job.footer, ()))
    seconds = time.process_time() - started
    if not (found := pc.sum(labelled.lengths, min_count=0).as_py()):
        return None
    # Clitics and punctuation are words too, so there are more than the spaces show.
    words = manifest.totals(names).words + typed_in_files * found / typed
    return Estimate(round(words), words * seconds / found / 3600, round(words * size / found))


def _samples(job: AnnotateJob, files: list[Source]) -> Iterator[tuple[list[Document], float]]:
    """The start of the files at even steps through all their bytes, and how often it fits in."""
    ends = np.cumsum([file.size or 1 for file in files])
    steps = (np.arange(SAMPLE_FILES) + 0.5) / SAMPLE_FILES * ends[-1:, None]
    picked = np.unique(np.searchsorted(ends, steps), return_counts=True)
    for index, hits in zip(*picked, strict=True):
        file, wanted = files[index], hits * SAMPLE_BYTES // SAMPLE_FILES
        with suppress(UnreadableFile):
            documents, share = read_sample(file, job.read_options, wanted)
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
