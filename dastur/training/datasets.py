"""Which corpora a training reads, and what it learns from each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from dastur.corpora.ezafe import with_ezafe
from dastur.corpora.files import Corpus, read_corpus, read_lines
from dastur.corpora.schemes import with_agreed_upos
from dastur.corpora.sentence import Sentence, SentenceViews
from dastur.corpora.tagsets import Tagset
from dastur.errors import DasturError
from dastur.models.taggers import layers_of
from dastur.text.spans import OUTSIDE
from dastur.training.augmentation import renamed
from dastur.training.recipe import CorpusEntry, Recipe
from dastur.training.spelt_ezafe import raw_documents, spelt_ezafe


@dataclass(frozen=True)
class TaskCorpus:
    """A corpus that has been read, and what to learn from it."""

    corpus: Corpus
    tasks: Sequence[str]
    share: float = 1


TrainAndDev = tuple[list[TaskCorpus], list[TaskCorpus]]


def named_corpora(recipe: Recipe, folder: str, tagset: Tagset) -> TrainAndDev:
    """The corpora that the recipe names, each with its own tasks."""
    train: list[TaskCorpus] = []

    def read(entry: CorpusEntry) -> TaskCorpus:
        corpus = _read(entry, folder, tagset, standard=train[0].corpus.sentences if train else [])
        for task in entry.tasks:
            if not _labels(corpus, task):
                raise DasturError(f"{corpus.name} has no labels for {task}.")
        return TaskCorpus(corpus, entry.tasks, entry.share)

    for entry in recipe.train:
        train.append(read(entry))
    return train, [*map(read, recipe.dev)]


def _read(entry: CorpusEntry, folder: str, tagset: Tagset, standard: Sequence[Sentence]) -> Corpus:
    url = f"{folder}/{entry.path}"
    if entry.raw:
        return Corpus(url, "dataset", None, SentenceViews(spelt_ezafe(raw_documents(url))))
    corpus = read_corpus(url, tagset)
    sentences = corpus.sentences
    if entry.vowelled:
        sentences = with_ezafe(sentences, read_lines(f"{folder}/{entry.vowelled}"))
    elif entry.ezafe_from_trees:
        sentences = with_ezafe(sentences)
    if entry.renamed:
        sentences = [*sentences, *renamed(sentences, entry.renamed)]
    if entry.upos_only:
        sentences = with_agreed_upos(sentences, standard)
    if entry.types:
        sentences = [_with_types(sentence, entry.types) for sentence in sentences]
    return replace(corpus, sentences=sentences)


def _with_types(sentence: Sentence, types: Collection[str]) -> Sentence:
    tags = [OUTSIDE if x and x[2:] not in types else x for x in sentence.labels("entity")]
    return replace(sentence, layers=sentence.layers | {"entity": tags})


def given_corpora(
    recipe: Recipe, train: Sequence[Corpus], dev: Sequence[Corpus], beside: Sequence[TaskCorpus]
) -> TrainAndDev:
    """Each of the recipe's tasks is learned from those of the corpora that label it."""
    if not train and not dev:
        return [], []
    corpora = [*train, *(each.corpus for each in beside)]
    # Bijankhan has no UPOS or features to go with its tags.
    is_ud = any(_labels(corpus, "tag") for corpus in corpora)
    wanted = ["pos" if task == "tag" and not is_ud else task for task in recipe.tasks]
    learned = [task for task in wanted if any(_labels(corpus, task) for corpus in corpora)]

    def with_tasks(corpus: Corpus) -> TaskCorpus:
        if labelled := [task for task in learned if _labels(corpus, task)]:
            return TaskCorpus(corpus, labelled)
        raise DasturError(f"{corpus.name} has no labels for {' or '.join(wanted)}.")

    return [*map(with_tasks, train)], [*map(with_tasks, dev)]


def _labels(corpus: Corpus, task: str) -> bool:
    return all(map(corpus.labels, layers_of(task)))
