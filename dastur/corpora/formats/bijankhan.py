"""Reading the Bijankhan corpus: a word and its tag on each line, with no sentence marks."""

import re
from collections.abc import Iterator, Sequence

from dastur.corpora.sentence import Sentence
from dastur.corpora.tagsets import Tagset, reduce_tag
from dastur.errors import DasturError
from dastur.text.letters import FINAL_MARKS

LAYOUT_MARKS = frozenset("#*")
CLOSING_MARKS = FINAL_MARKS | frozenset("»)]")

_TAG = re.compile(r"[A-Z0-9][A-Z0-9_,.$-]*")
_TIGHT = re.compile(r" (?=[.،:؛؟!)»])|(?<=[(«]) ")


def read_bijankhan(lines: Sequence[str], name: str, tagset: Tagset) -> list[Sentence]:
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
