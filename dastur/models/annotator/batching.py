"""Checking a caller's texts, and dividing them into amounts that keep memory bounded."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any, TypeVar

import pyarrow as pa

from dastur.errors import DasturError
from dastur.options import SentenceMode
from dastur.text.arrays import Ints
from dastur.text.segmentation.scanning import LINE_BREAKS

Texts = Iterable[str | float | None] | pa.Array | pa.ChunkedArray

# Enough text to fill a network's batches with sentences of one length.
CHARACTERS_AT_ONCE = 600_000
# How much of the end of a passage is split into sentences, to find a place to cut it.
TAIL = 20_000

_BREAK = rf"(?>\r\n|[{LINE_BREAKS}])"
_UP_TO_LAST = {
    "lines": re.compile(rf"(?s).*[{LINE_BREAKS}]"),
    "unwrap": re.compile(rf"(?s).*(?<!\r){_BREAK}[^\S{LINE_BREAKS}]*+{_BREAK}"),
}
_UP_TO_LAST_SPACE = re.compile(r"(?s).*\s")

T = TypeVar("T")


def items(values: Any, usage: str) -> Iterable[Any]:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values.to_pylist()
    if isinstance(values, str | bytes):
        raise DasturError(f"{usage}, not one string. Put it in a list.")
    # A mapping or a data frame would give its keys or its columns, which are not what was meant.
    if isinstance(values, Mapping) or hasattr(type(values), "columns"):
        raise DasturError(f"{usage}, not a {type(values).__name__}. Pass the texts in it.")
    try:
        return iter(values)
    except TypeError:
        raise DasturError(f"{usage}, not {type(values).__name__}.") from None


def strings(values: Any, usage: str) -> Iterator[str]:
    """Checks the collection at once, and each item when it is reached."""

    def checked(index: int, value: Any) -> str:
        if isinstance(value, str):
            return value
        kind = type(value).__name__
        # A data frame's missing value is None, NaN or pandas.NA.
        if value is None or (isinstance(value, Real) and value != value) or kind == "NAType":
            return ""
        raise DasturError(f"{usage}, but item {index} is {kind}.")

    return (checked(index, value) for index, value in enumerate(items(values, usage)))


@contextmanager
def refusing_surrogates() -> Iterator[None]:
    """A Python string can hold what no encoding can."""
    try:
        yield
    except UnicodeEncodeError as error:
        lone = ord(error.object[error.start])
        raise DasturError(f"A text holds U+{lone:X}, half of a surrogate pair.") from None


def batches(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """An item that is too large for any batch has one to itself."""
    batch: list[T] = []
    total = 0
    for item in items:
        length = size(item) + 1
        if batch and total + length > CHARACTERS_AT_ONCE:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += length
    if batch:
        yield batch


def sections(
    text: str, mode: SentenceMode, sentence_starts: Callable[[str], Ints]
) -> Iterator[tuple[int, str]]:
    """A text in sections, each with its offset. Only an endless sentence is ever cut through."""
    start = 0
    while len(text) - start > CHARACTERS_AT_ONCE:
        window = text[start : start + CHARACTERS_AT_ONCE]
        cut = _last_cut(window, mode, sentence_starts)
        yield start, window[:cut]
        start += cut
    yield start, text[start:]


def _last_cut(window: str, mode: SentenceMode, sentence_starts: Callable[[str], Ints]) -> int:
    if mode != "none":
        if passages := _UP_TO_LAST[mode].match(window):
            return passages.end()
        # The first and the last sentences of the tail are torn, and their ends are in doubt.
        tail = window[-TAIL:]
        if len(starts := sentence_starts(tail)) > 3:
            return len(window) - len(tail) + int(starts[-2])
    words = _UP_TO_LAST_SPACE.match(window)
    return words.end() if words else len(window)
