"""Unpacks compressed files, through every stream that they hold and up to a limit."""

import bz2
import lzma
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

from fsspec.compression import compr

from dastur.storage.records import BadFile

BLOCK_BYTES = 1 << 20
GZIP_MAGIC = b"\x1f\x8b"
# Text shrinks to a tenth of its size or so. A file that shrank far more is no corpus.
UNPACKED_BYTES = 512 << 20
UNPACKED_RATIO = 200


def check_unpacked(
    unpacked: int, stored: int, *, allowed: int = UNPACKED_BYTES, ratio: int = UNPACKED_RATIO
) -> None:
    """Refuse a small file that unpacks to a huge one."""
    if unpacked > allowed and unpacked > ratio * stored:
        raise BadFile(
            f"unpacks to more than the limit, which is {allowed >> 20} MiB or {ratio} times its "
            "own size. If it is sound, save it as text, CSV or JSON Lines with no compression"
        )


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, BLOCK_BYTES), b"")


def unpack(file: IO[bytes], compression: str) -> Iterator[bytes]:
    """The content of a compressed file, in blocks."""
    if compression == "xz":
        yield from _streams(file, lzma.LZMADecompressor)
    elif compression == "bz2":
        yield from _streams(file, bz2.BZ2Decompressor)
    else:
        with compr[compression](file, mode="rb") as content:
            yield from blocks_of(content)


def _streams(
    file: IO[bytes], start: Callable[[], lzma.LZMADecompressor | bz2.BZ2Decompressor]
) -> Iterator[bytes]:
    """Python's own xz and bz2 files end quietly at padding or damage after their first stream."""
    stream = start()
    for block in blocks_of(file):
        while block := block.lstrip(b"\0") if stream.eof else block:
            if stream.eof:
                stream = start()
            while not stream.eof and (block or not stream.needs_input):
                try:
                    yield stream.decompress(block, BLOCK_BYTES)
                except (OSError, lzma.LZMAError):
                    raise BadFile("is damaged, so it cannot be unpacked. Copy it again") from None
                block = b""
            block = stream.unused_data
    if not stream.eof:
        raise EOFError
