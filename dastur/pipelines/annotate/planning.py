"""Compares the inputs with the dataset to find what a run has to do. It changes nothing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from posixpath import basename

from dastur.errors import DasturError
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.rounds import RoundState
from dastur.storage.dataset.manifest import Manifest, Version
from dastur.storage.dataset.parts import Footer, text_size_of
from dastur.storage.inputs.sources import Listing, Source, list_sources
from dastur.storage.inputs.staging import FileGroup, default_split_size, group_files, pack

# A watched file that was written more recently is left for a later look.
SETTLE_SECONDS = 2.0


@dataclass(frozen=True)
class StoredGroup:
    """Sources for one worker to read from their rows. All were read with the same options."""

    names: list[str]
    size: int
    split_size: int


Group = FileGroup | StoredGroup


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a run found, apart from the groups to read.

    Attributes:
        read_at: Orders what this plan reads after all that the dataset holds.
        waiting: Files that need reading, but are still changing or have just failed.
        missing: Inputs and folders that gave no file.
        unnamed: Sources in the dataset that the inputs do not name.
        to_prune: Those of them to remove.
        upgrade: What made the rows that are out of date, in words.
    """

    round: RoundState
    read_at: str
    matched: int
    passed_over: dict[str, str]
    waiting: list[str]
    missing: list[str]
    unnamed: list[str]
    to_prune: list[str]
    upgrade: str | None
    has_work: bool


def list_inputs(job: AnnotateJob, *, keep_going: bool = False) -> Listing:
    return list_sources(
        job.inputs,
        format=job.read_options.format,
        output=job.dataset.folder,
        allow_empty=job.allow_empty or job.watch,
        keep_going=keep_going,
    )


def check_output(job: AnnotateJob) -> None:
    """Refuse to write beside another's files, or to replace what the user chose otherwise."""
    name = job.dataset.name
    if foreign := job.dataset.foreign_files():
        raise DasturError(
            f"{name} holds {foreign[0]}, which dastur did not write. "
            "Choose an output folder with no other Parquet files."
        )
    footers = _footers(job.dataset.manifest().sources.values())
    for footer in [] if job.overwrite else footers:
        if _numbers(footer.release) > _numbers(job.release):
            raise DasturError(
                f"{name} was made by dastur {footer.release}, and this is {job.release}. "
                "Upgrade dastur, or add --overwrite."
            )
        if not _is_same_choice(footer, job.footer):
            model, layers = footer.model, ",".join(footer.layers)
            raise DasturError(
                f"{name} was made with model {model['name']} ({model['digest']:.12}) "
                f"and --layers {layers}. Use the same, choose another output, or add --overwrite."
            )


def make_plan(
    job: AnnotateJob, listing: Listing, *, skip: Collection[str] = ()
) -> tuple[Plan, list[Group]]:
    """`skip` names sources to leave alone for now."""
    manifest, now = job.dataset.manifest(), datetime.now(UTC)
    files, waiting = [], []
    for name, source in listing.sources.items():
        if _is_done(job, manifest, name, source):
            continue
        if name in skip or (job.watch and source.changed_within(SETTLE_SECONDS)):
            waiting.append(name)
        else:
            files.append(source)
    lost = manifest.lost_sources()
    unnamed = sorted((manifest.sources.keys() | lost) - listing.sources.keys())
    to_prune = _safe_to_prune(unnamed, listing) if job.prune else []
    outdated = {name: held for name, held in manifest.sources.items() if job.is_outdated(held)}
    # A source that lacks a part stays as it is, so that the part can still be restored.
    stored = outdated.keys() - listing.sources.keys() - {*to_prune, *lost, *skip}
    file_groups = group_files(files, job.read_options, split_size=job.split_size)
    groups: list[Group] = [
        *_with_namesakes(file_groups, manifest, unnamed),
        *group_stored(job, {name: outdated[name] for name in stored}),
    ]
    read_at = _after_all(manifest, now)
    state = RoundState(
        started=now.isoformat(timespec="microseconds"),
        since=read_at,
        token=read_at,
        parts=[part.name for part in manifest.parts],
        unnamed=len(unnamed),
        outdated=len(outdated),
    )
    plan = Plan(
        round=state,
        read_at=read_at,
        matched=len(listing.sources),
        passed_over=listing.passed_over,
        waiting=waiting,
        missing=listing.missing,
        unnamed=unnamed,
        to_prune=to_prune,
        upgrade=_describe_upgrade(_footers(outdated.values()), job.footer),
        has_work=bool(groups or to_prune) or manifest.has_stale_rows(),
    )
    return plan, groups


def group_stored(job: AnnotateJob, versions: dict[str, Version]) -> list[StoredGroup]:
    alike = defaultdict(list)
    for name, version in sorted(versions.items()):
        alike[version.footer.key].append((name, text_size_of(version.segments)))
    total = sum(size for sized in alike.values() for _, size in sized)
    split_size = job.split_size or default_split_size(total)
    packs = [each for sized in alike.values() for each in pack(sized, split_size)]
    return [StoredGroup(names, size, split_size) for names, size in packs]


def _with_namesakes(
    groups: list[FileGroup], manifest: Manifest, unnamed: list[str]
) -> Iterator[FileGroup]:
    """A file that has moved and grown begins with the records of an unnamed one of its name."""
    fingerprints = defaultdict(set)
    for name in manifest.sources.keys() & unnamed:
        fingerprints[basename(name)].add(manifest.sources[name].latest.fingerprint)
    for group in groups:
        filenames = {basename(file.name) for file in group.files}
        yield replace(group, earlier=frozenset().union(*map(fingerprints.__getitem__, filenames)))


def _is_done(job: AnnotateJob, manifest: Manifest, name: str, source: Source) -> bool:
    """A file with no timestamp, as some web servers give, is read once in each run."""
    held = manifest.sources.get(name)
    if not held or not held.is_whole or (source.stamp is None and not job.watch):
        return False
    return manifest.stamp_of(held) == job.stamp_of(source) and not job.is_outdated(held)


def _safe_to_prune(unnamed: list[str], listing: Listing) -> list[str]:
    """An input that gave nothing may be unmounted or misspelt, and stand for any source.

    So may one that was passed over, such as a link that leads nowhere, for those under it.
    """
    if listing.missing:
        return []
    return [
        name
        for name in unnamed
        if listing.passed_over.keys().isdisjoint(accumulate(name.split("/"), "{}/{}".format))
    ]


def _after_all(manifest: Manifest, now: datetime) -> str:
    """The time, unless a clock that was ahead has written to the dataset."""
    times = (segment.read_at for part in manifest.parts for segment in part.segments)
    if latest := max(times, default=None):
        now = max(now, datetime.fromisoformat(latest) + timedelta(microseconds=1))
    return now.isoformat(timespec="microseconds")


def _footers(versions: Iterable[Version]) -> list[Footer]:
    return list({version.footer.annotator: version.footer for version in versions}.values())


def _is_same_choice(old: Footer, new: Footer) -> bool:
    """Whether the command that made the old rows would make the new ones today."""
    same_model = old.lineage == new.lineage or old.model["digest"] == new.model["digest"]
    return same_model and _are_same_layers(old, new)


def _are_same_layers(old: Footer, new: Footer) -> bool:
    return old.layers == new.layers or (old.all_layers and new.all_layers)


def _describe_upgrade(old: list[Footer], new: Footer) -> str | None:
    if not old:
        return None
    first = old[0]
    differences = {
        f"dastur {first.release}": first.release != new.release,
        f"model {first.model['name']} ({first.model['digest']:.12})": first.model != new.model,
        "other rules": first.release == new.release and first.rules != new.rules,
        "other layers": not _are_same_layers(first, new),
        "another dictionary" if first.dictionary else "no dictionary": (
            first.dictionary != new.dictionary
        ),
    }
    return ", ".join(words for words, differs in differences.items() if differs)


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)[:3]]
