"""The five phases of a round, as plain functions. Workers share the second and the fourth.

    plan -> stage each group -> gather -> annotate each split -> commit

A batch run is one round, and a watch is many. Any phase can be cut off, or done twice, or done
again after later ones. Only the commit changes what the dataset holds.
"""

import logging
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError
from dastur.models.labelling import count_metric, label_in_tables
from dastur.pipelines.annotate.comparing import SplitGone
from dastur.pipelines.annotate.gathering import Changes, Task, decide, decide_stored, list_tasks
from dastur.pipelines.annotate.planning import (
    AnnotateJob,
    Plan,
    ReadTask,
    check_output,
    list_inputs,
    make_plan,
    stored_readings,
)
from dastur.pipelines.annotate.summary import Summary, summarise
from dastur.storage.dataset.compaction import TIERS, compact
from dastur.storage.dataset.manifest import Manifest, Piece
from dastur.storage.dataset.parts import PartWriter, pieces_in, read_each, read_footer
from dastur.storage.dataset.removal import Tombstones, log_removals, moved_keys, remove_deleted_text
from dastur.storage.dataset.scanner import stored_records
from dastur.storage.inputs.kept import meta_column
from dastur.storage.inputs.splits import SplitContent, raw_documents_of, read_split
from dastur.storage.inputs.staging import FileGroup, Staged, Stager
from dastur.storage.records import RawDocument, Reject
from dastur.storage.schema import dataset_schema
from dastur.text.languages import PERSIAN

# How often a commit goes back to the plan, because a deletion or a rival got in its way.
FRESH_STARTS = 3

log = logging.getLogger(__name__)


def plan(job: AnnotateJob) -> tuple[Plan, list[ReadTask]]:
    """Take the dataset over and plan. A mistake in the command leaves the dataset untouched."""
    dataset, listing = job.dataset, list_inputs(job)
    check_output(job, listing)
    dataset.take_ownership(job.run)

    def on(manifest: Manifest) -> tuple[Plan, list[ReadTask]]:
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


def stage(job: AnnotateJob, reading: ReadTask) -> Staged:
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


def annotate_split(job: AnnotateJob, task: Task) -> None:
    """Publish a split's part, unless that has been done or its round is over."""
    dataset = job.dataset
    manifest = dataset.manifest()
    if manifest.settled <= task.manifest and (content := read_split(dataset.staging, task.split)):
        _publish(job, task, content, Tombstones(manifest.deleted, task.origins))
        dataset.staging.remove(task.split.name)
        if dataset.manifest().settled > task.manifest:  # The round ended meanwhile.
            dataset.tidy()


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


def _publish(job: AnnotateJob, task: Task, content: SplitContent, deleted: Tombstones) -> None:
    footer = next(iter(task.entries.values())).footer
    annotator = replace(job.spec, sentences=footer.options["sentences"]).load_in_worker(footer)
    documents = content.documents.filter(pc.field("source").isin([*task.entries]))
    rejects = [reject for reject in content.rejects if reject.source in task.entries]
    records = len(documents) + len(rejects)
    if deleted:
        is_wanted = [document not in deleted for document in raw_documents_of(documents)]
        documents = documents.filter(pa.array(is_wanted, pa.bool_()))
        rejects = [reject for reject in rejects if _as_document(reject) not in deleted]
    withheld = records - len(documents) - len(rejects)
    count_metric("rejects", len(rejects))

    writer = PartWriter(schema := dataset_schema(footer.meta))
    piece_of = documents["piece"].to_numpy()
    # For each piece: its documents, sentences and words.
    counts = np.zeros((3, len(task.split.pieces)), np.int64)
    np.add.at(counts[0], piece_of, 1)
    languages, persian = Counter[str](), Counter[str]()
    for labelled in label_in_tables(annotator, documents):
        labelled.count()
        rows = labelled.rows
        added = pa.scalar(datetime.fromisoformat(task.started), schema.field("added").type)
        own = {"meta": meta_column(rows["meta"], footer.meta), "added": pa.repeat(added, len(rows))}
        writer.add(pa.table([own.get(name, rows[name]) for name in schema.names], schema))
        rejects += labelled.rejects.values()
        np.subtract.at(counts[0], piece_of[[*labelled.rejects]], 1)
        np.add.at(counts[1], pieces := piece_of[labelled.owners.to_numpy()], 1)
        np.add.at(counts[2], pieces, labelled.lengths.to_numpy())
        languages.update(rows["language"].to_pylist())
        persian.update(rows["source"].filter(_is_persian(rows)).to_pylist())

    rejected, placed, row = defaultdict(list), defaultdict(list), 0
    for reject in rejects:
        rejected[reject.source].append(reject.record)
    for (name, empty), counted in zip(task.split.pieces, counts.T.tolist(), strict=True):
        done, sentences, words = counted
        failed = sum(record in range(*empty[:2]) for record in rejected[name])
        placed[name].append(Piece(*empty[:2], task.part, row, done, failed, sentences, words))
        row += sentences
    entries = {name: entry._replace(pieces=placed[name]) for name, entry in task.entries.items()}
    writer.rejects = rejects
    job.dataset.check_ownership(job.run)
    notes = {"run": job.run, "languages": languages, "persian": persian, "withheld": withheld}
    writer.publish(job.dataset.folder, task.part, footer, entries, **notes)


def _as_document(reject: Reject) -> RawDocument:
    """A deleted document may come again with a field that does not fit its type."""
    return RawDocument(
        reject.content.decode(errors="replace"), source=reject.source, record=reject.record
    )


def _is_persian(rows: pa.Table) -> pa.ChunkedArray:
    """A bare number is `fa` too. UTF-8 that was read as cp1256 has ط or ظ before each letter."""
    has_letters = pc.match_substring_regex(rows["text"], "[ابپدرمنوهی]")
    is_garbled = pc.match_substring_regex(rows["text"], "(?:[طظغع][^ ]){4}")
    is_named = pc.equal(rows["language"], PERSIAN)
    return pc.and_not(pc.and_(is_named, has_letters), is_garbled)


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
