"""Rebuilds a source's records from its rows, so that they can be annotated without the file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.parts import Placement
from dastur.storage.dataset.scanner import Scanner
from dastur.storage.records import Document, Numbered

COLUMNS = ("record", "doc_id", "meta", "doc_start", "text")


def stored_records(dataset: Dataset, placements: Sequence[Placement]) -> Iterator[list[Numbered]]:
    """Each segment's documents and rejects, in order."""
    rejects = defaultdict(list)
    for reject in dataset.rejects(placements):
        rejects[reject.source].append(reject)
    rows = (
        row
        for table in Scanner(dataset, placements).tables(COLUMNS)
        for row in zip(*(table[name].to_pylist() for name in COLUMNS), strict=True)
    )
    for segment, part, _ in placements:
        unwraps = part.footer.options.get("sentences") == "unwrap"
        records: dict[Any, Any] = {
            number: _document(sentences, unwraps=unwraps)
            for number, sentences in groupby(islice(rows, segment.sentences), itemgetter(0))
        }
        numbers = range(segment.start, segment.stop)
        records |= {each.record: each for each in rejects[segment.source] if each.record in numbers}
        yield sorted(records.items())


def _document(sentences: Iterable[tuple[Any, ...]], *, unwraps: bool) -> Document:
    """The white space between sentences is not stored, but its length is.

    It becomes line breaks, so that every offset stays right and no two sentences are joined.
    """
    pieces, end = [], 0
    for _, doc_id, meta, start, text in sentences:  # noqa: B007
        gap = start - end
        pieces += [" " if unwraps and gap == 1 else "\n" * gap, text]
        end = start + len(text)
    return Document("".join(pieces), doc_id, None if meta is None else dict(meta))
