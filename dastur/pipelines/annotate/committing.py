"""The last phase: removes the rows that no longer count, merges small parts, and reports."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from posixpath import basename

from dastur.pipelines.annotate.gathering import Round
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.rounds import RoundState
from dastur.pipelines.annotate.summary import EXIT_FAILED, EXIT_TOO_MANY_REJECTS, Summary
from dastur.storage.dataset.compaction import TIERS, compact, copy_moved
from dastur.storage.dataset.manifest import Manifest, Totals
from dastur.storage.dataset.reader import describe_missing


def commit(job: AnnotateJob, work: Round) -> Summary:
    """A commit that comes after another round has opened only gives its summary again."""
    dataset, state = job.dataset, work.plan.round
    dataset.check_ownership(job.run)
    current = RoundState.load(job)
    is_late = current and current.token != state.token
    if is_late and (saved := Summary.load(dataset, job.run, state.started)):
        return saved
    _copy_moved(job, work)
    _reconcile(job, work)
    manifest = dataset.manifest()
    # A watch's summaries are too many to list in every round.
    dataset.vacuum(job.run, keep=RoundState.file_name(job), summaries_too=not job.watch)
    dataset.save_record_counts(manifest)
    summary = _summarise(job, work, manifest)
    summary.save(dataset)
    replace(state, is_open=False).save(job)
    dataset.check_ownership(job.run)
    if summary.exit_status == 0 and not job.watch:
        dataset.mark_complete()
    else:
        dataset.mark_incomplete()
    return summary


def _copy_moved(job: AnnotateJob, work: Round) -> None:
    """Once a copy is whole, its old name no longer counts, so a repeat copies nothing."""
    sources = job.dataset.manifest().sources
    moves = [
        (origin.placements, model)
        for model in work.copies
        if (origin := sources.get(model.replaces)) and origin.latest.digest == model.digest
    ]
    copy_moved(job.dataset, moves)


def _reconcile(job: AnnotateJob, work: Round) -> None:
    """Leave in the folder only parts whose every row counts."""
    dataset, manifest = job.dataset, job.dataset.manifest()
    pruned = _pruned(work, manifest)
    kept, stamps = defaultdict(list), {}
    for placed in manifest.placements():
        if placed.segment.source not in pruned:
            kept[placed.part].append(placed)
            version = placed.segment.version
            if stamp := work.stamps.get(version) or manifest.stamps.get(version):
                stamps[version] = stamp
    below = job.split_size // 2 if job.split_size else TIERS[-1]
    parts = compact(dataset, kept, below=below, spared=_spared(work, manifest))
    if not parts:
        empty = [part for part in manifest.parts if part.footer.key == job.footer.key]
        parts = [part for part in empty if not part.segments]
        parts = parts or [dataset.publish_placeholder(job.footer)]
    missing = [
        replace(part, segments=lost)
        for part in manifest.missing
        if (lost := tuple(each for each in part.segments if each.source not in pruned))
    ]
    dataset.check_ownership(job.run)
    dataset.switch_to(sorted(parts + missing, key=lambda part: part.stem), manifest.parts, stamps)


def _pruned(work: Round, manifest: Manifest) -> set[str]:
    """A source that is to be pruned may have moved to a file that did not get its rows."""
    if _unfinished(work, manifest):
        return set()
    unread = {basename(name) for name in work.failed if name not in manifest.sources}
    return {name for name in work.plan.to_prune if basename(name) not in unread}


def _spared(work: Round, manifest: Manifest) -> set[str]:
    """Parts of a split's size are merged only by a later round that adds rows."""
    old = set(work.plan.round.parts) if work.expected else set()
    others = (part for part in manifest.parts if part.name not in old)
    return {part.name for part in others if part.text_size >= TIERS[-2]}


def _unfinished(work: Round, manifest: Manifest) -> list[str]:
    """A source that was read from a file, and so has a stamp, must be whole."""
    return [
        name
        for name, version in work.expected.items()
        if not (held := manifest.sources.get(name))
        or held.latest.version != version
        or (held.latest.stamp and not held.is_whole)
    ]


def _summarise(job: AnnotateJob, work: Round, manifest: Manifest) -> Summary:
    plan, state, sources = work.plan, work.plan.round, manifest.sources
    unnamed = sources.keys() & plan.unnamed
    named = {name: manifest.totals([name]) for name in sorted(sources.keys() - unnamed)}
    rejects = sum(totals.rejects for totals in named.values())
    rejected_share = rejects / max(rejects + sum(each.documents for each in named.values()), 1)

    errors = sorted(set(work.failed.values()))
    if unfinished := _unfinished(work, manifest):
        errors.append(f"A part with rows of {unfinished[0]} was removed during the run. Run again.")
    elif manifest.missing:
        errors.append(describe_missing(job.dataset, manifest))
    rejected = _mostly_rejected(job, named) | work.refused
    complaints = sorted(rejected.values())
    if rejected_share > job.max_rejected:
        complaints.append(
            f"{rejected_share:.2%} of the records were rejected, which is above --max-rejected "
            f"{job.max_rejected:g}. The reasons are in {job.dataset.name}/_rejects."
        )

    fresh = {name for name, held in sources.items() if held.latest.read_at >= state.since}
    added = [
        segment
        for name in fresh
        for segment in sources[name].segments
        if segment.read_at >= state.since and not segment.is_copy
    ]
    languages: Counter[str] = Counter()
    for segment in added:
        languages.update(dict(segment.languages))
    moved = sum(bool(sources[name].latest.replaces) for name in fresh)
    not_done = {*fresh, *plan.waiting, *work.failed, *work.refused}.difference(plan.unnamed)
    gone = state.unnamed - len(unnamed | manifest.lost_sources().intersection(plan.unnamed))
    pruned = max(gone - moved, 0) if job.prune else 0
    outdated = sum(map(job.is_outdated, sources.values()))
    names = {part.name for part in manifest.parts}
    seconds = (datetime.now(UTC) - datetime.fromisoformat(state.started)).total_seconds()
    return Summary(
        run=job.run,
        started=state.started,
        seconds=round(seconds, 3),
        exit_status=EXIT_FAILED if errors else EXIT_TOO_MANY_REJECTS if complaints else 0,
        errors=errors + complaints,
        release=job.release,
        model=job.footer.model,
        inputs_missing=plan.missing,
        files_matched=plan.matched,
        files_unchanged=plan.matched - len(not_done),
        files_moved=moved,
        files_upgraded=max(state.outdated - outdated - pruned, 0),
        files_failed=sorted({*work.failed, *rejected}),
        files_passed_over=plan.passed_over,
        files_pruned=pruned,
        files_unnamed=len(unnamed),
        added=Totals.of(added),
        languages=dict(languages.most_common()),
        unnamed=manifest.totals(unnamed),
        rejected_share=rejected_share,
        parts_added=sorted(names.difference(state.parts)),
        parts_removed=sorted(set(state.parts) - names),
    )


def _mostly_rejected(job: AnnotateJob, named: dict[str, Totals]) -> dict[str, str]:
    """A large dataset would hide such a file. One bad record alone says nothing of its file."""
    return {
        name: f"{name} had {totals.rejects:,} of its {totals.rejects + totals.documents:,} records "
        f"rejected. The reasons are in {job.dataset.name}/_rejects."
        for name, totals in named.items()
        if totals.rejects > 1 and job.is_mostly_rejected(totals.documents, totals.rejects)
    }
