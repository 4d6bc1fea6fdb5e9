"""What a reader makes of each record of a file: a document or a reject."""

from collections.abc import Mapping
from typing import NamedTuple

MAX_RECORD_BYTES = 64 << 20
TOO_LARGE = f"larger than the limit of {MAX_RECORD_BYTES >> 20} MiB"
# All that is kept of a record that is too large.
SAMPLE_CHARS = 1024


class RawDocument(NamedTuple):
    """A text, and the columns that each of its sentences inherits."""

    text: str
    doc_id: str | None = None
    meta: Mapping[str, str | None] | None = None
    source: str | None = None
    record: int | None = None


class Reject(NamedTuple):
    """A record that could not be annotated."""

    reason: str
    content: bytes
    source: str | None = None
    record: int | None = None


# A blank record is None.
Record = RawDocument | Reject | None
# A record with its number in its file.
Numbered = tuple[int, Record]


class RecordRange(NamedTuple):
    """The records of a file from `start` up to `stop`, and about how many bytes they unpack to."""

    start: int
    stop: int
    size: int


class BadFile(Exception):
    """A fault of a whole file, worded to follow its name: "is not UTF-8"."""


def check_unicode(document: RawDocument) -> RawDocument | Reject:
    """Reject a document that holds half of a surrogate pair, which Arrow cannot store."""
    try:
        for value in (document.text, document.doc_id, *(document.meta or {}).values()):
            if value:
                value.encode()
    except UnicodeEncodeError as error:
        reason = f"not Unicode text: it holds U+{ord(error.object[error.start]):04X}"
        content = document.text.encode(errors="surrogatepass")
        return Reject(reason, content, document.source, document.record)
    return document
