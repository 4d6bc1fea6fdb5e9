"""Copies rows into new parts: to drop stale rows, to merge small parts, and to rename a source."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.parts import (
    Part,
    PartWriter,
    Placement,
    Segment,
    stem_for,
    text_size_of,
)
from dastur.storage.dataset.scanner import Scanner
from dastur.storage.schema import SCHEMA

# Parts merge when this many are in one tier, so a row is copied once for each tier at most.
FAN_IN = 8
# The bytes of text at which each tier ends. A part past the last is never merged.
TIERS = (8 << 10, 64 << 10, 512 << 10, 4 << 20)
MERGED_BYTES = FAN_IN * TIERS[-1]
# Merged parts interleave by source, and reading them in order decodes a row group of each.
MERGED_ROW_GROUP_WORDS = 25_000
COPY_THREADS = 2


class Contents(NamedTuple):
    """The segments that count of one part, or of several that are to become one."""

    placements: list[Placement]
    size: int
    unchanged: Part | None = None


def compact(
    dataset: Dataset,
    kept: Mapping[Part, list[Placement]],
    *,
    below: int = TIERS[-1],
    spared: Collection[str] = (),
) -> list[Part]:
    """Parts that hold just the segments that are kept of these. New ones are published.

    Only parts with less than `below` bytes of text are merged, and none that `spared` names.
    """
    final: list[Contents] = []
    small: dict[str, list[Contents]] = defaultdict(list)
    for part, held in kept.items():
        contents = Contents(held, part.text_size, unchanged=part)
        if len(held) < len(part.segments):
            contents = Contents(held, text_size_of(placed.segment for placed in held))
        is_small = contents.size < min(below, TIERS[-1]) and part.name not in spared
        (small[part.footer.key] if is_small else final).append(contents)
    for alike in small.values():
        final += _merged_by_tier(alike, below)
    changed = [contents.placements for contents in final if not contents.unchanged]
    return [each.unchanged for each in final if each.unchanged] + _copy_all(dataset, changed, {})


def copy_moved(dataset: Dataset, moves: Iterable[tuple[Sequence[Placement], Segment]]) -> None:
    """Publish the rows of each version under the name that a segment of its new source gives."""
    renamed, alike = {}, defaultdict(list)
    for placements, model in moves:
        renamed[model.replaces] = model
        for placed in placements:
            alike[placed.part.footer.key].append(Contents([placed], text_size_of([placed.segment])))
    packs = [pack.placements for contents in alike.values() for pack in _packed(contents)]
    _copy_all(dataset, packs, renamed)


def _merged_by_tier(small: list[Contents], below: int) -> Iterator[Contents]:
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


def _packed(contents: list[Contents]) -> Iterator[Contents]:
    """As few as will hold them, with neighbours by name together."""
    packs: list[list[Contents]] = []
    room = 0
    for each in sorted(contents, key=lambda each: _place(each.placements[0])):
        if not packs or each.size > room:
            packs.append([])
            room = MERGED_BYTES
        packs[-1].append(each)
        room -= each.size
    for pack in packs:
        placements = [placed for each in pack for placed in each.placements]
        yield Contents(placements, sum(each.size for each in pack)) if pack[1:] else pack[0]


def _copy_all(
    dataset: Dataset, packs: list[list[Placement]], renamed: Mapping[str, Segment]
) -> list[Part]:
    with ThreadPoolExecutor(COPY_THREADS) as threads:
        return list(threads.map(partial(_copy, dataset, renamed=renamed), packs))


def _copy(dataset: Dataset, placements: list[Placement], renamed: Mapping[str, Segment]) -> Part:
    placements = sorted(placements, key=_place)
    segments = [_renamed(placed.segment, renamed) for placed in placements]
    names = pa.array([segment.source for segment in segments])
    owners = np.repeat(np.arange(len(segments)), [segment.sentences for segment in segments])
    rows, at = PartWriter(MERGED_ROW_GROUP_WORDS), 0
    for table in Scanner(dataset, placements).tables(SCHEMA.names):
        sources = names.take(owners[at : (at := at + table.num_rows)])
        rows.add(table.set_column(SCHEMA.get_field_index("source"), "source", sources))
    now_named: dict[str | None, str] = {
        old.segment.source: new.source for old, new in zip(placements, segments, strict=True)
    }
    rejects = [each._replace(source=now_named[each.source]) for each in dataset.rejects(placements)]
    generation = 1 + max(placed.part.generation for placed in placements)
    footer = placements[0].part.footer
    part = Part(stem_for(segments, generation), footer, tuple(segments), generation)
    return dataset.publish(part, rows, rejects)


def _renamed(segment: Segment, renamed: Mapping[str, Segment]) -> Segment:
    if not (model := renamed.get(segment.source)):
        return segment
    fields = ("source", "version", "read_at", "stamp", "replaces")
    return segment._replace(is_copy=True, **{name: getattr(model, name) for name in fields})


def _place(placed: Placement) -> tuple[str, int]:
    return placed.segment.source, placed.segment.start
