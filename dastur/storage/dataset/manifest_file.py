"""The saved manifest: every part's footer in one file, so that opening a dataset reads no other."""

import gzip
import logging
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import orjson

from dastur.storage.dataset.parts import Footer, Part, Segment

log = logging.getLogger(__name__)


class SavedManifest(NamedTuple):
    """`retired` names parts that no longer count, though a crash may have left their files."""

    parts: Sequence[Part] = ()
    retired: Sequence[str] = ()
    stamps: Mapping[str, str] = {}


def encode_manifest(saved: SavedManifest) -> bytes:
    footers = {part.footer.key: part.footer for part in saved.parts}
    stored = {
        "footers": {key: footer.to_json() for key, footer in footers.items()},
        "segment_fields": Segment._fields,
        "parts": [
            (part.stem, part.footer.key, part.segments, part.generation, part.size)
            for part in saved.parts
        ],
        "retired": saved.retired,
        "stamps": saved.stamps,
    }
    return gzip.compress(orjson.dumps(stored, default=tuple), compresslevel=1, mtime=0)


def decode_manifest(content: bytes | None) -> SavedManifest:
    """One that is missing, damaged or of another release is empty, and the footers are read."""
    if content is None:
        return SavedManifest()
    try:
        stored = orjson.loads(gzip.decompress(content))
    except (OSError, EOFError, zlib.error, orjson.JSONDecodeError):
        log.warning("The dataset's manifest is damaged. The next run writes it again.")
        return SavedManifest()
    footers = {key: Footer.from_json(footer) for key, footer in stored["footers"].items()}
    if stored["segment_fields"] != list(Segment._fields):
        return SavedManifest()
    parts = [
        Part(stem, footers[key], tuple(map(Segment._make, segments)), generation, size)
        for stem, key, segments, generation, size in stored["parts"]
    ]
    return SavedManifest(parts, stored["retired"], stored["stamps"])
