"""Spans of words, such as names, as IOB tags: B-PER begins a span, and I-PER continues it."""

from collections.abc import Iterable, Iterator, Sequence

OUTSIDE = "O"


def can_follow(before: str | None, tag: str) -> bool:
    return not tag.startswith("I-") or (before or OUTSIDE)[1:] == tag[1:]


def well_formed(tags: Sequence[str | None]) -> list[str | None]:
    """A tag that continues no span begins one, as in the CoNLL scorer."""
    return [
        tag if tag is None or can_follow(before, tag) else f"B{tag[1:]}"
        for before, tag in zip([None, *tags], tags, strict=False)
    ]


def span_types(tags: Iterable[str | None]) -> set[str]:
    return {tag[2:] for tag in tags if tag and tag != OUTSIDE}


def spans_in(tags: Sequence[str | None]) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the type of each span in well-formed tags."""
    for start, tag in enumerate(tags):
        if tag and tag.startswith("B-"):
            end = start + 1
            while end < len(tags) and tags[end] == f"I{tag[1:]}":
                end += 1
            yield start, end, tag[2:]
