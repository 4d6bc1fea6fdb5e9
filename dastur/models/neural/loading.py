"""These have moved. This file goes once nothing imports it."""

from dastur.models.neural.network import load_network

__all__ = ["load_network"]
