"""Text is Zipfian, so what is worked out for one word is soon wanted again."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

# With these bounds memory stays flat on any input, and misses are still rare.
MOST_WORDS = 48_000
LONGEST_KEY = 128

T = TypeVar("T")


def cached(function: Callable[[str], T]) -> Callable[[str], T]:
    cached = lru_cache(MOST_WORDS)(function)
    return lambda key: cached(key) if len(key) <= LONGEST_KEY else function(key)
