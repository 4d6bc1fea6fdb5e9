"""Everything that defines one run of `dastur annotate`."""

import secrets
from dataclasses import dataclass, field
from functools import cached_property

import dastur
from dastur.models.folder import ModelInfo
from dastur.options import LAYERS
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.manifest import Version
from dastur.storage.dataset.parts import Footer, digest_of
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.sources import Source
from dastur.transforms.labelling import ModelSpec, rules_digest


@dataclass(frozen=True, kw_only=True)
class AnnotateJob:
    """It holds no listing, so it stays small in a job graph. docs/runs.md has the options.

    `release` and `rules` are the launcher's, and its workers must match them.
    """

    inputs: tuple[str, ...]
    dataset: Dataset
    model: ModelInfo
    spec: ModelSpec = field(default_factory=ModelSpec)
    read_options: ReadOptions = field(default_factory=ReadOptions)
    split_size: int | None = None
    max_rejected: float = 0.001
    allow_empty: bool = False
    overwrite: bool = False
    prune: bool = False
    watch: bool = False
    poll_seconds: float = 2.0
    run: str = field(default_factory=lambda: secrets.token_hex(6))
    release: str = field(default_factory=lambda: dastur.__version__)
    rules: str = field(default_factory=rules_digest)

    @cached_property
    def footer(self) -> Footer:
        model, spec = self.model, self.spec
        return Footer(
            model={"name": model.name, "digest": model.digest, "tagset": model.tagset},
            layers=list(spec.layers),
            options=self.read_options.as_stored() | {"sentences": spec.sentences},
            release=self.release,
            rules=self.rules,
            lineage=model.lineage,
            all_layers=spec.layers == LAYERS,
            dictionary=spec.dictionary.digest if spec.dictionary else "",
        )

    def stamp_of(self, source: Source) -> str:
        """While this stays the same, a file need not be read. If it changes, it is only read."""
        return digest_of(source.size, source.stamp, self.footer.key)

    def is_outdated(self, version: Version) -> bool:
        """Whether rows are of another model, release, dictionary or choice of layers."""
        return version.footer.annotator != self.footer.annotator

    def is_mostly_rejected(self, documents: int, rejects: int) -> bool:
        return rejects > max(self.max_rejected, 0.5) * (documents + rejects)
