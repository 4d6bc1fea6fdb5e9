"""Reading a word and one label on each line: Bijankhan's tags, names in IOB tags, or ezafe."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal

from dastur.corpora.sentence import Sentence, paragraphs_of
from dastur.errors import DasturError
from dastur.text.letters import FINAL_MARKS
from dastur.text.spans import OUTSIDE, well_formed

ColumnFormat = Literal["iob", "ezafe"]
Tagset = Literal["fine", "40", "coarse"]
"""How far Bijankhan's fine tags are reduced, after Oroumchian et al. 2006, section 2.1."""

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

LAYOUT_MARKS = frozenset("#*")
CLOSING_MARKS = FINAL_MARKS | frozenset("»)]")

_TAG = re.compile(r"[A-Z0-9][A-Z0-9_,.$-]*")
_TIGHT = re.compile(r" (?=[.،:؛؟!)»])|(?<=[(«]) ")

# Oroumchian's step 3 folds rare two-level tags into their parent. These families fold whole, and
# others keep the children that Table 1 lists.
FOLDED_FAMILIES = frozenset({"CON", "IF", "MORP", "NP", "P", "PP", "PRO", "QUA"})
FOLDED_TAGS = frozenset({"ADJ_PINO", "ADV_LOC", "ADV_REG", "ADV_REPT", "ADV_WISH"})

# Step 4: a bare noun is singular, and the short infinitive leaves the corpus.
RARE_TAGS = {"N": "N_SING", "V_SNFL": None}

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
    for block in paragraphs_of(lines):
        forms, labels = [], []
        for number, line in block:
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


def read_bijankhan(lines: Sequence[str], name: str, tagset: Tagset) -> list[Sentence]:
    """This corpus does not mark its sentences."""
    runs = list(_runs(lines, name))
    marks_ezafe = any(_has_ezafe(tag) for run in runs for _, tag in run)
    sentences = []
    for run in runs:
        forms, tags = map(list, zip(*run, strict=True))
        layers: dict[str, list] = {"xpos": [reduce_tag(tag, tagset) for tag in tags]}
        if marks_ezafe:
            layers["ezafe"] = [_has_ezafe(tag) for tag in tags]
        sentences.append(Sentence(forms, layers, text=_TIGHT.sub("", " ".join(forms))))
    return sentences


def _has_ezafe(tag: str) -> bool:
    return "GEN" in tag.split("_")


def _runs(lines: Sequence[str], name: str) -> Iterator[list[tuple[str, str]]]:
    """Cut after final marks, and at blank lines, layout marks and document headings."""
    run: list[tuple[str, str]] = []
    ended = False
    for form, tag in _entries(lines, name):
        is_word = form not in LAYOUT_MARKS and tag != "SUBJ"
        if run and (not is_word or (ended and form not in CLOSING_MARKS)):
            yield run
            run, ended = [], False
        if is_word:
            run.append((form, tag))
            ended = ended or form in FINAL_MARKS
    if run:
        yield run


def _entries(lines: Sequence[str], name: str) -> Iterator[tuple[str, str]]:
    """Some releases of the corpus align their tags with spaces. A blank line is a layout mark."""
    separator = "\t" if any("\t" in line for line in lines) else " "
    for number, line in enumerate(lines, 1):
        form, _, tag = (part.strip() for part in line.strip().rpartition(separator))
        if not tag:
            yield "#", ""
        elif form and "\t" not in form and _TAG.fullmatch(tag.upper()):
            yield form, tag.upper()
        else:
            raise DasturError(f"{name}, line {number}: expected a word, a tab and its tag.")


def reduce_tag(fine: str, tagset: Tagset) -> str | None:
    """A fine tag in the given tag set, or None if that has no place for it."""
    fields = fine.split("_")
    if tagset == "fine":
        return fine
    if fields[0].isdecimal():
        return "DEFAULT"
    if tagset == "coarse":
        return fields[0]
    tag = "_".join(fields[:2])
    if fields[0] in FOLDED_FAMILIES or tag in FOLDED_TAGS or fields[1:2] == ["GEN"]:
        tag = fields[0]
    return RARE_TAGS.get(tag, tag)
