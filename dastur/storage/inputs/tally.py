"""What is known of a file's content once it has been read: its counts and its two digests."""

import re
from dataclasses import dataclass
from hashlib import sha256

import orjson

from dastur.storage.records import Document, Reject

# White space and invisible characters, which a dataset does not store between sentences.
_UNSTORED = re.compile(
    r"[\s\x00-\x1f\x7f-\x9f\xad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff]+"
)
_CHARACTERS_AT_ONCE = 1 << 20


@dataclass
class Tally:
    """A file is known by the records that it gives, however they are packed.

    The digests are sums over the records, so workers can read a file's ranges apart.

    Attributes:
        grown_from: The fingerprint of an earlier source whose records this file begins with.
    """

    records: int = 0
    documents: int = 0
    rejects: int = 0
    first_reject: tuple[int, str] | None = None
    exact: int = 0
    visible: int = 0
    grown_from: str = ""

    @property
    def digest(self) -> str:
        return _hex(self.exact + self.records)

    @property
    def fingerprint(self) -> str:
        """The same for a file and for the rows that were made of it."""
        return _hex(self.visible) if self.visible else self.digest

    def count(self, number: int, record: Document | Reject) -> int:
        """Take in a record, and give its bytes."""
        if isinstance(record, Reject):
            self.rejects += 1
            self.first_reject = self.first_reject or (number, record.reason)
            self.exact += int.from_bytes(sha256(b"%d %s" % (number, record.content)).digest())
            return len(record.content) + 1
        self.documents += 1
        fields = orjson.dumps([number, record.doc_id, sorted((record.meta or {}).items())])
        exact = sha256(fields)
        visible = exact.copy()
        size = shown = 0
        for at in range(0, len(record.text), _CHARACTERS_AT_ONCE):
            text = record.text[at : at + _CHARACTERS_AT_ONCE]
            exact.update(content := text.encode())
            visible.update(letters := _UNSTORED.sub("", text.replace(" ", "")).encode())
            size, shown = size + len(content), shown + len(letters)
        self.exact += int.from_bytes(exact.digest())
        self.visible += int.from_bytes(visible.digest()) if shown else 0
        extras = (record.doc_id, *(record.meta or {}).values())
        return size + sum(len(extra) for extra in extras if extra) + 1

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            max(self.records, other.records),
            self.documents + other.documents,
            self.rejects + other.rejects,
            min(filter(None, [self.first_reject, other.first_reject]), default=None),
            self.exact + other.exact,
            self.visible + other.visible,
            self.grown_from or other.grown_from,
        )


def _hex(total: int) -> str:
    return f"{total % (1 << 128):032x}"
