"""Making a network from a recipe or from a model, training it, and saving it as plain data.

A model that is fine-tuned keeps what it knew, and adds what the corpora teach.
"""

from collections import Counter
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dastur.corpora.schemes import any_tag_of
from dastur.errors import DasturError
from dastur.models.folder import Component, Settings
from dastur.models.inference.config import GRAPH, NetworkConfig
from dastur.models.neural import blocks
from dastur.models.neural.network import Network, saved_weights, weights_to_save
from dastur.models.taggers import Tagger, layers_of
from dastur.text.morphology.tags import Tag
from dastur.text.spans import OUTSIDE
from dastur.text.words import Column
from dastur.training.neural.export import check_exportable, export
from dastur.training.neural.loop import calibrate, fit
from dastur.training.run import Examples, TrainingRun, is_auxiliary, parse

HEAD_KINDS = {"tree": "tree", "entities": "spans"}
INPUT_DEFAULTS = {"kind": "vectors", "size": 16}

# A new label starts this much less likely than the one that it is copied from, in logits.
NEW_LABEL_HANDICAP = 1.0

Analogues = dict[str, dict[Any, Any]]
"""For each task and each label that is new to it, the old label that its words get today."""


def train_network(run: TrainingRun) -> Component:
    torch.manual_seed(run.recipe.seed)
    recipe = parse(NetworkConfig, run.recipe.model)
    if start := run.start:
        run, analogues = _with_rehearsal(run, start)
        network = _extended(start, recipe, run)
        network.load_state_dict(_extended_weights(network, start, analogues), strict=False)
        if run.recipe.schedule.hold_old_labels:
            _hold_old_labels(network, start)
    else:
        network = _new(recipe, run)
    config, labels = network.config, network.labels
    if config.exported:
        check_exportable(config)
    fit(network.to(run.device), run)
    for task in filter(is_auxiliary, run.tasks):
        del network.heads[task], labels[task], config.heads[task]
    calibrate(network.eval(), run.dev)
    for block in network.blocks():
        block.trained(run.train[0].words)
    arrays = weights_to_save(network.half().cpu())
    if config.exported:
        graphs = export(network.float(), [examples.words for examples in run.train])
        arrays |= {GRAPH + name: np.frombuffer(graph, np.uint8) for name, graph in graphs.items()}
    return Component({"shape": asdict(config), "labels": labels}, arrays)


def _new(recipe: NetworkConfig, run: TrainingRun) -> Network:
    config, pretrained = _from_recipe(recipe, run)
    heads = {task: _head(task, recipe) for task in run.tasks}
    network = Network(replace(config, heads=heads), {x: _labels(x, run) for x in run.tasks})
    network.load_state_dict(pretrained, strict=False)
    return network


def _extended(start: Component, recipe: NetworkConfig, run: TrainingRun) -> Network:
    """The model's network, with its new labels after its old ones, and a head for each new task."""
    config = NetworkConfig(**start.settings["shape"])
    labels = {task: _labels(task, run) for task in run.tasks}
    for task, (layer, known) in start.settings["labels"].items():
        added = [label for label in labels[task][1] if label not in known]
        if added and config.heads[task]["kind"] == "decoder":
            raise DasturError(f"A decoder cannot take a new label, such as {added[0]}.")
        labels[task] = layer, [*known, *added]
    heads = {task: config.heads.get(task) or _head(task, recipe) for task in run.tasks}
    return Network(replace(config, heads=heads), labels)


def _head(task: str, recipe: NetworkConfig) -> Settings:
    name = task.partition("@")[0]
    default = {"kind": HEAD_KINDS[name]} if name in HEAD_KINDS else recipe.heads.get("labels", {})
    return {"kind": "softmax"} | default | recipe.heads.get(name, {})


def _from_recipe(
    recipe: NetworkConfig, run: TrainingRun
) -> tuple[NetworkConfig, dict[str, Tensor]]:
    """The recipe's config with its defaults and vocabularies filled in, and its first weights."""
    corpora = [examples.words for examples in run.train]
    pretrained: dict[str, Tensor] = {}

    def prepare(path: str, part: Settings) -> Settings:
        settings, weights = blocks.prepare(part, corpora)
        pretrained.update({f"{path}.{name}": value for name, value in weights.items()})
        return settings

    words, inputs, encoder = {}, {}, recipe.encoder
    for name, part in recipe.words.items():
        words[name] = prepare(f"words.{name}", {"kind": name} | part)
    for name in run.recipe.inputs:
        part = INPUT_DEFAULTS | recipe.inputs.get(name, {}) | {"layer": name}
        inputs[name] = prepare(f"inputs.{name}", part)
    context = prepare("context", recipe.context)
    if encoder:
        kind = "adapted-encoder" if "rank" in encoder else "frozen-encoder"
        encoder = prepare("encoder", {"kind": kind} | encoder)
    return replace(recipe, words=words, inputs=inputs, context=context, encoder=encoder), pretrained


def _labels(task: str, run: TrainingRun) -> tuple[str, list[Any]]:
    layer = layers_of(task)[-1]
    columns = [examples.words.layers[layer] for examples in run.train if task in examples.tasks]
    labels = {label for column in columns for label in column.labels}
    return layer, sorted(x for x in labels if x is not None and not isinstance(x, tuple))


def _with_rehearsal(run: TrainingRun, start: Component) -> tuple[TrainingRun, Analogues]:
    """The model labels the corpora for its tasks that they lack, so that it keeps those too."""
    tagger, tasks = Tagger.load(start, run.device), start.settings["tasks"]
    confusions: dict[str, Counter[tuple[Any, Any]]] = {task: Counter() for task in tasks}
    train, untaught = [], [task for task in tasks if task not in run.tasks]
    for examples in (_with_finer_tags_open(each, start) for each in run.train):
        extended = [task for task in tasks if _has_new_labels(examples, task, start)]
        asked = [*untaught, *extended]
        tagged = tagger.tag(examples.words, asked) if asked else {}
        for task in extended:
            layer, known = start.settings["labels"][task]
            gold, predicted = examples.words.layers[layer], _as_gold(tagged[layer])
            pairs = zip(gold.to_list(), predicted.to_list(), strict=True)
            confusions[task].update(x for x in pairs if isinstance(x[0], str) and x[0] not in known)
        rehearsed = {x: _as_gold(tagged[x]) for task in untaught for x in layers_of(task)}
        words = examples.words.with_layers(rehearsed)
        train.append(Examples(words, [*examples.tasks, *untaught], examples.share))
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
    upos_of = {label: Tag.of(label).upos for label in tags.labels if isinstance(label, str)}
    if any(label != Tag(upos).label for label, upos in upos_of.items()):
        return examples
    known = {Tag.of(label).upos for label in start.settings["labels"]["tag"][1]}
    tags = tags.map(lambda x: any_tag_of(upos_of[x]) if upos_of.get(x) in known else x)
    return replace(examples, words=examples.words.with_layers({"tag": tags}))


def _as_gold(column: Column) -> Column:
    return column.map(lambda label: OUTSIDE if label is None else label)._replace(confidence=None)


def _extended_weights(
    network: Network, start: Component, analogues: Analogues
) -> dict[str, Tensor]:
    """The model's weights, with a row for each label that the network has beyond the model's."""
    weights = saved_weights(start.arrays)
    for task in start.settings["tasks"]:
        head = network.head(task)
        for name in head.by_label:
            rows = weights[f"heads.{task}.{name}"].float()
            known, added = head.labels[: len(rows)], head.labels[len(rows) :]
            copied = [analogues[task].get(label) for label in added]
            new = rows[[known.index(label) if label in known else 0 for label in copied]]
            handicap = NEW_LABEL_HANDICAP if name.endswith("bias") else 0
            weights[f"heads.{task}.{name}"] = torch.cat([rows, new - handicap])
    return weights


def _hold_old_labels(network: Network, start: Component) -> None:
    """A small corpus would tilt the odds of the labels, so only the new ones' rows are trained."""
    for task in start.settings["tasks"]:
        head = network.head(task)
        added = len(network.labels[task][1]) - len(start.settings["labels"][task][1])
        for name in head.by_label:
            head.get_parameter(name).register_hook(partial(_last_rows, len(head.labels) - added))


def _last_rows(first: int, gradient: Tensor) -> Tensor:
    return torch.cat([torch.zeros_like(gradient[:first]), gradient[first:]])
