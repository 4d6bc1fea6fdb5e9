"""Unpacks compressed files, through every stream that they hold and up to a limit."""

import bz2
import gzip
import lzma
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from dastur.storage.records import BadFile

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK_BYTES = 1 << 20
GZIP_MAGIC = b"\x1f\x8b"
# Text shrinks to a tenth of its size or so. A file that shrank far more is no corpus.
UNPACKED_BYTES = 512 << 20
UNPACKED_RATIO = 200
# The XML in a Word or Excel file shrinks to a twentieth or so.
PART_BYTES, PART_RATIO = 32 << 20, 100

_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "xz": lzma.LZMADecompressor,
    "bz2": bz2.BZ2Decompressor,
    # Large dumps are packed with `zstd --long=31`, whose window is above the default limit.
    "zstd": partial(
        zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
}


def check_unpacked(
    unpacked: int, stored: int, allowed: int = UNPACKED_BYTES, ratio: int = UNPACKED_RATIO
) -> None:
    """Refuse a small file that unpacks to a huge one."""
    if unpacked > allowed and unpacked > ratio * stored:
        raise BadFile(
            f"unpacks to more than the limit, which is {allowed >> 20} MiB or {ratio} times its "
            "own size. If it is sound, save it as text, CSV or JSON Lines with no compression"
        )


def blocks_of(file: IO[bytes], size: int = 0) -> Iterator[bytes]:
    return iter(partial(file.read, size or BLOCK_BYTES), b"")


def open_zip(file: IO[bytes]) -> ZipFile:
    """The archive that a Word or Excel file is."""
    try:
        archive = ZipFile(file)
    except BadZipFile:
        raise BadFile(
            "is cut short, locked with a password or in an old format. Save it again"
        ) from None
    # zipfile reads no more of a member than its declared size.
    for member in archive.infolist():
        if member.filename.lower().endswith((".xml", ".rels")):
            check_unpacked(member.file_size, member.compress_size, PART_BYTES, PART_RATIO)
    return archive


def unpack(file: IO[bytes], compression: str) -> Iterator[bytes]:
    """The content of a compressed file, in blocks."""
    if compression == "gzip":
        return blocks_of(gzip.GzipFile(fileobj=file, mode="rb"))  # type: ignore[arg-type]
    return _streams(file, _DECOMPRESSORS[compression])


def _streams(file: IO[bytes], start: Callable[[], Any]) -> Iterator[bytes]:
    """Python's own xz and bz2 files end quietly at padding or damage after their first stream."""
    stream = start()
    for block in blocks_of(file):
        while block := block.lstrip(b"\0") if stream.eof else block:
            if stream.eof:
                stream = start()
            while not stream.eof and (block or not stream.needs_input):
                try:
                    yield stream.decompress(block, BLOCK_BYTES)
                except (OSError, lzma.LZMAError, zstd.ZstdError):
                    raise BadFile("is damaged, so it cannot be unpacked. Copy it again") from None
                block = b""
            block = stream.unused_data
    if not stream.eof:
        raise EOFError
