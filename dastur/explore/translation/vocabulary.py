"""Marian's factored vocabulary, the `.fsv` file, as its doc/factors.md describes it."""

import logging
import math
from collections.abc import Iterator, Sequence

import pyarrow as pa

from dastur.errors import DasturError
from dastur.explore.words import Frequencies

log = logging.getLogger(__name__)

MISSING = "none"
# Marian holds every word with every choice of factors in memory.
MOST_TOKENS = 100_000
# It numbers those in 32 bits, with a spare value for each factor.
MOST_COMBINATIONS = 2**32 - 1

_SPECIAL = ("</s>", "<unk>")
_GROUPS = {"lemma": "l", "upos": "u", "ezafe": "e", "role": "r"}


def group_of(factor: str) -> str:
    """Marian knows a factor by how its values start, so no such start may begin another."""
    return f"{_GROUPS.get(factor, factor)}="


class Vocabulary:
    """The tokens and labels of an export. Several threads may add to it at once."""

    def __init__(self, factors: Sequence[str]) -> None:
        self._tokens = Frequencies()
        self._labels = {group: {group + MISSING} for group in map(group_of, factors[1:])}

    def add(self, tokens: pa.Array, labels: Sequence[pa.Array]) -> None:
        self._tokens.add(tokens)
        for known, column in zip(self._labels.values(), labels, strict=True):
            known.update(column.unique().to_pylist())

    def lines(self) -> Iterator[str]:
        """The commonest tokens come first, so the file can be cut short."""
        tokens = self._commonest()
        yield "_lemma"
        for group, values in self._labels.items():
            yield from (f"_{group}", *(f"{x} : _{group}" for x in sorted(values)), f"_has_{group}")
        yield from (f"{token} : _lemma" for token in _SPECIAL)
        has = "".join(f" _has_{group}" for group in self._labels)
        yield from (f"{token} : _lemma{has}" for token in tokens)

    def _commonest(self) -> list[str]:
        tokens = self._tokens.commonest_first()["value"]
        if len(tokens) > MOST_TOKENS:
            log.warning(
                "The vocabulary has the %d commonest tokens of %d. Marian reads the rest as <unk>.",
                *(MOST_TOKENS, len(tokens)),
            )
        tokens = tokens[:MOST_TOKENS].to_pylist()
        sizes = [len(tokens) + len(_SPECIAL), *map(len, self._labels.values())]
        if math.prod(size + 1 for size in sizes) > MOST_COMBINATIONS:
            raise DasturError(
                f"The factors have {' × '.join(map(str, sizes))} values, which is more than "
                "Marian can number. Name fewer with --factors."
            )
        return tokens
