"""`--watch`: round after round, whenever the inputs have work for one."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from dastur.pipelines.annotate import phases
from dastur.pipelines.annotate.gathering import Changes, Task
from dastur.pipelines.annotate.planning import AnnotateJob, Plan, ReadTask, list_inputs, make_plan
from dastur.pipelines.annotate.summary import Summary
from dastur.storage.inputs.sources import Source
from dastur.storage.inputs.staging import FileGroup, Staged

RETRY_SECONDS = 300
# A file that is never still for long enough to be read is reported after this long.
UNSETTLED_SECONDS = 60
UNSETTLED = "it keeps changing, and is read only once it is still"
# After a look that finds nothing, a watch rests so long that it takes at most this share of a core.
IDLE_SHARE = 0.04


@dataclass
class Watcher:
    """Remembers the round under way and the files that are in trouble. The rest is in the manifest.

    Attributes:
        splits: Those that the round waits for.
        rest: The seconds until the next step is due.
        failed: By source, when it failed, and the file as it was then.
        changing_since: By source, when it was first found changing.
        troubles: The unsettled files and the missing inputs that were last reported.
    """

    changes: Changes | None = None
    splits: set[str] = field(default_factory=set)
    rest: float = 0.0
    failed: dict[str, tuple[float, Source]] = field(default_factory=dict)
    changing_since: dict[str, float] = field(default_factory=dict)
    troubles: set[str] | None = None

    def step(
        self, job: AnnotateJob, stage_all: Callable[[list[ReadTask]], list[Staged]]
    ) -> Summary | list[Task]:
        """Commit the round if its splits are done, or begin one and give its tasks."""
        self.rest = job.poll_seconds
        if self.changes:
            if self.splits and self.splits & job.waiting_splits():
                return []
            summary, self.changes = phases.commit(job, self.changes), None
            return summary
        began = time.process_time()
        if not (planned := self._look(job)):
            self.rest = max(self.rest, (time.process_time() - began) / IDLE_SHARE)
            return []
        self.changes, tasks = phases.gather(job, planned[0], stage_all(planned[1]))
        self.splits, self.rest = {task.split.name for task in tasks}, 0.0
        troubled = self.changes.failed | self.changes.refused
        for group in (x.group for x in planned[1] if isinstance(x.group, FileGroup)):
            self.failed |= {x.name: (time.time(), x) for x in group.files if x.name in troubled}
        return tasks

    def _look(self, job: AnnotateJob) -> tuple[Plan, list[ReadTask]] | None:
        """None if there is nothing to do or to report."""
        if self.troubles is None:
            first = phases.plan(job)
            self.troubles = {*first[0].missing}
            return first
        job.dataset.check_ownership(job.run)
        listing, now = list_inputs(job, keep_going=True), time.time()
        self.failed = {
            name: (at, source)
            for name, (at, source) in self.failed.items()
            if now - at < RETRY_SECONDS and source == listing.sources.get(name)
        }
        plan, readings = job.dataset.with_newest(
            lambda manifest: make_plan(job, listing, manifest, skip=self.failed)
        )
        changing = (name for name in plan.waiting if name not in self.failed)
        self.changing_since = {name: self.changing_since.get(name, now) for name in changing}
        unsettled = [x for x, at in self.changing_since.items() if now - at >= UNSETTLED_SECONDS]
        reported, self.troubles = self.troubles, {*unsettled, *plan.missing}
        if not (readings or plan.to_prune or plan.lost) and self.troubles <= reported:
            return None
        passed_over = plan.passed_over | dict.fromkeys(unsettled, UNSETTLED)
        return replace(plan, passed_over=passed_over), readings
