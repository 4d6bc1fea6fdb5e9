"""Compares the inputs with the dataset to find what a run has to do. It changes nothing."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from dastur.errors import DasturError
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.storage.dataset.manifest import Manifest
from dastur.storage.dataset.parts import Part
from dastur.storage.inputs.sources import Listing, Source, list_sources
from dastur.storage.inputs.staging import Batch, Pending, make_batches

# A watched file that was written more recently is left for a later look.
SETTLE_SECONDS = 2.0


@dataclass(frozen=True)
class Plan:
    """What a run found, apart from the batches to read.

    Attributes:
        unnamed: Sources in the dataset that the inputs do not name.
        overwritten: How many parts are of another model or other layers.
        untidy: Whether a run that was cut off left rows that no longer count.
    """

    started: datetime
    matched: int
    unchanged: int
    passed_over: dict[str, str]
    unnamed: list[str]
    parts: list[str]
    overwritten: int
    untidy: bool


def list_inputs(job: AnnotateJob) -> Listing:
    """The input files, once it is clear that the job may write to its output."""
    listing = list_sources(
        job.inputs,
        format=job.reading.format,
        output=job.dataset.folder,
        allow_empty=job.allow_empty or job.watch,
    )
    if strangers := job.dataset.strangers():
        raise DasturError(
            f"{job.dataset.name} holds {strangers[0]}, which dastur did not write. "
            "Choose an output folder with no other Parquet files."
        )
    _compatible_parts(job, job.dataset.parts())
    return listing


def make_plan(
    job: AnnotateJob, listing: Listing, *, skip: Collection[Source] = ()
) -> tuple[Plan, list[Batch]]:
    started = datetime.now(UTC)
    parts = job.dataset.parts()
    compatible = _compatible_parts(job, parts)
    manifest = Manifest(compatible)
    pending, unchanged = [], 0
    for name, source in listing.sources.items():
        held = manifest.sources.get(name)
        if held and held.records is not None and held.version == job.stager.version_of(source):
            unchanged += 1
        elif source not in skip and not (job.watch and source.changed_within(SETTLE_SECONDS)):
            pending.append(Pending(source, held))
    plan = Plan(
        started=started,
        matched=len(listing.sources),
        unchanged=unchanged,
        passed_over=listing.passed_over,
        unnamed=sorted(manifest.sources.keys() - listing.sources.keys()),
        parts=[part.name for part in parts],
        overwritten=len(parts) - len(compatible),
        untidy=any(len(manifest.valid[part.stem]) < len(part.segments) for part in compatible),
    )
    read_at = started.isoformat(timespec="microseconds")
    return plan, make_batches(pending, split_size=job.split_size, read_at=read_at)


def _compatible_parts(job: AnnotateJob, parts: list[Part]) -> list[Part]:
    for part in parts:
        if not job.overwrite and not part.footer.is_compatible(job.footer):
            model, layers = part.footer.model, ",".join(part.footer.layers)
            raise DasturError(
                f"{job.dataset.name} was made with model {model['name']} ({model['digest']:.12}) "
                f"and --layers {layers}. Use the same, choose another output, or add --overwrite."
            )
    return [part for part in parts if part.footer.is_compatible(job.footer)]
