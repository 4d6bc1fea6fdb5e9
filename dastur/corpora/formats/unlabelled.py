"""Reading what has no labels: raw text, the Lilak word list and hazm's lists of verb stems."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from dastur.corpora.files import read_lines
from dastur.text.letters import ALPHABET, HALF_SPACE
from dastur.text.spelling import is_persian, standardise

Portion = Literal["train", "dev", "test"]

_RIGHT_TO_LEFT_MARK = re.compile(f"(?<=[{ALPHABET}يك])\u200f(?=[{ALPHABET}يك])")
_CARELESS = re.compile(
    r"(?<![\w\u200c])(?:ن?م[یي] |(?:ها|ها[یي]{1,2}|تر|تر[یي]ن|اند)(?![\w\u200c]))"
)
_JOINED_COPULA = re.compile(rf"{HALF_SPACE}(?=است\b)")
_SHORT = 8


def typed_documents(url: str, portion: Portion) -> Iterator[str]:
    """The texts in JSON Lines. Every tenth is held out, for dev and for test by turns."""
    for number, record in enumerate(filter(None, read_lines(url))):
        if {0: "dev", 10: "test"}.get(number % 20, "train") == portion:
            yield json.loads(record)["text"]


def raw_documents(url: str, portion: Portion) -> Iterator[str]:
    """The same, with a half-space wherever a right-to-left mark stands for one."""
    return (_RIGHT_TO_LEFT_MARK.sub(HALF_SPACE, text) for text in typed_documents(url, portion))


def clean_documents(url: str, portion: Portion) -> Iterator[list[str]]:
    """The lines of each document whose writers took care over half-spaces."""
    for text in raw_documents(url, portion):
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        careful = [line for line in lines if not _CARELESS.search(line)]
        # A few slips are allowed in a long document, but they tell against a short one.
        if HALF_SPACE in text and len(careful) >= 0.8 * len(lines):
            yield [line for line in careful if HALF_SPACE in line or line.count(" ") < _SHORT]


def with_copula_apart(line: str) -> str:
    """Many careful writers join است to a participle, but the treebanks never do."""
    return _JOINED_COPULA.sub(" ", line)


def read_word_list(url: str) -> dict[str, set[str]]:
    """Each word's parts of speech."""
    words = defaultdict(set)
    for form, *kinds in filter(None, csv.reader(read_lines(url))):
        if kinds and is_persian(word := standardise(form)):
            words[word].add(kinds[0])
    return dict(words)


def read_verb_stems(url: str) -> list[tuple[str, str]]:
    """Read lines of `past#present`. Those with a colloquial stem after a space are left out."""
    lines = (line.strip().partition("#") for line in read_lines(url) if len(line.split()) == 1)
    return [(past, present) for past, _, present in lines if past]
