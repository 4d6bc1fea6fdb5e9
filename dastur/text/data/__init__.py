"""Facts of the language, as files that a linguist can edit. Each file explains its own columns."""

import tomllib
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


def rows(name: str) -> list[list[str]]:
    """The rows of a table, below its comments and its header. Empty last cells are filled in."""
    lines = (FOLDER / f"{name}.tsv").read_text("utf-8").splitlines()
    header, *body = (line.split("\t") for line in lines if line and not line.startswith("#"))
    return [row + [""] * (len(header) - len(row)) for row in body]


def word_list(name: str) -> frozenset[str]:
    return frozenset(_word_lists()[name].split())


@cache
def _word_lists() -> dict[str, str]:
    return tomllib.loads((FOLDER / "word_lists.toml").read_text("utf-8"))
