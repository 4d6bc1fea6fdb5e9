"""Decides, now that the inputs' contents are known, what becomes of each source."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dastur.errors import DasturError
from dastur.pipelines.annotate.comparing import Comparison
from dastur.pipelines.annotate.planning import AnnotateJob, Plan
from dastur.storage.dataset.manifest import Entry, Manifest, digest_of
from dastur.storage.dataset.parts import part_name
from dastur.storage.inputs.splits import Split
from dastur.storage.inputs.staging import Staged
from dastur.storage.schema import FORMAT_VERSION

# A file may lose this many documents, or this share of them, without being asked about.
FEW_DOCUMENTS = 10
SMALL_SHARE = 0.1


class Task(NamedTuple):
    """A split to make into a part, with the entries of those of its sources that are wanted."""

    split: Split
    part: str
    entries: dict[str, Entry]
    origins: dict[str, str]
    manifest: int
    started: str

    @property
    def size(self) -> int:
        return self.split.size


@dataclass
class Changes:
    """What a round is to commit. Its entries have no pieces yet.

    Attributes:
        is_void: Whether the round must begin again.
        made: The sources whose rows are in the new `parts`.
        kept: The sources that were read and keep their rows, or take over those of their origin.
        origins: The former name of each source that has moved.
        failed: By source, the error of each file that could not be read.
        refused: By source, the error of each file whose change is not accepted.
        removed: How many documents the changed files no longer have.
    """

    plan: Plan
    is_void: bool = False
    parts: list[str] = field(default_factory=list)
    made: dict[str, Entry] = field(default_factory=dict)
    kept: dict[str, Entry] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    pruned: set[str] = field(default_factory=set)
    failed: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    removed: int = 0

    @property
    def replaced(self) -> set[str]:
        """The names whose present entries do not stay."""
        return {*self.made, *self.kept, *self.origins.values(), *self.pruned}


def decide(job: AnnotateJob, plan: Plan, manifest: Manifest, staged: Staged) -> Changes:
    """What becomes of each file that was read."""
    held, comparison = manifest.sources, Comparison(job, manifest, staged, plan.lost)
    origins = comparison.origins([*plan.unnamed, *plan.waiting, *staged.failed])
    objections = {
        name: objection
        for name in comparison.changed
        if name in held
        and (objection := _objection(job, name, held[name], staged, comparison.lacking(name)))
    }
    # A source that has moved away loses nothing, unless the name that it moved to is refused.
    while refused := origins.keys() & (objections.keys() - origins.values()):
        origins = {new: old for new, old in origins.items() if new not in refused}
    moved = {*origins.values()}
    changes = Changes(plan, origins=origins, failed=staged.failed)
    changes.refused = {name: why for name, why in objections.items() if name not in moved}
    for name in staged.files.keys() - staged.failed.keys() - changes.refused.keys():
        tally, origin = staged.tallies[name], origins.get(name, None if name in moved else name)
        old = held.get(origin or "")
        stamp, head = staged.files[name].state, tally.head[1] if tally.head else 0
        entry, is_current = (
            Entry(plan.footer, stamp, tally.digest, head, tally.records, plan.started),
            False,
        )
        if (
            old
            and old.records == tally.records
            and (origin != name or name not in comparison.rewritten)
        ):
            entry = entry._replace(read=old.read)
            is_current = origin not in plan.lost and _makings(old) == _makings(entry)
        (changes.kept if is_current else changes.made)[name] = entry
        changes.removed += 0 if name in moved else comparison.lacking(name)
    # A source that is to be pruned may have moved to a file that did not get its rows.
    if held.keys() >= changes.failed.keys() and not changes.refused:
        changes.pruned = {*plan.to_prune} - moved
    for name in plan.lost.keys() - changes.replaced:
        raise DasturError(plan.lost[name])
    return changes


def decide_stored(
    job: AnnotateJob, manifest: Manifest, staged: Staged, changes: Changes
) -> dict[str, Entry]:
    """Sources that were read from their rows keep the options that they were made with."""
    footers = {
        old.key: replace(changes.plan.footer, options=old.options)
        for old in manifest.footers(manifest.sources)
    }
    made = {}
    for name in staged.tallies.keys() - changes.replaced:
        old, tally = manifest.sources[name], staged.tallies[name]
        if tally.rejects > manifest.totals([name]).rejects and not job.overwrite:
            raise DasturError(
                f"{name} cannot be read again, and its stored fields do not fit their new types. "
                "Keep them as they were, or add --overwrite to reject those records."
            )
        # An earlier format's rows lack some white space, so their file is read if it comes back.
        digest = old.digest if old.footer.format_version == FORMAT_VERSION else ""
        head = old.head or (tally.head[1] if tally.head else 0)
        entry = Entry(footers[old.footer.key], old.stamp * bool(digest), digest, head, old.records)
        made[name] = entry._replace(read=old.read)
    changes.made |= made
    return made


def list_tasks(
    job: AnnotateJob, splits: list[Split], made: dict[str, Entry], changes: Changes
) -> list[Task]:
    """A part is named by what it holds, so one that an interrupted run made is not made again."""
    dataset, plan, tasks = job.dataset, changes.plan, []
    manifest = dataset.manifest()
    existing = {
        found["digest"]: found[0]
        for folder, found in dataset.unlisted(manifest)
        if folder == dataset.folder and int(found["number"] or 0) >= manifest.settled
    }
    moves = defaultdict(list)
    for move in changes.origins.items():
        for name in move:
            moves[name].append(move)
    for split in splits:
        if entries := {name: made[name] for name, _ in split.pieces if name in made}:
            contents = [(name, x.digest, x.footer.key) for name, x in entries.items()]
            digest = digest_of(split.stem.rpartition("-")[2], contents)
            changes.parts.append(part := existing.get(digest) or part_name(plan.manifest, digest))
            if digest not in existing:
                origins = dict(move for x in entries for move in moves[x])
                tasks.append(Task(split, part, entries, origins, plan.manifest, plan.started))
    return tasks


def _makings(entry: Entry) -> tuple[str, ...]:
    """All that decides a source's rows."""
    return entry.digest, entry.footer.annotator, entry.footer.options["sentences"]


def _objection(job: AnnotateJob, name: str, old: Entry, staged: Staged, lacking: int) -> str | None:
    """Why a changed file keeps its earlier rows."""
    tally = staged.tallies[name]
    keeps = f"{name} keeps its earlier rows, as"
    if old.documents and job.is_mostly_rejected(tally.documents, tally.rejects):
        number, reason = tally.first_reject or (0, "")
        return (
            f"{keeps} {tally.rejects:,} of its {tally.rejects + tally.documents:,} records are now "
            f"rejected (record {number}: {reason}). Mend the file, or accept it with "
            "--max-rejected 1."
        )
    # If the file itself is as it was, then other options or a later release read it otherwise.
    has_shrunk = lacking > max(FEW_DOCUMENTS, SMALL_SHARE * old.documents)
    has_shrunk &= old.stamp != staged.files[name].state or staged.files[name].stamp is None
    if (has_shrunk or (lacking and not tally.documents)) and not job.overwrite:
        return (
            f"{keeps} it now lacks {lacking:,} of its {old.documents:,} documents. "
            "Restore the file, give new content a new name, or accept the loss with --overwrite."
        )
    return None
