"""These have moved. This file goes once nothing imports it."""

from dastur.models.neural.heads import Biaffine

__all__ = ["Biaffine"]
