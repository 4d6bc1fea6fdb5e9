"""What is known of a file's content once it has been read: its counts and its digests."""

import re
from dataclasses import dataclass
from hashlib import blake2b, sha256

import orjson

from dastur.storage.records import RawDocument, Reject

# Invisible characters, but for the half-space, which is part of a word's spelling.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u061c\u180e\u200b\u200d-\u200f\u202a-\u202e\u2060-\u206f\ufeff]"
)
_SPACE = re.compile(r"\u200c*\s[\s\u200c]*")


@dataclass
class Tally:
    """A file is known by the records that it gives, however they are packed.

    Attributes:
        total: The sum of the records' digests, so that workers can read a file's ranges apart.
        head: The first document's number and the key of its text.
    """

    records: int = 0
    documents: int = 0
    rejects: int = 0
    first_reject: tuple[int, str] | None = None
    total: int = 0
    head: tuple[int, int] | None = None

    @property
    def digest(self) -> str:
        return f"{(self.total + self.records) % (1 << 128):032x}"

    def count(self, number: int, record: RawDocument | Reject) -> int:
        """Take in a record, and give its bytes."""
        digest, size = record_digest(number, record)
        self.total += digest
        if isinstance(record, Reject):
            self.rejects += 1
            self.first_reject = self.first_reject or (number, record.reason)
        else:
            self.documents += 1
            self.head = self.head or (number, text_key(record.text))
        return size

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            max(self.records, other.records),
            self.documents + other.documents,
            self.rejects + other.rejects,
            min(filter(None, [self.first_reject, other.first_reject]), default=None),
            self.total + other.total,
            min(filter(None, [self.head, other.head]), default=None),
        )


def record_digest(number: int, record: RawDocument | Reject) -> tuple[int, int]:
    """A record's digest, which datasets store as part of a sum, and its bytes."""
    if isinstance(record, Reject):
        place, content = b"%d " % number, record.content
    else:
        place = orjson.dumps([number, record.doc_id, sorted((record.meta or {}).items())])
        content = record.text.encode()
    extras = () if isinstance(record, Reject) else (record.doc_id, *(record.meta or {}).values())
    size = len(content) + sum(len(extra) for extra in extras if extra) + 1
    return int.from_bytes(sha256(place + content).digest()), size


def text_key(text: str | None) -> int:
    """63 bits that are the same for a text and for its rows, whatever lay between its sentences."""
    plain = _SPACE.sub(" ", _INVISIBLE.sub(" ", f" {text or ''} ")).strip()
    return int.from_bytes(blake2b(plain.encode(), digest_size=8).digest()) >> 1 if plain else 0
