"""Training a model further, so that it keeps what it knew and adds what the corpora teach."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from dastur.models.folder import Component
from dastur.models.neural.loading import saved_weights
from dastur.models.neural.network import Network
from dastur.models.taggers import Tagger, layers_of
from dastur.text.spans import OUTSIDE
from dastur.text.words import Column
from dastur.training.examples import Examples, TrainingRun

# A new label starts this much less likely than the one that it is copied from, in logits.
NEW_LABEL_HANDICAP = 1.0

Analogues = dict[str, dict[Any, Any]]
"""For each task and each label that is new to it, the old label that its words get today."""


def with_rehearsal(run: TrainingRun, start: Component) -> tuple[TrainingRun, Analogues]:
    """The model labels the corpora for its tasks that they lack, so that it keeps those too."""
    tagger, tasks = Tagger.load(start, run.device), start.settings["tasks"]
    confusions: dict[str, Counter[tuple[Any, Any]]] = {task: Counter() for task in tasks}
    train, untaught = [], [task for task in tasks if task not in run.tasks]
    for examples in (_with_finer_tags_open(each, start) for each in run.train):
        extended = [task for task in tasks if _has_new_labels(examples, task, start)]
        asked = [*untaught, *extended]
        tagged = tagger.tag(examples.words, asked) if asked else {}
        predicted = {layer: _as_gold(column) for layer, column in tagged.items()}
        for task in extended:
            layer, known = start.settings["labels"][task]
            pairs = zip(
                *(x[layer].to_list() for x in (examples.words.layers, predicted)), strict=True
            )
            confusions[task].update(x for x in pairs if isinstance(x[0], str) and x[0] not in known)
        train.append(_also(examples, untaught, predicted))
    analogues = {
        task: dict(pair for pair, _ in reversed(pairs.most_common()))
        for task, pairs in confusions.items()
    }
    return replace(run, train=train), analogues


def _has_new_labels(examples: Examples, task: str, start: Component) -> bool:
    layer, known = start.settings["labels"][task]
    labels = examples.words.layers[layer].labels if task in examples.tasks else ()
    return any(isinstance(label, str) and label not in known for label in labels)


def _with_finer_tags_open(examples: Examples, start: Component) -> Examples:
    """A treebank with UPOS alone allows any of the model's tags of that UPOS."""
    if "tag" not in examples.tasks or "tag" not in start.settings["labels"]:
        return examples
    tags = examples.words.layers["tag"]
    if not all(tag.endswith("\t_\t_") for tag in tags.labels if isinstance(tag, str)):
        return examples
    known = {tag.partition("\t")[0] for tag in start.settings["labels"]["tag"][1]}

    def allowed(tag: Any) -> Any:
        upos = tag.partition("\t")[0] if isinstance(tag, str) else None
        return (f"{upos}\t",) if upos in known else tag

    return replace(examples, words=examples.words.with_layers({"tag": tags.map(allowed)}))


def _as_gold(column: Column) -> Column:
    return column.map(lambda label: OUTSIDE if label is None else label)._replace(confidence=None)


def _also(examples: Examples, tasks: Sequence[str], predicted: dict[str, Column]) -> Examples:
    layers = {layer: predicted[layer] for task in tasks for layer in layers_of(task)}
    return replace(
        examples, words=examples.words.with_layers(layers), tasks=[*examples.tasks, *tasks]
    )


def extended_weights(network: Network, start: Component, analogues: Analogues) -> dict[str, Tensor]:
    """The model's weights, with a row for each label that the network has beyond the model's."""
    weights = saved_weights(start.arrays)
    for task in start.settings["tasks"]:
        head = network.head(task)
        for name in head.by_label:
            rows = weights[f"heads.{task}.{name}"].float()
            known, added = head.labels[: len(rows)], head.labels[len(rows) :]
            copied = [analogues[task].get(label) for label in added]
            new = rows[[known.index(label) if label in known else 0 for label in copied]]
            weights[f"heads.{task}.{name}"] = torch.cat(
                [rows, new - NEW_LABEL_HANDICAP * (rows.dim() == 1)]
            )
    return weights


def hold_old_labels(network: Network, start: Component) -> None:
    """A small corpus would tilt the odds of the labels, so only the new ones' rows are trained."""
    for task in start.settings["tasks"]:
        head = network.head(task)
        added = len(network.labels[task][1]) - len(start.settings["labels"][task][1])
        for name in head.by_label:
            head.get_parameter(name).register_hook(partial(_last_rows, len(head.labels) - added))


def _last_rows(first: int, gradient: Tensor) -> Tensor:
    return torch.cat([torch.zeros_like(gradient[:first]), gradient[first:]])
