"""From an input file on any store to the bytes that a reader parses."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedReader, RawIOBase
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from fsspec import AbstractFileSystem
from fsspec.asyn import sync

from dastur.storage.inputs.compression import (
    BLOCK_BYTES,
    GZIP_MAGIC,
    blocks_of,
    check_unpacked,
    unpack,
)
from dastur.storage.inputs.formats import compression_of
from dastur.storage.inputs.sources import Source
from dastur.storage.urls import is_web, locate

REQUEST_BYTES = 8 << 20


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
