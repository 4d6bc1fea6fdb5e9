"""The one training loop: shuffled batches from several corpora, a dev check, and resuming."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from statistics import fmean

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from dastur.corpora.scores import headline, span_scores
from dastur.models.inference.prediction import predict
from dastur.models.neural.batches import TensorBatch
from dastur.models.neural.network import Network, mixed_precision
from dastur.models.taggers import layers_of
from dastur.storage.folder import atomic_write
from dastur.text.spans import span_types
from dastur.text.words import Column
from dastur.training.run import Examples, Schedule, TrainingRun, is_auxiliary

WARM_UP = 0.05
# What calibration tries, and on how many batches of each dev corpus at most.
INVERSE_TEMPERATURES = np.geomspace(0.1, 1.6, 49).tolist()
MOST_BATCHES = 30

log = logging.getLogger(__name__)


@dataclass
class TrainingState:
    epoch: int = 0
    best_epoch: int = 0
    best_scores: dict[str, float] = field(default_factory=dict)
    best_weights: dict[str, Tensor] = field(default_factory=dict)


def fit(network: Network, run: TrainingRun) -> None:
    """Train in place, and end on the weights that scored best on dev."""
    schedule = run.recipe.schedule
    weights = {name: value for name, value in network.named_parameters() if value.requires_grad}
    optimiser = _optimiser(network, weights, schedule)
    shown = ("dev", run.dev) if run.dev else ("train", run.train)
    before = _described(shown[0], _scores(network, shown[1])) if run.start else ""
    state = TrainingState()
    if run.checkpoint and run.checkpoint.exists():
        saved = torch.load(run.checkpoint, run.device, weights_only=True)
        network.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        state = TrainingState(**saved["state"])
        log.info("Resuming after epoch %d.", state.epoch)
    patience = schedule.patience or schedule.epochs
    while state.epoch < min(schedule.epochs, state.best_epoch + patience):
        started = time.monotonic()
        loss = _run_epoch(network, optimiser, run, state.epoch)
        state.epoch += 1
        scores = _scores(network, run.dev)
        if not scores or fmean(scores.values()) > fmean(state.best_scores.values() or [-1]):
            state.best_epoch, state.best_scores = state.epoch, scores
            state.best_weights = {name: value.detach().clone() for name, value in weights.items()}
        summary = f", {_described('dev', scores)}" if scores else ""
        seconds = time.monotonic() - started
        log.info("Epoch %d: loss %.3f%s (%.0f s)", state.epoch, loss, summary, seconds)
        if run.checkpoint:
            saved = {"weights": weights, "optimiser": optimiser.state_dict(), "state": vars(state)}
            with atomic_write(str(run.checkpoint)) as file:
                torch.save(saved, file)
    network.load_state_dict(state.best_weights, strict=False)
    if run.start:
        log.info("Before fine-tuning: %s", before)
        after = state.best_scores or _scores(network, run.train)
        log.info("After fine-tuning:  %s", _described(shown[0], after))


def _optimiser(
    network: Network, weights: Mapping[str, Tensor], schedule: Schedule
) -> torch.optim.Optimizer:
    by_label = {f"heads.{task}.{x}" for task in network.heads for x in network.head(task).by_label}
    scoring = [value for name, value in weights.items() if name in by_label]
    others = [value for name, value in weights.items() if name not in by_label]
    groups = [{"params": others, "rate": 1}, {"params": scoring, "rate": schedule.label_rate}]
    return torch.optim.AdamW(
        groups, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True
    )


def _run_epoch(
    network: Network, optimiser: torch.optim.Optimizer, run: TrainingRun, epoch: int
) -> float:
    """Return the mean loss for a word. Chance depends on the seed and the epoch alone."""
    schedule = run.recipe.schedule
    random = np.random.default_rng([run.recipe.seed, epoch])
    torch.manual_seed(int(random.integers(1 << 62)))
    batches = _batches(network, run, random)
    weights = [each for group in optimiser.param_groups for each in group["params"]]
    total = torch.zeros((), device=network.device)
    network.train()
    for step, (batch, tasks) in enumerate(tqdm(batches, leave=False, disable=None, unit="batch")):
        done = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
        rate = schedule.learning_rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        for group in optimiser.param_groups:
            group["lr"] = rate * group["rate"]
        with mixed_precision(network.device):
            loss = network.loss(batch, tasks) / batch.labelled.sum()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        optimiser.step()
        total += loss.detach()
    return total.item() / len(batches)


def _batches(
    network: Network, run: TrainingRun, random: np.random.Generator
) -> list[tuple[TensorBatch, Sequence[str]]]:
    batches = []
    for examples in run.train:
        windows = network.config.windows(examples.words)
        # Each pass over a corpus is packed apart, so that no batch holds a sentence twice.
        for done in range(ceil(examples.share)):
            count = max(1, round(len(windows.starts) * min(1, examples.share - done)))
            chosen = windows.take(random.permutation(len(windows.starts))[:count])
            for packed in chosen.packed(run.recipe.schedule.batch_words):
                batch = TensorBatch(examples.words, packed, network.device)
                batches.append((batch, examples.tasks))
    return [batches[i] for i in random.permutation(len(batches))]


def _scores(network: Network, corpora: Sequence[Examples]) -> dict[str, float]:
    network.eval()
    scores: dict[str, list[float]] = {}
    for examples in filter(lambda each: len(each.words), corpora):
        with mixed_precision(network.device):
            predicted = predict(network, examples.words, examples.tasks)
        for task in examples.tasks:
            scores.setdefault(task, []).append(_score(task, examples, predicted))
    return {task: fmean(values) for task, values in scores.items()}


def _score(task: str, examples: Examples, predicted: dict[str, Column]) -> float:
    gold, given = (
        [side[x] for x in layers_of(task)] for side in (examples.words.layers, predicted)
    )
    if layers_of(task) != ("entity",):
        return headline(gold, given)
    return span_scores(gold[0].to_list(), given[0].to_list(), span_types(given[0].labels))["f1"]


def _described(corpus: str, scores: dict[str, float]) -> str:
    return ", ".join(f"{corpus} {task} {score:.2f}" for task, score in scores.items())


@torch.no_grad()
def calibrate(network: Network, dev: Sequence[Examples]) -> None:
    """Temperature scaling (Guo et al. 2017), so that a probability of 0.9 is right that often.

    Each head's inverse_temperature is chosen by its loss on dev. No label changes.
    """
    read: dict[str, list[tuple[Tensor, TensorBatch]]] = {}
    for examples in dev:
        packed = [*network.config.windows(examples.words).packed(network.max_tokens)]
        for windows in packed[:: 1 + len(packed) // MOST_BATCHES]:
            batch = TensorBatch(examples.words, windows, network.device)
            states = network.states(batch)
            for task in filter(lambda task: not is_auxiliary(task), examples.tasks):
                read.setdefault(task, []).append((states, batch))
    for task, batches in read.items():
        head = network.head(task)
        for inverse_temperature in head.inverse_temperature:
            losses = []
            for value in INVERSE_TEMPERATURES:
                inverse_temperature.fill_(value)
                losses.append(sum(head.loss(*each).item() for each in batches))
            inverse_temperature.fill_(INVERSE_TEMPERATURES[int(np.argmin(losses))])
