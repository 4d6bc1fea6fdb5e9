"""The last phase: states the new snapshot, clears the old one away, and reports."""

from collections import defaultdict
from dataclasses import replace

from dastur.pipelines.annotate.gathering import Changes
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.summary import Summary, summarise
from dastur.storage.dataset.compaction import TIERS, compact
from dastur.storage.dataset.documents import moved_keys
from dastur.storage.dataset.manifest import Entry, Manifest, Piece
from dastur.storage.dataset.parts import read_each, read_footer
from dastur.storage.dataset.removal import log_removals, remove_deleted_text


def has_committed(job: AnnotateJob, manifest: Manifest, planned_on: int) -> bool:
    """A runner may repeat a commit, or restart the job after it."""
    is_ours = manifest.summary.get("run") == job.run
    return is_ours and (manifest.settled > planned_on or not job.watch)


def try_to_commit(job: AnnotateJob, changes: Changes, base: Manifest) -> Summary | None:
    """None if another run has committed since the plan, or some of the work has been removed."""
    dataset = job.dataset
    dataset.check_ownership(job.run)
    if has_committed(job, base, changes.plan.manifest):
        return _finish(job, Summary.from_json(base.summary))
    remove_deleted_text(dataset, base)
    is_whole = {*changes.parts} <= {*dataset.folder.names()}
    if changes.is_void or not is_whole or base.settled > changes.plan.manifest:
        return None
    found = read_each(map(dataset.folder.url_of, changes.parts), read_footer)
    pieces: dict[str, list[Piece]] = defaultdict(list)
    for _, stored in found:
        for name, *values in stored["sources"]:
            pieces[name] += Entry.decode(changes.plan.footer, values).pieces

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
    summary = summarise(job, changes, base, after, [stored for _, stored in found])
    dataset.commit(replace(after, summary=summary.without_samples()))
    return _finish(job, summary)


def _finish(job: AnnotateJob, summary: Summary) -> Summary:
    summary = summary.save(job.dataset)
    is_clean = job.dataset.tidy()
    job.dataset.check_ownership(job.run)
    job.dataset.mark(complete=is_clean and summary.exit_status == 0 and not job.watch)
    return summary
