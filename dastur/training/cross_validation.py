"""Scoring a recipe on one corpus by training on parts of it and testing on the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, pstdev
from tempfile import TemporaryDirectory

import numpy as np

from dastur.corpora.files import Corpus
from dastur.corpora.scores import Scores
from dastur.errors import DasturError
from dastur.text.arrays import Ints
from dastur.training.evaluation import evaluate
from dastur.training.trainer import Trainer

TEST_SHARE = 0.15


def random_splits(size: int, count: int, seed: int) -> Iterator[Ints]:
    """Oroumchian et al. 2006: each time, a random 15% of the sentences to test on."""
    random = np.random.default_rng(seed)
    return (random.permutation(size)[: round(size * TEST_SHARE)] for _ in range(count))


def folds(size: int, count: int) -> Iterator[Ints]:
    """Runs of consecutive sentences, so that a document is seldom on both sides."""
    return iter(np.array_split(np.arange(size), count))


def cross_validate(trainer: Trainer, corpus: Corpus, tests: Iterator[Ints]) -> dict[str, Scores]:
    """The mean of each score, with its standard deviation and each run's own scores."""
    runs = [_run(trainer, corpus, set(test.tolist())) for test in tests]
    return {task: _summary([run[task] for run in runs]) for task in runs[0]}


def _run(trainer: Trainer, corpus: Corpus, test: set[int]) -> dict[str, Scores]:
    if not 0 < len(test) < len(corpus.sentences):
        raise DasturError(f"{corpus.name} has too few sentences to split in that way.")

    def part(tested: bool) -> Corpus:
        sentences = [s for i, s in enumerate(corpus.sentences) if (i in test) == tested]
        return replace(corpus, sentences=sentences)

    with TemporaryDirectory() as model:
        trainer.train([part(tested=False)], [], model)
        return evaluate(part(tested=True), model, trainer.device, raw_text=False)


def _summary(runs: Sequence[Scores]) -> Scores:
    figures = {name: [run[name] for run in runs] for name in runs[0] if name != "tags"}
    return {name: round(fmean(values), 2) for name, values in figures.items()} | {
        "deviation": {name: round(pstdev(values), 2) for name, values in figures.items()},
        "runs": figures,
    }
