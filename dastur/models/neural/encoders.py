"""These have moved. This file goes once nothing imports it."""

from dastur.models.neural.contexts import BiLstmLayer

__all__ = ["BiLstmLayer"]
