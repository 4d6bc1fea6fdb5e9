"""Rows of Python values as a table for the terminal."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from dastur.explore.results import aligned


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers get two decimals. Text stays as it is, even where it looks like a number."""
    columns = [*zip(*rows, strict=True)] or [()] * len(headers)
    texts = [pa.array(map(_text, column), pa.string()) for column in columns]
    numbers = [any(isinstance(cell, int | float) for cell in column) for column in columns]
    print(str(aligned(headers, texts, numbers), "utf-8"), end="")


def _text(cell: object) -> str:
    return "" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell)
