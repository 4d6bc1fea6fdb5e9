"""A manifest made from the parts' footers: for formats 1 and 2, which have none, and for repair.

This is the one place that knows how releases 0.1.0 and 0.2.0 kept their state.
"""

import gzip
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, NamedTuple

import orjson

from dastur.storage.dataset.manifest import Entry, Footer, Manifest, Part, Piece, check_format
from dastur.storage.dataset.parts import read_each, read_footer
from dastur.storage.folder import Folder
from dastur.storage.urls import reporting

OLD_MANIFEST = "_manifest.json.gz"
OLD_BOOKKEEPING = r"_manifest\.json\.gz|_round-\w+\.json"
RECORD_COUNTS = "_sources.jsonl"
# Stands for a part that must have held some records, when nothing tells its name.
UNKNOWN_PART = "a part"
# Release 0.1.0's layers, and the digests of its `fast` and `open`.
FIRST_LAYERS = ["pos", "lemma", "morphology", "ezafe", "tree", "roles"]
FIRST_MODELS = ("30f98366efc5e2ae", "be9b1dc62642ca8a")


class _Claim(NamedTuple):
    """A footer's word on one content of a source. It `replaces` the name that it moved from."""

    source: str
    content: str
    entry: Entry
    replaces: str = ""


def released_manifest(folder: Folder, names: Collection[str], *, is_complete: bool) -> Manifest:
    """Of the parts of format 1 or 2 with these names. A lost part is listed, so that it is missed.

    After a run that succeeded, format 2's own list of parts says which count.
    """
    saved: dict[str, Any] = {"parts": [], "retired": []}
    with suppress(OSError, EOFError, zlib.error, ValueError):
        saved = orjson.loads(gzip.decompress(folder.read(OLD_MANIFEST) or b""))
    listed = {f"{stem}.parquet": (key, segments) for stem, key, segments, *_ in saved["parts"]}
    names = {*names}.intersection(listed if listed and is_complete else names) - {*saved["retired"]}
    lost = [
        claim
        for name, (key, segments) in listed.items()
        if name not in names
        for named in [[dict(zip(saved["segment_fields"], x, strict=True)) for x in segments]]
        for claim in _claims(name, saved["footers"][key] | {"segments": named})
    ]
    manifest = manifest_from_footers(folder, names, number=1, lost=lost)
    sources = dict(manifest.sources)
    with reporting("read", folder.url_of(RECORD_COUNTS)):
        for row in map(orjson.loads, (folder.read(RECORD_COUNTS) or b"").splitlines()):
            entry = sources.get(row["source"], Entry(manifest.footer))
            if (is_complete or not listed) and row["records"] and entry.records is None:
                pieces = [*entry.pieces, Piece(0, 0, UNKNOWN_PART)]
                sources[row["source"]] = entry._replace(records=row["records"], pieces=pieces)
    used = {piece.part for entry in sources.values() for piece in entry.pieces}
    parts = dict.fromkeys(used, Part(0, 0, ())) | {**manifest.parts}
    return replace(manifest, sources=sources, parts=parts)


def manifest_from_footers(
    folder: Folder, names: Collection[str], *, number: int, lost: Collection[_Claim] = ()
) -> Manifest:
    """Of a source's contents, the newest whole one counts or, if none is whole, the fullest."""
    names = sorted(names, reverse=True)
    found = dict(zip(names, read_each(map(folder.url_of, names), read_footer), strict=True))
    claims = defaultdict(list)
    for name, (_, stored) in sorted(found.items(), key=lambda x: -x[1][1].get("generation", 0)):
        for claim in _claims(name, stored):
            claims[claim.source, claim.content].append(claim)
    for claim in lost:
        claims[claim.source, claim.content].append(claim)
    contents = sorted(map(_joined, claims.values()), key=_rank)
    best = {claim.source: claim for claim in contents}
    moved = {x.replaces: x.entry.changed for x in contents if x.entry.records is not None}
    sources = {
        name: claim.entry
        for name, claim in sorted(best.items())
        if claim.entry.changed >= moved.get(name, "")
        and not (claim.entry.records is None and claim.replaces in best)
    }
    footers = [_footer(stored) for _, stored in found.values()] or [Manifest().footer]
    newest = max(sources.values(), key=lambda entry: entry.read, default=Entry(footers[0]))
    return Manifest(
        number=number,
        settled=number,
        committed=newest.changed,
        footer=newest.footer,
        parts={name: part for name, (part, _) in found.items()},
        sources=sources,
    )


def _footer(stored: dict[str, Any]) -> Footer:
    check_format(stored["format_version"])
    if "release" not in stored:
        digest = stored["model"]["digest"]
        lineage = "fast" if digest in FIRST_MODELS else digest
        all_layers = stored["layers"] == FIRST_LAYERS
        stored = stored | {"release": "0.1.0", "lineage": lineage, "all_layers": all_layers}
    return Footer(
        **{each.name: stored[each.name] for each in fields(Footer) if each.name in stored}
    )


def _claims(part: str, stored: dict[str, Any]) -> Iterator[_Claim]:
    """An entry has its source's count of records only with the piece that ends it."""
    footer, row = _footer(stored), 0
    for source, *values in stored.get("sources", ()):
        entry = Entry.decode(footer, values)
        for piece in entry.pieces:
            records = entry.records if piece.stop == entry.records else None
            alone = entry._replace(records=records, pieces=[piece])
            yield _Claim(source, f"{entry.digest} {footer.key}", alone)
    for each in stored.get("segments", ()):
        counts = (each[name] for name in ("documents", "rejects", "sentences", "words"))
        piece = Piece(each["start"], each["stop"], part, row, *counts)
        # Without a stamp, the digest is of text that was rebuilt from rows.
        digest = each["digest"] if each.get("stamp") else ""
        records, time = piece.stop if each["is_last"] else None, each["read_at"]
        entry = Entry(footer, "", digest, 0, records, time, time, [piece])
        yield _Claim(each["source"], each["version"], entry, each.get("replaces", ""))
        row += piece.sentences


def _joined(claims: list[_Claim]) -> _Claim:
    """With pieces from the first record to the last. Two runs may have cut differently."""
    claims = sorted(claims, key=lambda claim: claim.entry.pieces[0].start)
    leading_to: dict[int, Piece] = {}
    disjoint: list[Piece] = []
    for claim in claims:
        [piece] = claim.entry.pieces
        if piece.start >= (disjoint[-1].stop if disjoint else 0):
            disjoint.append(piece)
        if piece.start == 0 or piece.start in leading_to:
            if claim.entry.records is not None:
                chain = [piece]
                while start := chain[-1].start:
                    chain.append(leading_to[start])
                return claim._replace(entry=claim.entry._replace(pieces=chain[::-1]))
            leading_to.setdefault(piece.stop, piece)
    unfinished = claims[0].entry._replace(stamp="", digest="", records=None, pieces=disjoint)
    return claims[0]._replace(entry=unfinished)


def _rank(claim: _Claim) -> tuple[bool, int, str]:
    is_whole = claim.entry.records is not None
    return is_whole, 0 if is_whole else claim.entry.documents, claim.entry.read
