"""The search terms of a text, for the Python call, the terminal and the bulk export."""

from functools import cache

from dastur.models.text_layer import load_normaliser
from dastur.text.search import TermAnalyser


def search_terms(text: str) -> list[str]:
    return term_analyser().terms(text).split()


@cache
def term_analyser() -> TermAnalyser:
    """Never on a model's own lexicon, so that a query fits an index whichever model made either."""
    return TermAnalyser(load_normaliser())
