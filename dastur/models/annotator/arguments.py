"""Checking the texts that a caller passes, so that a mistake gets a clear error."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any

import pyarrow as pa

from dastur.errors import DasturError

Texts = Iterable[str | float | None] | pa.Array | pa.ChunkedArray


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
