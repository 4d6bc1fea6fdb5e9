"""From a URL to its file system, and to a name that is safe to show."""

import hashlib
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import fsspec
from fsspec import AbstractFileSystem

from dastur.errors import DasturError

# The protocols of object stores, and the extra that installs the client of each.
EXTRAS = {
    **dict.fromkeys(("s3", "s3a"), "s3"),
    **dict.fromkeys(("gs", "gcs"), "gcp"),
    **dict.fromkeys(("az", "abfs", "abfss"), "azure"),
}
# Enough backoff to outlast a restart of the store. gcsfs is as patient by default.
S3_RETRIES = {"mode": "standard", "max_attempts": 10}

_LASTING = (
    FileNotFoundError,
    FileExistsError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
    LookupError,
    TypeError,
    ValueError,
)
_LOCAL = fsspec.filesystem("file")
# In Azure's abfss://container@account.dfs.core.windows.net, what looks like a login is a place.
_AZURE_CONTAINER = r"[\w$-]+@[\w.-]+\.(?:dfs|blob)\.[\w.-]+"
_LOGIN = re.compile(rf"(?<=://)(?!{_AZURE_CONTAINER})(?:[^/\s:@\[]+:(?!\d*/)\S*?@|[^/\s@]+@)+")
_QUERY = re.compile(r"(https?://[^\s?]+)\?([^\s'\"]*)")
# The whole names of the parameters that sign a URL or log in, and so do not say what it leads to.
_SIGNING = re.compile(
    r"x-(?:amz|goog)-.*|(?:aws|google|oss)access(?:key)?id|key-pair-id|(?:api|access)[_-]?key"
    r"|(?:access|auth|api|private|security)?[_-]?token|(?:client[_-]?)?secret|pass(?:word|wd)?"
    r"|auth(?:orization)?|sig(?:nature)?|expires|policy",
    re.I,
)
# Azure's signatures come with these, which are too short to be taken for one alone.
_AZURE_SIGNING = re.compile(r"s(?:[vetprsi]|rt|pr|ip|k[tesv]|k[ot]id)")


class StoreError(DasturError):
    """A failure that may pass, such as a timeout or a server's error, so it is worth retrying."""


def locate(url: str) -> tuple[AbstractFileSystem, str]:
    """The file system of a URL or local path, and the path within it."""
    if is_local(url):
        return _LOCAL, posixpath.normpath(_LOCAL._strip_protocol(url))
    protocol = url.partition("://")[0]
    options: dict[str, Any] = {}
    if protocol in EXTRAS:
        options["use_listings_cache"] = False
    if EXTRAS.get(protocol) == "s3":
        configured = fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
        options["config_kwargs"] = {"retries": S3_RETRIES} | configured
    try:
        fs, path = fsspec.url_to_fs(url, **options)
    except ImportError as error:
        cure = (
            f"Install dastur with its [{EXTRAS[protocol]}] extra" if protocol in EXTRAS else error
        )
        raise DasturError(f"Cannot open {redact(url)}. {cure}.") from None
    # Others, such as FTP and the Hugging Face hub, keep listings and cannot be told not to.
    fs.invalidate_cache()
    return fs, path


def is_local(url: str) -> bool:
    return url.startswith("file://") or "://" not in url


def is_object_store(url: str) -> bool:
    return not is_local(url) and url.partition("://")[0] in EXTRAS


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def url_beside(url: str, root: str, path: str) -> str:
    """The URL of a path on the file system of `url`, whose own path there is `root`."""
    if is_local(url):
        return f"file://{path}"
    if container := re.match(rf"\w+://{_AZURE_CONTAINER}", url):
        return f"{container[0]}/{path.partition('/')[2]}"
    head, chain = re.findall(r"(.*?)/?(::\w+://.*|$)", url)[0]
    return f"{head.removesuffix(root.rstrip('/'))}{path}{chain}"


def absolute(url: str) -> str:
    """A path or URL that means the same from any working directory."""
    if not url:
        raise DasturError("A path is empty. Write . for the current folder.")
    return locate(url)[1] if is_local(url) else url


def redact(text: str) -> str:
    """The text without the logins and query strings of its URLs."""
    return _QUERY.sub(_hide_query, _LOGIN.sub("", text))


def _hide_query(match: re.Match[str]) -> str:
    """A digest tells `?page=1` from `?page=2`, but not one signature from the next."""
    pairs = [(pair.partition("=")[0], pair) for pair in match[2].split("&")]
    if {"sig", "sv"} <= dict(pairs).keys():
        pairs = [(name, pair) for name, pair in pairs if not _AZURE_SIGNING.fullmatch(name)]
    naming = [pair for name, pair in pairs if not _SIGNING.fullmatch(name)]
    digest = hashlib.sha256("&".join(naming).encode()).hexdigest()[:12]
    return f"{match[1]}#{digest}" if naming else match[1]


def describe(error: BaseException) -> str:
    """An error of any library as one line with no credentials."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    if isinstance(error, FileNotFoundError):
        text = "it does not exist"
    return redact(" ".join(str(text).split())).rstrip(".")


@contextmanager
def reporting(action: str, url: str) -> Iterator[None]:
    """Word a failure for the user. Stores raise many classes of error besides OSError."""
    try:
        yield
    except (DasturError, MemoryError):
        raise
    except Exception as error:
        kind = DasturError if isinstance(error, _LASTING) else StoreError
        raise kind(f"Cannot {action} {redact(url)}: {describe(error)}.") from None
