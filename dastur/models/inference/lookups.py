"""Which rows of an embedder's table add up to each word's vector."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat
from struct import pack
from typing import Any

import numpy as np
import orjson
from tokenizers import Tokenizer

from dastur.models.folder import Settings
from dastur.models.inference.hashing import hashed_rows
from dastur.text.arrays import Ints
from dastur.text.cache import cached
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.lexicon import LONGEST_WORD

WORD_START = "▁"

Lookup = Callable[[Sequence[Any]], Ints]


class PieceRows:
    """SentencePiece pieces at even steps from a word's first to its last."""

    SLOTS = 4

    def __init__(self, pieces: Sequence[Sequence[Any]]) -> None:
        unigram = {"version": "1.0", "model": {"type": "Unigram", "unk_id": 0, "vocab": pieces}}
        self._encode = _encoder(Tokenizer.from_str(orjson.dumps(unigram).decode()))
        self._cached = cached(self._rows)

    def __call__(self, words: Sequence[str]) -> Ints:
        rows = np.frombuffer(b"".join(map(self._cached, words)), np.int32)
        return rows.reshape(-1, self.SLOTS).astype(np.int64)

    def _rows(self, word: str) -> bytes:
        """The encoder's own tokenizer reads a half-space as a space."""
        text = word[:LONGEST_WORD].replace(HAMZA_ABOVE, "").replace(HALF_SPACE, WORD_START)
        pieces = self._encode(WORD_START + text)
        last, third = len(pieces) - 1, len(pieces) // 3
        return pack("4i", pieces[0], pieces[third], pieces[last - third], pieces[last])


def _encoder(tokenizer: Tokenizer) -> Callable[[str], list[int]]:
    """From tokenizers 1.0 on, a tokenizer is compiled. Before, its bare model is twice as fast."""
    if hasattr(tokenizer, "compile"):
        compiled = tokenizer.compile()
        return lambda text: compiled.encode(text).ids
    model = tokenizer.model
    return lambda text: [piece.id for piece in model.tokenize(text)]


class KeyRows:
    """One row for each key. An unseen key gets row 0, or that of the nearest one."""

    def __init__(self, keys: Sequence[Any], unseen: str) -> None:
        self._keys, self._rows = keys, {key: row for row, key in enumerate(keys, 1)}
        self._nearest = cached(self._nearest_row) if unseen == "nearest" else None

    def __call__(self, keys: Sequence[Any]) -> Ints:
        rows = np.fromiter(map(self._rows.get, keys, repeat(0)), np.int64, len(keys))
        if self._nearest:
            unseen = np.flatnonzero(rows == 0).tolist()
            rows[unseen] = [self._nearest(keys[i][:LONGEST_WORD]) for i in unseen]
        return rows[:, None]

    def _nearest_row(self, word: str) -> int:
        """By edit distance. Of equally near words, the most frequent comes first."""
        from rapidfuzz import distance, process

        return process.extractOne(word, self._keys, scorer=distance.Levenshtein.distance)[2] + 1


LOOKUPS: dict[str, Callable[[Settings], Lookup]] = {
    "hashed": lambda part: partial(hashed_rows, rows=part["rows"]),
    "pieces": lambda part: PieceRows(part["pieces"]),
    "vectors": lambda part: KeyRows(part["keys"], part.get("unseen", "zeros")),
}
