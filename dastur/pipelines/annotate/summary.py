"""What a round did, as kept in `_runs/`."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any, Self

from dastur.pipelines.annotate.gathering import Changes
from dastur.pipelines.annotate.planning import AnnotateJob
from dastur.storage.dataset.dataset import Dataset, time_in_name
from dastur.storage.dataset.manifest import Manifest, Totals
from dastur.storage.dataset.parts import pieces_in
from dastur.storage.dataset.removal import SAMPLE
from dastur.storage.dataset.scanner import scanner_of

EXIT_FAILED = 1
EXIT_REFUSED = 3
# A file is doubted if a smaller share of its sentences is Persian.
LITTLE_PERSIAN = 0.1
SAMPLE_CHARACTERS = 60


@dataclass(frozen=True, kw_only=True)
class Summary:
    """docs/runs.md explains each field."""

    run: str
    started: str
    seconds: float
    exit_status: int
    errors: list[str]
    release: str
    model: dict[str, str]
    inputs_missing: list[str]
    files_matched: int
    files_unchanged: int
    files_moved: int
    files_upgraded: int
    files_failed: list[str]
    files_doubtful: dict[str, dict[str, str]]
    files_passed_over: dict[str, str]
    files_pruned: int
    files_unnamed: int
    added: Totals
    blank_records: int
    documents_withheld: int
    documents_removed: int
    languages: dict[str, int]
    unnamed: Totals
    rejected_share: float
    parts_added: list[str]
    parts_removed: list[str]

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, **{name: Totals(**stored[name]) for name in ("added", "unnamed")}})

    def without_samples(self) -> dict[str, Any]:
        """For a manifest, which must hold no text."""
        causes = {name: {"cause": doubt["cause"]} for name, doubt in self.files_doubtful.items()}
        return asdict(self) | {"files_doubtful": causes}

    def save(self, dataset: Dataset) -> "Summary":
        """Unless that has been done. Gives the one that is saved."""
        name = f"{time_in_name(self.started)}-{self.run}.json"
        text = json.dumps(asdict(self), ensure_ascii=False, indent=2)
        if dataset.summaries.create(name, f"{text}\n".encode(errors="backslashreplace")):
            return self
        return self.from_json(json.loads(dataset.summaries.read(name) or text))

    @classmethod
    def load(cls, dataset: Dataset, run: str) -> Self | None:
        """The summary of a run's last round, if it came so far."""
        names = [name for name in dataset.summaries.names() if name.endswith(f"-{run}.json")]
        content = dataset.summaries.read(names[-1]) if names else None
        return cls.from_json(json.loads(content)) if content else None


def summarise(
    job: AnnotateJob, changes: Changes, base: Manifest, after: Manifest, notes: list[dict[str, Any]]
) -> Summary:
    """`notes` are the footers of the new parts. An interrupted run may have made some of them."""
    plan, sources = changes.plan, after.sources
    unnamed = (sources.keys() & plan.unnamed) - changes.origins.keys()
    named = after.totals(sources.keys() - unnamed)
    rejected_share = named.rejects / max(named.rejects + named.documents, 1)
    errors = sorted({*changes.failed.values()})
    rejecting = {name for name, piece in after.pieces(sources) if piece.rejects} - unnamed
    refused = changes.refused | {
        # A large dataset would hide such a file. One bad record alone says nothing of its file.
        name: f"{name} had {own.rejects:,} of its {own.rejects + own.documents:,} records "
        f"rejected. The reasons are in {job.dataset.name}/_rejects."
        for name in rejecting - changes.refused.keys()
        if (own := after.totals([name])).rejects > 1
        and job.is_mostly_rejected(own.documents, own.rejects)
    }
    complaints = sorted(refused.values())
    if rejected_share > job.max_rejected:
        complaints.append(
            f"{rejected_share:.2%} of the records were rejected, which is above --max-rejected "
            f"{job.max_rejected:g}. The reasons are in {job.dataset.name}/_rejects."
        )

    ours = [each for each in notes if each["run"] == job.run]
    pieces = [piece for _, piece in pieces_in(ours)]
    added, withheld = Totals.of(pieces), sum(each["withheld"] for each in ours)
    records = sum(piece.stop - piece.start for piece in pieces)
    earlier = (base.sources.get(changes.origins.get(name, name)) for name in changes.made)
    busy = {*changes.made, *changes.origins, *plan.waiting, *changes.failed, *changes.refused}
    seconds = (datetime.now(UTC) - datetime.fromisoformat(plan.started)).total_seconds()
    return Summary(
        run=job.run,
        started=plan.started,
        seconds=round(seconds, 3),
        exit_status=EXIT_FAILED if errors else EXIT_REFUSED if complaints else 0,
        errors=errors + complaints,
        release=job.release,
        model=plan.footer.model,
        inputs_missing=plan.missing,
        files_matched=plan.matched,
        files_unchanged=plan.matched - len(busy - unnamed),
        files_moved=len(changes.origins),
        files_upgraded=sum(x.footer.annotator != plan.footer.annotator for x in earlier if x),
        files_failed=sorted({*changes.failed, *refused}),
        files_doubtful=_doubts(job, after, {*changes.made} - unnamed, notes),
        files_passed_over=plan.passed_over,
        files_pruned=len(changes.pruned),
        files_unnamed=len(unnamed),
        added=added,
        blank_records=records - added.documents - added.rejects - withheld,
        documents_withheld=withheld,
        documents_removed=changes.removed + base.totals(changes.pruned).documents,
        languages=dict(_added_up(ours, "languages").most_common()),
        unnamed=after.totals(unnamed),
        rejected_share=rejected_share,
        parts_added=sorted(after.parts.keys() - base.parts.keys()),
        parts_removed=sorted(base.parts.keys() - after.parts.keys()) if base.sources else [],
    )


def _added_up(notes: list[dict[str, Any]], name: str) -> Counter[str]:
    total: Counter[str] = Counter()
    for each in notes:
        total.update(each[name])
    return total


def _doubts(
    job: AnnotateJob, manifest: Manifest, names: set[str], notes: list[dict[str, Any]]
) -> dict[str, dict[str, str]]:
    """The files that gave no text or next to no Persian, each with the likely cause."""
    doubts, firsts, persian = {}, {}, _added_up(notes, "persian")
    for name in sorted(names):
        pieces = manifest.sources[name].pieces
        if persian[name] < LITTLE_PERSIAN * (totals := Totals.of(pieces)).sentences:
            firsts[name] = next((x.part, x.row, x.row + 1) for x in pieces if x.sentences)
        elif not (totals.sentences or totals.rejects or name in manifest.deleted):
            doubts[name] = {
                "cause": "it gives no text. If it has some, check --text-field and --format"
            }
    cure = (
        "Check --encoding, --text-field and --format"
        if job.read_options.encoding == "utf-8"
        else "If it is UTF-8, drop --encoding"
    )
    for table in scanner_of(job.dataset.folder, manifest).tables(
        firsts.values(), ["source", "text"]
    ):
        for row in table.to_pylist():
            cause = f"it gives next to no Persian. {cure}"
            doubts[row["source"]] = {"cause": cause, SAMPLE: row["text"][:SAMPLE_CHARACTERS]}
    return doubts
