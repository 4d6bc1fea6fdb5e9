"""Training each kind of tagger."""

from pkgutil import resolve_name

from dastur.models.folder import Component
from dastur.training.examples import TrainingRun, is_auxiliary

# By name, so that a kind's libraries load only when it is used.
TRAINERS = {
    "neural": "dastur.training.neural.building:train_network",
    "mle": "dastur.training.taggers.mle:train",
    "crf": "dastur.training.taggers.crf:train",
    "hmm": "dastur.training.taggers.hmm:train",
}


def train_tagger(training: TrainingRun) -> Component:
    recipe = training.recipe
    learned = resolve_name(TRAINERS[recipe.kind])(training)
    kept = training.start.settings["tasks"] if training.start else []
    tasks = [task for task in dict.fromkeys([*kept, *training.tasks]) if not is_auxiliary(task)]
    common = {"kind": recipe.kind, "tasks": tasks, "inputs": recipe.inputs}
    return Component(common | learned.settings, learned.arrays)
