"""Documents put together again from their rows, and how a deleted one is known again."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from dastur.storage.dataset.manifest import Manifest, Piece
from dastur.storage.dataset.parts import read_rejects
from dastur.storage.dataset.scanner import Scanner, rows_of
from dastur.storage.folder import Folder
from dastur.storage.inputs.tally import key_of
from dastur.storage.records import Numbered, RawDocument, Record
from dastur.storage.schema import SCHEMA, dataset_schema

COLUMNS = ("source", "record", "doc_id", "meta", "doc_start", "space_before", "text")
STOPS = tuple(".!?؟…")
PARAGRAPH_SEPARATOR = "\u2029"


def scanner_of(folder: Folder, manifest: Manifest) -> Scanner:
    """Where `meta` is no struct, it is given as the map of formats 1 and 2."""
    kept = manifest.footer.meta
    return Scanner(folder.url_of, manifest.parts, dataset_schema(kept) if kept else SCHEMA)


def stored_documents(
    folder: Folder, manifest: Manifest, sources: Iterable[str]
) -> Iterator[RawDocument]:
    """Those of each source in turn, as they were read but for white space at their ends.

    Formats 1 and 2 store only the length of the space between two sentences. It becomes what
    best keeps them apart, which is line breaks unless those are mere wrapping.
    """
    tables = scanner_of(folder, manifest).tables(rows_of(manifest.pieces(sources)), COLUMNS)
    rows = (
        row for x in tables for row in zip(*x.select(COLUMNS).to_pydict().values(), strict=True)
    )
    for (source, record, doc_id), sentences in groupby(rows, itemgetter(0, 1, 2)):
        unwraps = manifest.sources[source].footer.options.get("sentences") == "unwrap"
        pieces, end = list[str](), 0
        for *_, meta, start, space, text in sentences:  # noqa: B007
            if space is None:
                space = "\n" * (start - end)
                if unwraps and space == "\n":
                    space = " " if end and pieces[-1].endswith(STOPS) else PARAGRAPH_SEPARATOR
            pieces += [space, text]
            end = start + len(text)
        kept = {path: x if x is None else str(x) for path, x in dict(meta or {}).items()}
        yield RawDocument("".join(pieces), doc_id, kept or None, source, record)


def stored_records(
    folder: Folder, manifest: Manifest, sources: Collection[str]
) -> Iterator[tuple[str, Piece, list[Numbered]]]:
    """Each piece with its documents and rejects, in order."""
    rejects = defaultdict(list)
    for reject in read_rejects(folder, pieces := manifest.pieces(sources)):
        rejects[reject.source].append(reject)
    upcoming = next(documents := stored_documents(folder, manifest, sources), None)
    for name, piece in pieces:
        numbers = range(piece.start, piece.stop)
        records: dict[Any, Record] = {x.record: x for x in rejects[name] if x.record in numbers}
        while upcoming and upcoming.source == name and upcoming.record in numbers:
            records[upcoming.record], upcoming = upcoming, next(documents, None)
        yield name, piece, sorted(records.items())


def keys_of(document: RawDocument) -> list[str]:
    """All that a document can be known by: its text at its place, its text, its id, or both."""
    text, name = f"{key_of(document.text):016x}", f"#{key_of(document.doc_id):016x}"
    return [f"{text}@{document.record}", text, *([name, text + name] if document.doc_id else [])]


def deleted_texts(manifest: Manifest, sources: Iterable[str]) -> set[int]:
    keys = (key for name in sources for key in manifest.deleted.get(name, ()))
    return {int(key.partition("@")[0], 16) for key in keys if "@" in key}


def is_known_anywhere(key: str) -> bool:
    """A text with its id is the same document in any source. The other keys hold in one."""
    return key.find("#") > 0


class Tombstones:
    """Knows the deleted documents among those of some sources."""

    def __init__(self, deleted: Mapping[str, Collection[str]], origins: Mapping[str, str]) -> None:
        """`origins` has the former name of each source that is moving."""
        self._by_source = {name: {*keys} for name, keys in moved_keys(deleted, origins).items()}
        self._anywhere = {
            key for keys in deleted.values() for key in keys if is_known_anywhere(key)
        }

    def __bool__(self) -> bool:
        return bool(self._by_source)

    def __contains__(self, document: RawDocument) -> bool:
        own = self._by_source.get(document.source or "", ())
        if not own and not (document.doc_id and self._anywhere):
            return False
        return any(key in own or key in self._anywhere for key in keys_of(document))


def moved_keys(
    deleted: Mapping[str, Collection[str]], origins: Mapping[str, str]
) -> dict[str, list[str]]:
    """Each source's keys follow it, and replace those of the name that it takes.

    The texts stay known under the name that it leaves too, as that file may only have been edited.
    """
    moved = {name: [*keys] for name, keys in deleted.items()}
    for old in moved.keys() & origins.values():
        moved[old] = [key for key in moved[old] if not key.startswith("#")]
    for new, old in origins.items():
        if keys := {*filter(is_known_anywhere, deleted.get(new, ())), *deleted.get(old, ())}:
            moved[new] = sorted(keys)
        else:
            moved.pop(new, None)
    return moved
