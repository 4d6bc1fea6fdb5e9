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
from dastur.text.arrays import Ints, code_points, lengths_of, offsets_of
from dastur.text.cache import cached
from dastur.text.letters import ALPHABET, DIGITS, HALF_SPACE, HAMZA_ABOVE, HAMZA_SEATS
from dastur.text.lexicon import LONGEST_WORD

WORD_START = "▁"

Lookup = Callable[[Sequence[Any]], Ints]

LONGEST_PREFIX, LONGEST_SUFFIX = 3, 5

_PLANE = 0x10000
_MIX, _HALF, _ODD_SHIFT = (np.array(x, np.uint64) for x in (0x9E3779B97F4A7C15, 32, 29))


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


def _table(replacements: dict[str, str], others: np.ndarray) -> np.ndarray:
    others[[*map(ord, replacements)]] = [*map(ord, replacements.values())]
    return others


_FOLDED = _table(HAMZA_SEATS | dict.fromkeys(DIGITS, "0"), np.arange(_PLANE, dtype=np.uint64))
_SCRIPTS = _table(
    dict.fromkeys(ALPHABET, "\1")
    | dict.fromkeys(DIGITS + "0123456789", "\2")
    | dict.fromkeys("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "\4")
    | {HALF_SPACE: "\x08", HAMZA_ABOVE: "\x10"},
    np.full(_PLANE, 0x20, np.uint64),
)


def letters_of(words: Sequence[str]) -> tuple[Ints, Ints]:
    """The code points of the words end to end, with emoji as one, and each word's offset."""
    points = np.minimum(code_points("".join(words)), _PLANE - 1)
    return points, offsets_of([*map(len, words)])


def hashed_rows(words: Sequence[str], rows: int) -> Ints:
    """For each word, rows for its spelling (twice), its shape, its prefixes and its suffixes."""
    points, offsets = letters_of(words)
    starts, ends, lengths = offsets[:-1], offsets[1:], lengths_of(offsets)
    letters = _FOLDED.take(points)
    # The hash of a spelling passes over half-spaces and a written ezafe, which writers leave out.
    counted = (points != ord(HALF_SPACE)) & (points != ord(HAMZA_ABOVE))
    seen = counted.cumsum(dtype=np.uint64)
    place = seen - seen[starts].repeat(lengths)
    spelling = np.add.reduceat(_scramble(letters + (place << 16)) * counted, starts)
    length = np.minimum(lengths, 12).astype(np.uint64)
    shape = np.bitwise_or.reduceat(_SCRIPTS.take(points), starts) + 64 * length
    # Each affix is hashed from its last letter and the hash of the affix that is one shorter.
    sizes = np.arange(1, LONGEST_SUFFIX + 1)[:, None]
    affixes = letters.take([starts - 1 + sizes, ends - sizes], mode="clip") * (sizes <= lengths)
    shorter = np.zeros((2, len(words)), np.uint64)
    for size in range(LONGEST_SUFFIX):
        affixes[:, size] = shorter = _scramble(shorter + affixes[:, size])
    features = np.concatenate(
        [[spelling, spelling, shape], affixes[0, :LONGEST_PREFIX], affixes[1]]
    )
    return (_scramble(features.T + _SALTS) % rows).astype(np.int64)


def _scramble(numbers: np.ndarray) -> np.ndarray:
    numbers = numbers * _MIX
    numbers = (numbers ^ (numbers >> _HALF)) * _MIX
    return numbers ^ (numbers >> _ODD_SHIFT)


_SALTS = _scramble(np.arange(1, 4 + LONGEST_PREFIX + LONGEST_SUFFIX, dtype=np.uint64))
