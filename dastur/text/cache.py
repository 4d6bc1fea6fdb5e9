"""Text is Zipfian, so what is worked out for one word is soon wanted again."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeVar

# With these bounds memory stays flat on any input, and misses are still rare.
MOST_WORDS = 48_000
LONGEST_KEY = 128

T = TypeVar("T")


def cached(function: Callable[[str], T]) -> Callable[[str], T]:
    cached = lru_cache(MOST_WORDS)(function)
    return lambda key: cached(key) if len(key) <= LONGEST_KEY else function(key)


class BatchCache(Generic[T]):
    """`cached`, for work that is done on many words at once."""

    def __init__(self) -> None:
        self._known: dict[str, T] = {}

    def __call__(
        self, keys: Sequence[str], work_out: Callable[[list[int]], Iterable[T]]
    ) -> list[T]:
        """The value of each key. `work_out` is given the places of the new ones."""
        values: list[Any] = [*map(self._known.get, keys)]
        if new := [place for place, value in enumerate(values) if value is None]:
            if len(self._known) > MOST_WORDS:
                self._known.clear()
            for place, value in zip(new, work_out(new), strict=True):
                values[place] = value
                if len(keys[place]) <= LONGEST_KEY:
                    self._known[keys[place]] = value
        return values
