"""Reading a user's dictionary, and putting its values in place of the model's."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from os import PathLike, fspath
from typing import Any

from dastur.errors import DasturError
from dastur.models.processors import Corrections
from dastur.storage.urls import redact
from dastur.text.arrays import where
from dastur.text.dictionary import DictionaryEntry, in_standard_letters
from dastur.text.letters import HALF_SPACE, with_persian_keys
from dastur.text.lexicon import LONGEST_WORD
from dastur.text.morphology.tags import Tag
from dastur.text.spans import OUTSIDE, span_types
from dastur.text.spelling import standardise
from dastur.text.words import Column, applied

VALUES = ("norm", "lemma", "upos", "entity")
COLUMNS = ("form", *VALUES)
LONGEST_FORM = 5 * LONGEST_WORD

# Each universal tag, with the plainest XPOS and features that UD Seraji gives it.
_PLAIN_TAGS = (
    Tag("ADJ", "ADJ", "Degree=Pos"),
    Tag("ADP", "P"),
    Tag("ADV", "ADV"),
    Tag("AUX", "V_AUX"),
    Tag("CCONJ", "CON"),
    Tag("DET", "DET"),
    Tag("INTJ", "INT"),
    Tag("NOUN", "N_SING", "Number=Sing"),
    Tag("NUM", "NUM", "NumType=Card"),
    Tag("PART", "CLITIC"),
    Tag("PRON", "PRO"),
    Tag("PROPN", "N_SING", "Number=Sing"),
    Tag("PUNCT", "DELM"),
    Tag("SCONJ", "CON"),
    Tag("SYM", "DELM"),
    Tag("VERB", "V_PRS"),
    Tag("X", "FW"),
)
PLAIN_TAGS = {tag.upos: tag for tag in _PLAIN_TAGS}


@dataclass(frozen=True)
class Dictionary:
    entries: tuple[DictionaryEntry, ...] = field(compare=False, repr=False)
    digest: str
    """Of the entries, so saving the file again in another order or format changes nothing."""


def read_dictionary(location: str | PathLike[str]) -> Dictionary:
    """From a CSV or TSV with the column `form`, and any of the `VALUES`."""
    from dastur.storage.inputs.readers import named_rows

    url = fspath(location)
    found: dict[str, tuple[int, DictionaryEntry]] = {}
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
    """A column with no name, such as a data frame's index, holds no values."""
    for name in names:
        if name and name not in COLUMNS and not name.startswith("#"):
            meant = get_close_matches(name, COLUMNS, 1, cutoff=0.75)
            raise DasturError(
                f"{redact(url)} has a column {name!r}. Rename it {' or '.join(meant or COLUMNS)}, "
                "or put # before its name to have it ignored."
            )


def _entry(row: Mapping[str, str]) -> DictionaryEntry:
    form, *values = (" ".join(row.get(name, "").split()) for name in COLUMNS)
    if not form:
        raise ValueError("its form is empty")
    if len(form) > LONGEST_FORM:
        raise ValueError(f"its form is over {LONGEST_FORM} characters. Is a quotation mark astray?")
    # CoNLL-U writes _ for no value.
    norm, lemma, upos, entity = ("" if value == "_" else value for value in values)
    if (upos := upos.upper()) and upos not in PLAIN_TAGS:
        raise ValueError(f"{upos} is no UPOS tag. Choose from {', '.join(PLAIN_TAGS)}")
    form, norm, lemma = map(with_persian_keys, (form, norm, lemma))
    norm = norm or in_standard_letters(form)
    return DictionaryEntry(form, norm, lemma or None, upos or None, _type_of_name(entity))


def _type_of_name(cell: str) -> str | None:
    """In capitals, so that per, Per and B-PER are all the model's PER."""
    if not re.fullmatch(rf"[\w{HALF_SPACE}-]*", cell):
        raise ValueError(f"the entity {cell!r} is not one word, such as PER or DRUG_NAME")
    return cell.upper().removeprefix("B-") or None


def corrections(entries: Column) -> Corrections:
    """For each layer that entries decide, how to correct its column. There is an entry a word."""
    return {
        "norm": lambda norms: _corrected(norms, entries, lambda entry, _: entry.norm),
        "lemma": lambda lemmas: _corrected(lemmas, entries, lambda entry, x: entry.lemma or x),
        "formal": lambda formals: _corrected(formals, entries, _formal),
        "tag": lambda tags: _corrected(tags, entries, _tag),
        "entity": lambda names: _with_names(names, entries),
    }


def _with_names(predicted: Column, entries: Column) -> Column:
    """A longer name stays whole around a word of one of the model's own types, as the university
    does around the city in دانشگاه تهران. Any other entry takes its word out of that name."""
    given = entries.map(lambda entry: entry and entry.entity)
    words = where(given.flags()).tolist()
    if not words:
        return predicted
    tags: list[Any] = [*predicted.to_list(), None]
    known = span_types(predicted.labels)
    for at in words:
        kind = given.labels[given.ids[at]]
        continues, goes_on = ((tag or "").startswith("I-") for tag in tags[at : at + 2])
        if kind not in known or not (continues or goes_on):
            tags[at] = None if kind == OUTSIDE else f"B-{kind}"
            if goes_on:
                tags[at + 1] = f"B{tags[at + 1][1:]}"
    return Column.of(tags[:-1])._replace(confidence=predicted.confidence)


def _formal(entry: DictionaryEntry, predicted: str) -> str:
    """A name or a term has no more formal spelling, but a colloquial verb has."""
    return predicted if entry.upos in ("VERB", "AUX") else entry.norm


def _tag(entry: DictionaryEntry, predicted: str) -> str:
    """The model's XPOS and features stand only if it agrees about the UPOS."""
    if not entry.upos or Tag.of(predicted).upos == entry.upos:
        return predicted
    return PLAIN_TAGS[entry.upos].label


def _corrected(
    column: Column, entries: Column, choose: Callable[[DictionaryEntry, Any], Any]
) -> Column:
    words = where(entries.flags())
    return column.replaced(words, applied(choose, entries.take(words), column.take(words))).merged()
