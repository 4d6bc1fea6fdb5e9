"""Reading a word and one label on each line: names in IOB tags, or ezafe as 1 and 0."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, Literal

from dastur.corpora.sentence import Sentence
from dastur.errors import DasturError
from dastur.text.spans import OUTSIDE, well_formed

ColumnFormat = Literal["iob", "ezafe"]

# What other corpora call our types. A political group is an organisation.
ENTITY_TYPES = {
    "PERS": "PER",
    "PERSON": "PER",
    "LOCATION": "LOC",
    "ORGANIZATION": "ORG",
    "ORGANISATION": "ORG",
    "POG": "ORG",
}
FLAGS = {"1": True, "0": False, "_": None}
# Published corpora have a few mangled lines, whose words are left unlabelled.
MOST_MANGLED = 0.001
SAMPLE_LINES = 1000

_IOB = re.compile(r"O|([BIES])[-_](\w+)")
_HEADER = re.compile(r"(?i)\s*(?:word|token|form)s?\s+(?:tag|label|ner|entity|ezafe)\w*\s*")

log = logging.getLogger(__name__)


def column_format(lines: Sequence[str]) -> ColumnFormat | None:
    labels = [line.split()[-1].upper() for line in islice(filter(str.strip, lines), SAMPLE_LINES)]
    if 2 * sum(label in FLAGS for label in labels) > len(labels):
        return "ezafe"
    return "iob" if 2 * sum(bool(_IOB.fullmatch(x)) for x in labels) > len(labels) else None


def read_columns(lines: Sequence[str], name: str, kind: ColumnFormat) -> list[Sentence]:
    """A blank line ends a sentence. The columns are parted by a tab, or else by spaces."""
    if kind == "ezafe":
        rows = _sentences(lines, name, FLAGS.__getitem__, "1, 0 or _")
        return [Sentence(forms, {"ezafe": labels}, text=" ".join(forms)) for forms, labels in rows]
    rows = _sentences(lines, name, _iob_tag, "a tag such as B-PER, I-PER or O")
    return [Sentence(forms, {"entity": well_formed(x)}, text=" ".join(forms)) for forms, x in rows]


def _iob_tag(label: str) -> str:
    if not (match := _IOB.fullmatch(label.upper())):
        raise KeyError(label)
    if not match[1]:
        return OUTSIDE
    return f"{'B' if match[1] in 'BS' else 'I'}-{ENTITY_TYPES.get(match[2], match[2])}"


def _sentences(
    lines: Sequence[str], name: str, parse: Callable[[str], Any], expected: str
) -> Iterator[tuple[list[str], list[Any]]]:
    mangled = []
    for filled, block in groupby(enumerate(lines, 1), key=lambda line: bool(line[1].strip())):
        forms, labels = [], []
        for number, line in block if filled else ():
            if line.startswith("-DOCSTART-") or (number == 1 and _HEADER.fullmatch(line)):
                continue
            fields = line.strip().split("\t") if "\t" in line.strip() else line.rsplit(None, 1)
            forms.append(fields[0].strip())
            try:
                labels.append(parse(fields[1:].pop().strip()))
            except LookupError:
                labels.append(None)
                mangled.append(number)
        if forms:
            yield forms, labels
    if mangled:
        fault = f"{name}, line {mangled[0]}: expected a word and {expected}."
        if len(mangled) > MOST_MANGLED * len(lines):
            raise DasturError(fault)
        log.warning("%s Lines like it, whose words are left unlabelled: %d.", fault, len(mangled))
