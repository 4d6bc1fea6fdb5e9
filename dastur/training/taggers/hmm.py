"""Training the n-gram HMM, by counting."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np

from dastur.errors import DasturError
from dastur.models.folder import Component
from dastur.models.taggers.hmm import letter_grams, witten_bell
from dastur.training.examples import TrainingRun
from dastur.training.tagger_recipe import Table, parse


class HmmOptions(Table):
    order: Literal[1, 2, 3]
    """The length of the n-grams, both of roles and of letters."""


def train(training: TrainingRun) -> Component:
    order = parse(HmmOptions, training.recipe.model).order
    if len(training.recipe.inputs) != 1:
        raise DasturError("An hmm takes one input: the layer that filters its states.")
    sentences = [
        [word for word in zip(*sentence, strict=True) if word[1] is not None]
        for sentence in training.sentences(training.only_layer(), *training.recipe.inputs)
    ]
    roles = sorted({role for sentence in sentences for _, role, _ in sentence})
    grams: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(roles), np.float32))
    tags: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(roles)))
    for (word, role, tag), count in Counter(w for s in sentences for w in s).items():
        tags[tag][roles.index(role)] += count
        for gram in letter_grams(word, order):
            for start in range(len(gram)):
                grams[gram[start:]][roles.index(role)] += count
    tag_counts = np.stack([*tags.values()])
    paths = [[roles.index(role) for _, role, _ in sentence] for sentence in sentences]
    arrays = {
        "grams": np.stack([*grams.values()]),
        # Zero for a role that a part of speech never has, which filters the states.
        "tags": tag_counts / tag_counts.sum(axis=0),
        "transitions": _transitions(paths, len(roles), order),
    }
    return Component({"order": order, "labels": roles, "grams": [*grams], "tags": [*tags]}, arrays)


def _transitions(paths: Sequence[list[int]], roles: int, order: int) -> np.ndarray:
    """P(c | a, b) as [a, b, c], whatever the order. The last index is the edge of the sentence."""
    counts = np.zeros((roles + 1,) * 3)
    for path in paths:
        padded = [roles, roles, *path, roles]
        np.add.at(counts, (padded[:-2], padded[1:-1], padded[2:]), 1)
    probabilities = np.full_like(counts, 1 / (roles + 1))
    for forgotten in [(0, 1), (0,), ()][:order]:
        seen = counts.sum(axis=forgotten, keepdims=True)
        total, kinds = seen.sum(axis=2, keepdims=True), (seen > 0).sum(axis=2, keepdims=True)
        probabilities = witten_bell(seen, total, kinds, probabilities)
    return probabilities
