"""From the files, folders and globs that a user names to a list of input files."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter
from stat import S_IFDIR, S_IFMT, S_IFREG
from typing import Any, Self
from urllib.parse import unquote

from fsspec import AbstractFileSystem

from dastur.errors import DasturError
from dastur.storage.dataset.parts import PART_NAME
from dastur.storage.folder import Folder
from dastur.storage.inputs.options import dataset_descriptions, format_of, objection_to
from dastur.storage.urls import (
    describe,
    is_local,
    is_object_store,
    is_web,
    locate,
    redact,
    reporting,
    url_beside,
)

Info = dict[str, Any]

# What file systems call the value that changes with a file's content, best first.
STAMPS = "ETag etag mtime updated last_modified Last-Modified modify CRC blob_id".split()  # noqa: SIM905
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_GLOB = re.compile(r"[^/]*[*?\[]")
_HIDDEN = re.compile(r"(?:^|/)(?:[._]|~\$)[^/]*")


@dataclass(frozen=True, slots=True)
class Source:
    """An input file as it was when it was listed."""

    url: str = field(repr=False)  # It may hold credentials.
    size: int | None
    stamp: str | float | None
    is_encoded: bool = False  # It has `Content-Encoding: gzip`, as after `gsutil cp -Z`.
    is_link: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, url: str, info: Info) -> Self:
        stamp = next(filter(lambda value: value is not None, map(info.get, STAMPS)), None)
        if stamp is not None and not isinstance(stamp, float):
            # Azure quotes the etag of one blob, but not the etags in a listing.
            stamp = str(stamp).strip('"') if "etag" in info else str(stamp)
        settings = info.get("content_settings") or {}
        is_encoded = "gzip" in (info.get("contentEncoding"), settings.get("content_encoding"))
        return cls(url, info.get("size"), stamp, is_encoded, bool(info.get("islink")))

    @property
    def name(self) -> str:
        """What the `source` column says."""
        return _printable(self.url)

    @property
    def state(self) -> str:
        """While this stays the same, so does the file."""
        return f"{self.size} {self.stamp}"

    def is_same_file(self, other: "Source") -> bool:
        """As through a link, a second mount, or another spelling of a protocol."""
        (fs, path), (other_fs, other_path) = locate(self.url), locate(other.url)
        with suppress(OSError):
            if is_local(self.url) and is_local(other.url):
                return os.path.samefile(path, other_path)  # noqa: PTH121
        return type(fs) is type(other_fs) and path == other_path

    @property
    def filename(self) -> str:
        path = self.url if is_local(self.url) else re.split(r"::\w+://", self.url)[0]
        return (path.partition("?")[0] if is_web(self.url) else path).rpartition("/")[2]

    @property
    def partitions(self) -> dict[str, str | None]:
        """The `name=value` folders above the file, as Hive and Spark write them."""
        pairs = (folder.partition("=") for folder in self.name.split("/")[:-1] if "=" in folder)
        return {
            unquote(name): None if value == HIVE_NULL else unquote(value)
            for name, _, value in pairs
        }

    def refreshed(self) -> Self:
        with reporting("read", self.url):
            fs, path = locate(self.url)
            return self.of(self.url, fs.info(path))

    def changed_within(self, seconds: float) -> bool:
        """Whether a writer may still be at work. Objects, which have etags, are always whole."""
        return isinstance(self.stamp, float) and abs(time.time() - self.stamp) < seconds


@dataclass
class Listing:
    """What the inputs hold now.

    Attributes:
        sources: The files to read, by name.
        passed_over: The reason for each file or folder that is not read, by name.
        missing: Inputs that gave no file, and folders that vanished while they were listed.
            While there are any, a file that is not listed may well still exist.
    """

    sources: dict[str, Source] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)


def list_sources(
    inputs: Sequence[str],
    *,
    format: str | None = None,
    output: Folder | None = None,
    allow_empty: bool = False,
    keep_going: bool = False,
) -> Listing:
    """Expand files, folders and globs. An input that gives no file is an error.

    So is an input or a folder that cannot be listed, but with `keep_going` it is passed over.
    """
    listing = Listing()
    for url in inputs:
        try:
            with reporting("list", url):
                found = _list_input(url, format, output, keep_going)
        except DasturError as error:
            if not keep_going:
                raise
            found = Listing(passed_over={_printable(url): str(error).removesuffix(".")})
        if not found.sources and not allow_empty:
            raise DasturError(_nothing_at(url, found))
        listing.missing += found.missing if found.sources else [_printable(url)]
        listing.sources |= found.sources
        listing.passed_over |= found.passed_over
    for name in listing.sources:
        listing.passed_over.pop(name, None)
    listing.sources = _without_second_links(listing.sources)
    return listing


def _list_input(url: str, format: str | None, output: Folder | None, keep_going: bool) -> Listing:
    fs, root = locate(url)
    bookkeeping = output.url_of("_") if output else ()
    objection_to_extension = cache(lambda extension: objection_to(f"a.{extension}", format))
    # What the user spelt out is read even if it is hidden.
    spelt = len(root.rstrip("/"))
    spelt_before_glob = max(glob.start() - 1, 0) if (glob := _GLOB.search(root)) else spelt
    listing, names, repositories = Listing(), {}, set()
    for path, info in sorted(_walk(fs, root, url), key=itemgetter(0)):
        source = Source.of(url_beside(url, root, path), info)
        name, filename = source.name, source.filename
        if source.url.startswith(bookkeeping):
            continue
        if PART_NAME.fullmatch(filename):
            if Folder(folder := source.url.rpartition("/")[0]) != output:
                listing.passed_over[_printable(folder)] = "it is a dataset that dastur wrote"
        elif hidden := _HIDDEN.search(path, spelt if path.startswith(root) else spelt_before_glob):
            top = url_beside(url, root, path[: hidden.end()])
            listing.passed_over[_printable(top)] = "it is hidden"
            if filename == ".gitattributes":  # Every repository on the hub has one.
                repositories.add(path.rpartition("/")[0])
        elif error := info.get("error"):
            listing.missing.append(name)
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                if not keep_going:
                    with reporting("list", source.url):
                        raise error
                listing.passed_over[name] = f"it cannot be listed: {describe(error)}"
        elif info["type"] != "file":
            listing.passed_over[name] = "it is not a regular file"
        elif objection := objection_to_extension(filename.partition(".")[2]):
            listing.passed_over[name] = objection
        else:
            listing.sources[name], names[path] = source, name
    for path in sorted(dataset_descriptions(names, repositories) - {root}):
        del listing.sources[names[path]]
        listing.passed_over[names[path]] = "it describes a dataset"
    return listing


def _without_second_links(sources: dict[str, Source]) -> dict[str, Source]:
    """A file that links lead to is listed once, by its real name if that is among them."""
    real_folder = cache(os.path.realpath)
    names: dict[str, str] = {}
    for name, source in sorted(sources.items()):
        real = path = source.url.removeprefix("file://")
        if is_local(source.url):
            folder, _, filename = path.rpartition("/")
            real = f"{real_folder(folder or '/')}/{filename}"
            real = os.path.realpath(real) if source.is_link else real
        if real == path or real not in names:
            names[real] = name
    kept = set(names.values())
    return {name: source for name, source in sources.items() if name in kept}


def _matches(fs: AbstractFileSystem, root: str, url: str) -> dict[str, Info]:
    """What an input names. A name that exists is never taken for a glob."""
    name = root.rstrip("/") if is_object_store(url) else root
    try:
        return {name: fs.info(name)}
    except FileNotFoundError:
        matches = fs.glob(root, detail=True) if _GLOB.search(root) else {}
    bucket = root.partition("/")[0]
    if not matches and is_object_store(url) and _is_absent(fs, bucket):
        raise DasturError(f"There is no bucket {bucket}, which {redact(url)} names.")
    return matches


def _is_absent(fs: AbstractFileSystem, bucket: str) -> bool:
    """A login may be allowed to list only a part of its bucket, so a refusal says nothing."""
    try:
        fs.info(bucket)
    except FileNotFoundError:
        return True
    except Exception:
        pass
    return False


def _walk(fs: AbstractFileSystem, root: str, url: str) -> Iterator[tuple[str, Info]]:
    """Every file at or under a path."""
    matches = _matches(fs, root, url)
    for match, info in matches.items():
        if match.rpartition("/")[0] in matches:  # `**` matches a folder and what is in it.
            continue
        files: Iterable[tuple[str, Info]] = [(match, info)]
        if _follow(fs, match, info)["type"] == "directory":
            files = _files_under(fs, match)
        elif is_object_store(url) and _may_be_marker(match, info):
            files = _behind_marker(fs, match).items() or files
        for path, entry in files:
            if not path.endswith("/"):  # Consoles of object stores make these for folders.
                yield path, _follow(fs, path, entry)


def _may_be_marker(path: str, info: Info) -> bool:
    """Some tools mark a folder with an empty object of its name, which clients take for a file."""
    return info["type"] == "file" and not info["size"] and not format_of(path, None)


def _behind_marker(fs: AbstractFileSystem, path: str) -> dict[str, Info]:
    parent, _, name = path.rpartition("/")
    found = fs.find(parent, prefix=name, detail=True).items()
    return {key: entry for key, entry in found if key.startswith(f"{path}/")}


def _files_under(fs: AbstractFileSystem, folder: str) -> Iterator[tuple[str, Info]]:
    """Object stores list any depth at once. Elsewhere `find` takes a locked folder for empty."""
    if fs.async_impl:
        found = fs.find(folder, detail=True)  # At a marker, adlfs gives only a list of its name.
        yield from (found if isinstance(found, dict) else _behind_marker(fs, folder)).items()
        return
    try:
        entries = fs.ls(folder, detail=True) if "file" not in fs.protocol else [*_scan(folder)]
    except OSError as error:
        entries = [{"name": folder, "type": "other", "error": error}]
    for entry in entries:
        if entry["type"] == "directory":
            yield from _files_under(fs, entry["name"])
        else:
            yield entry["name"], entry


def _scan(folder: str) -> Iterator[Info]:
    """What fsspec lists of a local folder, in a third of the time."""
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):
            found = entry.stat(follow_symlinks=False)
            kind = {S_IFDIR: "directory", S_IFREG: "file"}.get(S_IFMT(found.st_mode), "other")
            info = {"name": f"{folder.rstrip('/')}/{entry.name}", "islink": entry.is_symlink()}
            yield info | {"type": kind, "size": found.st_size, "mtime": found.st_mtime}


def _follow(fs: AbstractFileSystem, path: str, info: Info) -> Info:
    """A listing describes a link, but changes show on its target."""
    if info.get("islink"):
        with suppress(OSError):
            return fs.info(path)
    return info


def _nothing_at(url: str, listing: Listing) -> str:
    if not listing.passed_over:
        return f"No file matches {_printable(url)}. Add --allow-empty if that is expected."
    name, reason = next(iter(listing.passed_over.items()))
    return f"Nothing to read in {_printable(url)}. Passed over {name}: {reason}."


def _printable(url: str) -> str:
    """A URL without credentials, and with any byte that is not UTF-8 spelt out."""
    return os.fsencode(url if is_local(url) else redact(url)).decode(errors="backslashreplace")
