"""The second half of the embed job: from sentences of tokens to vectors."""

import logging
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory, TemporaryFile
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError, require_torch
from dastur.models.device import usable_cores
from dastur.models.embeddings.files import write_vectors
from dastur.models.embeddings.pairs import PAIRS, add_up, count_pairs, in_shards
from dastur.models.embeddings.vocabulary import vocabulary_of
from dastur.pipelines.embed.job import EmbedJob
from dastur.pipelines.embed.reading import Chunk

if TYPE_CHECKING:
    from scipy.sparse import coo_array

VOCABULARY = "vocabulary"
# With fewer, vectors stay as random as they start.
FEWEST_WORDS = 100
# GloVe holds one shard in memory. This many occurrences make far fewer distinct pairs.
OCCURRENCES_A_SHARD = 8_000_000
PILES = 64

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TokenCorpus:
    """The chunks, once their vocabulary has been saved."""

    chunks: list[str]
    words: int
    shards: int


class Share(NamedTuple):
    """One chunk or one shard, by its number."""

    corpus: TokenCorpus
    number: int


def gather_corpus(
    job: EmbedJob, _: None, chunks: list[Chunk]
) -> tuple[TokenCorpus, list[TokenCorpus]]:
    _check_rejects(job, chunks)
    words = sum(chunk.words for chunk in chunks)
    if words < FEWEST_WORDS:
        raise DasturError(
            f"There is too little Persian text to learn vectors from: {words:,} words, "
            f"where at least {FEWEST_WORDS:,} are needed."
        )
    names = sorted(chunk.name for chunk in chunks)
    counts = (job.load(f"{name}.counts") for name in names)
    job.save_table(VOCABULARY, vocabulary_of(counts, job.settings.min_count))
    shards = words * job.settings.window // OCCURRENCES_A_SHARD + 1
    corpus = TokenCorpus(names, words, shards)
    return corpus, [corpus]


def list_chunks(job: EmbedJob, _: None, chunks: list[Chunk]) -> tuple[TokenCorpus, list[Share]]:
    corpus = gather_corpus(job, None, chunks)[0]
    return corpus, [Share(corpus, number) for number in range(len(corpus.chunks))]


def count_chunk(job: EmbedJob, share: Share) -> int:
    """Save a chunk's pairs as one batch for each shard."""
    name = share.corpus.chunks[share.number]
    sentences = job.load(f"{name}.tokens")["tokens"].combine_chunks()
    pairs = count_pairs(sentences, job.load(VOCABULARY), job.settings.window)
    job.save(f"{name}.pairs", PAIRS, in_shards(pairs, share.corpus.shards))
    return share.number


def list_shards(
    _job: EmbedJob, corpus: TokenCorpus, _: list[int]
) -> tuple[TokenCorpus, list[Share]]:
    return corpus, [Share(corpus, number) for number in range(corpus.shards)]


def merge_shard(job: EmbedJob, share: Share) -> int:
    def batch_of(chunk: str) -> pa.RecordBatch:
        with job.saved(f"{chunk}.pairs") as file:
            return file.get_batch(share.number)

    pairs = add_up(map(batch_of, share.corpus.chunks), len(job.load(VOCABULARY)))
    job.save(f"{share.number}.shard", PAIRS, in_shards(pairs, 1))
    return share.number


def whole_corpus(
    _job: EmbedJob, corpus: TokenCorpus, _: list[int]
) -> tuple[TokenCorpus, list[TokenCorpus]]:
    return corpus, [corpus]


def fit(job: EmbedJob, corpus: TokenCorpus) -> int:
    """Learn the vectors on one machine, and publish them. Its inputs stay, for a repeat."""
    vocabulary = job.load(VOCABULARY)
    if job.settings.method == "glove":
        vectors, fasttext = _fit_glove(job, corpus, vocabulary), None
    else:
        vectors, fasttext = _fit_word2vec(job, corpus, vocabulary)
    footer = asdict(job.settings) | {"unit": job.unit, "words": corpus.words}
    write_vectors(job.output, vocabulary, vectors, footer, fasttext)
    return len(vocabulary)


def commit(job: EmbedJob, _: TokenCorpus) -> None:
    job.remove_scratch()


def _fit_glove(job: EmbedJob, corpus: TokenCorpus, vocabulary: pa.Table) -> np.ndarray:
    require_torch("GloVe")
    from dastur.models.embeddings.glove import fit_glove

    def load(number: int) -> "coo_array":
        return add_up(job.load(f"{number}.shard").to_batches(), len(vocabulary))

    shards = [partial(load, number) for number in range(corpus.shards)]
    return fit_glove(shards, len(vocabulary), job.settings)


def _fit_word2vec(
    job: EmbedJob, corpus: TokenCorpus, vocabulary: pa.Table
) -> tuple[np.ndarray, bytes | None]:
    from dastur.models.embeddings.word2vec import fasttext_file, fit_word2vec

    with TemporaryDirectory(prefix="dastur-") as folder:
        _write_mixed(job, corpus, path := Path(folder, "corpus.txt"))
        threads = min(job.workers or usable_cores(), usable_cores())
        model = fit_word2vec(path, vocabulary, job.settings, threads)
    fasttext = fasttext_file(model) if job.settings.method == "fasttext" else None
    return model.wv[vocabulary["word"].to_pylist()], fasttext


def _write_mixed(job: EmbedJob, corpus: TokenCorpus, path: Path) -> None:
    """Deal the sentences into piles and stack those, or vectors would lean to the last source."""
    with path.open("wb") as file, ExitStack() as files:
        piles = [files.enter_context(TemporaryFile(dir=path.parent)) for _ in range(PILES)]
        for name in corpus.chunks:
            lines = pc.binary_join(job.load(f"{name}.tokens")["tokens"], " ").to_pylist()
            for number, pile in enumerate(piles):
                pile.writelines(f"{line}\n".encode() for line in lines[number::PILES])
        for pile in piles:
            pile.seek(0)
            copyfileobj(pile, file)
            pile.close()


def _check_rejects(job: EmbedJob, chunks: list[Chunk]) -> None:
    if not (rejects := sum(chunk.rejects for chunk in chunks)):
        return
    records = rejects + sum(chunk.documents for chunk in chunks)
    example = min(chunk.first_reject for chunk in chunks if chunk.first_reject)
    message = f"Rejected {rejects:,} of {records:,} records, such as {example}."
    if rejects / records > job.max_rejected:
        raise DasturError(f"{message} That is above --max-rejected {job.max_rejected:g}.")
    log.warning(message)
