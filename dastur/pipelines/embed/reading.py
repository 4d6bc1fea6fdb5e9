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
from dastur.models.embeddings.files import PARQUET_FILE, TEXT_FILE, check_replaceable
from dastur.models.embeddings.settings import UNIT_LAYERS, Unit
from dastur.models.embeddings.vocabulary import count_words
from dastur.pipelines.embed.job import EmbedJob
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.reader import Piece, Reader
from dastur.storage.folder import Folder
from dastur.storage.inputs.formats import format_of
from dastur.storage.inputs.sources import list_sources
from dastur.storage.inputs.splits import Split, read_split
from dastur.storage.inputs.staging import Batch, Pending, Staged, Stager, make_batches
from dastur.storage.records import Reject
from dastur.storage.urls import locate, reporting
from dastur.text.arrays import respelt
from dastur.text.morphology.analysis import Analysis
from dastur.transforms.labelling import in_calls, label

UNIT_FIELDS = {
    "word": ["norm"],
    "lemma": ["lemma"],
    "morphology": ["prefix", "variation", "suffix"],
}
# About a million words.
PIECES_A_CHUNK = 16
FILES_SHOWN = 10

log = logging.getLogger(__name__)


class Rows(NamedTuple):
    """Some of a dataset's sentences."""

    dataset: str
    pieces: list[Piece]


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


def plan(job: EmbedJob, _: list[None]) -> list[Batch | Rows]:
    """A mistake in the command leaves the output untouched."""
    if Dataset(job.output.url).parts():
        raise DasturError("The output is a dataset, which vectors would spoil. Choose another.")
    check_replaceable(job.output)
    datasets = [url for url in job.inputs if _is_dataset(url)]
    distinct = sorted({Folder.at(url).url for url in datasets})
    rows = [each for url in distinct for each in _rows_of(job, url)]
    listing = list_sources(
        [url for url in job.inputs if url not in datasets],
        format=job.reading.format,
        output=job.output,
        allow_empty=job.allow_empty,
    )
    own = [job.output.url_of(name) for name in (PARQUET_FILE, TEXT_FILE)]
    passed_over = [(name, why) for name, why in listing.passed_over.items() if name not in own]
    for name, reason in passed_over[:FILES_SHOWN]:
        log.warning("Passed over %s: %s.", name, reason)
    if passed_over[FILES_SHOWN:]:
        log.warning("Passed over %d more.", len(passed_over) - FILES_SHOWN)
    job.sweep(earlier_runs=True)
    files = [Pending(source) for source in listing.sources.values() if source.url not in own]
    return [*make_batches(files), *rows]


def stage(job: EmbedJob, work: Batch | Rows) -> Staged | Rows:
    return work if isinstance(work, Rows) else Stager(job.scratch, job.reading).stage(work)


def list_splits(_: EmbedJob, staged: list[Staged | Rows]) -> list[Split | Rows]:
    batches = [each for each in staged if isinstance(each, Staged)]
    if errors := [error for batch in batches for error in batch.failed.values()]:
        raise DasturError(min(errors))
    splits = sorted((split for batch in batches for split in batch.splits), key=lambda s: -s.size)
    return [*splits, *(each for each in staged if isinstance(each, Rows))]


def tokenise(job: EmbedJob, work: Split | Rows) -> Chunk:
    """Save the sentences' tokens, and how often each occurs."""
    tables: Iterable[pa.Table]
    if isinstance(work, Rows):
        chunk = Chunk(hashlib.sha256(repr(work).encode()).hexdigest()[:24])
        reader = _reader(work.dataset, job.run)
        tables = (reader.read(piece, UNIT_FIELDS[job.unit]) for piece in work.pieces)
    else:
        chunk = Chunk(work.stem)
        tables = _annotated(job, work, chunk)
    tokens = pa.chunked_array((_tokens(t, job.unit) for t in tables), pa.list_(pa.string()))
    counts = count_words(tokens)
    chunk.words = pc.sum(counts["count"], min_count=0).as_py()
    job.save_table(f"{chunk.name}.tokens", pa.table({"tokens": tokens}))
    job.save_table(f"{chunk.name}.counts", counts)
    return chunk


def _is_dataset(url: str) -> bool:
    """Listing a web address would download it."""
    if url.startswith(("http://", "https://")) or format_of(url, None):
        return False
    with reporting("list", url):
        fs, path = locate(url)
        return fs.isdir(path) and bool(Dataset(url).parts())


def _rows_of(job: EmbedJob, url: str) -> Iterator[Rows]:
    reader = _reader(url, job.run)
    reader.require(*UNIT_LAYERS[job.unit])
    pieces = reader.pieces(ordered=False)
    while some := list(islice(pieces, PIECES_A_CHUNK)):
        yield Rows(url, some)


def _annotated(job: EmbedJob, split: Split, chunk: Chunk) -> Iterator[pa.Table]:
    if not (content := read_split(job.scratch, split)):
        raise DasturError("Another run has taken over the output, so this one has stopped.")
    annotator = job.choice.load_in_worker()
    chunk.note(content.rejects)
    for documents in in_calls(content.documents):
        labelled = label(annotator, documents)
        chunk.documents += labelled.documents
        chunk.note(labelled.rejects.values())
        yield labelled.rows


def _tokens(sentences: pa.Table, unit: Unit) -> pa.Array:
    """White space parts the tokens in word2vec's files, so inside one it becomes _."""
    words = WordColumns(sentences)
    if unit == "morphology":
        parts = pc.binary_join_element_wise(*map(words.strings, UNIT_FIELDS[unit]), "\t")
        return words.by_sentence(respelt(parts, _annotation))
    [name] = UNIT_FIELDS[unit]
    return words.by_sentence(respelt(words[name], lambda word: "_".join(word.split()) or "_"))


def _annotation(parts: str) -> str:
    prefix, variation, suffix = parts.split("\t")
    return Analysis(prefix, "", variation, suffix).annotation


@lru_cache(maxsize=1)
def _reader(url: str, run: str) -> Reader:
    """A worker may outlive a run, and the dataset may have changed by the next."""
    return Reader(url)
