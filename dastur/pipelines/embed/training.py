"""The embed job's diagram, and its second half: from sentences of tokens to vectors."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array

from dastur.errors import DasturError, require_torch
from dastur.models.device import usable_cores
from dastur.models.embeddings.counts import PAIRS, add_up, count_pairs, in_shards, vocabulary_of
from dastur.models.embeddings.files import write_vectors
from dastur.pipelines.embed.reading import Chunk, EmbedJob, list_splits, plan, stage, tokenise
from dastur.pipelines.local import local_run
from dastur.pipelines.phases import Phases

VOCABULARY = "vocabulary"
# With fewer, vectors stay as random as they start.
FEWEST_WORDS = 100
# GloVe holds one shard in memory. This many occurrences make far fewer distinct pairs.
OCCURRENCES_A_SHARD = 8_000_000
PILES = 64

log = logging.getLogger(__name__)


class TokenCorpus(NamedTuple):
    """The chunks, once their vocabulary has been saved."""

    chunks: list[str]
    words: int
    shards: int

    def each_chunk(self) -> list[tuple[Self, str]]:
        return [(self, name) for name in self.chunks]

    def each_shard(self) -> list[tuple[Self, int]]:
        return [(self, number) for number in range(self.shards)]


def run_job(job: EmbedJob, beam_args: Sequence[str] = ()) -> bool:
    """Whether we saw the job finish. A cluster can be told not to wait."""
    phases = partial(_phases, counts_pairs=job.settings.method == "glove")
    if beam_args:
        from dastur.pipelines.launching import launch, parse_options

        # On a cluster, --workers is still the number of gensim's threads.
        if options := parse_options(beam_args):
            urls = [*job.inputs, job.output.url, job.spec.model or ""]
            name, progress = f"dastur-embed-{job.run}", partial(_describe_progress, job)
            return launch(job, phases, options, name=name, urls=urls, progress=progress)
    # A missing library is found before the text is read, and not hours later.
    if job.settings.method == "glove":
        require_torch("GloVe")
    elif not find_spec("gensim"):
        raise DasturError(f"--method {job.settings.method} needs gensim. Run: pip install gensim")
    try:
        with local_run(job) as start:
            phases(start)
    finally:
        job.remove_scratch()
    return True


def _phases(start: Phases[EmbedJob, None, None], *, counts_pairs: bool) -> None:
    counted = (
        start.gather("Plan", lambda job, *_: plan(job))
        .share("Reading", stage)
        .gather("Listing splits", list_splits)
        .share("Tokenising", tokenise)
        .gather("Counting words", _gather_corpus)
    )
    if counts_pairs:
        counted = (
            counted.gather("Listing chunks", lambda _, corpus, __: (corpus, corpus.each_chunk()))
            .share("Counting pairs", _count_chunk)
            .gather("Listing shards", lambda _, corpus, __: (corpus, corpus.each_shard()))
            .share("Adding pairs up", _merge_shard)
            .gather("Awaiting shards", lambda _, corpus, __: (corpus, [corpus]))
        )
    counted.share("Training", _fit).gather("Commit", lambda job, *_: (job.remove_scratch(), []))


def _describe_progress(job: EmbedJob) -> str | None:
    names = job.scratch.names()
    if VOCABULARY in names:
        return "Training..."
    done = sum(name.endswith(".tokens") for name in names)
    return f"Tokenising: {done:,} splits are done" if done else None


def _gather_corpus(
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


def _count_chunk(job: EmbedJob, task: tuple[TokenCorpus, str]) -> None:
    """Save a chunk's pairs as one batch for each shard."""
    corpus, name = task
    sentences = job.load(f"{name}.tokens")["tokens"].combine_chunks()
    pairs = count_pairs(sentences, job.load(VOCABULARY), job.settings.window)
    job.save(f"{name}.pairs", PAIRS, in_shards(pairs, corpus.shards))


def _merge_shard(job: EmbedJob, task: tuple[TokenCorpus, int]) -> None:
    corpus, number = task

    def batch_of(chunk: str) -> pa.RecordBatch:
        with job.saved(f"{chunk}.pairs") as file:
            return file.get_batch(number)

    pairs = add_up(map(batch_of, corpus.chunks), len(job.load(VOCABULARY)))
    job.save(f"{number}.shard", PAIRS, in_shards(pairs, 1))


def _fit(job: EmbedJob, corpus: TokenCorpus) -> None:
    """Learn the vectors on one machine, and publish them. Its inputs stay, for a repeat."""
    vocabulary = job.load(VOCABULARY)
    if job.settings.method == "glove":
        vectors, fasttext = _fit_glove(job, corpus, vocabulary), None
    else:
        vectors, fasttext = _fit_word2vec(job, corpus, vocabulary)
    footer = asdict(job.settings) | {"unit": job.unit, "words": corpus.words}
    write_vectors(job.output, vocabulary, vectors, footer, fasttext)


def _fit_glove(job: EmbedJob, corpus: TokenCorpus, vocabulary: pa.Table) -> np.ndarray:
    require_torch("GloVe")
    from dastur.models.embeddings.glove import fit_glove

    def load(number: int) -> coo_array:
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
