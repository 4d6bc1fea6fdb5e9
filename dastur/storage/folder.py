"""Folders on any file system, and files that appear whole or not at all."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, Literal, Self

from dastur.storage.urls import absolute, is_local, is_object_store, locate, reporting

DRAFT = re.compile(r"_draft-[0-9a-f]{16}")


@dataclass(frozen=True)
class Folder:
    url: str

    @classmethod
    def at(cls, location: str | os.PathLike[str]) -> Self:
        """A folder whose URL means the same from any working directory."""
        url = absolute(os.fspath(location))
        return cls(f"file://{url}" if is_local(url) else url.rstrip("/"))

    def __truediv__(self, name: str) -> "Folder":
        return Folder(self.url_of(name))

    def url_of(self, name: str) -> str:
        return f"{self.url}/{name}"

    def names(self) -> list[str]:
        """What the folder holds, in order. A missing folder is empty."""
        with reporting("list", self.url), suppress(FileNotFoundError):
            fs, path = locate(self.url)
            if is_local(self.url):
                return sorted(os.listdir(path))  # noqa: PTH208
            return sorted(map(_name, fs.ls(path, detail=False)))
        return []

    def sizes(self) -> dict[str, int]:
        """The bytes of each file that the folder holds, by name."""
        with reporting("list", self.url), suppress(FileNotFoundError):
            fs, path = locate(self.url)
            files = (entry for entry in fs.ls(path, detail=True) if entry["type"] != "directory")
            return {_name(entry["name"]): entry["size"] for entry in files}
        return {}

    def read(self, name: str) -> bytes | None:
        """A file's bytes, or None if there is no such file."""
        with reporting("read", self.url_of(name)), suppress(FileNotFoundError):
            fs, path = locate(self.url_of(name))
            return fs.cat_file(path)
        return None

    def write(self, name: str, content: bytes) -> None:
        with reporting("write", self.url_of(name)):
            _put(self.url_of(name), content, "overwrite")

    def create(self, name: str, content: bytes) -> bool:
        """Write a file unless it exists, and say whether we did. Of two rivals, one does."""
        with reporting("write", url := self.url_of(name)):
            fs, path = locate(url)
            if fs.exists(path):  # Some stores ignore the condition on the write.
                return False
            try:
                _put(url, content, "create")
            except OSError as error:  # Only Amazon's own S3 says why it refuses.
                if isinstance(error, FileExistsError) or fs.exists(path):
                    return False
                raise
        return True

    def remove(self, name: str) -> None:
        """Remove a file if it is there."""
        with reporting("remove", self.url_of(name)), suppress(FileNotFoundError):
            fs, path = locate(self.url_of(name))
            fs.rm_file(path)


def _put(url: str, content: bytes, mode: Literal["create", "overwrite"]) -> None:
    if is_object_store(url):  # It publishes an object only once it has all of it.
        fs, path = locate(url)
        fs.pipe_file(path, content, mode=mode)
        return
    for is_last_try in (False, True):
        try:
            with _local(url, mode) if is_local(url) else _remote(url) as file:
                file.write(content)
            return
        except FileNotFoundError:  # Another process has cleared drafts away, ours among them.
            if is_last_try:
                raise


@contextmanager
def atomic_write(location: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file to write to, which takes its name only if the block ends without an error."""
    url = os.fspath(location)
    with ExitStack() as steps:
        with reporting("write", url):
            file = steps.enter_context(_local(url) if is_local(url) else _remote(url))
        yield file  # The block's own errors, such as a failed query, pass as they are.
        with reporting("write", url):
            steps.close()


@contextmanager
def _local(url: str, mode: str = "overwrite") -> Iterator[BinaryIO]:
    path = Path(locate(url)[1])
    if path.exists() and not path.is_file():  # Such as a pipe, which must not be replaced.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(_temporary_name())
    try:
        with temporary.open("wb") as file:
            with suppress(OSError):
                shutil.copymode(path, temporary)
            yield file
            # Without this, a power cut can leave a renamed file empty.
            file.flush()
            os.fsync(file.fileno())
        (_link if mode == "create" else os.replace)(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def _link(finished: Path, path: Path) -> None:
    """Unlike a rename, a link fails if the name is taken. FAT and some mounts have no links."""
    try:
        path.hardlink_to(finished)
    except (FileExistsError, FileNotFoundError):
        raise
    except OSError:
        if path.exists():
            raise FileExistsError(path) from None
        finished.rename(path)


@contextmanager
def _remote(url: str) -> Iterator[BinaryIO]:
    """fsspec's own files publish what they have so far when an error closes them."""
    fs, path = locate(url)
    with TemporaryDirectory(prefix="dastur-") as scratch:
        local = Path(scratch, "upload")
        with local.open("wb") as file:
            yield file
        if is_object_store(url):
            fs.put_file(str(local), path)
            return
        folder = path.rpartition("/")[0]
        temporary = f"{folder}/{_temporary_name()}"
        fs.makedirs(folder, exist_ok=True)
        try:
            fs.put_file(str(local), temporary)
            fs.mv(temporary, path)
        except BaseException:
            with suppress(OSError):
                fs.rm_file(temporary)
            raise


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _temporary_name() -> str:
    return f"_draft-{secrets.token_hex(8)}"
