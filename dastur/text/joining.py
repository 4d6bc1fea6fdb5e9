"""Joining the words of sentences back into running text, in standard spelling or formal Persian."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.text.arrays import Flags, offsets_of, places, previous
from dastur.text.letters import ALPHABET, HALF_SPACE, HAMZA_ABOVE, NON_JOINING
from dastur.text.morphology.suffixes import clitic_gap

JOINED_FIELDS = ("norm", "clitic", "start_char", "end_char")
"""What `join_words` reads of each word, beside the field that it joins."""

_GAPS = ("", " ", HALF_SPACE)
NO_GAP, SPACE_GAP, HALF_SPACE_GAP = range(len(_GAPS))


def join_words(
    sentences: pa.ListArray | pa.ChunkedArray,
    field: Literal["norm", "formal"] = "norm",
    *,
    spellings: pa.Array | None = None,
    half_space: str = HALF_SPACE,
) -> pa.Array:
    """The text of each sentence in the column `words`, spaced as it was written.

    A clitic joins its host, unless its formal form is a word of its own: کتابو gives کتاب را.
    `spellings`, one for each word, are written in place of the field, with the same gaps.
    """
    lists = sentences.combine_chunks() if isinstance(sentences, pa.ChunkedArray) else sentences
    words, offsets = lists.flatten(), offsets_of(lists.value_lengths().to_numpy())
    norms = words.field("norm").cast(pa.string())
    texts = pc.coalesce(words.field(field).cast(pa.string()), norms)
    follows = places(offsets) > 0
    gaps = pa.array(["", " ", half_space]).take(gaps_before(words, norms, texts, follows))
    joined = pc.binary_join_element_wise(gaps, texts if spellings is None else spellings, "")
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), joined), "")


def gaps_before(
    words: pa.StructArray, norms: pa.Array, texts: pa.Array, follows: Flags
) -> np.ndarray:
    """What comes before each word."""
    apart = words.field("start_char").to_numpy() > previous(words.field("end_char").to_numpy())
    is_clitic = _flags(words.field("clitic"))
    gaps = np.where(follows & apart, SPACE_GAP, NO_GAP)

    # Two words that were typed with no space between them, as in درخانه, get one.
    glued = np.flatnonzero(follows & ~apart & ~is_clitic)
    ends = _flags(pc.match_substring_regex(norms.take(glued - 1), f"[{ALPHABET}{HAMZA_ABOVE}]$"))
    starts = _flags(pc.match_substring_regex(norms.take(glued), f"^[{ALPHABET}]"))
    gaps[glued[ends & starts]] = SPACE_GAP

    at = np.flatnonzero(follows & is_clitic)
    columns = [side.take(at + step).to_pylist() for side in (texts, norms) for step in (-1, 0)]
    gaps[at] = [*map(_before_clitic, *columns, apart[at].tolist())]
    return gaps


def _before_clitic(host: str, clitic: str, host_norm: str, norm: str, was_apart: bool) -> int:
    if (host, clitic) != (host_norm, norm):
        return _GAPS.index(clitic_gap(host, clitic))
    is_apart = was_apart or (clitic[0] == "ا" and host[-1] in "هی")
    return HALF_SPACE_GAP if is_apart and host[-1] not in NON_JOINING else NO_GAP


def _flags(values: pa.Array) -> Flags:
    return values.fill_null(False).to_numpy(zero_copy_only=False)
