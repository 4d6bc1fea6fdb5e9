"""Decides when a watched folder has work for another round."""

import time
from dataclasses import dataclass, field

from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.phases import Round, begin
from dastur.pipelines.annotate.planning import Plan, list_inputs, make_plan
from dastur.storage.inputs.sources import Source
from dastur.storage.inputs.staging import Batch

RETRY_SECONDS = 300


@dataclass
class Watcher:
    """Remembers only which files failed. What is done, it reads off the dataset."""

    has_begun: bool = False
    failed_at: dict[Source, float] = field(default_factory=dict)

    def look(self, job: AnnotateJob) -> tuple[Plan, list[Batch]] | None:
        """The next round's plan, or None if there is nothing to do."""
        if not self.has_begun:
            self.has_begun = True
            return begin(job)
        job.dataset.check_claim(job.run)
        since = time.time() - RETRY_SECONDS
        self.failed_at = {source: at for source, at in self.failed_at.items() if at > since}
        plan, batches = make_plan(job, list_inputs(job), skip=self.failed_at)
        has_work = batches or plan.untidy or (job.prune and plan.unnamed)
        return (plan, batches) if has_work else None

    def note_failures(self, batches: list[Batch], work: Round) -> None:
        """A file that failed is left alone until it changes, or for a few minutes."""
        for batch in batches:
            for source, _ in batch.files:
                if source.name in work.failed:
                    self.failed_at[source] = time.time()
