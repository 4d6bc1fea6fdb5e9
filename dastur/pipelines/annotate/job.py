"""Everything that defines one run of `dastur annotate`."""

import secrets
from dataclasses import dataclass, field
from functools import cached_property

import dastur
from dastur.models.folder import ModelInfo
from dastur.models.labelling import ModelSpec
from dastur.options import LAYERS
from dastur.storage.dataset.dataset import Dataset, now
from dastur.storage.dataset.manifest import Footer
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.schema import ANNOTATION_VERSION


@dataclass(frozen=True, kw_only=True)
class AnnotateJob:
    """It holds no listing, so it stays small in a job graph. docs/runs.md has the options.

    `types` has the type of each kept path. The versions are the launcher's, and its workers must
    match them.
    """

    inputs: tuple[str, ...]
    dataset: Dataset
    model: ModelInfo
    spec: ModelSpec = field(default_factory=ModelSpec)
    read_options: ReadOptions = field(default_factory=ReadOptions)
    types: dict[str, str] = field(default_factory=dict)
    split_size: int | None = None
    max_rejected: float = 0.001
    allow_empty: bool = False
    overwrite: bool = False
    prune: bool = False
    watch: bool = False
    poll_seconds: float = 2.0
    run: str = field(default_factory=lambda: secrets.token_hex(6))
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

    def is_mostly_rejected(self, documents: int, rejects: int) -> bool:
        return rejects > max(self.max_rejected, 0.5) * (documents + rejects)
