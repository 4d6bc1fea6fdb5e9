"""These have moved. This file goes once nothing imports it."""

from dastur.training.run import Examples, TrainingRun

__all__ = ["Examples", "TrainingRun"]
