"""From a record with named fields to its documents. A field is named by a dotted path."""

import json
import pickle
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from itertools import islice
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.records import SAMPLE_CHARS, BadFile, RawDocument, Record, Reject

DEFAULT_ID_FIELD = "id"
PATHS_OFFERED = 30
# The paths that a message offers come from this many records, and items of each list.
RECORDS_SAMPLED = 100
# A file is given up if this many records come before the first with the text field.
TEXT_WITHIN_RECORDS = 10_000
LAYOUTS_CACHED = 512

# Some wanted paths, each with what is left of it.
Paths = tuple[tuple[str, str], ...]


class PathStep(NamedTuple):
    """One key along a wanted path, as the file spells it, and the path that is left after it."""

    wanted: str
    key: str
    rest: str


class Fields:
    """Picks the wanted fields out of one file's records, in any letter case.

    Args:
        partitions: The values in the file's own path, for `--keep`. A record's own come first.
    """

    def __init__(self, options: ReadOptions, partitions: Mapping[str, str | None]) -> None:
        self._text = options.text_field
        self._id = options.id_field or DEFAULT_ID_FIELD
        self._keep = options.keep
        folded = {fold(name): value for name, value in partitions.items()}
        self._partitions = {x: folded[fold(x)] for x in options.keep if fold(x) in folded}
        self._default_id: Paths = () if options.id_field else ((self._id, self._id),)
        self._others = tuple((path, path) for path in (options.id_field, *options.keep) if path)
        self._flags = {self._text: "--text-field"} | {
            path: "--keep" if path in options.keep else "--id-field"
            for path, _ in self._others
            if path not in (self._text, *self._partitions)
        }
        self._seen: set[str] = set()
        self._missed: set[str] = set()
        self._misses = self._sampled = 0
        self._text_by_path: Counter[str] = Counter()
        self._steps = lru_cache(LAYOUTS_CACHED)(
            lambda keys, paths: [self._step(keys, *path) for path in paths]
        )

    def plain(
        self, text: str, doc_id: str | None = None, **offered: str | None
    ) -> RawDocument | None:
        """A document of a format that has no fields to choose from, apart from those offered."""
        if not text or text.isspace():
            return None
        values = {path: offered[fold(path)] for path in self._keep if fold(path) in offered}
        return RawDocument(text, doc_id, self._meta(values) if values or self._partitions else None)

    def records(self, value: Mapping[str, Any]) -> list[Record]:
        """One record, or one for each item of the lists on the path to the text."""
        records = list(self._expand(value, self._text, self._others, {}, self._default_id))
        if self._sampled < RECORDS_SAMPLED and self._absent():
            self._sampled += 1
            self.sample(value)
        if self._misses >= TEXT_WITHIN_RECORDS and self._text not in self._seen:
            self.confirm_seen()
        return records

    def select(self, names: Collection[str]) -> list[str]:
        """Which of a table's columns the wanted paths start with."""
        steps = (self._step(names, path, path) for path in (self._text, self._id, *self._keep))
        return list(dict.fromkeys(step.key for step in steps if step))

    def has_seen_all(self) -> bool:
        return self._seen >= self._flags.keys()

    def confirm_seen(self) -> None:
        """Fail if a field that an option names was looked for, and was in no record."""
        if not (absent := self._absent()) or not (paths := [*self._text_by_path]):
            return
        path, flag = absent[0], self._flags[absent[0]]
        if path == self._text and (with_text := +self._text_by_path):
            paths = [path for path, _ in with_text.most_common()]
            fault = f"has no field {path!r} with text. These hold text"
        else:
            fault = f"has no field {path!r}{' with text' * (path in paths)}. Its fields are"
        offered = ", ".join(f"{path:.60}" for path in paths[:PATHS_OFFERED])
        raise BadFile(f"{fault}: {offered}. Name the right one with {flag}")

    def sample(self, value: Any, path: str = "") -> None:
        """Note the paths in a value, for the message about a field that is not there."""
        if isinstance(value, dict):
            for key, inner in islice(value.items(), RECORDS_SAMPLED):
                self.sample(inner, f"{path}.{key}" if path else str(key))
        elif isinstance(value, list) and as_text(value) is None:
            for item in value[:RECORDS_SAMPLED]:
                self.sample(item if as_text(item) is None else None, path)
        elif path:
            text = (as_text(value) or "")[:SAMPLE_CHARS]
            # Letters beyond ASCII put Persian ahead of dates and addresses.
            score = max(self._text_by_path[path], bool(text))
            self._text_by_path[path] = score + len(raw(text)) - len(text)

    def _absent(self) -> list[str]:
        return [path for path in self._flags if path in self._missed and path not in self._seen]

    def _expand(
        self, value: Any, path: str, others: Paths, found: dict[str, str | None], own: Paths = ()
    ) -> Iterator[Record]:
        """The records under a value. `path` is what is left of the text's.

        A value that is a record itself, such as a list's item, may have its `own` id.
        """
        if isinstance(value, list):
            for item in value or [None]:
                yield from self._expand(item, path, others, found, self._default_id)
        elif not isinstance(value, dict):
            yield None if value is None else self._lacking(value)
        else:
            text, *steps = self._steps(tuple(value), ((self._text, path), *own, *others))
            found, others = found.copy(), ()
            for wanted, key, rest in filter(None, steps):
                if rest and text and text.rest and key == text.key:
                    others += ((wanted, rest),)  # It goes on along the text's path.
                else:
                    found[wanted] = _string(self._look_up(value[key], wanted, rest))
            if not text:
                yield self._lacking(value)
            elif text.rest:
                yield from self._expand(value[text.key], text.rest, others, found)
            else:
                yield self._document(value[text.key], value, found)

    def _document(self, value: Any, owner: Any, found: dict[str, str | None]) -> Record:
        if (text := as_text(value)) is None:
            return self._lacking(owner, "its field {!r} is not a string or a list of strings")
        self._seen.add(self._text)
        if not text or text.isspace():
            return None
        return RawDocument(text, found.get(self._id) or None, self._meta(found))

    def _meta(self, values: Mapping[str, str | None]) -> dict[str, str | None] | None:
        return {path: values.get(path, self._partitions.get(path)) for path in self._keep} or None

    def _lacking(self, value: Any, reason: str = "it has no field {!r}") -> Reject:
        self._missed.add(self._text)
        self._misses += 1
        return Reject(reason.format(self._text), raw(_string(value) or ""))

    def _look_up(self, value: Any, wanted: str, path: str) -> Any:
        """The value at the end of a path. A path through a list gives a list."""
        if not path or value is None:
            return value
        if isinstance(value, list):
            return [self._look_up(item, wanted, path) for item in value]
        [step] = self._steps(tuple(value) if isinstance(value, dict) else (), ((wanted, path),))
        return self._look_up(value[step.key], wanted, step.rest) if step else None

    def _step(self, keys: Collection[str], wanted: str, path: str) -> PathStep | None:
        """The longest key that a path starts with, as a key may itself hold dots."""
        steps = [
            PathStep(wanted, key, rest) for key in keys if (rest := after(key, path)) is not None
        ]
        if not steps:
            self._missed.add(wanted)
            return None
        shortest_rest = min(len(step.rest) for step in steps)
        alike = [step for step in steps if len(step.rest) == shortest_rest]
        best, *others = [step for step in alike if path.startswith(step.key)] or alike
        if others:
            raise BadFile(f"has {len(alike)} fields named {wanted!r}. Rename all but one")
        if not best.rest and wanted != self._text:
            self._seen.add(wanted)
        return best


def raw(text: str) -> bytes:
    """Decoded text as UTF-8, with the bytes that did not decode put back."""
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair.
        return text.encode(errors="surrogatepass")


def fold(name: str) -> str:
    """A name as it is compared. Keyboards differ in ی and ک, and spreadsheets add marks."""
    return name.strip().strip("\ufeff\u200e\u200f").casefold().replace("ي", "ی").replace("ك", "ک")


def after(key: Any, path: str) -> str | None:
    """What is left of a path past this key, or None if the path does not start with it."""
    name = fold(str(key))
    *taken, rest = f"{path}.".split(".", name.count(".") + 1)
    return rest[:-1] if name and fold(".".join(taken)) == name else None


def spooled(values: Iterable[Any]) -> Iterator[Any]:
    """Read the texts of a long record into a file, to wait for the fields that follow them."""
    file = TemporaryFile()  # noqa: SIM115
    count = sum(1 for value in values if file.write(pickle.dumps(value)))
    file.seek(0)

    def replay() -> Iterator[Any]:
        with file:
            yield from (pickle.load(file) for _ in range(count))

    return replay()


def as_text(value: Any) -> str | None:
    """A field's text, or None if it is of a kind that holds none."""
    if isinstance(value, str):
        return value
    if _is_missing(value):
        return ""
    if isinstance(value, bytes):  # Hive and Impala write strings as plain bytes.
        return value.decode(errors="surrogateescape")
    if not isinstance(value, list):
        return None
    if all(isinstance(item, str | bytes | None) for item in value):
        return "\n\n".join(as_text(item) or "" for item in value)
    if all(isinstance(item, str) or _is_styled_piece(item) for item in value):
        return "".join(item if isinstance(item, str) else item["text"] for item in value)
    return None


def _is_styled_piece(item: Any) -> bool:
    """Telegram's {"type": "bold", "text": "…"}. Its messages have these keys too, and an id."""
    return (
        isinstance(item, dict)
        and "type" in item
        and "id" not in item
        and isinstance(item.get("text"), str)
    )


def _string(value: Any) -> str | None:
    if isinstance(value, (bool, list, dict)):
        return json.dumps(value, ensure_ascii=False, default=_string)
    if isinstance(value, bytes):
        return as_text(value)
    if isinstance(value, datetime):
        return value.isoformat()
    return None if _is_missing(value) else str(value)


def _is_missing(value: Any) -> bool:
    """pandas writes NaN for a missing value, which alone is unequal to itself."""
    return value is None or value != value
