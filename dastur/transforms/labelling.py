"""The embed job still imports these from here."""

from dastur.models.labelling import ModelSpec, label_in_tables

__all__ = ["ModelSpec", "label_in_tables"]
