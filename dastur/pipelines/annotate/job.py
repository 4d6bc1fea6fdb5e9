"""Everything that defines one run of `dastur annotate`."""

import secrets
from dataclasses import asdict, dataclass, field
from functools import cached_property

from dastur.models.folder import ModelInfo
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.parts import Footer
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.staging import Stager
from dastur.transforms.labelling import ModelSpec


@dataclass(frozen=True, kw_only=True)
class AnnotateJob:
    """It holds no listing, so it stays small in a job graph. docs/runs.md has the options."""

    inputs: tuple[str, ...]
    dataset: Dataset
    model: ModelInfo
    choice: ModelSpec = field(default_factory=ModelSpec)
    reading: ReadOptions = field(default_factory=ReadOptions)
    split_size: int | None = None
    max_rejected: float = 0.001
    allow_empty: bool = False
    overwrite: bool = False
    prune: bool = False
    watch: bool = False
    poll_seconds: float = 2.0
    run: str = field(default_factory=lambda: secrets.token_hex(6))

    @property
    def spec(self) -> ModelSpec:
        return self.choice

    @cached_property
    def footer(self) -> Footer:
        options = asdict(self.reading) | {"sentences": self.choice.sentences}
        return Footer(asdict(self.model), list(self.choice.layers), options)

    @cached_property
    def stager(self) -> Stager:
        return Stager(self.dataset.staging, self.reading, variant=self.choice.sentences)
