"""A run's options, and what they and the manifest say it has to read. Nothing is changed here."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

import dastur
from dastur.errors import DasturError
from dastur.models.folder import ModelInfo
from dastur.options import LAYERS
from dastur.pipelines.phases import TextJob
from dastur.storage.dataset.compaction import text_size
from dastur.storage.dataset.dataset import Dataset, now
from dastur.storage.dataset.manifest import Footer, Manifest
from dastur.storage.inputs.kept import kept_types
from dastur.storage.inputs.sources import Listing, list_sources
from dastur.storage.inputs.staging import FileGroup, default_split_size, group_files, pack
from dastur.storage.schema import ANNOTATION_VERSION

# A watched file that was written more recently is left for a later look.
SETTLE_SECONDS = 2.0


@dataclass(frozen=True, kw_only=True)
class AnnotateJob(TextJob):
    """Everything that defines one run of `dastur annotate`. docs/runs.md has the options.

    `types` has the type of each kept path. The versions are the launcher's, and its workers must
    match them.
    """

    dataset: Dataset
    model: ModelInfo
    types: dict[str, str] = field(default_factory=dict)
    split_size: int | None = None
    overwrite: bool = False
    prune: bool = False
    watch: bool = False
    poll_seconds: float = 2.0
    started: str = field(default_factory=now)
    release: str = field(default_factory=lambda: dastur.__version__)
    annotation_version: int = ANNOTATION_VERSION

    @cached_property
    def footer(self) -> Footer:
        """Its `meta` lacks what only other sources of the dataset keep."""
        model, spec = self.model, self.spec
        keep = [f"{path}:{kind}" for path, kind in sorted(self.types.items())]
        return Footer(
            model={"name": model.name, "digest": model.digest, "tagset": model.tagset},
            layers=list(spec.layers),
            options=self.read_options.as_stored() | {"keep": keep, "sentences": spec.sentences},
            release=self.release,
            annotation_version=self.annotation_version,
            lineage=model.lineage,
            all_layers=spec.layers == LAYERS,
            dictionary=spec.dictionary.digest if spec.dictionary else "",
            meta=self.types,
        )

    def waiting_splits(self) -> set[str]:
        """The names of the staged splits that have not been annotated."""
        return {name for name in self.dataset.staging.names() if name.endswith(".split")}

    def is_mostly_rejected(self, documents: int, rejects: int) -> bool:
        return rejects > max(self.max_rejected, 0.5) * (documents + rejects)


class ReadTask(NamedTuple):
    """One worker's share: some files, or the names of sources to read from their own rows."""

    group: FileGroup | list[str]
    size: int
    split_size: int
    manifest: int
    types: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a round found, apart from what it has to read. A batch run is one round.

    Attributes:
        manifest: The number of the one that it was made on.
        footer: That of the rows to be made.
        waiting: Files that need reading, but are still changing or have just failed.
        missing: Inputs and folders that gave no file.
        unnamed: Sources in the dataset that the inputs do not name.
        to_prune: Those of them to remove.
        lost: By source, the error about its missing part.
        upgrade: What made the rows that are out of date, in words.
    """

    manifest: int
    started: str
    footer: Footer
    matched: int
    passed_over: dict[str, str]
    waiting: list[str]
    missing: list[str]
    unnamed: list[str]
    to_prune: list[str]
    lost: dict[str, str]
    upgrade: str


def list_inputs(job: AnnotateJob, *, keep_going: bool = False) -> Listing:
    return list_sources(
        job.inputs,
        format=job.read_options.format,
        output=job.dataset.folder,
        allow_empty=job.allow_empty or job.watch,
        keep_going=keep_going,
    )


def check_output(job: AnnotateJob, listing: Listing) -> None:
    """Refuse to write beside another's files, or to replace what the user chose otherwise."""
    name, manifest, new = job.dataset.name, job.dataset.manifest(), job.footer
    if foreign := job.dataset.foreign_files():
        raise DasturError(
            f"{name} holds {foreign[0]}, which dastur did not write. "
            "Choose an output folder with no other Parquet files."
        )
    footers = [] if job.overwrite else manifest.footers(manifest.sources)
    for old in footers:
        if old.annotation_version > new.annotation_version:
            raise DasturError(
                f"{name} was made by dastur {old.release}, whose labels are newer than those of "
                f"this {job.release}. Upgrade dastur, or add --overwrite."
            )
        same_model = old.lineage == new.lineage or old.model["digest"] == new.model["digest"]
        same_layers = old.layers == new.layers or (old.all_layers and new.all_layers)
        if not (same_model and same_layers):
            raise _refusal(job, f"{_describe(old)} and --layers {','.join(old.layers)}")
        if old.dictionary and not new.dictionary:
            raise _refusal(job, "a --dictionary")
    # Several commands may feed one dataset, each with fields of its own.
    named = manifest.footers(manifest.sources.keys() & listing.sources.keys()) if footers else []
    lacking = [old for old in named or footers if not _keeps_all_of(job, old)]
    if lacking and (named or lacking == footers):
        keep = ",".join(each.removesuffix(":string") for each in lacking[0].options["keep"])
        raise _refusal(job, f"--keep {keep}")


def make_plan(
    job: AnnotateJob, listing: Listing, manifest: Manifest, *, skip: Collection[str] = ()
) -> tuple[Plan, list[ReadTask]]:
    """`skip` names files to leave alone for now."""
    held, lost = manifest.sources, job.dataset.lost_sources(manifest)
    unnamed = sorted(held.keys() - listing.sources.keys())
    others = manifest.footers(unnamed if job.overwrite else held)
    kept = [item for old in others for item in kept_types(old.options["keep"]).items()]
    kept += [] if job.overwrite else manifest.footer.meta.items()
    kept = sorted([*kept, *job.types.items()], key=lambda item: item[1] != "string")
    footer = replace(job.footer, meta=dict(kept) | (job.types if job.overwrite else {}))
    files, waiting = {}, []
    for name, source in listing.sources.items():
        entry = held.get(name)
        # A file with no timestamp, as some web servers give, is read once in each run.
        is_unchanged = entry and entry.stamp == source.state and (source.stamp or job.watch)
        if entry and is_unchanged and entry.footer.key == footer.key and name not in lost:
            continue
        if name in skip or (job.watch and source.changed_within(SETTLE_SECONDS)):
            waiting.append(name)
        else:
            files[name] = source
    may_prune = job.prune and not (listing.missing or skip) and held.keys() >= {*waiting}
    plan = Plan(
        manifest=manifest.number,
        started=now() if job.watch else job.started,
        footer=footer,
        matched=len(listing.sources),
        passed_over=listing.passed_over,
        waiting=waiting,
        missing=listing.missing,
        unnamed=unnamed,
        to_prune=_safe_to_prune(job, unnamed, listing) if may_prune else [],
        lost=lost,
        upgrade=_describe_upgrade(manifest.footers(held), footer),
    )
    groups = group_files([*files.values()], job.read_options, split_size=job.split_size)
    readings = [ReadTask(x, x.size, x.split_size, manifest.number, footer.meta) for x in groups]
    stored = held.keys() - files.keys() - {*plan.to_prune} if plan.upgrade else ()
    return plan, readings + stored_readings(job, plan, manifest, stored)


def stored_readings(
    job: AnnotateJob, plan: Plan, manifest: Manifest, names: Collection[str]
) -> list[ReadTask]:
    """For those of the sources that are out of date. A worker's have the same options."""
    alike = defaultdict(list)
    for name in sorted(names):
        entry = manifest.sources[name]
        if entry.footer.annotator != plan.footer.annotator and name not in plan.lost:
            alike[entry.footer.key].append((name, text_size(entry.pieces)))
    total = sum(size for sized in alike.values() for _, size in sized)
    split_size = job.split_size or default_split_size(total)
    packs = [each for sized in alike.values() for each in pack(sized, split_size)]
    return [ReadTask(*each, split_size, plan.manifest, plan.footer.meta) for each in packs]


def _safe_to_prune(job: AnnotateJob, unnamed: list[str], listing: Listing) -> list[str]:
    """Not what lies under a link that leads nowhere, or under what may be a bare mount point."""
    roots = tuple(f"file://{re.split(r'[*?[]', url)[0]}" for url in job.inputs)

    @cache
    def hides_files(url: str) -> bool:
        path = url.removeprefix("file://")
        is_empty = url.startswith(roots) and os.path.isdir(path) and not os.listdir(path)  # noqa: PTH112, PTH208
        return is_empty or url in listing.passed_over

    return [
        x for x in unnamed if not any(map(hides_files, accumulate(x.split("/"), "{}/{}".format)))
    ]


def _refusal(job: AnnotateJob, choice: str) -> DasturError:
    cure = "Use the same, choose another output, or add --overwrite."
    return DasturError(f"{job.dataset.name} was made with {choice}. {cure}")


def _keeps_all_of(job: AnnotateJob, old: Footer) -> bool:
    """A field that was a string may be given a type."""
    kept = kept_types(old.options["keep"]).items()
    return all(path in job.types and kind in ("string", job.types[path]) for path, kind in kept)


def _describe(footer: Footer) -> str:
    return f"dastur {footer.release}, model {footer.model['name']} ({footer.model['digest']:.12})"


def _describe_upgrade(footers: list[Footer], new: Footer) -> str:
    for old in (old for old in footers if old.annotator != new.annotator):
        choices = {"dictionary": "--dictionary", "layers": "--layers", "meta": "--keep"}
        other = (f"other {y}" for x, y in choices.items() if getattr(old, x) != getattr(new, x))
        return ", ".join([_describe(old), *other])
    return ""
