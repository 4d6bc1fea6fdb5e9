"""The first half of the embed job: from raw files and datasets to sentences of tokens."""

import hashlib
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError
from dastur.explore.words import WordColumns
from dastur.models.embeddings.counts import count_words
from dastur.models.embeddings.files import check_replaceable, files_of
from dastur.models.embeddings.settings import UNIT_LAYERS, EmbeddingSettings, Unit
from dastur.models.labelling import label_in_tables
from dastur.pipelines.phases import TextJob
from dastur.storage.dataset.dataset import is_dataset
from dastur.storage.dataset.reader import Reader
from dastur.storage.dataset.scanner import ScanTask
from dastur.storage.folder import Folder
from dastur.storage.inputs.sources import list_sources
from dastur.storage.inputs.splits import Split, read_split
from dastur.storage.inputs.staging import FileGroup, Staged, group_files, stage_files
from dastur.storage.records import Reject
from dastur.storage.urls import locate, reporting
from dastur.text.arrays import respelt
from dastur.text.languages import PERSIAN
from dastur.text.morphology.readings import Parts

UNIT_FIELDS = {
    "word": ["norm"],
    "lemma": ["lemma"],
    "morphology": ["prefix", "variation", "suffix"],
}
# About a million words.
SCAN_TASKS_A_CHUNK = 16
FILES_SHOWN = 10

_SCRATCH = re.compile(r"_embedding-[0-9a-f]{12}")

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class EmbedJob(TextJob):
    """One run of `dastur embed`, and the files that its phases pass on."""

    output: Folder
    settings: EmbeddingSettings = field(default_factory=EmbeddingSettings)
    unit: Unit = "word"

    @property
    def scratch(self) -> Folder:
        """It is in the output, as that is the one place that every worker can write to."""
        return self.output / f"_embedding-{self.run}"

    def save(self, name: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        """Keep batches for a later phase, which can read any one without the others."""
        sink = pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
        with pa.ipc.new_file(sink, schema, options=options) as file:
            for batch in batches:
                file.write_batch(batch)
        self.scratch.write(name, sink.getvalue().to_pybytes())

    def save_table(self, name: str, table: pa.Table) -> None:
        self.save(name, table.schema, table.to_batches())

    @contextmanager
    def saved(self, name: str) -> Iterator[pa.ipc.RecordBatchFileReader]:
        with reporting("read", self.scratch.url_of(name)):
            fs, path = locate(self.scratch.url_of(name))
            with fs.open(path, "rb", cache_type="none") as file:
                yield pa.ipc.open_file(file)

    def load(self, name: str) -> pa.Table:
        with self.saved(name) as file:
            return file.read_all()

    def remove_scratch(self, *, earlier_runs: bool = False) -> None:
        """Remove this run's scratch folder, or all that runs have left."""
        for name in filter(_SCRATCH.fullmatch, self.output.names()):
            if earlier_runs or self.output / name == self.scratch:
                with reporting("remove", self.output.url_of(name)):
                    fs, path = locate(self.output.url_of(name))
                    fs.rm(path, recursive=True)


class DatasetShare(NamedTuple):
    """Some of a dataset's sentences."""

    dataset: str
    scan_tasks: list[ScanTask]


@dataclass
class Chunk:
    """The tokens of one split, or of some rows, as saved in the scratch folder."""

    name: str
    words: int = 0
    documents: int = 0
    rejects: int = 0
    first_reject: str | None = None

    def note(self, rejects: Iterable[Reject]) -> None:
        for reject in rejects:
            self.rejects += 1
            place = f"{reject.source}, record {reject.record}"
            self.first_reject = self.first_reject or f"{place}: {reject.reason}"


def plan(job: EmbedJob) -> tuple[list[DatasetShare], list[FileGroup]]:
    """The rows of datasets, and the files to read. A mistake leaves the output untouched."""
    if is_dataset(job.output.url):
        raise DasturError("The output is a dataset, which vectors would spoil. Choose another.")
    check_replaceable(job.output, job.settings.method)
    datasets = [url for url in job.inputs if is_dataset(url)]
    distinct = sorted({Folder.at(url).url for url in datasets})
    rows = [each for url in distinct for each in _rows_of(job, url)]
    listing = list_sources(
        [url for url in job.inputs if url not in datasets],
        format=job.read_options.format,
        output=job.output,
        allow_empty=job.allow_empty,
    )
    own = [job.output.url_of(name) for name in files_of("fasttext")]
    passed_over = [(name, why) for name, why in listing.passed_over.items() if name not in own]
    for name, reason in passed_over[:FILES_SHOWN]:
        log.warning("Passed over %s: %s.", name, reason)
    if passed_over[FILES_SHOWN:]:
        log.warning("Passed over %d more.", len(passed_over) - FILES_SHOWN)
    job.remove_scratch(earlier_runs=True)
    files = [source for source in listing.sources.values() if source.url not in own]
    return rows, group_files(files, job.read_options)


def stage(job: EmbedJob, group: FileGroup) -> Staged:
    return stage_files(job.scratch, group, job.read_options)


def list_splits(
    _job: EmbedJob, rows: list[DatasetShare], groups: list[Staged]
) -> tuple[None, list[Split | DatasetShare]]:
    if errors := [error for group in groups for error in group.failed.values()]:
        raise DasturError(min(errors))
    splits = sorted((split for group in groups for split in group.splits), key=lambda s: -s.size)
    return None, [*splits, *rows]


def tokenise(job: EmbedJob, work: Split | DatasetShare) -> Chunk:
    """Save the sentences' tokens, and how often each occurs."""
    tables: Iterable[pa.Table]
    if isinstance(work, DatasetShare):
        chunk = Chunk(hashlib.sha256(repr(work).encode()).hexdigest()[:24])
        reader = _reader(work.dataset, job.run)
        names = ["language", *UNIT_FIELDS[job.unit]]
        tables = (reader.read(task, names) for task in work.scan_tasks)
    else:
        chunk = Chunk(work.stem)
        tables = _annotated(job, work, chunk)
    units = (units_of(_persian(table), job.unit) for table in tables)
    tokens = pa.chunked_array(units, pa.list_(pa.string()))
    counts = count_words(tokens)
    chunk.words = pc.sum(counts["count"], min_count=0).as_py()
    job.save_table(f"{chunk.name}.tokens", pa.table({"tokens": tokens}))
    job.save_table(f"{chunk.name}.counts", counts)
    return chunk


def _rows_of(job: EmbedJob, url: str) -> Iterator[DatasetShare]:
    reader = _reader(url, job.run)
    reader.require(*UNIT_LAYERS[job.unit])
    tasks = reader.scan_tasks(ordered=False)
    while some := list(islice(tasks, SCAN_TASKS_A_CHUNK)):
        yield DatasetShare(url, some)


def _annotated(job: EmbedJob, split: Split, chunk: Chunk) -> Iterator[pa.Table]:
    if not (content := read_split(job.scratch, split)):
        raise DasturError("Another run has taken over the output, so this one has stopped.")
    annotator = job.spec.load_in_worker()
    chunk.note(content.rejects)
    for labelled in label_in_tables(annotator, content.documents):
        chunk.documents += labelled.documents
        chunk.note(labelled.rejects.values())
        yield labelled.rows


def units_of(sentences: pa.Table, unit: Unit) -> pa.Array:
    """A list of tokens for each sentence."""
    words = WordColumns(sentences)
    if unit == "morphology":
        parts = pc.binary_join_element_wise(*map(words.strings, UNIT_FIELDS[unit]), "\t")
        return words.by_sentence(respelt(parts, _annotation))
    [name] = UNIT_FIELDS[unit]
    return words.by_sentence(respelt(words[name], _unbroken))


def _persian(sentences: pa.Table) -> pa.Table:
    return sentences.filter(pc.equal(sentences["language"].fill_null(PERSIAN), PERSIAN))


def _unbroken(word: str) -> str:
    """A space ends a word in word2vec's files, and a NUL in fastText's."""
    return "_".join(word.replace("\0", " ").split()) or "_"


def _annotation(parts: str) -> str:
    prefix, variation, suffix = parts.split("\t")
    return Parts(prefix, "", variation, suffix).annotation


@lru_cache(maxsize=1)
def _reader(url: str, run: str) -> Reader:
    """A worker may outlive a run, and the dataset may have changed by the next."""
    return Reader(url)
