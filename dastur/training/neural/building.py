"""Making a network from a recipe, training it, and saving it as plain data."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dastur.errors import DasturError
from dastur.models.folder import Component
from dastur.models.inference.config import GRAPH, NetworkConfig
from dastur.models.neural import blocks
from dastur.models.neural.loading import weights_to_save
from dastur.models.neural.network import Network
from dastur.models.settings import Settings
from dastur.models.taggers import layers_of
from dastur.training.examples import TrainingRun, is_auxiliary
from dastur.training.neural.calibration import calibrate
from dastur.training.neural.export import check_exportable, export
from dastur.training.neural.fine_tuning import extended_weights, hold_old_labels, with_rehearsal
from dastur.training.neural.loop import fit
from dastur.training.tagger_recipe import parse

KINDS = {"tree": "tree", "entities": "spans"}
INPUT_DEFAULTS = {"kind": "vectors", "size": 16}


def train_network(run: TrainingRun) -> Component:
    torch.manual_seed(run.recipe.seed)
    recipe = parse(NetworkConfig, run.recipe.model)
    if start := run.start:
        run, analogues = with_rehearsal(run, start)
        network = _extended(start, recipe, run)
        network.load_state_dict(extended_weights(network, start, analogues), strict=False)
        if run.recipe.schedule.hold_old_labels:
            hold_old_labels(network, start)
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
    default = {"kind": KINDS[name]} if name in KINDS else recipe.heads.get("labels", {})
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

    prepared: Settings = {
        "words": {
            name: prepare(f"words.{name}", {"kind": name} | part)
            for name, part in recipe.words.items()
        },
        "inputs": {
            name: prepare(
                f"inputs.{name}", INPUT_DEFAULTS | recipe.inputs.get(name, {}) | {"layer": name}
            )
            for name in run.recipe.inputs
        },
        "context": prepare("context", recipe.context),
        "encoder": recipe.encoder
        and prepare("encoder", {"kind": _encoder_kind(recipe.encoder)} | recipe.encoder),
    }
    return replace(recipe, **prepared), pretrained


def _encoder_kind(settings: Settings) -> str:
    return "adapted-encoder" if "rank" in settings else "frozen-encoder"


def _labels(task: str, run: TrainingRun) -> tuple[str, list[Any]]:
    layer = layers_of(task)[-1]
    columns = [examples.words.layers[layer] for examples in run.train if task in examples.tasks]
    labels = {label for column in columns for label in column.labels}
    return layer, sorted(x for x in labels if x is not None and not isinstance(x, tuple))
