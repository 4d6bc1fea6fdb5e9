"""Draws sentences in HTML, right to left, with their tags, ezafe, names and arcs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from dastur.text.spans import spans_in

Row = Mapping[str, Any]


class Arc(NamedTuple):
    """Joins the words `first` and `last`. One of `level` 1 has no other arc under it."""

    first: int
    last: int
    level: int
    label: str
    points_at_first: bool


class Name(NamedTuple):
    """Covers the words from `first` to `last`."""

    first: int
    last: int
    label: str


def draw_sentences(sentences: Sequence[Row]) -> str:
    """A piece of HTML for a notebook, whose styles touch nothing outside it."""
    return render("sentences.html", sentences=sentences)


def draw_page(sentences: Sequence[Row]) -> str:
    """One self-contained page."""
    return render("page.html", sentences=sentences)


def render(template: str, *loaders: BaseLoader, **values: Any) -> str:
    """Fill a template of this folder or of the loaders. Every value is escaped."""
    templates = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader(__name__, "")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template).render(values, arcs_of=_arcs_of, names_of=_names_of)


def _arcs_of(words: Sequence[Row]) -> list[Arc]:
    """Short arcs are laid first, and each clears all those that share a gap with it."""
    heights = [0] * len(words)
    arcs = []
    for word in sorted((w for w in words if w["head"]), key=lambda w: abs(w["head"] - w["id"])):
        first, last = sorted((word["id"], word["head"]))
        level = max(heights[first:last]) + 1
        heights[first:last] = [level] * (last - first)
        arcs.append(Arc(first, last, level, word["deprel"], first == word["id"]))
    return arcs


def _names_of(words: Sequence[Row]) -> list[Name]:
    spans = spans_in([word["entity"] for word in words])
    return [Name(start + 1, end, label) for start, end, label in spans]
