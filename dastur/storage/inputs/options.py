"""How raw files are to be read. Help texts import this, so it imports nothing slow."""

from dataclasses import dataclass, fields
from typing import Any, Literal

Format = Literal[
    "text",
    "jsonl",
    "json",
    "xml",
    "csv",
    "tsv",
    "xlsx",
    "parquet",
    "arrow",
    "docx",
    "html",
    "warc",
    "srt",
    "vtt",
]
DocumentMode = Literal["line", "paragraph", "file"]
Quoting = Literal["standard", "multiline", "none"]

# Datasets store these even at their defaults.
_ALWAYS_STORED = ("format", "encoding", "documents", "quoting", "text_field", "id_field", "keep")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options that turn a file into documents. docs/inputs.md explains each."""

    format: Format | None = None
    encoding: str = "utf-8"
    documents: DocumentMode = "line"
    quoting: Quoting = "standard"
    text_field: str = "text"
    id_field: str | None = None
    keep: tuple[str, ...] = ()

    def as_stored(self) -> dict[str, Any]:
        """For a dataset's footers and digests, which a new option changes only when it is used."""
        return {
            field.name: getattr(self, field.name)
            for field in fields(self)
            if field.name in _ALWAYS_STORED or getattr(self, field.name) != field.default
        }
