"""What a round found when it began. It is stored, as a runner may restart the job from its plan."""

import json
from dataclasses import asdict, dataclass
from typing import Self

from dastur.pipelines.annotate.job import AnnotateJob


@dataclass(frozen=True, kw_only=True)
class RoundState:
    """A batch run is one round, and a watch is many.

    Attributes:
        started: The time in UTC, which names the round's summary.
        since: No source that this round has read has an earlier `read_at`.
        token: Changes whenever a round is opened, so a late step can tell that its own is over.
        unnamed: How many sources no input named.
        outdated: How many sources were of another annotator.
    """

    started: str
    since: str
    token: str
    parts: list[str]
    unnamed: int
    outdated: int
    is_open: bool = True

    @staticmethod
    def file_name(job: AnnotateJob) -> str:
        return f"_round-{job.run}.json"

    @classmethod
    def load(cls, job: AnnotateJob) -> Self | None:
        content = job.dataset.folder.read(cls.file_name(job))
        return cls(**json.loads(content)) if content else None

    def save(self, job: AnnotateJob) -> None:
        job.dataset.folder.write(self.file_name(job), json.dumps(asdict(self)).encode())
