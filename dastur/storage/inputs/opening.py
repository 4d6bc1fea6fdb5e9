"""From an input file on any store to the bytes that a reader parses, unpacked up to a limit."""

import bz2
import gzip
import lzma
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from io import BufferedReader, RawIOBase
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from fsspec import AbstractFileSystem
from fsspec.asyn import sync

from dastur.storage.inputs.options import compression_of
from dastur.storage.inputs.sources import Source
from dastur.storage.records import BadFile
from dastur.storage.urls import is_web, locate

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

REQUEST_BYTES = 8 << 20
BLOCK_BYTES = 1 << 20
GZIP_MAGIC = b"\x1f\x8b"
# Text shrinks to a tenth of its size or so. A file that shrank far more is no corpus.
UNPACKED_BYTES = 512 << 20
UNPACKED_RATIO = 200

_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "xz": lzma.LZMADecompressor,
    "bz2": bz2.BZ2Decompressor,
    # Large dumps are packed with `zstd --long=31`, whose window is above the default limit.
    "zstd": partial(
        zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
}


def is_seekable(source: Source) -> bool:
    """Whether a file can be entered in the middle. Many web servers ignore ranges."""
    return not (is_web(source.url) or source.is_encoded or compression_of(source.filename))


class OpenFile(ExitStack):
    """One reading of a source."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source
        # The file system is held, as that of a zip archive closes its files when it is dropped.
        self._fs, path = locate(source.url)
        self._stored = self._open(path)

    @property
    def size(self) -> int:
        """The stored size or, if the store does not tell it, as much as has been read."""
        return self._source.size or self._stored.tell()

    def stream(self) -> BufferedReader:
        """The content, unpacked, to be read from start to end."""
        file: BufferedReader = BufferedReader(_BlockStream(blocks_of(self._stored)))
        compression = compression_of(self._source.filename)
        # An object with `Content-Encoding: gzip` may or may not be unpacked on its way here.
        if file.peek(2).startswith(GZIP_MAGIC):
            compression = "gzip"
        elif compression == "gzip" and self._source.is_encoded:
            compression = None
        if not compression:
            return file
        if not file.peek(1):
            raise EOFError  # gzip would take it for an archive of nothing.
        return BufferedReader(_BlockStream(self._limited(unpack(file, compression))))

    def seekable(self) -> IO[bytes]:
        """The content, unpacked, for formats that keep their index at the end."""
        if not is_seekable(self._source):
            copy = self.enter_context(TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(self.stream(), copy, BLOCK_BYTES)
            return copy
        return self._stored

    def _open(self, path: str) -> IO[bytes]:
        if not self._source.is_encoded:
            streamed = is_web(self._source.url)  # A block size of 0 streams the whole answer.
            file = self._fs.open(path, "rb", block_size=0 if streamed else REQUEST_BYTES)
            return self.enter_context(file)
        copy = Path(self.enter_context(TemporaryDirectory(prefix="dastur-")), "object")
        _download(self._fs, path, copy)
        return self.enter_context(copy.open("rb"))

    def _limited(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        unpacked = 0
        for block in blocks:
            unpacked += len(block)
            check_unpacked(unpacked, self.size)
            yield block


def _download(fs: AbstractFileSystem, path: str, copy: Path) -> None:
    """Fetch a gzip-encoded object. Opened as a file, it is unpacked and cut at its stored size."""

    async def from_azure() -> None:
        container, _, name = path.partition("/")
        async with fs.service_client.get_blob_client(container, name) as blob:
            with copy.open("wb") as file:
                await (await blob.download_blob(decompress=False)).readinto(file)

    if "abfs" in fs.protocol:
        sync(fs.loop, from_azure)
    else:  # GCS ignores ranges of such an object. Given headers, gcsfs asks for all of it at once.
        fs.get_file(path, str(copy), headers={})


class _BlockStream(RawIOBase):
    """Blocks of bytes as a file."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._unread = memoryview(b"")
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._unread = self._unread or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        self._position += size
        return size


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
