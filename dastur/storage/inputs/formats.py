"""What a file's name says about its content."""

from posixpath import splitext

from dastur.storage.inputs.options import Format

FORMATS: dict[str, Format] = {
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
}
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zst": "zstd", ".zstd": "zstd"}
OFFICE = frozenset({".doc", ".docx", ".odt", ".rtf", ".pdf", ".xls", ".xlsx", ".ods"})
ARCHIVES = frozenset({".zip", ".tar", ".tgz", ".rar", ".7z"})


def compression_of(name: str) -> str | None:
    return COMPRESSIONS.get(splitext(name)[1].lower())


def format_of(name: str, chosen: Format | None) -> Format | None:
    return chosen or FORMATS.get(_extension(name))


def objection_to(name: str, chosen: Format | None) -> str | None:
    """Why a file cannot be read and what to do about it, or None if it can."""
    if _extension(name) in OFFICE:
        return "save it as text or CSV"
    if _extension(name) in ARCHIVES:
        return "unpack it first"
    if format_of(name, chosen) is None:
        return "its extension is not known; add --format to read it"
    return None


def _extension(name: str) -> str:
    stem, last = splitext(name.lower())
    return splitext(stem)[1] if last in COMPRESSIONS else last
