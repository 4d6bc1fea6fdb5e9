"""Reading raw text, and picking out the lines whose writers took care over half-spaces."""

import json
import re
from collections.abc import Iterator
from typing import Literal

from dastur.corpora.files import read_lines
from dastur.text.letters import ALPHABET, HALF_SPACE

Portion = Literal["train", "dev", "test"]

_RIGHT_TO_LEFT_MARK = re.compile(f"(?<=[{ALPHABET}يك])\u200f(?=[{ALPHABET}يك])")
_CARELESS = re.compile(
    r"(?<![\w\u200c])(?:ن?م[یي] |(?:ها|ها[یي]{1,2}|تر|تر[یي]ن|اند)(?![\w\u200c]))"
)
_JOINED_COPULA = re.compile(rf"{HALF_SPACE}(?=است\b)")
_SHORT = 8


def raw_documents(url: str, portion: Portion) -> Iterator[str]:
    """The texts in JSON Lines. Every tenth is held out, for dev and for test by turns."""
    for number, record in enumerate(filter(None, read_lines(url))):
        if {0: "dev", 10: "test"}.get(number % 20, "train") == portion:
            yield _RIGHT_TO_LEFT_MARK.sub(HALF_SPACE, json.loads(record)["text"])


def clean_documents(url: str, portion: Portion) -> Iterator[list[str]]:
    """The careful lines of each document."""
    for text in raw_documents(url, portion):
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        careful = [line for line in lines if not _CARELESS.search(line)]
        # A few slips are allowed in a long document, but they tell against a short one.
        if HALF_SPACE in text and len(careful) >= 0.8 * len(lines):
            yield [line for line in careful if HALF_SPACE in line or line.count(" ") < _SHORT]


def with_copula_apart(line: str) -> str:
    """Many careful writers join است to a participle, but the treebanks never do."""
    return _JOINED_COPULA.sub(" ", line)
