"""These have moved. This file goes once nothing imports it."""

from dastur.training.run import Checkpoints

__all__ = ["Checkpoints"]
