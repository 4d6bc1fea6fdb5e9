"""From the files, folders and globs that a user names to a list of input files."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from fsspec import AbstractFileSystem

from dastur.errors import DasturError
from dastur.storage.dataset.parts import PART_NAME
from dastur.storage.folder import Folder
from dastur.storage.inputs.formats import objection_to
from dastur.storage.inputs.options import Format
from dastur.storage.urls import is_local, locate, redact, reporting

Info = dict[str, Any]

# What file systems call the value that changes with a file's content, best first.
STAMPS = ("ETag", "etag", "mtime", "updated", "last_modified", "Last-Modified", "modify", "CRC")
_GLOB = re.compile(r"[^/]*[*?\[]")
_HIDDEN = re.compile(r"(?:^|/)(?:[._]|~\$)[^/]*")


@dataclass(frozen=True, slots=True)
class Source:
    """An input file as it was when it was listed."""

    url: str = field(repr=False)  # It may hold credentials.
    size: int | None
    stamp: str | float | None

    @classmethod
    def of(cls, url: str, info: Info) -> Self:
        stamp = next((info[key] for key in STAMPS if info.get(key) is not None), None)
        return cls(url, info.get("size"), stamp if isinstance(stamp, float | None) else str(stamp))

    @property
    def name(self) -> str:
        """What the `source` column says."""
        return _printable(self.url)

    @property
    def filename(self) -> str:
        return _filename(self.url)

    def refreshed(self) -> Self:
        with reporting("read", self.url):
            fs, path = locate(self.url)
            return self.of(self.url, fs.info(path))

    def changed_within(self, seconds: float) -> bool:
        """Whether a writer may still be at work. Objects, which have etags, are always whole."""
        return isinstance(self.stamp, float) and abs(time.time() - self.stamp) < seconds


@dataclass
class Listing:
    """The files to read by name, and the reason for each file that is passed over."""

    sources: dict[str, Source] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)


def list_sources(
    inputs: Sequence[str],
    *,
    format: Format | None = None,
    output: Folder | None = None,
    allow_empty: bool = False,
) -> Listing:
    """Expand files, folders and globs. An input that gives no file is an error."""
    listing = Listing()
    for url in inputs:
        with reporting("list", url):
            found = _list_input(url, format, output)
        if not found.sources and not allow_empty:
            raise DasturError(_nothing_at(url, found))
        listing.sources |= found.sources
        listing.passed_over |= found.passed_over
    for name in listing.sources:
        listing.passed_over.pop(name, None)
    return listing


def _list_input(url: str, format: Format | None, output: Folder | None) -> Listing:
    fs, root = locate(url)
    head, chain = (url, "") if is_local(url) else re.findall(r"(.*?)/?(::\w+://.*|$)", url)[0]
    origin = "file://" if is_local(url) else head.removesuffix(root.rstrip("/"))
    bookkeeping = output.url_of("_") if output else ()
    listing = Listing()
    for path, info in sorted(_walk(fs, root), key=lambda entry: entry[0]):
        source = Source.of(f"{origin}{path}{chain}", info)
        hidden = _hidden_name(path, root)
        if source.url.startswith(bookkeeping):
            continue
        if PART_NAME.fullmatch(source.filename):
            folder = source.url.rpartition("/")[0]
            if Folder(folder) != output:
                listing.passed_over[_printable(folder)] = "it is a dataset that dastur wrote"
        elif hidden:
            listing.passed_over[_printable(origin + path[: hidden.end()])] = "it is hidden"
        elif info["type"] != "file":
            listing.passed_over[source.name] = "it is not a regular file"
        elif objection := objection_to(source.filename, format):
            listing.passed_over[source.name] = objection
        else:
            listing.sources[source.name] = source
    return listing


def _hidden_name(path: str, root: str) -> re.Match[str] | None:
    """The first hidden file or folder on a path, past the part that the user spelt out."""
    glob = None if path.startswith(root) else _GLOB.search(root)
    return _HIDDEN.search(path, max(glob.start() - 1, 0) if glob else len(root.rstrip("/")))


def _walk(fs: AbstractFileSystem, root: str) -> Iterator[tuple[str, Info]]:
    """Every file at or under a path. A name that exists is never taken for a glob."""
    try:
        matches = {root: fs.info(root)}
    except FileNotFoundError:
        matches = fs.glob(root, detail=True) if _GLOB.search(root) else {}
    for match, info in matches.items():
        if match.rpartition("/")[0] in matches:  # `**` matches a folder and what is in it.
            continue
        is_folder = _follow(fs, match, info)["type"] == "directory"
        for path, entry in _files_under(fs, match) if is_folder else [(match, info)]:
            if not path.endswith("/"):  # Consoles of object stores make these for folders.
                yield path, _follow(fs, path, entry)


def _files_under(fs: AbstractFileSystem, folder: str) -> Iterator[tuple[str, Info]]:
    """Object stores list any depth at once. Elsewhere `find` takes a locked folder for empty."""
    if fs.async_impl:
        yield from fs.find(folder, detail=True).items()
        return
    for entry in fs.ls(folder, detail=True):
        if entry["type"] == "directory":
            yield from _files_under(fs, entry["name"])
        else:
            yield entry["name"], entry


def _follow(fs: AbstractFileSystem, path: str, info: Info) -> Info:
    """A listing describes a link, but changes show on its target."""
    with suppress(FileNotFoundError):
        return fs.info(path) if info.get("islink") else info
    return info


def _nothing_at(url: str, listing: Listing) -> str:
    if not listing.passed_over:
        return f"No file matches {_printable(url)}. Add --allow-empty if that is expected."
    name, reason = next(iter(listing.passed_over.items()))
    return f"Nothing to read in {_printable(url)}. Passed over {name}: {reason}."


def _filename(url: str) -> str:
    path = url if is_local(url) else re.split(r"::\w+://", url)[0]
    return (path.partition("?")[0] if url.startswith("http") else path).rpartition("/")[2]


def _printable(url: str) -> str:
    """A URL without credentials, and with any byte that is not UTF-8 spelt out."""
    return os.fsencode(url if is_local(url) else redact(url)).decode(errors="backslashreplace")
