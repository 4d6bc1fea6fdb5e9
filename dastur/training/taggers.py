"""Training each kind of tagger. The networks' training is in `neural`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import pycrfsuite

from dastur.errors import DasturError
from dastur.models.folder import Component
from dastur.models.taggers.crf import CrfOptions, word_features
from dastur.models.taggers.hmm import letter_grams, witten_bell
from dastur.training.run import RecipeTable, TrainingRun, is_auxiliary, parse


def train_tagger(run: TrainingRun) -> Component:
    recipe = run.recipe
    if recipe.kind == "neural":
        from dastur.training.neural.building import train_network

        learned = train_network(run)
    else:
        learned = {"mle": _train_mle, "crf": _train_crf, "hmm": _train_hmm}[recipe.kind](run)
    kept = run.start.settings["tasks"] if run.start else []
    tasks = [task for task in dict.fromkeys([*kept, *run.tasks]) if not is_auxiliary(task)]
    common = {"kind": recipe.kind, "tasks": tasks, "inputs": recipe.inputs}
    return Component(common | learned.settings, learned.arrays)


class MleOptions(RecipeTable):
    unseen: str | None = None
    """The label of unseen words, such as DEFAULT. If unset, it is the commonest label."""


def _train_mle(run: TrainingRun) -> Component:
    settings = parse(MleOptions, run.recipe.model)
    by_word: dict[str, Counter[Any]] = defaultdict(Counter)
    overall: Counter[Any] = Counter()
    for words, labels in run.sentences(run.only_layer()):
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


def _train_crf(run: TrainingRun) -> Component:
    settings = parse(CrfOptions, run.recipe.model)
    penalties = {"c1": settings.l1, "c2": settings.l2, "max_iterations": settings.iterations}
    trainer = pycrfsuite.Trainer("lbfgs", penalties, verbose=False)
    ids: dict[Any, int] = {}
    for words, labels, *inputs in run.sentences(run.only_layer(), *run.recipe.inputs):
        items = zip(word_features(words, inputs, settings), labels, strict=True)
        if known := [(features, label) for features, label in items if label is not None]:
            numbers = [str(ids.setdefault(label, len(ids))) for _, label in known]
            trainer.append([features for features, _ in known], numbers)
    with TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        model = np.frombuffer(Path(folder, "model").read_bytes(), np.uint8)
    return Component({"features": asdict(settings), "labels": [*ids]}, {"model": model})


class HmmOptions(RecipeTable):
    order: Literal[1, 2, 3]
    """The length of the n-grams, both of roles and of letters."""


def _train_hmm(run: TrainingRun) -> Component:
    order = parse(HmmOptions, run.recipe.model).order
    if len(run.recipe.inputs) != 1:
        raise DasturError("An hmm takes one input: the layer that filters its states.")
    sentences = [
        [word for word in zip(*sentence, strict=True) if word[1] is not None]
        for sentence in run.sentences(run.only_layer(), *run.recipe.inputs)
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
