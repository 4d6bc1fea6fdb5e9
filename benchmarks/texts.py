"""The texts that speed is measured on."""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path


def documents(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def unseen_prose(data: Path, every: int = 8) -> list[str]:
    """Of the one corpus that no bundled model, lexicon or table has learned from."""
    return documents(data / "raw/news-hamshahri.jsonl.gz")[::every]


def warm_up_texts(data: Path) -> list[str]:
    """Other documents, and enough for dastur to load what it loads late: its table of common
    forms, and its language identifier."""
    return [*unseen_prose(data, 1)[1::240], "This sentence is not in Persian."]


def unseen(data: Path, names: Iterable[str]) -> list[str]:
    """Every tenth document, which the taggers hold out."""
    return [text for name in names for text in documents(data / f"raw/{name}.jsonl.gz")[::10]]
