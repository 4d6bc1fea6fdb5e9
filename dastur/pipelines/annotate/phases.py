"""The five phases of a round, as plain functions. Workers share the second and the fourth.

    plan -> stage each group -> gather -> annotate each split -> commit

A batch run is one round, and a watch is many. Any phase can be cut off, or done twice, or done
again after later ones. Only the commit changes what the dataset holds.
"""

import logging
from collections import defaultdict
from dataclasses import replace
from functools import partial

from dastur.errors import DasturError
from dastur.pipelines.annotate.annotating import annotate_split
from dastur.pipelines.annotate.comparing import SplitGone
from dastur.pipelines.annotate.gathering import Changes, Task, decide, decide_stored, list_tasks
from dastur.pipelines.annotate.planning import (
    AnnotateJob,
    Plan,
    Reading,
    check_output,
    list_inputs,
    make_plan,
    stored_readings,
)
from dastur.pipelines.annotate.summary import Summary, summarise
from dastur.storage.dataset.compaction import TIERS, compact
from dastur.storage.dataset.manifest import Manifest
from dastur.storage.dataset.parts import pieces_in, read_each, read_footer
from dastur.storage.dataset.removal import log_removals, moved_keys, remove_deleted_text
from dastur.storage.dataset.scanner import stored_records
from dastur.storage.inputs.staging import FileGroup, Staged, Stager

# How often a commit goes back to the plan, because a deletion or a rival got in its way.
FRESH_STARTS = 3

log = logging.getLogger(__name__)


def plan(job: AnnotateJob) -> tuple[Plan, list[Reading]]:
    """Take the dataset over and plan. A mistake in the command leaves the dataset untouched."""
    dataset, listing = job.dataset, list_inputs(job)
    check_output(job, listing)
    dataset.take_ownership(job.run)

    def on(manifest: Manifest) -> tuple[Plan, list[Reading]]:
        if not manifest.number:
            first = replace(dataset.successor(manifest, settles=True), footer=job.footer)
            dataset.commit(manifest := compact(dataset.folder, first))
        elif not dataset.manifest_names() and not dataset.lost_sources(manifest):
            dataset.commit(manifest)  # An earlier release's, so that every worker sees the same.
        found, readings = make_plan(job, listing, manifest)
        return found, [] if _has_committed(job, manifest, manifest.number) else readings

    found, readings = dataset.with_newest(on)
    if found.upgrade and readings:
        log.info("Upgrading the rows that were made with %s.", found.upgrade)
    return found, readings


def stage(job: AnnotateJob, reading: Reading) -> Staged:
    """Read some files, or the stored text of some sources, into splits."""
    new_stager = partial(
        Stager, job.dataset.staging, reading.split_size, reading.manifest, reading.types
    )
    if isinstance(names := reading.group, FileGroup):
        return new_stager().read(names, job.read_options)

    def stored(manifest: Manifest) -> Staged:
        stager, held = new_stager(), [name for name in names if name in manifest.sources]
        for name, piece, records in stored_records(job.dataset.folder, manifest, held):
            stager.accept(*stager.cut(name, records, piece.start, piece.stop))
        return stager.finish()

    return job.dataset.with_newest(stored)


def gather(job: AnnotateJob, plan: Plan, results: list[Staged]) -> tuple[Changes, list[Task]]:
    """Compare what was read with what the dataset holds. Nothing in the dataset changes."""
    job.dataset.check_ownership(job.run)

    def on(manifest: Manifest) -> tuple[Changes, list[Task]]:
        if manifest.settled > plan.manifest or _has_committed(job, manifest, plan.manifest):
            return Changes(plan, is_void=True), []
        files, stored = Staged(), Staged()
        for staged in results:
            (files if staged.files or staged.failed else stored).add(staged)
        changes = decide(job, plan, manifest, files)
        tasks = list_tasks(job, files.splits, dict(changes.made), changes)
        # A file that fails keeps its rows, and they too must be of this annotator.
        left = manifest.sources.keys() - changes.replaced - stored.tallies.keys()
        for reading in stored_readings(job, plan, manifest, left if plan.upgrade else ()):
            stored.add(stage(job, reading))
        upgraded = decide_stored(job, manifest, stored, changes)
        tasks += list_tasks(job, stored.splits, upgraded, changes)
        # The small ones come last, so that the workers finish together.
        return changes, sorted(tasks, key=lambda task: -task.size)

    try:
        return job.dataset.with_newest(on)
    except SplitGone:
        return Changes(plan, is_void=True), []


def commit(job: AnnotateJob, changes: Changes) -> Summary:
    """If it has to begin again, it does so alone, and keeps every part that is still good."""
    for _ in range(FRESH_STARTS):
        if summary := job.dataset.with_newest(partial(_try_to_commit, job, changes)):
            return summary
        found, readings = plan(job)
        changes, tasks = gather(job, found, [stage(job, reading) for reading in readings])
        for task in tasks:
            annotate_split(job, task)
    raise DasturError(f"Something keeps changing {job.dataset.name}. Run again when it is still.")


def _has_committed(job: AnnotateJob, manifest: Manifest, planned_on: int) -> bool:
    """A runner may repeat a commit, or restart the job after it."""
    is_ours = manifest.summary.get("run") == job.run
    return is_ours and (manifest.settled > planned_on or not job.watch)


def _try_to_commit(job: AnnotateJob, changes: Changes, base: Manifest) -> Summary | None:
    """None if another run has committed since the plan, or some of the work has been removed."""
    dataset = job.dataset
    dataset.check_ownership(job.run)
    if _has_committed(job, base, changes.plan.manifest):
        return _finish(job, Summary.from_json(base.summary))
    remove_deleted_text(dataset, base)
    is_whole = {*changes.parts} <= {*dataset.folder.names()}
    if changes.is_void or not is_whole or base.settled > changes.plan.manifest:
        return None
    found = read_each(map(dataset.folder.url_of, changes.parts), read_footer)
    notes, pieces = [stored for _, stored in found], defaultdict(list)
    for name, piece in pieces_in(notes):
        pieces[name].append(piece)

    after, replaced = dataset.successor(base, settles=True), changes.replaced
    sources = {name: entry for name, entry in base.sources.items() if name not in replaced}
    for name, entry in changes.made.items():
        sources[name] = entry._replace(changed=after.committed, pieces=sorted(pieces[name]))
    for name, entry in changes.kept.items():
        old = base.sources[changes.origins.get(name, name)]
        changed = after.committed if name in changes.origins else old.changed
        sources[name] = entry._replace(changed=changed, pieces=old.pieces)
    after = replace(
        after,
        footer=changes.plan.footer,
        parts={**base.parts, **dict(zip(changes.parts, (x for x, _ in found), strict=True))},
        sources=sources,
        deleted=moved_keys(base.deleted, changes.origins),
    )
    after = compact(
        dataset.folder,
        after,
        origins={new: old for new, old in changes.origins.items() if new in changes.kept},
        below=job.split_size // 2 if job.split_size else TIERS[-1],
        # Parts of a split's size are merged only by a later round that adds rows.
        spared={*changes.parts} or after.parts,
    )
    log_removals(dataset, base, after, replaced)
    summary = summarise(job, changes, base, after, notes)
    dataset.commit(replace(after, summary=summary.without_samples()))
    return _finish(job, summary)


def _finish(job: AnnotateJob, summary: Summary) -> Summary:
    summary = summary.save(job.dataset)
    is_clean = job.dataset.tidy()
    job.dataset.check_ownership(job.run)
    job.dataset.mark(complete=is_clean and summary.exit_status == 0 and not job.watch)
    return summary
