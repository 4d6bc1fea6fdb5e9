"""Training the maximum likelihood tagger, by counting."""

from collections import Counter, defaultdict
from typing import Any

from dastur.models.folder import Component
from dastur.training.examples import TrainingRun
from dastur.training.tagger_recipe import Table, parse


class MleOptions(Table):
    unseen: str | None = None
    """The label of unseen words, such as DEFAULT. If unset, it is the commonest label."""


def train(training: TrainingRun) -> Component:
    settings = parse(MleOptions, training.recipe.model)
    by_word: dict[str, Counter[Any]] = defaultdict(Counter)
    overall: Counter[Any] = Counter()
    for words, labels in training.sentences(training.only_layer()):
        for word, label in zip(words, labels, strict=True):
            if label is not None:
                by_word[word][label] += 1
                overall[label] += 1
    unseen = (settings.unseen, 0) if settings.unseen else _commonest(overall)
    seen = {word: _commonest(labels) for word, labels in by_word.items()}
    return Component({"seen": seen, "unseen": unseen})


def _commonest(labels: Counter[Any]) -> tuple[Any, float]:
    [(label, count)] = labels.most_common(1)
    return label, round(count / labels.total(), 2)
