"""The five phases of a run, as plain functions. Workers share the second and the fourth.

    plan -> stage each group -> gather -> annotate each split -> commit

A batch run is one such round, and a watch is many. Any phase can be cut off, or done twice, or
done again after later ones. Only the commit removes rows, and only those that no longer count.
"""

import logging
from collections.abc import Iterable
from dataclasses import replace

from dastur.errors import DasturError
from dastur.pipelines.annotate.committing import commit
from dastur.pipelines.annotate.gathering import Gatherer, Round, Task
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.planning import (
    Group,
    Plan,
    StoredGroup,
    check_output,
    group_stored,
    list_inputs,
    make_plan,
)
from dastur.pipelines.annotate.rounds import RoundState
from dastur.storage.dataset.parts import Part, stem_for
from dastur.storage.dataset.stored_text import stored_records
from dastur.storage.inputs.splits import read_split
from dastur.storage.inputs.staging import Staged, Stager, stage_files
from dastur.transforms.splits import label_split

__all__ = ["annotate_split", "commit", "gather", "open_round", "plan", "stage", "waiting_splits"]

log = logging.getLogger(__name__)


def plan(job: AnnotateJob) -> tuple[Plan, list[Group]]:
    """Take the dataset over and plan. A mistake in the command leaves the dataset untouched."""
    listing = list_inputs(job)
    check_output(job)
    job.dataset.take_ownership(job.run)
    found, groups = make_plan(job, listing)
    if not found.round.parts:
        job.dataset.publish_placeholder(job.footer)
    return open_round(job, found), groups


def open_round(job: AnnotateJob, found: Plan) -> Plan:
    """A job that is restarted goes on with its round, so that its summary counts all of it."""
    state = found.round
    if (earlier := RoundState.load(job)) and (earlier.is_open or not job.watch):
        if earlier.is_open or not found.has_work:
            return replace(found, round=earlier)
        state = replace(earlier, token=state.token, is_open=True)
        job.dataset.mark_incomplete()
    state.save(job)
    if found.upgrade and found.has_work:
        log.info("Upgrading the rows that were made with %s.", found.upgrade)
    return replace(found, round=state)


def stage(job: AnnotateJob, group: Group) -> Staged:
    """Read some files, or the stored text of some sources, into splits."""
    if isinstance(group, StoredGroup):
        return _stage_stored(job, group)
    return stage_files(job.dataset.staging, group, job.read_options, job.run)


def gather(job: AnnotateJob, plan: Plan, staged: Iterable[Staged]) -> tuple[Round, list[Task]]:
    """Compare what was read with what the dataset holds. Nothing in the dataset changes."""
    job.dataset.check_ownership(job.run)
    results = list(staged)
    stored = _merged(each for each in results if each.is_stored)
    gatherer = Gatherer(job, plan, stored)
    gatherer.add_files(_merged(each for each in results if not each.is_stored))
    # A file that fails keeps its rows, and they too must be of this annotator.
    work, manifest = gatherer.round, job.dataset.manifest()
    kept = (work.failed.keys() | work.refused.keys()) & manifest.sources.keys()
    versions = {name: manifest.sources[name] for name in kept - manifest.lost_sources()}
    outdated = {name: held for name, held in versions.items() if job.is_outdated(held)}
    gatherer.add_stored(_merged([stored, *(stage(job, g) for g in group_stored(job, outdated))]))
    # The small ones come last, so that the workers finish together.
    return work, sorted(gatherer.tasks, key=lambda task: -task.size)


def annotate_split(job: AnnotateJob, task: Task) -> Task:
    """Publish a split's part, unless that has been done or its round is over."""
    dataset = job.dataset
    if content := read_split(dataset.staging, task.split):
        spec = replace(job.spec, sentences=task.footer.options["sentences"])
        rows, rejects, segments = label_split(
            spec.load_in_worker(task.footer), content, task.segments
        )
        dataset.check_ownership(job.run)
        if (state := RoundState.load(job)) and state.is_open and state.token == task.token:
            dataset.publish(Part(stem_for(segments), task.footer, segments), rows, rejects)
            dataset.staging.remove(task.name)
    return task


def waiting_splits(job: AnnotateJob) -> set[str]:
    """The names of the staged splits that have not been annotated."""
    return {name for name in job.dataset.staging.names() if name.endswith(".split")}


def _stage_stored(job: AnnotateJob, group: StoredGroup) -> Staged:
    sources = job.dataset.manifest().sources
    placements = [p for name in group.names if name in sources for p in sources[name].placements]
    stager = Stager(job.dataset.staging, group.size, group.split_size, job.run)
    stager.staged.is_stored = True
    try:
        for (segment, *_), records in zip(
            placements, stored_records(job.dataset, placements), strict=True
        ):
            stager.accept(*stager.cut(segment.source, records, segment.start, segment.stop))
    except DasturError as error:
        stager.staged.failed = dict.fromkeys(group.names, str(error))
    return stager.finish()


def _merged(results: Iterable[Staged]) -> Staged:
    merged = Staged(0)
    for staged in results:
        merged.splits += staged.splits
        merged.files |= staged.files
        merged.failed |= staged.failed
        for name, tally in staged.tallies.items():
            merged.tallies[name] = merged.tallies[name] + tally if name in merged.tallies else tally
    return merged
