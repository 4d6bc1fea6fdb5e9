"""From a recipe and its corpora to a model folder."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from dastur.corpora.corrections import past_stem
from dastur.corpora.files import Corpus
from dastur.corpora.formats.columns import Tagset
from dastur.errors import DasturError
from dastur.models.device import Place
from dastur.models.folder import MANIFEST, Component, Location, ModelFolder, write_model
from dastur.models.processors import ProcessorChain, model_processors, tagger_processor
from dastur.models.taggers import layers_of
from dastur.models.text_layer import lexicon_of, load_lemmatiser, load_normaliser, own_lemmas
from dastur.storage.urls import locate
from dastur.text.lexicon import standard_spelling
from dastur.text.morphology.lemmas import lemma_keys
from dastur.text.morphology.tags import Tag, with_clitics_spelt_out
from dastur.text.normaliser import Normaliser
from dastur.text.words import Column, Words
from dastur.training.datasets import TaskCorpus, given_corpora, misspelt, named_corpora
from dastur.training.recipe import Recipe
from dastur.training.run import Checkpoints, Examples, TrainingRun, is_auxiliary
from dastur.training.taggers import train_tagger

_UNTAGGED = Tag("X").label


@dataclass(frozen=True)
class Trainer:
    recipe: Recipe
    device: Place
    tagset: Tagset = "40"
    ezafe_from: Location = None
    """The model whose predictions are the input `ezafe`."""
    start: Location = None
    """The model to fine-tune."""

    def train(
        self, train: Sequence[Corpus], dev: Sequence[Corpus], out: str, data: str | None = None
    ) -> None:
        """Learn from these corpora, and from those that the recipe names in the folder `data`."""
        _check_free(out)
        recipe = self.recipe
        if data and not (recipe.train or recipe.text):
            raise DasturError(f"The recipe {recipe.name} names no corpora. Give --train.")
        named = named_corpora(recipe, data, self.tagset) if data else ([], [])
        given = given_corpora(recipe, train, dev, beside=named[0])
        corpora = [*named[0], *given[0]]
        with Checkpoints(out) as checkpoints:
            components = self._inherited()
            if data and recipe.text:
                from dastur.training.text.text_layer import train_text_layer

                components |= train_text_layer(recipe.text, data, self.device, checkpoints)
            components |= self._train(corpora, [*named[1], *given[1]], components, checkpoints)
            tagsets = [x.corpus.tagset for x in corpora if {"pos", "tag"} & set(x.tasks)]
            tagsets += [ModelFolder(self.start).tagset] if self.start else []
            unused = {"fine_tuning"} if data else {"fine_tuning", "text", "train", "dev"}
            followed = recipe.model_dump(exclude_defaults=True, exclude=unused)
            write_model(
                out, components, name=recipe.name, tagset=next(iter(tagsets), None), recipe=followed
            )

    def _inherited(self) -> dict[str, Component]:
        """What the model to start from holds, which stays unless it is trained again."""
        if not self.start:
            return {}
        folder = ModelFolder(self.start)
        names = {file.partition(".")[0] for file in folder.checksums}
        return {name: folder.read(name) for name in sorted(names)}

    def _train(
        self,
        train: Sequence[TaskCorpus],
        dev: Sequence[TaskCorpus],
        held: Mapping[str, Component],
        checkpoints: Checkpoints,
    ) -> dict[str, Component]:
        recipe, components = self.recipe, {}
        normaliser = (
            Normaliser(lexicon_of(held["lexicon"])) if "lexicon" in held else load_normaliser()
        )
        if self.ezafe_from:
            components["helper"] = _ezafe_tagger(self.ezafe_from)
        add_inputs = self._input_processors(normaliser, components.get("helper"))

        def examples(each: TaskCorpus) -> Examples:
            words = _normalised(each.corpus, normaliser)
            inputs = add_inputs(words).layers
            words = words.with_layers({layer: inputs[layer] for layer in recipe.inputs})
            return Examples(words, each.tasks, each.share)

        learned, checked = [*map(examples, train)], [*map(examples, dev)]
        if lemmatised := [each.words for each in learned if "lemma" in each.tasks]:
            components["lemmas"] = learn_lemmas(lemmatised, normaliser, self.start)
        if tagged := _for_tagger(learned):
            noisy = [
                replace(x, words=misspelt(x.words, recipe.misspelt, recipe.seed)) for x in tagged
            ]
            start = _network(held.get("tagger"), self.start, recipe) if self.start else None
            run = TrainingRun(recipe, noisy, _for_tagger(checked), self.device, start=start)
            components["tagger"] = train_tagger(checkpoints.attach(run))
            known = held["vocabulary"].settings["words"] if "vocabulary" in held else []
            components["vocabulary"] = Component(
                {"words": sorted({*known, *_tagged_words(train, learned)})}
            )
        return components

    def _input_processors(self, normaliser: Normaliser, helper: Component | None) -> ProcessorChain:
        """Inputs are predicted in training, as they will be in use. Gold ones are never shown."""
        learned = {layer for task in self.recipe.tasks for layer in layers_of(task)}
        if both := learned.intersection(self.recipe.inputs):
            raise DasturError(f"{min(both)} cannot be both an input and a task.")
        processors = model_processors(None, normaliser, self.device) if self.recipe.inputs else []
        helpers = [tagger_processor(helper.settings, lambda: helper, self.device)] if helper else []
        return ProcessorChain([*processors, *helpers], self.recipe.inputs)


def _normalised(corpus: Corpus, normaliser: Normaliser) -> Words:
    """A dataset's words are norms already."""
    if corpus.format == "dataset":
        return corpus.words
    clitics = Column.of(flag for sentence in corpus.sentences for flag in sentence.clitics)
    return corpus.words.respell(normaliser.normalise).with_layers({"clitic": clitics})


def _tagged_words(corpora: Sequence[TaskCorpus], examples: Sequence[Examples]) -> Iterator[str]:
    """What `evaluate` calls known: the words that people, not a teacher, labelled in our scheme."""
    for each, seen in zip(corpora, examples, strict=True):
        if each.corpus.format not in ("dataset", "iob") and not all(map(is_auxiliary, each.tasks)):
            yield from seen.words.vocabulary


def _network(tagger: Component | None, model: Location, recipe: Recipe) -> Component:
    if tagger is None or {tagger.settings["kind"], recipe.kind} != {"neural"}:
        raise DasturError("--start needs a neural model and a neural recipe.")
    if tagger.settings["inputs"] != recipe.inputs:
        raise DasturError(f"{model} reads other inputs than the recipe {recipe.name} does.")
    return tagger


def _for_tagger(corpora: Sequence[Examples]) -> list[Examples]:
    return [
        Examples(with_clitics_spelt_out(each.words), tasks, each.share)
        for each in corpora
        if (tasks := [task for task in each.tasks if task != "lemma"])
    ]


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


def learn_lemmas(
    corpora: Sequence[Words], normaliser: Normaliser, start: Location = None
) -> Component:
    """The lemmas that `start` has learned, and each of the corpora's that does better than it.

    Every other word keeps the lemma that it had, so a small corpus costs nothing.
    """
    lemmas: dict[str, Counter[str]] = defaultdict(Counter)
    right: Counter[str] = Counter()
    doubt: Counter[str] = Counter()
    for word, tag, lemma, predicted in _compared(corpora, normaliser, start):
        for key in lemma_keys(word, Tag.of(tag)):
            lemmas[key][lemma] += 1
            right[key] += lemma == predicted
            # Context decides whether a final ی is the article, so one use of it proves nothing.
            if word.endswith("ی") and word.startswith(lemma) and word.startswith(predicted):
                doubt[key] = 1
    commonest = {key: counts.most_common(1)[0] for key, counts in lemmas.items()}
    better = {key: lemma for key, (lemma, n) in commonest.items() if n > right[key] + doubt[key]}
    return Component({"seen": own_lemmas(start) | better})


def _compared(
    corpora: Sequence[Words], normaliser: Normaliser, start: Location
) -> Iterator[tuple[str, str, str, str]]:
    """Each labelled word with its tag, its lemma and the lemma that `start` gives it."""
    lemmatise = load_lemmatiser(start, normaliser)
    for words in corpora:
        tags = words.layers["tag"].map(lambda tag: tag if isinstance(tag, str) else _UNTAGGED)
        predicted = lemmatise(words.with_layers({"tag": tags}))["lemma"]
        columns = (words.column, tags, words.layers["lemma"], predicted)
        for word, tag, lemma, given in zip(*map(Column.to_list, columns), strict=True):
            if lemma:
                # A lemma that differs only in how it is typed is spelt as norms are.
                is_same = standard_spelling(normaliser.normalise(stem := past_stem(lemma))) == given
                yield word, tag, given if is_same else stem, given
