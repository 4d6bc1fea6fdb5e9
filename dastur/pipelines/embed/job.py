"""Everything that defines one run of `dastur embed`, and the files that its phases pass on."""

import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pyarrow as pa

from dastur.models.embeddings.settings import EmbeddingSettings, Unit
from dastur.models.labelling import ModelSpec
from dastur.storage.folder import Folder
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.urls import locate, reporting

_SCRATCH = re.compile(r"_embedding-[0-9a-f]{12}")


@dataclass(frozen=True, kw_only=True)
class EmbedJob:
    """docs/embeddings.md has the options."""

    inputs: tuple[str, ...]
    output: Folder
    settings: EmbeddingSettings = field(default_factory=EmbeddingSettings)
    unit: Unit = "word"
    spec: ModelSpec = field(default_factory=ModelSpec)
    read_options: ReadOptions = field(default_factory=ReadOptions)
    workers: int | None = None
    max_rejected: float = 0.001
    allow_empty: bool = False
    run: str = field(default_factory=lambda: secrets.token_hex(6))

    @property
    def scratch(self) -> Folder:
        """It is in the output, as that is the one place that every worker can write to."""
        return self.output / f"_embedding-{self.run}"

    def save(self, name: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        """Keep batches for a later phase, which can read any one without the others."""
        sink = pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
        with pa.ipc.new_file(sink, schema, options=options) as file:
            for batch in batches:
                file.write_batch(batch)
        self.scratch.write(name, sink.getvalue().to_pybytes())

    def save_table(self, name: str, table: pa.Table) -> None:
        self.save(name, table.schema, table.to_batches())

    @contextmanager
    def saved(self, name: str) -> Iterator[pa.ipc.RecordBatchFileReader]:
        with reporting("read", self.scratch.url_of(name)):
            fs, path = locate(self.scratch.url_of(name))
            with fs.open(path, "rb", cache_type="none") as file:
                yield pa.ipc.open_file(file)

    def load(self, name: str) -> pa.Table:
        with self.saved(name) as file:
            return file.read_all()

    def remove_scratch(self, *, earlier_runs: bool = False) -> None:
        """Remove this run's scratch folder, or all that runs have left."""
        for name in filter(_SCRATCH.fullmatch, self.output.names()):
            if earlier_runs or self.output / name == self.scratch:
                with reporting("remove", self.output.url_of(name)):
                    fs, path = locate(self.output.url_of(name))
                    fs.rm(path, recursive=True)
