"""The search terms of a text, for the Python call, the terminal and the bulk export."""

from functools import cache

from dastur.models.text_layer import load_normaliser
from dastur.text.search.terms import TermAnalyser


def search_terms(text: str) -> list[str]:
    return _analyser().terms(text)


@cache
def _analyser() -> TermAnalyser:
    """It always has the bundled lexicon, so that a query fits an index whatever made either."""
    return TermAnalyser(load_normaliser())
