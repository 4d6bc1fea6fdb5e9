"""Training a conditional random field with CRFsuite."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pycrfsuite

from dastur.models.folder import Component
from dastur.models.taggers.crf import CrfOptions, word_features
from dastur.training.examples import TrainingRun
from dastur.training.tagger_recipe import parse


def train(training: TrainingRun) -> Component:
    settings = parse(CrfOptions, training.recipe.model)
    penalties = {"c1": settings.l1, "c2": settings.l2, "max_iterations": settings.iterations}
    trainer = pycrfsuite.Trainer("lbfgs", penalties, verbose=False)
    ids: dict[Any, int] = {}
    for words, labels, *inputs in training.sentences(
        training.only_layer(), *training.recipe.inputs
    ):
        items = zip(word_features(words, inputs, settings), labels, strict=True)
        if known := [(features, label) for features, label in items if label is not None]:
            numbers = [str(ids.setdefault(label, len(ids))) for _, label in known]
            trainer.append([features for features, _ in known], numbers)
    with TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        model = np.frombuffer(Path(folder, "model").read_bytes(), np.uint8)
    return Component({"features": asdict(settings), "labels": [*ids]}, {"model": model})
