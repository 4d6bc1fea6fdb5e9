"""From a recipe and its corpora to a model folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dastur.corpora.files import Corpus
from dastur.corpora.sentence import words_of
from dastur.corpora.tagsets import Tagset
from dastur.errors import DasturError
from dastur.models.chain import ProcessorChain
from dastur.models.device import Place
from dastur.models.folder import MANIFEST, Component, Location, ModelFolder, write_model
from dastur.models.processors import model_processors
from dastur.models.taggers import layers_of
from dastur.models.tagging import tagger_processor
from dastur.models.text_layer import load_normaliser
from dastur.storage.urls import locate
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.lexicon import Lexicon
from dastur.text.normaliser import Normaliser
from dastur.text.words import Column
from dastur.training.checkpoints import Checkpoints
from dastur.training.datasets import TaskCorpus, given_datasets, named_datasets
from dastur.training.examples import Examples, TrainingRun, is_auxiliary
from dastur.training.lemmas import learn_lemmas
from dastur.training.recipe import Recipe
from dastur.training.taggers import train_tagger


@dataclass(frozen=True)
class Trainer:
    recipe: Recipe
    device: Place
    tagset: Tagset = "40"
    ezafe_from: Location = None
    """The model whose predictions are the input `ezafe`."""
    start: Location = None
    """The model whose network is trained further."""

    def train(
        self, train: Sequence[Corpus], dev: Sequence[Corpus], out: str, data: str | None = None
    ) -> None:
        """Learn from these corpora, and from those that the recipe names in the folder `data`."""
        _check_free(out)
        recipe = self.recipe
        if data and not (recipe.train or recipe.text):
            raise DasturError(f"The recipe {recipe.name} names no corpora. Give --train.")
        named = named_datasets(recipe, data, self.tagset) if data else ([], [])
        given = given_datasets(recipe, train, dev, beside=named[0])
        with Checkpoints(out) as checkpoints:
            text_layer = {}
            if data and recipe.text:
                from dastur.training.text.splitter import learn_text_layer

                text_layer = learn_text_layer(recipe.text, data, self.device, checkpoints)
            lessons = [*named[0], *given[0]]
            components = self._learn(lessons, [*named[1], *given[1]], text_layer, checkpoints)
            tagsets = (x.corpus.tagset for x in lessons if {"pos", "tag"} & set(x.tasks))
            unused = set() if data else {"text", "train", "dev"}
            followed = recipe.model_dump(exclude_defaults=True, exclude=unused)
            write_model(
                out, components, name=recipe.name, tagset=next(tagsets, None), recipe=followed
            )

    def _learn(
        self,
        train: Sequence[TaskCorpus],
        dev: Sequence[TaskCorpus],
        text_layer: dict[str, Component],
        checkpoints: Checkpoints,
    ) -> dict[str, Component]:
        components = dict(text_layer)
        if text_layer:
            normaliser = Normaliser(Lexicon.from_json(text_layer["lexicon"].settings))
        else:
            normaliser = load_normaliser()
        if self.ezafe_from:
            components["helper"] = _ezafe_tagger(self.ezafe_from)
        add_inputs = self._input_plan(normaliser, components.get("helper"))

        def examples(lesson: TaskCorpus) -> Examples:
            words = words_of(lesson.corpus.sentences).respell(normaliser.normalise)
            inputs = add_inputs(words).layers
            words = words.with_layers({layer: inputs[layer] for layer in self.recipe.inputs})
            return Examples(words, lesson.tasks, lesson.share)

        learned, checked = [*map(examples, train)], [*map(examples, dev)]
        if lemmatised := [each.words for each in learned if "lemma" in each.tasks]:
            components["lemmas"] = learn_lemmas(lemmatised, normaliser)
        if noisy := [_misspelt(each, self.recipe) for each in _for_tagger(learned)]:
            start = _network(self.start, self.recipe) if self.start else None
            training = TrainingRun(
                self.recipe, noisy, _for_tagger(checked), self.device, start=start
            )
            components["tagger"] = train_tagger(checkpoints.attach(training))
        if own := [each for each in learned if not all(map(is_auxiliary, each.tasks))]:
            vocabulary = sorted({word for each in own for word in each.words.vocabulary})
            components["vocabulary"] = Component({"words": vocabulary})
        return components

    def _input_plan(self, normaliser: Normaliser, helper: Component | None) -> ProcessorChain:
        """Inputs are predicted in training, as they will be in use. Gold ones are never shown."""
        if both := {x for task in self.recipe.tasks for x in layers_of(task)} & {
            *self.recipe.inputs
        }:
            raise DasturError(f"{min(both)} cannot be both an input and a task.")
        steps = model_processors(None, normaliser, self.device) if self.recipe.inputs else []
        helpers = [tagger_processor(helper.settings, lambda: helper, self.device)] if helper else []
        return ProcessorChain([*steps, *helpers], self.recipe.inputs)


def _misspelt(examples: Examples, recipe: Recipe) -> Examples:
    """Two slips that the text layer cannot always mend."""
    if not recipe.misspelt:
        return examples
    words = examples.words
    spellings = [
        word.replace(lost, "") or word
        for lost in ("", HALF_SPACE, HAMZA_ABOVE)
        for word in words.vocabulary
    ]
    # Writers leave an ezafe unwritten far more often than they lose a half-space for good.
    chances = [1 - recipe.misspelt, 0.2 * recipe.misspelt, 0.8 * recipe.misspelt]
    slips = np.random.default_rng(recipe.seed).choice(3, len(words), p=chances)
    vocabulary, ids, _ = Column(spellings, words.ids + slips * len(words.vocabulary)).merged()
    return replace(examples, words=replace(words, vocabulary=vocabulary, ids=ids))


def _network(model: Location, recipe: Recipe) -> Component:
    folder = ModelFolder(model)
    tagger = folder.read("tagger") if "tagger" in folder else None
    if tagger is None or {tagger.settings["kind"], recipe.kind} != {"neural"}:
        raise DasturError("--start needs a neural model and a neural recipe.")
    if tagger.settings["inputs"] != recipe.inputs:
        raise DasturError(f"{model} reads other inputs than the recipe {recipe.name} does.")
    return tagger


def _for_tagger(corpora: Sequence[Examples]) -> list[Examples]:
    kept = (replace(each, tasks=[t for t in each.tasks if t != "lemma"]) for each in corpora)
    return [each for each in kept if each.tasks]


def _ezafe_tagger(model: Location) -> Component:
    folder = ModelFolder(model)
    tagger = folder.read("tagger") if "tagger" in folder else None
    if tagger is None or "ezafe" not in tagger.settings["tasks"]:
        raise DasturError(f"{model} does not predict ezafe.")
    return Component(tagger.settings | {"gives": ["ezafe"]}, tagger.arrays)


def _check_free(out: str) -> None:
    """A model may replace a model, but nothing else."""
    filesystem, root = locate(out)
    if filesystem.isfile(root):
        raise DasturError(f"{out} is a file. A model needs a folder.")
    if filesystem.exists(f"{root}/{MANIFEST}"):
        ModelFolder(out)
    elif filesystem.glob(f"{root}/*.json") or filesystem.glob(f"{root}/*.safetensors"):
        raise DasturError(f"{out} holds files that a model could overwrite. Choose another folder.")
