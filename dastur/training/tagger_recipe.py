"""These have moved. This file goes once nothing imports it."""

from dastur.training.run import Table, TaggerRecipe

__all__ = ["Table", "TaggerRecipe"]
