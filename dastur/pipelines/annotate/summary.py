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
    release: str
    model: dict[str, str]
    inputs_missing: list[str]
    files_matched: int
    files_unchanged: int
    files_moved: int
    files_upgraded: int
    files_failed: list[str]
    files_passed_over: dict[str, str]
    files_pruned: int
    files_unnamed: int
    added: Totals
    languages: dict[str, int]
    unnamed: Totals
    rejected_share: float
    parts_added: list[str]
    parts_removed: list[str]

    def save(self, dataset: Dataset) -> None:
        name = _file_name(self.run, self.started)
        text = json.dumps(asdict(self), ensure_ascii=False, indent=2)
        dataset.summaries.write(name, f"{text}\n".encode(errors="backslashreplace"))

    @classmethod
    def load(cls, dataset: Dataset, run: str, started: str | None = None) -> Self | None:
        """The summary of a run's last round, or of the one that started then, if it came so far."""
        names = [_file_name(run, started)] if started else dataset.summaries.names()
        names = [name for name in names if name.endswith(f"-{run}.json")]
        if not names or not (content := dataset.summaries.read(names[-1])):
            return None
        fields = json.loads(content)
        return cls(**fields | {name: Totals(**fields[name]) for name in ("added", "unnamed")})


def _file_name(run: str, started: str) -> str:
    return f"{datetime.fromisoformat(started):%Y%m%dT%H%M%S.%f}Z-{run}.json"
