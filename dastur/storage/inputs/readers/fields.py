"""From a record with named fields to a document."""

import json
from collections.abc import Collection, Mapping
from itertools import islice
from typing import Any

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.records import BadFile, Document, Reject, check_unicode

DEFAULT_ID_FIELD = "id"
NAMES_LISTED = 30
# A file is given up if this many records come before the first with the text field.
TEXT_WITHIN_RECORDS = 10_000


class Fields:
    """Picks the wanted fields out of one file's records, in any letter case."""

    def __init__(self, reading: ReadOptions) -> None:
        self._text = reading.text_field
        self._id = reading.id_field or DEFAULT_ID_FIELD
        self._keep = reading.keep
        self._unseen = dict.fromkeys(reading.keep, "--keep") | {self._text: "--text-field"}
        if reading.id_field:
            self._unseen[reading.id_field] = "--id-field"
        self._found: dict[str, None] = {}
        self._misses = 0
        self._layout: tuple[str, ...] = ()
        self._spelling: dict[str, str] = {}

    def select(self, names: Collection[str]) -> list[str]:
        """Which of a table's columns are wanted. It must have all that options name."""
        self._adopt(tuple(names))
        self.confirm_seen()
        return list(dict.fromkeys(self._spelling.values()))

    def document(self, record: Mapping[str, Any]) -> Document | Reject | None:
        if (layout := tuple(record)) != self._layout:
            self._adopt(layout)
        values = {wanted: record[name] for wanted, name in self._spelling.items()}
        if self._text not in values:
            self._misses += 1
            if self._misses == TEXT_WITHIN_RECORDS and self._text in self._unseen:
                self.confirm_seen()
            return _reject(f"it has no field {self._text!r}", record)
        text = values[self._text]
        if not isinstance(text, str | None):
            return _reject(f"its field {self._text!r} is not a string", record)
        if not text or text.isspace():
            return None
        meta = {name: _string(values.get(name)) for name in self._keep} or None
        return check_unicode(Document(text, _string(values.get(self._id)) or None, meta))

    def confirm_seen(self) -> None:
        """Fail if a field that an option names has been in no record."""
        if self._found and self._unseen:
            name = self._text if self._text in self._unseen else next(iter(self._unseen))
            found = ", ".join(f"{name:.40}" for name in self._found)
            raise BadFile(
                f"has no field {name!r}. Its fields are: {found}. "
                f"Name the right one with {self._unseen[name]}"
            )

    def _adopt(self, layout: tuple[str, ...]) -> None:
        self._layout, self._spelling = layout, {}
        self._found |= dict.fromkeys(islice(layout, max(NAMES_LISTED - len(self._found), 0)))
        for wanted in (self._text, self._id, *self._keep):
            alike = [name for name in layout if is_same_name(name, wanted)]
            exact = [name for name in alike if name == wanted]
            if len(exact or alike) > 1:
                raise BadFile(f"has {len(alike)} fields named {wanted!r}. Rename all but one")
            if alike:
                self._spelling[wanted] = (exact or alike)[0]
                self._unseen.pop(wanted, None)


def is_same_name(name: str, wanted: str) -> bool:
    return name.strip().casefold() == wanted.strip().casefold()


def _string(value: Any) -> str | None:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)


def _reject(reason: str, record: Mapping[str, Any]) -> Reject:
    return Reject(reason, (_string(dict(record)) or "").encode(errors="surrogatepass"))
