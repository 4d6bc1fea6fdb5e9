from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from dastur.text import cache

CALLS = st.lists(st.lists(st.text("ab", max_size=4), max_size=8), max_size=8)


def asking(batch_cache, keys):
    """The keys' lengths, and the keys that had to be worked out."""
    asked = []

    def lengths(places):
        asked.extend(keys[place] for place in places)
        return map(len, asked)

    return batch_cache(keys, lengths), asked


@given(CALLS)
def test_a_batch_cache_works_out_only_what_it_has_not_met(calls):
    batch_cache, met = cache.BatchCache(), set()
    for keys in calls:
        values, asked = asking(batch_cache, keys)
        assert values == [len(key) for key in keys]
        assert asked == [key for key in keys if key not in met]
        met.update(keys)


@given(CALLS)
def test_a_batch_cache_that_overflows_still_answers_rightly(calls):
    batch_cache = cache.BatchCache()
    with patch.object(cache, "MOST_WORDS", 2):
        for keys in calls:
            assert asking(batch_cache, keys)[0] == [len(key) for key in keys]


def test_a_batch_cache_keeps_neither_a_long_key_nor_more_than_its_bound():
    batch_cache, long = cache.BatchCache(), "a" * (cache.LONGEST_KEY + 1)
    asking(batch_cache, ["first", long])
    assert asking(batch_cache, ["first", long])[1] == [long]
    asking(batch_cache, [*map(str, range(cache.MOST_WORDS))])
    asking(batch_cache, ["one more"])
    assert asking(batch_cache, ["first"])[1] == ["first"]
