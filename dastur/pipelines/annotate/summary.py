"""What a run did, as kept in `_runs/`."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Self

from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.manifest import Totals

EXIT_FAILED = 1
EXIT_TOO_MANY_REJECTS = 3


@dataclass(frozen=True, kw_only=True)
class Summary:
    """docs/runs.md explains each field."""

    run: str
    started: str
    seconds: float
    exit_status: int
    errors: list[str]
    model: dict[str, str]
    files_matched: int
    files_unchanged: int
    files_failed: list[str]
    files_passed_over: dict[str, str]
    files_pruned: int
    files_unnamed: int
    added: Totals
    unnamed: Totals
    rejected_share: float
    parts_added: list[str]
    parts_removed: list[str]

    def save(self, dataset: Dataset) -> None:
        name = f"{datetime.fromisoformat(self.started):%Y%m%dT%H%M%S.%f}Z-{self.run}.json"
        text = json.dumps(asdict(self), ensure_ascii=False, indent=2)
        dataset.summaries.write(name, f"{text}\n".encode(errors="backslashreplace"))

    @classmethod
    def load(cls, dataset: Dataset, run: str) -> Self | None:
        """A run's last summary, if it came so far."""
        names = [name for name in dataset.summaries.names() if name.endswith(f"-{run}.json")]
        if not names or not (content := dataset.summaries.read(names[-1])):
            return None
        fields = json.loads(content)
        return cls(**fields | {name: Totals(**fields[name]) for name in ("added", "unnamed")})
