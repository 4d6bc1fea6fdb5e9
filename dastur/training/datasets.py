"""Which corpora a training reads, what it makes of each, and what it learns from each."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from dastur.corpora.ezafe import with_ezafe
from dastur.corpora.files import Corpus, read_corpus, read_lines
from dastur.corpora.formats.annotated import stored_words
from dastur.corpora.formats.columns import Tagset
from dastur.corpora.formats.unlabelled import typed_documents
from dastur.corpora.schemes import with_agreed_upos
from dastur.corpora.sentence import Sentence, SentenceViews, sentences_among
from dastur.errors import DasturError
from dastur.models.annotator import Annotator
from dastur.models.taggers import layers_of
from dastur.text.arrays import owners
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.spans import OUTSIDE
from dastur.text.words import Column, Words
from dastur.training.recipe import CorpusEntry, Recipe

# Raw text spells the ezafe of a plural, which ends in های with it and in ها without.
SPELT = {"های": True, "ها": False}
# The singular of سال‌ها پیش, "years ago", would be سالِ پیش, "last year".
AGO = frozenset(["پیش", "قبل", "بعد"])
DEMONSTRATIVES = frozenset(["آن", "این", "همان", "همین"])
# The other plurals stay as they are, unlabelled, so that sentences still read as prose.
HIDDEN_SHARE = 0.8
LONGEST_SENTENCE = 50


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
            if not _teaches(corpus, task):
                raise DasturError(f"{corpus.name} has no labels for {task}.")
        return TaskCorpus(corpus, entry.tasks, entry.share)

    for entry in recipe.train:
        train.append(read(entry))
    return train, [*map(read, recipe.dev)]


def _read(entry: CorpusEntry, folder: str, tagset: Tagset, standard: Sequence[Sentence]) -> Corpus:
    url = f"{folder}/{entry.path}"
    if entry.raw:
        words = _spelt_ezafe([*typed_documents(url, "train")])
        return Corpus(url, "dataset", None, SentenceViews(words))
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
    is_ud = any(_teaches(corpus, "tag") for corpus in corpora)
    wanted = ["pos" if task == "tag" and not is_ud else task for task in recipe.tasks]
    learned = [task for task in wanted if any(_teaches(corpus, task) for corpus in corpora)]

    def with_tasks(corpus: Corpus) -> TaskCorpus:
        if labelled := [task for task in learned if _teaches(corpus, task)]:
            return TaskCorpus(corpus, labelled)
        raise DasturError(f"{corpus.name} has no labels for {' or '.join(wanted)}.")

    return [*map(with_tasks, train)], [*map(with_tasks, dev)]


def _teaches(corpus: Corpus, task: str) -> bool:
    return all(map(corpus.has_labels, layers_of(task)))


def _spelt_ezafe(texts: list[str]) -> Words:
    """Sentences whose plurals are made singular, and labelled with the ezafe that they had."""
    rows = Annotator(None, device="cpu", layers=["morphology"], sentences="lines").annotate(texts)
    words = stored_words(rows, ["stem", "suffix", "clitic"])
    stems, suffixes, clitics = (words.layers[x] for x in ("stem", "suffix", "clitic"))
    is_ago = words.column.map(AGO.__contains__).to_numpy(bool)
    hidden = (
        suffixes.map(SPELT.__contains__).to_numpy(bool)
        & ~stems.map(DEMONSTRATIVES.__contains__).to_numpy(bool)
        & ~np.roll(clitics.to_numpy(bool) | is_ago, -1)
        & (np.random.default_rng(0).random(len(words)) < HIDDEN_SHARE)
    )
    ids = np.where(hidden, len(words.vocabulary) + stems.ids, words.ids)
    ezafe = np.where(hidden, suffixes.map(lambda x: SPELT.get(x, False)).to_numpy(int), 2)
    layers = {"ezafe": Column([False, True, None], ezafe)}
    words = Words([*words.vocabulary, *stems.labels], ids, words.offsets, layers)
    kept = np.zeros(len(words.offsets) - 1, bool)
    kept[owners(words.offsets)[hidden]] = True
    return sentences_among(words, kept & (np.diff(words.offsets) <= LONGEST_SENTENCE))


def renamed(sentences: Sequence[Sentence], copies: int) -> Iterator[Sentence]:
    """Each person's first name gives way to any other, so that every name is met in every place."""
    named = [(sentence, places) for sentence in sentences if (places := _first_names(sentence))]
    names = sorted({sentence.forms[place] for sentence, places in named for place in places})
    random = Random(0)
    for sentence, places in named * copies:
        forms = [random.choice(names) if i in places else x for i, x in enumerate(sentence.forms)]
        yield replace(sentence, forms=forms)


def _first_names(sentence: Sentence) -> list[int]:
    """A name after a title, as in آقای کریمی, is a surname."""
    labels = zip(*map(sentence.labels, ("entity", "deprel", "ezafe")), strict=True)
    return [
        place
        for place, (name, relation, ezafe) in enumerate(labels)
        if name == "B-PER" and relation != "flat" and not ezafe
    ]


def misspelt(words: Words, share: float, seed: int) -> Words:
    """Two slips that the text layer cannot always mend: a lost half-space, an unwritten ezafe."""
    if not share:
        return words
    spellings = [
        word.replace(lost, "") or word
        for lost in ("", HALF_SPACE, HAMZA_ABOVE)
        for word in words.vocabulary
    ]
    # Writers leave an ezafe unwritten far more often than they lose a half-space for good.
    slips = np.random.default_rng(seed).choice(
        3, len(words), p=[1 - share, 0.2 * share, 0.8 * share]
    )
    vocabulary, ids, _ = Column(spellings, words.ids + slips * len(words.vocabulary)).merged()
    return replace(words, vocabulary=vocabulary, ids=ids)
