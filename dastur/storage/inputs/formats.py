"""What a file's name says about its content."""

import re
from collections.abc import Collection, Iterator
from posixpath import basename, dirname, split, splitext

from dastur.storage.inputs.options import Format

FORMATS: dict[str, Format] = {
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".fa": "text",  # The Persian side of a parallel corpus, as OPUS and Moses name it.
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".xml": "xml",
    ".tmx": "xml",
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
    ".arrow": "arrow",
    ".feather": "arrow",
    ".docx": "docx",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".warc": "warc",
    ".wet": "warc",
    ".srt": "srt",
    ".vtt": "vtt",
}
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zst": "zstd", ".zstd": "zstd"}
OFFICE = frozenset({".doc", ".odt", ".rtf", ".pdf", ".xls", ".ods"})
ARCHIVES = frozenset({".zip", ".tar", ".tgz", ".rar", ".7z"})

_DATA_FORMATS = ("jsonl", "json", "csv", "tsv", "parquet", "arrow")
_DATASET_INFO = re.compile(r"dataset_(?:infos?|dict)\.json")
_DATASET_STATE = re.compile(r"state\.json|cache-\w+\.arrow")
_DATASET_CARD = re.compile(r"(?:README|LICEN[CS]E)(?:\.md|\.txt)?", re.I)


def compression_of(name: str) -> str | None:
    return COMPRESSIONS.get(splitext(name)[1].lower())


def format_of(name: str, chosen: Format | None) -> Format | None:
    """A Word or Excel file can be nothing else, so `--format text` on its folder spares it."""
    known = FORMATS.get(_extension(name))
    return known if known in ("docx", "xlsx") else chosen or known


def objection_to(name: str, chosen: Format | None) -> str | None:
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
    data = [path for path in paths if FORMATS.get(_extension(path), "text") in _DATA_FORMATS]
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
