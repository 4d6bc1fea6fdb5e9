"""How raw files are to be read. Help texts import this, so it imports nothing slow."""

from dataclasses import dataclass
from typing import Literal

Format = Literal["text", "jsonl", "json", "csv", "tsv", "parquet"]
DocumentMode = Literal["line", "paragraph", "file"]
Quoting = Literal["standard", "none"]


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
