"""The embed job's diagram, and running it here or on one of Beam's runners."""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from dastur.errors import DasturError, require_torch
from dastur.pipelines.embed import reading, training
from dastur.pipelines.embed.job import EmbedJob
from dastur.pipelines.local import LocalRunner
from dastur.pipelines.phases import Parallel, Phases, Planned

if TYPE_CHECKING:
    import apache_beam as beam

_TOKENISED = (
    Planned(reading.plan)
    .share(Parallel("Reading", reading.stage))
    .gather("Listing splits", reading.list_splits)
    .share(Parallel("Tokenising", reading.tokenise))
)
WORD2VEC = (
    _TOKENISED.gather("Counting words", training.gather_corpus)
    .share(Parallel("Training", training.fit))
    .commit(training.commit)
)
GLOVE = (
    _TOKENISED.gather("Counting words", training.list_chunks)
    .share(Parallel("Counting pairs", training.count_chunk))
    .gather("Listing shards", training.list_shards)
    .share(Parallel("Adding pairs up", training.merge_shard))
    .gather("Awaiting shards", training.whole_corpus)
    .share(Parallel("Training", training.fit))
    .commit(training.commit)
)


def run_job(job: EmbedJob, beam_args: Sequence[str] = ()) -> bool:
    """Whether we saw the job finish. A cluster can be told not to wait."""
    if beam_args:
        from dastur.pipelines.runners import launch, parse_options

        # On a cluster, --workers is still the number of gensim's threads.
        if options := parse_options(beam_args):
            return launch(
                partial(_build, job),
                options,
                name=f"dastur-embed-{job.run}",
                urls=[*job.inputs, job.output.url, job.spec.model or ""],
                progress=partial(_describe_progress, job),
            )
    _check_libraries(job)
    try:
        with LocalRunner(job, _phases(job), job.spec, job.workers) as runner:
            runner.run()
    finally:
        job.remove_scratch()
    return True


def _phases(job: EmbedJob) -> Phases[EmbedJob, None]:
    return GLOVE if job.settings.method == "glove" else WORD2VEC


def _check_libraries(job: EmbedJob) -> None:
    """Before the text is read, and not hours later."""
    if job.settings.method == "glove":
        require_torch("GloVe")
    elif not find_spec("gensim"):
        raise DasturError(f"--method {job.settings.method} needs gensim. Run: pip install gensim")


def _build(job: EmbedJob, pipeline: "beam.Pipeline", _stop_job: object) -> None:
    from dastur.pipelines.graph import RunPhases

    pipeline | "Embed" >> RunPhases(job, _phases(job))


def _describe_progress(job: EmbedJob) -> str | None:
    names = job.scratch.names()
    if training.VOCABULARY in names:
        return "Training..."
    done = sum(name.endswith(".tokens") for name in names)
    return f"Tokenising: {done:,} splits are done" if done else None
