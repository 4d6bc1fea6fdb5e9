"""The steps of a run that one process takes alone, between the steps that all workers share.

    begin -> stage each batch -> clear -> annotate each split -> commit

A batch run is one such round, and a watch is many. Any step can be cut off or done twice.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from dastur.errors import DasturError
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.planning import Plan, list_inputs, make_plan
from dastur.pipelines.annotate.summary import EXIT_FAILED, EXIT_TOO_MANY_REJECTS, Summary
from dastur.storage.dataset.manifest import Manifest, Totals
from dastur.storage.inputs.splits import Split
from dastur.storage.inputs.staging import Batch, Staged


@dataclass(frozen=True)
class Round:
    """A plan whose inputs have been read: the splits to annotate and the files that failed."""

    plan: Plan
    splits: list[Split]
    failed: dict[str, str]


def begin(job: AnnotateJob) -> tuple[Plan, list[Batch]]:
    """Claim the dataset and plan. A mistake in the command leaves the dataset untouched."""
    listing = list_inputs(job)
    job.dataset.claim(job.run)
    return make_plan(job, listing)


plan = begin


def stage(job: AnnotateJob, batch: Batch) -> Staged:
    return job.stager.stage(batch)


def gather(job: AnnotateJob, plan: Plan, staged: Iterable[Staged]) -> tuple[Round, list[Split]]:
    work = clear(job, plan, staged)
    return work, work.splits


def annotate_split(job: AnnotateJob, split: Split) -> Split:
    from dastur.transforms.splits import AnnotateSplit

    step = AnnotateSplit(job.choice, job.footer, job.dataset, job.run)
    step.setup()
    return next(step.process(split))


def waiting_splits(job: AnnotateJob) -> set[str]:
    return {name for name in job.dataset.staging.names() if name.endswith(".split")}


def clear(job: AnnotateJob, plan: Plan, batches: Iterable[Staged]) -> Round:
    """Remove the rows that are out of date, now that what replaces them is known to be readable."""
    staged = list(batches)
    failed = {name: error for batch in staged for name, error in batch.failed.items()}
    if failed and plan.overwritten:
        raise DasturError(f"{min(failed.values())} Nothing has been overwritten.")
    dropping = {name for batch in staged for name in batch.changed}
    if job.prune:
        dropping.update(plan.unnamed)
    job.dataset.check_claim(job.run)
    job.dataset.tidy(job.footer, dropping=dropping)
    splits = [split for batch in staged for split in batch.splits]
    # The small ones come last, so that the workers finish together.
    return Round(plan, sorted(splits, key=lambda split: -split.size), failed)


def commit(job: AnnotateJob, work: Round) -> Summary:
    """Check that every split became a part, and write the bookkeeping."""
    job.dataset.check_claim(job.run)
    job.dataset.tidy(job.footer)
    job.dataset.sweep()
    summary = _summarise(job, work)
    summary.save(job.dataset)
    if summary.exit_status == 0 and not job.watch:
        job.dataset.check_claim(job.run)
        job.dataset.mark_complete()
    return summary


def _summarise(job: AnnotateJob, work: Round) -> Summary:
    plan, parts = work.plan, job.dataset.parts()
    manifest = Manifest(parts)
    stems = {split.stem for split in work.splits}
    unnamed = manifest.sources.keys() & plan.unnamed
    named = manifest.totals(manifest.sources.keys() - unnamed)
    rejected_share = named.rejects / max(named.documents + named.rejects, 1)

    errors = sorted(work.failed.values())
    if missing := stems - {part.stem for part in parts}:
        errors.append(f"{len(missing)} parts were removed during the run. Run it again.")
    exit_status = EXIT_FAILED if errors else 0
    if rejected_share > job.max_rejected:
        exit_status = exit_status or EXIT_TOO_MANY_REJECTS
        errors.append(
            f"{rejected_share:.2%} of the records were rejected, which is above --max-rejected "
            f"{job.max_rejected:g}. The reasons are in {job.dataset.name}/_rejects."
        )

    names = {part.name for part in parts}
    return Summary(
        run=job.run,
        started=plan.started.isoformat(),
        seconds=round((datetime.now(UTC) - plan.started).total_seconds(), 3),
        exit_status=exit_status,
        errors=errors,
        model=job.footer.model,
        files_matched=plan.matched,
        files_unchanged=plan.unchanged,
        files_failed=sorted(work.failed),
        files_passed_over=plan.passed_over,
        files_pruned=len(plan.unnamed) if job.prune else 0,
        files_unnamed=len(unnamed),
        added=Totals.of(segment for stem in stems for segment in manifest.valid[stem]),
        unnamed=manifest.totals(unnamed),
        rejected_share=rejected_share,
        parts_added=sorted(names.difference(plan.parts)),
        parts_removed=sorted(set(plan.parts) - names),
    )
