"""The step of the annotate job that turns a staged split into the contents of one part."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from dastur.storage.dataset.parts import PartWriter, Segment
from dastur.storage.inputs.splits import SplitContent
from dastur.storage.records import Reject
from dastur.transforms import metrics
from dastur.transforms.labelling import label_in_tables

if TYPE_CHECKING:
    from dastur.models.annotator import Annotator


def label_split(
    annotator: Annotator, content: SplitContent, segments: Sequence[Segment]
) -> tuple[PartWriter, list[Reject], tuple[Segment, ...]]:
    """The rows, the rejects, and each extent's segment with its counts filled in."""
    rows, rejects = PartWriter(), list(content.rejects)
    metrics.count("rejects", len(rejects))
    extent_of = content.documents["extent"].to_numpy()
    documents, rejected = Counter(extent_of.tolist()), Counter(content.reject_extents.tolist())
    words: Counter[int] = Counter()
    languages: list[Counter[str]] = [Counter() for _ in segments]
    for labelled in label_in_tables(annotator, content.documents):
        metrics.count_call(labelled)
        rows.add(labelled.rows)
        rejects += labelled.rejects.values()
        failed = extent_of[list(labelled.rejects)].tolist()
        documents.subtract(failed)
        rejected.update(failed)
        owners = extent_of[labelled.owners.to_numpy()]
        for extent, language, sentences, length in _counts(labelled.rows, owners, labelled.lengths):
            languages[extent][language] += sentences
            words[extent] += length
    counted = tuple(
        segment._replace(
            documents=documents[index],
            rejects=rejected[index],
            sentences=languages[index].total(),
            words=words[index],
            languages=sorted(languages[index].items()),
        )
        for index, segment in enumerate(segments)
    )
    return rows, rejects, counted


def _counts(
    rows: pa.Table, extents: np.ndarray, lengths: pa.ChunkedArray
) -> zip[tuple[int, str, int, int]]:
    """The sentences and words of each extent in each language."""
    codes = rows["language"].combine_chunks().dictionary_encode()
    names = codes.dictionary.to_pylist()
    keys = extents.astype(np.int64) * len(names) + codes.indices.to_numpy()
    distinct, places, sentences = np.unique(keys, return_inverse=True, return_counts=True)
    words = np.bincount(places, lengths.to_numpy()).astype(np.int64)
    owners, languages = np.divmod(distinct, max(len(names), 1))
    found = [names[language] for language in languages]
    return zip(owners.tolist(), found, sentences.tolist(), words.tolist(), strict=True)
