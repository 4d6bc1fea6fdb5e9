"""The search terms of a text, for the Python call, the terminal and the bulk export."""

from functools import cache

from dastur.models.text_layer import load_normaliser
from dastur.text.search.stemmer import Stemmer
from dastur.text.search.terms import TermAnalyser


def search_terms(text: str) -> list[str]:
    return _analyser().terms(text)


@cache
def bundled_stemmer() -> Stemmer:
    """Never a model's own, so that a query fits an index whichever model made either."""
    return Stemmer(load_normaliser())


@cache
def _analyser() -> TermAnalyser:
    return TermAnalyser(bundled_stemmer())
