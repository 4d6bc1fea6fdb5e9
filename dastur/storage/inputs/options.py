"""How raw files are to be read, by the user's options and by what their names say.

Help texts import this, so it imports nothing slow.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields
from posixpath import basename, dirname, split, splitext
from typing import Any, Literal

DocumentMode = Literal["line", "paragraph", "file"]
Quoting = Literal["standard", "multiline", "none"]

# Each format, and the extensions that give it.
FORMATS = {
    # .fa is the Persian side of a parallel corpus, as OPUS and Moses name it.
    "text": (".txt", ".text", ".md", ".fa"),
    "jsonl": (".jsonl", ".ndjson"),
    "json": (".json",),
    "xml": (".xml", ".tmx"),
    "csv": (".csv",),
    "tsv": (".tsv",),
    "xlsx": (".xlsx", ".xlsm"),
    "parquet": (".parquet",),
    "arrow": (".arrow", ".feather"),
    "docx": (".docx",),
    "html": (".html", ".htm", ".xhtml"),
    "warc": (".warc", ".wet"),
    "srt": (".srt",),
    "vtt": (".vtt",),
}
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zst": "zstd", ".zstd": "zstd"}
OFFICE = frozenset({".doc", ".odt", ".rtf", ".pdf", ".xls", ".ods"})
ARCHIVES = frozenset({".zip", ".tar", ".tgz", ".rar", ".7z"})

_BY_EXTENSION = {extension: name for name in FORMATS for extension in FORMATS[name]}
_DATA_FORMATS = ("jsonl", "json", "csv", "tsv", "parquet", "arrow")
_DATASET_INFO = re.compile(r"dataset_(?:infos?|dict)\.json")
_DATASET_STATE = re.compile(r"state\.json|cache-\w+\.arrow")
_DATASET_CARD = re.compile(r"(?:README|LICEN[CS]E)(?:\.md|\.txt)?", re.I)
# Datasets store these even at their defaults.
_ALWAYS_STORED = ("format", "encoding", "documents", "quoting", "text_field", "id_field", "keep")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options that turn a file into documents. docs/inputs.md explains each."""

    format: str | None = None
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


def compression_of(name: str) -> str | None:
    return COMPRESSIONS.get(splitext(name)[1].lower())


def format_of(name: str, chosen: str | None) -> str | None:
    """A Word or Excel file can be nothing else, so `--format text` on its folder spares it."""
    known = _BY_EXTENSION.get(_extension(name))
    return known if known in ("docx", "xlsx") else chosen or known


def objection_to(name: str, chosen: str | None) -> str | None:
    """Why a file cannot be read and what to do about it, or None if it can."""
    if _extension(name) in OFFICE:
        return "save it as text, CSV, docx or xlsx"
    if _extension(name) in ARCHIVES:
        return "unpack it first"
    if format_of(name, chosen) is None:
        return "its extension is not known; add --format to read it"
    return None


def dataset_descriptions(paths: Collection[str], repositories: Collection[str]) -> set[str]:
    """The files that describe a Hugging Face dataset, and so are not its data.

    `repositories` are folders that are known to be the top of one, whatever its data's format.
    """
    data = [path for path in paths if format_of(path, None) in _DATA_FORMATS]
    above_data = {parent for folder in set(map(dirname, data)) for parent in _and_above(folder)}
    above_data.update(repositories)
    described = {dirname(path) for path in paths if _DATASET_INFO.fullmatch(basename(path))}
    return {
        path
        for path in paths
        for folder, name in [split(path)]
        if _DATASET_INFO.fullmatch(name)
        or (folder in described and _DATASET_STATE.fullmatch(name))
        or (folder in above_data and _DATASET_CARD.fullmatch(name))
    }


def _and_above(folder: str) -> Iterator[str]:
    yield folder
    if dirname(folder) != folder:
        yield from _and_above(dirname(folder))


def _extension(name: str) -> str:
    stem, last = splitext(name.lower())
    return splitext(stem)[1] if last in COMPRESSIONS else last
