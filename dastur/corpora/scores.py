"""Scores for labels on given words, in percent. A word with no gold label is not scored."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import compress
from statistics import fmean
from typing import Any

from dastur.text.spans import spans_in
from dastur.text.syntax.roles import NO_ROLE
from dastur.text.words import Column

Scores = dict[str, Any]


def _by_label(gold: Sequence[Any], predicted: Sequence[Any]) -> dict[Any, Scores]:
    """Precision, recall and F1 for each label that is in the gold or is predicted."""
    pairs = [pair for pair in zip(gold, predicted, strict=True) if pair[0] is not None]
    wanted, given = Counter(g for g, _ in pairs), Counter(p for _, p in pairs)
    right = Counter(g for g, p in pairs if g == p)
    return {
        label: _f1(right[label], given[label], wanted[label])
        for label in sorted(wanted | given, key=lambda label: -wanted[label])
    }


def flag_scores(gold: Sequence[bool | None], predicted: Sequence[bool]) -> Scores:
    """Scores on the positive class."""
    positive = _by_label(gold, predicted).get(True, _f1(0, 0, 0))
    return positive | {"accuracy": accuracy(gold, predicted)}


def tag_scores(
    gold: Sequence[str | None],
    predicted: Sequence[str],
    words: Sequence[str],
    known: Collection[str],
) -> Scores:
    """Scores for all words, for those seen in training and the rest, and for each tag."""
    tags = {tag: scores for tag, scores in _by_label(gold, predicted).items() if tag != NO_ROLE}

    def among(seen: bool) -> float:
        kept = [g if (word in known) == seen else None for g, word in zip(gold, words, strict=True)]
        return accuracy(kept, predicted)

    return {
        "accuracy": accuracy(gold, predicted),
        "known": among(seen=True),
        "unknown": among(seen=False),
        "macro_f1": round(fmean([tag["f1"] for tag in tags.values() if tag["count"]] or [0]), 2),
        "tags": tags,
    }


def span_scores(
    gold: Sequence[str | None], predicted: Sequence[str | None], types: Collection[str]
) -> Scores:
    """Scores for the spans of these types, each of which must be right in its ends and its type."""
    wanted, given = ({x for x in spans_in(tags) if x[2] in types} for tags in (gold, predicted))

    def among(*kinds: str) -> Scores:
        right, found, count = (
            sum(span[2] in kinds for span in spans) for spans in (wanted & given, given, wanted)
        )
        return _f1(right, found, count)

    return among(*types) | {"tags": {kind: among(kind) for kind in sorted(types)}}


def _f1(right: int, given: int, wanted: int) -> Scores:
    return {
        "precision": percent(right, given),
        "recall": percent(right, wanted),
        "f1": percent(2 * right, given + wanted),
        "count": wanted,
    }


def headline(gold: Sequence[Column], predicted: Sequence[Column]) -> float:
    """One figure for a task: F1 over the labels other than False and "".

    Where every word has a label, that is the share of words with every layer right.
    """
    wanted, given = (
        [*zip(*map(Column.to_list, side), strict=True)] if len(side) > 1 else side[0].to_list()
        for side in (gold, predicted)
    )
    known = (label is not None for label in gold[0].to_list())
    pairs = [*compress(zip(wanted, given, strict=True), known)]
    # A gold tag may be a tuple of the prefixes that it allows.
    right = sum(
        bool(g) and (p.startswith(g) if isinstance(g, tuple) and isinstance(p, str) else g == p)
        for g, p in pairs
    )
    return percent(2 * right, sum(bool(g) + bool(p) for g, p in pairs))


def accuracy(gold: Sequence[Any], predicted: Sequence[Any]) -> float:
    right = [g == p for g, p in zip(gold, predicted, strict=True) if g is not None]
    return percent(sum(right), len(right))


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0.0
