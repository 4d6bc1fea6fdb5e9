"""Making a network from a recipe, training it, and saving it as plain data."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from dastur.models.folder import Component
from dastur.models.inference.config import GRAPH, Labels, NetworkConfig
from dastur.models.neural import blocks
from dastur.models.neural.loading import saved_weights, weights_to_save
from dastur.models.neural.network import Network
from dastur.models.settings import Settings, parse
from dastur.models.taggers import layers_of
from dastur.training.examples import TrainingRun, is_auxiliary
from dastur.training.neural.calibration import calibrate
from dastur.training.neural.export import check_exportable, export
from dastur.training.neural.loop import fit

INPUT_DEFAULTS = {"kind": "vectors", "size": 16}


def train_network(training: TrainingRun) -> Component:
    torch.manual_seed(training.recipe.seed)
    shape, labels, pretrained = _prepare(training)
    network = Network(shape, labels)
    if shape.exported:
        check_exportable(shape)
    network.load_state_dict(pretrained, strict=False)
    pretrained.clear()
    fit(network.to(training.device), training)
    for task in filter(is_auxiliary, training.tasks):
        del network.heads[task], labels[task], shape.heads[task]
    calibrate(network, training.dev)
    network.cpu().half()
    arrays = weights_to_save(network)
    if shape.exported:
        graphs = export(network.float(), [examples.words for examples in training.train])
        arrays |= {GRAPH + name: np.frombuffer(graph, np.uint8) for name, graph in graphs.items()}
    return Component({"shape": shape.model_dump(), "labels": labels}, arrays)


def _prepare(training: TrainingRun) -> tuple[NetworkConfig, Labels, dict[str, Tensor]]:
    """The network's shape, its labels, and the weights that do not start at random."""
    recipe = parse(NetworkConfig, training.recipe.model)
    labels = {task: _labels(task, training) for task in training.tasks}
    heads = {task: _head(task, recipe) for task in training.tasks}
    if not training.start:
        shape, pretrained = _from_recipe(recipe, training)
        return shape.model_copy(update={"heads": heads}), labels, pretrained

    shape, kept = NetworkConfig(**training.start.settings["shape"]), []
    for task, (layer, known) in training.start.settings["labels"].items():
        if task in labels and {*labels[task][1]} <= {*known}:
            labels[task], heads[task] = (layer, known), shape.heads[task]
            kept.append(f"heads.{task}.")
    pretrained = {
        name: value
        for name, value in saved_weights(training.start.arrays).items()
        if not name.startswith("heads.")
        or (name.startswith(tuple(kept)) and "inverse_temperature" not in name)
    }
    return shape.model_copy(update={"heads": heads}), labels, pretrained


def _head(task: str, recipe: NetworkConfig) -> Settings:
    name = task.partition("@")[0]
    default = {"kind": "tree"} if name == "tree" else recipe.heads.get("labels", {})
    return {"kind": "softmax"} | default | recipe.heads.get(name, {})


def _from_recipe(
    recipe: NetworkConfig, training: TrainingRun
) -> tuple[NetworkConfig, dict[str, Tensor]]:
    """The recipe's shape with its defaults and vocabularies filled in, and its first weights."""
    corpora = [examples.words for examples in training.train]
    pretrained: dict[str, Tensor] = {}

    def prepare(path: str, part: Settings) -> Settings:
        settings, weights = blocks.prepare(part, corpora)
        pretrained.update({f"{path}.{name}": value for name, value in weights.items()})
        return settings

    prepared = {
        "words": {
            name: prepare(f"words.{name}", {"kind": name} | part)
            for name, part in recipe.words.items()
        },
        "inputs": {
            name: prepare(
                f"inputs.{name}", INPUT_DEFAULTS | recipe.inputs.get(name, {}) | {"layer": name}
            )
            for name in training.recipe.inputs
        },
        "context": prepare("context", recipe.context),
        "encoder": recipe.encoder
        and prepare("encoder", {"kind": "frozen-encoder"} | recipe.encoder),
    }
    return recipe.model_copy(update=prepared), pretrained


def _labels(task: str, training: TrainingRun) -> tuple[str, list[Any]]:
    layer = layers_of(task)[-1]
    columns = [
        examples.words.layers[layer] for examples in training.train if task in examples.tasks
    ]
    labels = {label for column in columns for label in column.labels}
    return layer, sorted(x for x in labels if x is not None and not isinstance(x, tuple))
