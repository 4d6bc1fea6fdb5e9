"""Decides when a watched folder has work for another round."""

import time
from dataclasses import dataclass, field, replace

from dastur.pipelines.annotate import phases
from dastur.pipelines.annotate.gathering import Round
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.planning import Group, Plan, list_inputs, make_plan
from dastur.storage.inputs.sources import Source
from dastur.storage.inputs.staging import FileGroup

RETRY_SECONDS = 300
# A file that is never still for long enough to be read is reported after this long.
UNSETTLED_SECONDS = 60
UNSETTLED = "it keeps changing, and is read only once it is still"


@dataclass
class Watcher:
    """Remembers only the files that are in trouble. What is done, it reads off the dataset.

    Attributes:
        failed: By source, when it failed, and the file as it was then, if there was one.
        changing_since: By source, when it was first found changing.
        troubles: The unsettled files and the missing inputs that were last reported.
    """

    has_begun: bool = False
    failed: dict[str, tuple[float, Source | None]] = field(default_factory=dict)
    changing_since: dict[str, float] = field(default_factory=dict)
    troubles: set[str] = field(default_factory=set)

    def look(self, job: AnnotateJob) -> tuple[Plan, list[Group]] | None:
        """The next round's plan, or None if there is nothing to do or to report."""
        if not self.has_begun:
            first = phases.plan(job)
            self.has_begun, self.troubles = True, set(first[0].missing)
            return first
        job.dataset.check_ownership(job.run)
        listing, now = list_inputs(job, keep_going=True), time.time()
        self.failed = {
            name: (at, source)
            for name, (at, source) in self.failed.items()
            if now - at < RETRY_SECONDS and source == listing.sources.get(name)
        }
        plan, groups = make_plan(job, listing, skip=self.failed)
        changing = (name for name in plan.waiting if name not in self.failed)
        self.changing_since = {name: self.changing_since.get(name, now) for name in changing}
        unsettled = [n for n, at in self.changing_since.items() if now - at >= UNSETTLED_SECONDS]
        reported, self.troubles = self.troubles, {*unsettled, *plan.missing}
        if not plan.has_work and self.troubles <= reported:
            return None
        plan = replace(plan, passed_over=plan.passed_over | dict.fromkeys(unsettled, UNSETTLED))
        return phases.open_round(job, plan), groups

    def note_failures(self, groups: list[Group], work: Round) -> None:
        """A source that failed is left alone until it changes, or for a few minutes."""
        files = {
            file.name: file for each in groups if isinstance(each, FileGroup) for file in each.files
        }
        for name in {*work.failed, *work.refused}:
            self.failed[name] = time.time(), files.get(name)
