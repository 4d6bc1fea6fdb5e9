"""Numbers for the spelling and the affixes of many words at once."""

from collections.abc import Sequence

import numpy as np

from dastur.text.arrays import Ints, code_points, lengths_of, offsets_of
from dastur.text.letters import ALPHABET, DIGITS, HALF_SPACE, HAMZA_ABOVE, HAMZA_SEATS

LONGEST_PREFIX, LONGEST_SUFFIX = 3, 5

_PLANE = 0x10000
_MIX, _HALF, _ODD_SHIFT = (np.array(x, np.uint64) for x in (0x9E3779B97F4A7C15, 32, 29))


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
