"""The one training loop: shuffled batches from several corpora, a dev check, and resuming."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from dastur.corpora.scores import headline
from dastur.models.inference.prediction import predict
from dastur.models.neural.batches import TensorBatch
from dastur.models.neural.network import Network
from dastur.models.neural.precision import mixed_precision
from dastur.models.taggers import layers_of
from dastur.training.examples import Examples, TrainingRun

WARM_UP = 0.05

log = logging.getLogger(__name__)


@dataclass
class TrainingState:
    epoch: int = 0
    best_epoch: int = 0
    best_score: float = -1
    best_weights: dict[str, Tensor] = field(default_factory=dict)


def fit(network: Network, training: TrainingRun) -> None:
    """Train in place, and end on the weights that scored best on dev."""
    schedule = training.recipe.schedule
    weights = {name: value for name, value in network.named_parameters() if value.requires_grad}
    optimiser = torch.optim.AdamW(
        weights.values(), betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True
    )
    state = TrainingState()
    if training.checkpoint and training.checkpoint.exists():
        saved = torch.load(training.checkpoint, training.device, weights_only=True)
        network.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        state = TrainingState(**saved["state"])
        log.info("Resuming after epoch %d.", state.epoch)
    patience = schedule.patience or schedule.epochs
    while state.epoch < min(schedule.epochs, state.best_epoch + patience):
        started = time.monotonic()
        loss = _run_epoch(network, optimiser, training, state.epoch)
        state.epoch += 1
        scores = _dev_scores(network, training)
        if not scores or fmean(scores.values()) > state.best_score:
            state.best_epoch, state.best_score = state.epoch, fmean(scores.values() or [0])
            state.best_weights = {name: value.detach().clone() for name, value in weights.items()}
        summary = "".join(f", dev {task} {score:.2f}" for task, score in scores.items())
        seconds = time.monotonic() - started
        log.info("Epoch %d: loss %.3f%s (%.0f s)", state.epoch, loss, summary, seconds)
        if training.checkpoint:
            saved = {"weights": weights, "optimiser": optimiser.state_dict()}
            partial = training.checkpoint.with_suffix(".partial")
            torch.save(saved | {"state": vars(state)}, partial)
            partial.replace(training.checkpoint)
    network.load_state_dict(state.best_weights, strict=False)


def _run_epoch(
    network: Network, optimiser: torch.optim.Optimizer, training: TrainingRun, epoch: int
) -> float:
    """Return the mean loss for a word. Chance depends on the seed and the epoch alone."""
    schedule = training.recipe.schedule
    random = np.random.default_rng([training.recipe.seed, epoch])
    torch.manual_seed(int(random.integers(1 << 62)))
    batches = _batches(network, training, random)
    total = 0.0
    network.train()
    for step, (batch, tasks) in enumerate(tqdm(batches, leave=False, disable=None, unit="batch")):
        done = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
        for group in optimiser.param_groups:
            group["lr"] = schedule.learning_rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        with mixed_precision(network.device):
            loss = network.loss(batch, tasks) / batch.labelled.sum()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 1.0, foreach=True)
        optimiser.step()
        total += loss.item()
    return total / len(batches)


def _batches(
    network: Network, training: TrainingRun, random: np.random.Generator
) -> list[tuple[TensorBatch, Sequence[str]]]:
    batches = []
    for examples in training.train:
        windows = network.shape.windows(examples.words)
        count = len(windows.starts)
        chosen = np.resize(random.permutation(count), max(1, round(count * examples.share)))
        for packed in windows.take(chosen).packed(training.recipe.schedule.batch_words):
            batches.append((TensorBatch(examples.words, packed, network.device), examples.tasks))
    return [batches[i] for i in random.permutation(len(batches))]


def _dev_scores(network: Network, training: TrainingRun) -> dict[str, float]:
    network.eval()
    scores: dict[str, list[float]] = {}
    for examples in training.dev:
        with mixed_precision(network.device):
            predicted = predict(network, examples.words, examples.tasks)
        for task in examples.tasks:
            scores.setdefault(task, []).append(_score(task, examples, predicted))
    return {task: fmean(values) for task, values in scores.items()}


def _score(task: str, examples: Examples, predicted: dict) -> float:
    layers = layers_of(task)
    return headline([examples.words.layers[x] for x in layers], [predicted[x] for x in layers])
