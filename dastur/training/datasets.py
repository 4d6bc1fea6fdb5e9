"""Which corpora a training reads, and what it learns from each."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dastur.corpora.ezafe import with_ezafe
from dastur.corpora.files import Corpus, read_corpus, read_lines
from dastur.corpora.schemes import with_agreed_upos
from dastur.corpora.tagsets import Tagset
from dastur.errors import DasturError
from dastur.models.taggers import layers_of
from dastur.training.recipe import CorpusEntry, Recipe

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TaskCorpus:
    """A corpus that has been read, and what to learn from it."""

    corpus: Corpus
    tasks: Sequence[str]
    share: float = 1


Datasets = tuple[list[TaskCorpus], list[TaskCorpus]]
"""Those to learn from, and those to choose the best epoch on."""


def named_datasets(recipe: Recipe, folder: str, tagset: Tagset) -> Datasets:
    """The corpora that the recipe names, each with its own tasks."""
    train: list[TaskCorpus] = []

    def read(entry: CorpusEntry) -> TaskCorpus:
        corpus = read_corpus(f"{folder}/{entry.path}", tagset)
        sentences = corpus.sentences
        if entry.vowelled:
            sentences = with_ezafe(sentences, read_lines(f"{folder}/{entry.vowelled}"))
        if entry.upos_only:
            sentences = with_agreed_upos(sentences, train[0].corpus.sentences if train else [])
        corpus = replace(corpus, sentences=sentences)
        for task in entry.tasks:
            if not _labels(corpus, task):
                raise DasturError(f"{corpus.name} has no labels for {task}.")
        return TaskCorpus(corpus, entry.tasks, entry.share)

    for entry in recipe.train:
        train.append(read(entry))
    return train, [*map(read, recipe.dev)]


def given_datasets(
    recipe: Recipe, train: Sequence[Corpus], dev: Sequence[Corpus], beside: Sequence[TaskCorpus]
) -> Datasets:
    """Each of the recipe's tasks is learned from those of the corpora that label it."""
    if not train and not dev:
        return [], []
    corpora = [*train, *(lesson.corpus for lesson in beside)]
    # Bijankhan has no UPOS or features to go with its tags.
    is_ud = any(_labels(corpus, "tag") for corpus in corpora)
    wanted = ["pos" if task == "tag" and not is_ud else task for task in recipe.tasks]
    tasks = [task for task in wanted if any(_labels(corpus, task) for corpus in corpora)]

    def lesson(corpus: Corpus) -> TaskCorpus:
        if labelled := [task for task in tasks if _labels(corpus, task)]:
            return TaskCorpus(corpus, labelled)
        raise DasturError(f"{corpus.name} has no labels for {' or '.join(wanted)}.")

    lessons = [*map(lesson, train)], [*map(lesson, dev)]
    for task in wanted:
        if task not in tasks:
            log.info("No corpus labels %s, so the bundled model will supply it.", task)
    return lessons


def _labels(corpus: Corpus, task: str) -> bool:
    return all(map(corpus.labels, layers_of(task)))
