"""Documents that leave a dataset: deleting them for good, knowing them again, and their log."""

import secrets
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError
from dastur.storage.dataset.compaction import compact
from dastur.storage.dataset.dataset import Dataset, now, time_in_name
from dastur.storage.dataset.manifest import Manifest
from dastur.storage.dataset.parts import PART_NAME, PartGone
from dastur.storage.dataset.recovery import manifest_from_footers
from dastur.storage.dataset.scanner import rows_of, scanner_of, stored_documents
from dastur.storage.folder import Folder
from dastur.storage.inputs.splits import as_arrow_file, raw_documents_of, split_content
from dastur.storage.inputs.tally import text_key
from dastur.storage.records import RawDocument
from dastur.storage.schema import SCHEMA

PLACES = pa.schema(map(SCHEMA.field, ("source", "record", "doc_id")))
SAMPLE = "sample"


def _keys_of(document: RawDocument) -> list[str]:
    """All that a document can be known by: its text at its place, its text, its id, or both."""
    text, name = f"{text_key(document.text):016x}", f"#{text_key(document.doc_id):016x}"
    return [f"{text}@{document.record}", text, *([name, text + name] if document.doc_id else [])]


def deleted_texts(manifest: Manifest, sources: Iterable[str]) -> set[int]:
    keys = (key for name in sources for key in manifest.deleted.get(name, ()))
    return {int(key.partition("@")[0], 16) for key in keys if "@" in key}


def _is_known_anywhere(key: str) -> bool:
    """A text with its id is the same document in any source. The other keys hold in one."""
    return key.find("#") > 0


class Tombstones:
    """Knows the deleted documents among those of some sources."""

    def __init__(self, deleted: Mapping[str, Collection[str]], origins: Mapping[str, str]) -> None:
        """`origins` has the former name of each source that is moving."""
        self._by_source = {name: {*keys} for name, keys in moved_keys(deleted, origins).items()}
        self._anywhere = {*filter(_is_known_anywhere, chain(*deleted.values()))}

    def __bool__(self) -> bool:
        return bool(self._by_source)

    def __contains__(self, document: RawDocument) -> bool:
        own = self._by_source.get(document.source or "", ())
        if not own and not (document.doc_id and self._anywhere):
            return False
        return any(key in own or key in self._anywhere for key in _keys_of(document))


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
        if keys := {*filter(_is_known_anywhere, deleted.get(new, ())), *deleted.get(old, ())}:
            moved[new] = sorted(keys)
        else:
            moved.pop(new, None)
    return moved


def delete(dataset: Dataset, seen: Manifest, records: Mapping[str, Collection[int]]) -> None:
    """Delete these records of each source, which were chosen in the manifest `seen`."""
    keys: dict[str, list[str]] = {}
    completed_by: list[list[str]] = []

    def commit(base: Manifest) -> None:
        for name in records:
            if name not in base.sources or base.sources[name].changed != seen.sources[name].changed:
                raise DasturError(f"A run has just replaced the rows of {name}. Try again.")
        keys.update(keys or _keys_for(dataset, base, records))  # A second try must be quick.
        deleted = {name: sorted({*base.deleted.get(name, ()), *keys[name]}) for name in records}
        after = replace(dataset.successor(base, settles=False), deleted={**base.deleted, **deleted})
        completed_by.extend([dataset.owners()] * dataset.is_complete())
        dataset.mark(complete=False)
        after = compact(dataset.folder, after, without=records, below=0)
        log_removals(dataset, base, after, records)
        dataset.commit(after)

    if records:
        dataset.with_newest(commit)
    if not dataset.manifest().deleted:
        return
    _remove_samples(dataset)
    is_clean = dataset.tidy()
    remove_deleted_text(dataset, dataset.manifest())
    if not is_clean:
        raise DasturError(f"A file in {dataset.name} still holds the text. Run this again.")
    if dataset.owners() in completed_by:  # No run has begun since.
        dataset.mark(complete=True)


def _keys_for(
    dataset: Dataset, manifest: Manifest, records: Mapping[str, Collection[int]]
) -> dict[str, list[str]]:
    """By source, the keys of the chosen documents that no remaining document has too."""

    def is_chosen(document: RawDocument) -> bool:
        return document.record in records.get(document.source or "", ())

    keys: dict[str, set[str]] = {name: set() for name in records}
    ids: set[str] = set()
    for document in filter(is_chosen, stored_documents(dataset.folder, manifest, records)):
        keys[document.source or ""].update(_keys_of(document))
        ids.update([document.doc_id] if document.doc_id else [])
    namesakes = _places(dataset, manifest, manifest.sources if ids else ())
    namesakes = namesakes.filter(pc.field("doc_id").isin(pa.array(ids, pa.string())))
    shared: set[str] = set()
    sources = {*records, *namesakes["source"].to_pylist()}
    for document in stored_documents(dataset.folder, manifest, sorted(sources)):
        if not is_chosen(document):
            keys.get(document.source or "", set()).difference_update(own := _keys_of(document))
            shared.update(filter(_is_known_anywhere, own) if document.doc_id in ids else ())
    return {name: sorted(own - shared) for name, own in keys.items()}


def remove_deleted_text(dataset: Dataset, manifest: Manifest) -> None:
    """Remove the unlisted parts and splits that may hold a document that was deleted since.

    Every commit does this first, so none lists such a part. A run that needs one remakes it.
    """
    if manifest.settled == manifest.number:  # Nothing was deleted since the last run.
        return
    tombstones = Tombstones(manifest.deleted, {})
    texts = deleted_texts(manifest, manifest.deleted)
    for folder, made in dataset.unlisted(manifest):
        if manifest.settled <= int(made["number"] or 0) < manifest.number:
            with suppress(PartGone):
                found = _documents_in(folder, made[0])
                if any(each in tombstones or text_key(each.text) in texts for each in found):
                    folder.remove(made[0])


def _documents_in(folder: Folder, name: str) -> Iterable[RawDocument]:
    if name.endswith(".parquet"):
        alone = manifest_from_footers(folder, [name], number=0)
        return stored_documents(folder, alone, alone.sources)
    content = folder.read(name) if name.endswith(".split") else None
    return raw_documents_of(split_content(content).documents) if content else ()


def _remove_samples(dataset: Dataset) -> None:
    """A run's summary quotes a file that seems not to be Persian."""
    for name in dataset.summaries.names():
        if f'"{SAMPLE}"'.encode() in (content := dataset.summaries.read(name) or b""):
            summary = orjson.loads(content)
            for doubt in summary["files_doubtful"].values():
                doubt.pop(SAMPLE, None)
            dataset.summaries.write(name, orjson.dumps(summary, option=orjson.OPT_INDENT_2))


def log_removals(
    dataset: Dataset, before: Manifest, after: Manifest, sources: Collection[str]
) -> None:
    """Note the places and ids that these sources are about to lose, though never their text.

    A feed checks each against the dataset, so it does no harm if the commit then fails.
    """
    names = [
        name
        for name in sorted(before.sources.keys() & sources)
        for was, new in [(before.sources[name], after.sources.get(name))]
        if not (new and was.digest and (was.digest, was.documents) == (new.digest, new.documents))
    ]
    if not names:
        return
    old = _places(dataset, before, names)
    new = _places(dataset, after, [name for name in names if name in after.sources])
    if gone := old.join(new, PLACES.names, join_type="left anti"):
        name = f"{time_in_name(after.committed)}-{secrets.token_hex(4)}.arrow"
        dataset.removed.write(name, as_arrow_file(gone))


def removed_since(dataset: Dataset, time: str) -> pa.Table:
    """The places and ids of the documents that have left. An id is empty where there was none."""
    names = (x for x in dataset.removed.names() if x.endswith(".arrow"))
    files = (dataset.removed.read(x) for x in names if x.partition("-")[0] > time_in_name(time))
    return pa.concat_tables(
        [PLACES.empty_table(), *(pa.ipc.open_file(x).read_all() for x in files)]
    )


def _places(dataset: Dataset, manifest: Manifest, sources: Iterable[str]) -> pa.Table:
    present = {*dataset.folder.names()}
    rows = (each for each in rows_of(manifest.pieces(sources)) if each[0] in present)
    tables = scanner_of(dataset.folder, manifest).tables(rows, [*PLACES.names, "sentence"])
    firsts = (table.filter(pc.field("sentence") == 0).select(PLACES.names) for table in tables)
    places = pa.concat_tables([PLACES.empty_table(), *firsts])
    return places.set_column(2, "doc_id", places["doc_id"].fill_null(""))


def repair(dataset: Dataset) -> tuple[Manifest, list[str]]:
    """Go on without the missing parts. Gives the new manifest, and the sources that lost rows.

    If the newest manifest is lost or damaged, the parts' footers take its place.
    """
    try:
        base = dataset.manifest()
    except DasturError:
        base = _rebuilt(dataset)
    lost, present = dataset.lost_sources(base), {*dataset.folder.names()}
    sources = dict(base.sources)
    for name in lost:
        pieces = [piece for piece in sources.pop(name).pieces if piece.part in present]
        if pieces:
            sources[name] = base.sources[name]._replace(stamp="", digest="", pieces=pieces)
    after = replace(dataset.successor(base, settles=True), sources=sources)
    dataset.commit(after := compact(dataset.folder, after, spared=base.parts))
    dataset.tidy()
    return after, sorted(lost)


def _rebuilt(dataset: Dataset) -> Manifest:
    """An older manifest that can still be read tells which documents were deleted."""
    parts = [*filter(None, map(PART_NAME.fullmatch, dataset.folder.names()))]
    older = dataset.manifest_names()
    number = max([int(part["number"] or 0) for part in parts] + [int(x[:9]) for x in older])
    manifest = manifest_from_footers(dataset.folder, [part[0] for part in parts], number=number)
    for name in older:
        with suppress(DasturError):
            deleted = dataset.decode(name, dataset.manifests.read(name) or b"").deleted
            manifest = replace(manifest, deleted=deleted)
    # Nothing tells any more what a feed has given, so it gives everything again.
    sources = {name: entry._replace(changed=now()) for name, entry in manifest.sources.items()}
    return replace(manifest, sources=sources)
