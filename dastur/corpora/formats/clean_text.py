"""These have moved. This file goes once nothing imports it."""

from dastur.corpora.formats.unlabelled import (
    Portion,
    clean_documents,
    raw_documents,
    with_copula_apart,
)

__all__ = ["Portion", "clean_documents", "raw_documents", "with_copula_apart"]
