"""The first half of the embed job: from raw files and datasets to sentences of tokens."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError
from dastur.explore.words import WordColumns
from dastur.models.embeddings.files import check_replaceable, files_of
from dastur.models.embeddings.settings import UNIT_LAYERS, Unit
from dastur.models.embeddings.vocabulary import count_words
from dastur.models.labelling import label_in_tables
from dastur.pipelines.embed.job import EmbedJob
from dastur.storage.dataset.dataset import is_dataset
from dastur.storage.dataset.reader import Reader, ScanTask
from dastur.storage.folder import Folder
from dastur.storage.inputs.sources import list_sources
from dastur.storage.inputs.splits import Split, read_split
from dastur.storage.inputs.staging import FileGroup, Staged, group_files, stage_files
from dastur.storage.records import Reject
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

log = logging.getLogger(__name__)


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


def plan(job: EmbedJob) -> tuple[None, list[FileGroup | DatasetShare]]:
    """A mistake in the command leaves the output untouched."""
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
    return None, [*group_files(files, job.read_options), *rows]


def stage(job: EmbedJob, work: FileGroup | DatasetShare) -> Staged | DatasetShare:
    return (
        work if isinstance(work, DatasetShare) else stage_files(job.scratch, work, job.read_options)
    )


def list_splits(
    _job: EmbedJob, _: None, staged: list[Staged | DatasetShare]
) -> tuple[None, list[Split | DatasetShare]]:
    groups = [each for each in staged if isinstance(each, Staged)]
    if errors := [error for group in groups for error in group.failed.values()]:
        raise DasturError(min(errors))
    splits = sorted((split for group in groups for split in group.splits), key=lambda s: -s.size)
    return None, [*splits, *(each for each in staged if isinstance(each, DatasetShare))]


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
