"""Reading a user's dictionary, and putting its values in place of the model's."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from os import PathLike, fspath
from typing import Any

import numpy as np

from dastur.errors import DasturError
from dastur.models.chain import Corrections
from dastur.storage.urls import redact
from dastur.text.dictionary import Entry, in_standard_letters
from dastur.text.languages.identifier import PERSIAN_KEYS
from dastur.text.lexicon import LONGEST_WORD
from dastur.text.spelling import standardise
from dastur.text.words import Column

VALUES = ("norm", "lemma", "upos")
LONGEST_FORM = 5 * LONGEST_WORD

# Each universal tag, with the plainest XPOS and features that UD Seraji gives it.
PLAIN_TAGS = {
    "ADJ": "ADJ\tDegree=Pos",
    "ADP": "P\t_",
    "ADV": "ADV\t_",
    "AUX": "V_AUX\t_",
    "CCONJ": "CON\t_",
    "DET": "DET\t_",
    "INTJ": "INT\t_",
    "NOUN": "N_SING\tNumber=Sing",
    "NUM": "NUM\tNumType=Card",
    "PART": "CLITIC\t_",
    "PRON": "PRO\t_",
    "PROPN": "N_SING\tNumber=Sing",
    "PUNCT": "DELM\t_",
    "SCONJ": "CON\t_",
    "SYM": "DELM\t_",
    "VERB": "V_PRS\t_",
    "X": "FW\t_",
}


@dataclass(frozen=True)
class Dictionary:
    entries: tuple[Entry, ...] = field(compare=False, repr=False)
    digest: str
    """Of the entries, so saving the file again in another order or format changes nothing."""


def read_dictionary(location: str | PathLike[str]) -> Dictionary:
    """From a CSV or TSV with the column `form`, and any of `norm`, `lemma` and `upos`."""
    from dastur.storage.inputs.readers import named_rows

    url = fspath(location)
    found: dict[str, tuple[int, Entry]] = {}
    for line, row in named_rows(url, "form"):
        if not found:
            _check_columns(row, url)
        try:
            entry = _entry(row)
            earlier, other = found.setdefault(standardise(entry.form), (line, entry))
            if other != entry:
                raise ValueError(f"line {earlier} gives {entry.form} other values. Keep one")
        except ValueError as fault:
            raise DasturError(f"{redact(url)}, line {line}: {fault}.") from None
    if not found:
        raise DasturError(f"The dictionary {redact(url)} has no words.")
    entries = tuple(entry for _, (_, entry) in sorted(found.items()))
    return Dictionary(entries, hashlib.sha256(json.dumps(entries).encode()).hexdigest()[:16])


def _check_columns(names: Collection[str], url: str) -> None:
    """Other columns, such as notes, are ignored, but not one that is only misspelt."""
    missing = [name for name in VALUES if name not in names]
    for name in set(names) - {"form", *VALUES}:
        for meant in get_close_matches(name, missing, cutoff=0.75):
            raise DasturError(f"{redact(url)} has a column {name!r}. Rename it {meant}.")


def _entry(row: Mapping[str, str]) -> Entry:
    form, norm, lemma, upos = (" ".join(row.get(x, "").split()) for x in ("form", *VALUES))
    if not form:
        raise ValueError("its form is empty")
    if len(form) > LONGEST_FORM:
        raise ValueError(f"its form is over {LONGEST_FORM} characters. Is a quotation mark astray?")
    # CoNLL-U writes _ for no value.
    norm, lemma, upos = ("" if value == "_" else value for value in (norm, lemma, upos.upper()))
    if upos and upos not in PLAIN_TAGS:
        raise ValueError(f"{upos} is no UPOS tag. Choose from {', '.join(PLAIN_TAGS)}")
    form, norm, lemma = (text.translate(PERSIAN_KEYS) for text in (form, norm, lemma))
    return Entry(form, norm or in_standard_letters(form), lemma or None, upos or None)


def corrections(entries: Column) -> Corrections:
    """For each layer that entries decide, how to correct its column. There is an entry a word."""
    return {
        "norm": lambda norms: _corrected(norms, entries, lambda entry, _: entry.norm),
        "lemma": lambda lemmas: _corrected(lemmas, entries, lambda entry, x: entry.lemma or x),
        "formal": lambda formals: _corrected(formals, entries, _formal),
        "tag": lambda tags: _corrected(tags, entries, _tag),
    }


def _formal(entry: Entry, predicted: str) -> str:
    """A name or a term has no more formal spelling, but a colloquial verb has."""
    return predicted if entry.upos in ("VERB", "AUX") else entry.norm


def _tag(entry: Entry, predicted: str) -> str:
    """The model's XPOS and features stand only if it agrees about the UPOS."""
    if not entry.upos or predicted.startswith(f"{entry.upos}\t"):
        return predicted
    return f"{entry.upos}\t{PLAIN_TAGS[entry.upos]}"


def _corrected(column: Column, entries: Column, choose: Callable[[Entry, Any], Any]) -> Column:
    words = np.flatnonzero(entries.map(bool).to_numpy(bool))
    pairs = zip(entries.ids[words].tolist(), column.ids[words].tolist(), strict=True)
    chosen = Column.of(choose(entries.labels[a], column.labels[b]) for a, b in pairs)
    ids = column.ids.astype(np.int64)
    ids[words] = len(column.labels) + chosen.ids
    return column._replace(labels=[*column.labels, *chosen.labels], ids=ids).merged()
