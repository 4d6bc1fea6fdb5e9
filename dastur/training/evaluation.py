"""Scoring a model or a recipe on a labelled corpus, through the same annotator that users run."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from statistics import fmean, pstdev
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from dastur.corpora.conll18 import official_scores
from dastur.corpora.files import Corpus, read_lines
from dastur.corpora.formats.conllu_writer import conllu_of
from dastur.corpora.scores import Scores, accuracy, flag_scores, percent, span_scores, tag_scores
from dastur.corpora.sentence import Sentence, words_of
from dastur.errors import DasturError
from dastur.models.annotator import Annotator
from dastur.models.folder import Location, ModelFolder, is_bundled
from dastur.options import LAYER_COLUMNS, LAYERS, Device
from dastur.text.letters import HALF_SPACE
from dastur.text.morphology.tags import Tag
from dastur.text.spans import OUTSIDE, span_types
from dastur.text.syntax.lexemes import parts_in_tree
from dastur.text.syntax.roles import NO_ROLE, read_roles
from dastur.text.syntax.trees import Trees
from dastur.text.words import Column
from dastur.training.trainer import Trainer

SENTENCES_A_DOCUMENT = 10
# Oroumchian et al. 2006 test on a random share of the sentences each time.
TEST_SHARE = 0.15

# What is scored for each task that a model has learned, and the column that holds it.
SCORED = {
    "tag": {"upos": "upos", "pos": "xpos"},
    "tree": {"role": "role", "phrase_role": "phrase_role"},
    "pos": {"pos": "xpos"},
    "ezafe": {"ezafe": "ezafe"},
    "entities": {"entities": "entity"},
    "lemma": {"lemma": "lemma"},
    "role": {"role": "role"},
    "phrase_role": {"phrase_role": "phrase_role"},
}

# What any reader of Persian would call wrong. A word that is cut otherwise is a wrong `word`.
PLAIN = ("word", "upos", "ezafe", "role", "vocative", "verb_part", "entity")
FINE = ("tag", "head", "deprel")


def evaluate(
    corpus: Corpus, model: Location = None, device: Device = "auto", *, raw_text: bool = True
) -> dict[str, Scores]:
    """Scores by task, on the corpus's own words. A parser also gets `conll18`, from raw text."""
    if corpus.format == "inline":
        annotator = Annotator(model, device=device, layers=LAYERS, sentences="lines")
        return {"sentences": sentence_scores(corpus.sentences, annotator)}
    folder = ModelFolder(model)
    tagger = folder.settings("tagger") if "tagger" in folder else {}
    tasks = [*tagger.get("tasks", ()), *["lemma"] * ("lemmas" in folder or is_bundled(model))]
    columns = {
        name: column
        for task in tasks
        for name, column in SCORED.get(task, {}).items()
        if corpus.has_labels(column) and (name != "pos" or folder.tagset == corpus.tagset)
    }
    parses = "tree" in tasks and corpus.has_labels("head")
    if not columns:
        raise DasturError(f"{corpus.name} labels nothing that the model {folder.name} has learned.")
    layers = [x for x in LAYERS if parses or set(LAYER_COLUMNS[x]) & set(columns.values())]
    annotator = Annotator(model, device=device, layers=layers, sentences="lines")
    known = set(folder.settings("vocabulary")["words"] if "vocabulary" in folder else ())
    # Only the types of name that the model has learned are scored, where it says which.
    types = (
        span_types(tagger.get("labels", {})["entities"][1])
        if "entities" in columns and tagger["kind"] == "neural"
        else None
    )
    scores = _on_gold_words(corpus, annotator, columns, known, types, parses)
    if parses and raw_text and corpus.format == "conllu":
        return {"conll18": from_raw_text(corpus, annotator)} | scores
    return scores


def from_raw_text(
    corpus: Corpus,
    annotator: Annotator,
    respell: Callable[[str], str] = str,
    *,
    corrected: bool = True,
) -> Scores:
    """`respell` changes how the text is typed, letter for letter."""
    texts = [respell(sentence.text) for sentence in corpus.sentences]
    starts = range(0, len(texts), SENTENCES_A_DOCUMENT)
    table = annotator.annotate(" ".join(texts[i : i + SENTENCES_A_DOCUMENT]) for i in starts)
    rows = (line.split("\t") for line in read_lines(corpus.url))
    gold = ("\t".join([*row[:1], *map(respell, row[1:2]), *row[2:]]) for row in rows)
    return official_scores(gold, conllu_of(table).split("\n"), corrected=corrected)


def _on_gold_words(
    corpus: Corpus,
    annotator: Annotator,
    columns: dict[str, str],
    known: Collection[str],
    types: Collection[str] | None,
    parses: bool,
) -> dict[str, Scores]:
    words = pc.list_flatten(annotator.annotate_words(s.forms for s in corpus.sentences)["words"])

    def gold(layer: str) -> list:
        return corpus.words.layers[layer].to_list()

    def predicted(column: str) -> list:
        return [NO_ROLE if x is None else x for x in pc.struct_field(words, column).to_pylist()]

    def score(column: str) -> Scores:
        wanted, given = gold(column), predicted(column)
        if column == "ezafe":
            return flag_scores(wanted, given)
        if column == "entity":
            return span_scores(wanted, given, types or span_types(wanted))
        if column == "lemma":
            return {"accuracy": accuracy(wanted, given)}
        return tag_scores(wanted, given, predicted("norm"), known)

    scores = {name: score(column) for name, column in columns.items()}
    if parses:
        arcs = ([*zip(side("head"), side("deprel"), strict=True)] for side in (gold, predicted))
        scores["tree"] = {"uas": accuracy(gold("head"), predicted("head")), "las": accuracy(*arcs)}
    return scores


def cross_validate(
    trainer: Trainer, corpus: Corpus, *, splits: int = 0, folds: int = 0
) -> dict[str, Scores]:
    """The mean of each score, with its standard deviation and each run's own scores.

    Splits are random. Folds are runs of sentences, so that a document is seldom on both sides.
    """
    size, random = len(corpus.sentences), np.random.default_rng(trainer.recipe.seed)
    if folds:
        tests = np.array_split(np.arange(size), folds)
    else:
        tests = [random.permutation(size)[: round(size * TEST_SHARE)] for _ in range(splits)]
    runs = [_train_and_test(trainer, corpus, set(test.tolist())) for test in tests]
    return {task: _summary([run[task] for run in runs]) for task in runs[0]}


def _train_and_test(trainer: Trainer, corpus: Corpus, test: set[int]) -> dict[str, Scores]:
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


class Difference(NamedTuple):
    sentence: int
    word: str
    layer: str
    wanted: object
    given: object


def sentence_scores(sentences: Sequence[Sentence], annotator: Annotator) -> Scores:
    """The share of the sentences with a plain error, with any difference, and with each kind.

    They are scored from their raw text, as a reader would: each is right, or it is not.
    """
    found = {(x.layer, x.sentence) for x in differences(sentences, annotator)}
    counts = Counter(layer for layer, _ in found)
    return {
        "plain_error": percent(len({i for layer, i in found if layer in PLAIN}), len(sentences)),
        "any_difference": percent(len({i for _, i in found}), len(sentences)),
        **{layer: percent(counts[layer], len(sentences)) for layer in (*PLAIN, *FINE)},
    }


def differences(sentences: Sequence[Sentence], annotator: Annotator) -> Iterator[Difference]:
    """Of punctuation, only the tag counts."""
    documents = annotator.pipe([x.text or " ".join(x.forms) for x in sentences])
    for number, (wanted, document) in enumerate(zip(_gold(sentences), documents, strict=True)):
        words, forms = document.words, sentences[number].forms
        pairs = _aligned(forms, [word.norm for word in words])
        for place, labels in enumerate(wanted):
            if place not in pairs:
                yield Difference(number, forms[place], "word", forms[place], None)
                continue
            word = words[pairs[place]]
            labels["head"] = labels["head"] and pairs.get(labels["head"] - 1, -2) + 1
            given = {
                "upos": word.upos,
                "ezafe": word.ezafe,
                "role": word.role or NO_ROLE,
                "vocative": word.phrase_role == "vocative",
                "verb_part": word.lexeme is None,
                "entity": word.entity or OUTSIDE,
                "tag": Tag(word.upos or "_", word.xpos or "_", word.feats or "_").label,
                "head": word.head and pairs[place] + 1 - (word.id or 0) + word.head,
                "deprel": word.deprel,
            }
            for layer in ("upos",) if labels["upos"] == "PUNCT" else given:
                if labels[layer] not in (None, given[layer]):
                    yield Difference(number, forms[place], layer, labels[layer], given[layer])


def _aligned(wanted: Sequence[str], given: Sequence[str]) -> dict[int, int]:
    """The given word for each wanted one. One that is only spelt otherwise is still the word."""
    ours, theirs = ([word.replace(HALF_SPACE, "") for word in side] for side in (wanted, given))
    blocks = SequenceMatcher(a=ours, b=theirs, autojunk=False).get_opcodes()
    return {
        start + step: other + step
        for _, start, end, other, other_end in blocks
        if end - start == other_end - other
        for step in range(end - start)
    }


def _gold(sentences: Sequence[Sentence]) -> Iterator[list[dict]]:
    """Roles and compounds are read off the labelled tree alone, so our list is scored too."""
    words = words_of(sentences)
    tree = words.with_layers({"head": words.layers["head"].map(lambda head: head or 0)})
    trees = Trees(tree)
    is_part = np.zeros(len(words), bool)
    is_part[parts_in_tree(trees)[0]] = True
    is_part &= ~words.layers["role"].map(lambda role: role == "predicate").to_numpy(bool)
    parts = Column([False, True], is_part.view(np.int8))
    roles = read_roles(tree.with_layers({"verb_part": parts, "lemma": parts.map(lambda _: None)}))
    # The tree does not say whether an adjective and شدن are one lexeme.
    is_open = trees.with_child(trees.light_verbs()) & ~trees.tagged("NOUN")
    derived = {
        "role": roles["role"],
        "vocative": roles["phrase_role"].map("vocative".__eq__),
        "verb_part": Column([False, True, None], np.where(is_open, 2, is_part)),
    }
    columns = {name: [*words.by_sentence(x)] for name, x in {**words.layers, **derived}.items()}
    for number, sentence in enumerate(sentences):
        unknown = () if None not in sentence.labels("head") else derived
        yield [
            {name: None if name in unknown else x[number][i] for name, x in columns.items()}
            for i in range(len(sentence.forms))
        ]
