"""Copies rows into new parts: to drop rows, to merge small parts, and to rename a source."""

import secrets
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dastur.storage.dataset.manifest import Entry, Manifest, Part, Piece
from dastur.storage.dataset.parts import PartWriter, open_part, part_name, read_rejects
from dastur.storage.dataset.scanner import Scanner, rows_of
from dastur.storage.folder import Folder
from dastur.storage.schema import dataset_schema
from dastur.text.arrays import Ints, offsets_of, owners

# Parts merge when this many are in one tier, so a row is copied once for each tier at most.
FAN_IN = 8
# The bytes of text at which each tier ends. A part past the last is never merged.
TIERS = (8 << 10, 64 << 10, 512 << 10, 4 << 20)
MERGED_BYTES = FAN_IN * TIERS[-1]
# Merged parts interleave by source, and reading them in order decodes a row group of each.
MERGED_ROW_GROUP_WORDS = 25_000
WORD_BYTES = 10
# What a piece or a reject counts for, so that a merged part's footer and rejects stay bounded.
ENTRY_BYTES = 1000
COPY_THREADS = 2


class _Contents(NamedTuple):
    """The pieces that are to be one part, and that part's name if it exists already."""

    pieces: list[tuple[str, Piece]]
    size: int
    existing: str | None = None


def text_size(pieces: Iterable[Piece]) -> int:
    """About the bytes of input that they stand for."""
    return sum(WORD_BYTES * piece.words + ENTRY_BYTES * (1 + piece.rejects) for piece in pieces)


def compact(
    folder: Folder,
    manifest: Manifest,
    *,
    origins: Mapping[str, str] = {},
    without: Mapping[str, Collection[int]] = {},
    below: int = TIERS[-1],
    spared: Collection[str] = (),
) -> Manifest:
    """The manifest, with parts that hold just its sources' rows. The new ones are published.

    Args:
        origins: The names that the rows of moved sources still bear.
        without: By source, the records to leave out.
        below: Only parts with fewer bytes of text are merged.
        spared: Parts to leave as they are if they are of a split's size.
    """
    held = defaultdict(list)
    for source, piece in manifest.pieces(manifest.sources):
        held[piece.part].append((source, piece))
    doomed = {source: np.sort([*records]) for source, records in without.items()}
    dropped = {
        (source, piece): doomed[source][slice(*doomed[source].searchsorted(piece[:2]))]
        for source, piece in manifest.pieces(without)
    }
    stale = {piece.part for _, piece in manifest.pieces(origins)}
    stale |= {piece.part for (_, piece), records in dropped.items() if len(records)}
    final: list[_Contents] = []
    small: dict[str, list[_Contents]] = defaultdict(list)
    for name, pieces in held.items():
        is_sound = name not in stale and len(pieces) == manifest.parts[name].pieces
        contents = _Contents(pieces, text_size(x for _, x in pieces), name if is_sound else None)
        is_small = contents.size < min(below, TIERS[-2] if name in spared else TIERS[-1])
        footer = manifest.sources[pieces[0][0]].footer
        (small[footer.key] if is_small else final).append(contents)
    for alike in small.values():
        final += _merged_by_tier(alike, below)

    parts = {each.existing: manifest.parts[each.existing] for each in final if each.existing}
    copied: dict[str, list[Piece]] = defaultdict(list)
    with ThreadPoolExecutor(COPY_THREADS) as threads:
        copy = partial(_copy, folder, manifest, origins, dropped)
        for name, part, entries in threads.map(copy, (x.pieces for x in final if not x.existing)):
            parts[name] = part
            for source, entry in entries.items():
                copied[source] += entry.pieces
    sources = dict(manifest.sources)
    for source, new in copied.items():
        kept = (piece for piece in sources[source].pieces if piece.part in parts)
        sources[source] = sources[source]._replace(pieces=sorted([*kept, *new]))
    if not parts:  # One with no rows, so that the dataset still opens and has a schema.
        name, footer = _copy_name(manifest), manifest.footer
        parts[name] = PartWriter(dataset_schema(footer.meta)).publish(folder, name, footer, {})
    return replace(manifest, parts=parts, sources=sources)


def _merged_by_tier(small: list[_Contents], below: int) -> Iterator[_Contents]:
    tiers = defaultdict(list)
    for contents in small:
        tiers[bisect_right(TIERS, contents.size)].append(contents)
    for tier in range(len(TIERS)):
        if len(tiers[tier]) < FAN_IN:
            yield from tiers[tier]
            continue
        for pack in _packed(tiers[tier]):
            higher = bisect_right(TIERS, pack.size)
            if tier < higher < len(TIERS) and pack.size < below:
                tiers[higher].append(pack)  # It may merge again before anything is written.
            else:
                yield pack


def _packed(contents: list[_Contents]) -> Iterator[_Contents]:
    """As few as will hold them, with neighbours by name together."""
    packs: list[list[_Contents]] = []
    room = 0
    for each in sorted(contents, key=lambda each: min(each.pieces)):
        if not packs or each.size > room:
            packs.append([])
            room = MERGED_BYTES
        packs[-1].append(each)
        room -= each.size
    for pack in packs:
        pieces = [piece for each in pack for piece in each.pieces]
        yield _Contents(pieces, sum(each.size for each in pack)) if pack[1:] else pack[0]


def _copy(
    folder: Folder,
    manifest: Manifest,
    origins: Mapping[str, str],
    dropped: Mapping[tuple[str, Piece], Ints],
    pieces: list[tuple[str, Piece]],
) -> tuple[str, Part, dict[str, Entry]]:
    """Rows keep the schema that they have, which may be that of an earlier format."""
    pieces, name = sorted(pieces), _copy_name(manifest)
    with open_part(folder.url_of(pieces[0][1].part)) as file:
        schema = pq.read_schema(file).remove_metadata()
    writer = PartWriter(schema, MERGED_ROW_GROUP_WORDS)
    sources = pa.array([source for source, _ in pieces])
    piece_of = owners(offsets_of([piece.sentences for _, piece in pieces]))
    counts = np.array([(piece.documents, piece.sentences, piece.words) for _, piece in pieces])
    unwanted = [n << 40 | int(x) for n, each in enumerate(pieces) for x in dropped.get(each, ())]
    at = 0
    for rows in Scanner(folder.url_of, manifest.parts, schema).tables(
        rows_of(pieces), schema.names
    ):
        indices = piece_of[at : (at := at + len(rows))]
        rows = rows.set_column(schema.get_field_index("source"), "source", sources.take(indices))
        if (gone := np.isin(indices << 40 | rows["record"].to_numpy(), unwanted)).any():
            words = pc.list_value_length(rows["words"]).to_numpy()
            each = np.column_stack([rows["sentence"].to_numpy() == 0, gone, words])
            np.subtract.at(counts, indices[gone], each[gone])
            rows = rows.filter(~gone)
        writer.add(rows)
    new_names = {origins.get(source, source): source for source, _ in pieces}
    rejects = read_rejects(folder, [(origins.get(source, source), x) for source, x in pieces])
    writer.rejects += (each._replace(source=new_names[each.source or ""]) for each in rejects)
    placed, row = defaultdict(list), 0
    for (source, old), (documents, sentences, words) in zip(pieces, counts.tolist(), strict=True):
        placed[source].append(Piece(*old[:2], name, row, documents, old.rejects, sentences, words))
        row += sentences
    entries = {x: manifest.sources[x]._replace(pieces=own) for x, own in placed.items()}
    return name, writer.publish(folder, name, entries[pieces[0][0]].footer, entries), entries


def _copy_name(manifest: Manifest) -> str:
    return part_name(manifest.number - 1, f"copy-{secrets.token_hex(8)}")
