"""How raw files are to be read. Help texts import this, so it imports nothing slow."""

from dataclasses import dataclass, fields
from typing import Literal

Format = Literal[
    "text",
    "jsonl",
    "json",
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

# Stored versions of sources hold these, in this order, even at their defaults.
_ALWAYS_DESCRIBED = ("format", "encoding", "documents", "quoting", "text_field", "id_field", "keep")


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

    def describe(self) -> str:
        """A stored form, which a new option changes only when it is used."""
        used = [field.name for field in fields(self) if getattr(self, field.name) != field.default]
        names = dict.fromkeys([*_ALWAYS_DESCRIBED, *sorted(used)])
        return f"Reading({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"
