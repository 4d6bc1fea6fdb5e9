"""These have moved. This file goes once nothing imports it."""

from dastur.models.embeddings.counts import PAIRS, add_up, count_pairs, in_shards

__all__ = ["PAIRS", "add_up", "count_pairs", "in_shards"]
