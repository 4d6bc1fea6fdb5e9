"""Training the text layer: its lexicon, its context model and its boundary classifier."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from dastur.corpora.files import read_corpus
from dastur.corpora.formats.unlabelled import raw_documents, read_verb_stems, read_word_list
from dastur.models.device import Place
from dastur.models.folder import Component
from dastur.models.text_layer import context_component, forms_component, lexicon_component
from dastur.text.arrays import Flags, Ints, code_points, previous
from dastur.text.letters import FINAL_MARKS, HALF_SPACE, attached
from dastur.text.lexicon import LONGEST_WORD, Lexicon
from dastur.text.normaliser import Normaliser, key_of
from dastur.text.segmentation.features import DECISIONS, FEATURES, Features
from dastur.text.segmentation.pairs import PairTable
from dastur.text.segmentation.scanning import Gap, Scan, scan
from dastur.text.spelling import is_persian, standardise
from dastur.text.words import Column, Words
from dastur.training.run import Checkpoints, Examples, TrainingRun
from dastur.training.taggers import train_tagger
from dastur.training.text.context import count_context
from dastur.training.text.lexicon import build_lexicon
from dastur.training.text.marking import END, JOIN, MARKERS, MAYBE_END, mistyped
from dastur.training.text.pairs import count_pairs, pair_tables
from dastur.training.text.recipe import TextRecipe
from dastur.training.text.sources import TextCorpus

# A text's features come from counts in the other folds, so they are no better than for unseen text.
FOLDS = 10

log = logging.getLogger(__name__)

_MARKER = re.compile(f"[{MARKERS}]")


def train_text_layer(
    recipe: TextRecipe, folder: str, device: Place, checkpoints: Checkpoints
) -> dict[str, Component]:
    log.info("Counting the lexicon and the context model.")
    corpora = [TextCorpus.read(entry, folder, "train") for entry in recipe.train]
    normaliser, components = count_words(recipe, folder, corpora)
    log.info("Training the boundary classifier.")
    train, dev, tables = _examples(recipe, folder, corpora, normaliser)
    classifier = recipe.splitter.model_copy(update={"inputs": list(FEATURES)})
    arrays = {
        f"{kind}.{name}": array
        for kind, table in tables.items()
        for name, array in table._asdict().items()
    }
    return components | {
        "pairs": Component({}, arrays),
        "splitter": train_tagger(checkpoints.attach(TrainingRun(classifier, train, dev, device))),
    }


def count_words(
    recipe: TextRecipe, folder: str, corpora: Sequence[TextCorpus]
) -> tuple[Normaliser, dict[str, Component]]:
    """The lexicon, the precomputed forms and the context model."""

    def read(paths: Sequence[str]) -> list[str]:
        return [text for path in paths for text in raw_documents(f"{folder}/{path}", "train")]

    careful = _sentences([text for corpus in corpora for text in corpus.texts()])
    labelled = [text for corpus in corpora if not corpus.entry.raw for text in corpus.texts()]
    written, spoken = (
        _sentences([*labelled, *read(recipe.formal)]),
        _sentences(read(recipe.informal)),
    )
    lexicon = build_lexicon(
        careful.respell(standardise),
        written.respell(standardise),
        spoken.respell(standardise),
        [each for path in recipe.treebanks for each in read_corpus(f"{folder}/{path}").sentences],
        read_word_list(f"{folder}/{recipe.word_list}"),
        [verb for path in recipe.verb_stems for verb in read_verb_stems(f"{folder}/{path}")],
    )
    forms = _commonest_forms([written, spoken, _sentences(read(recipe.vocabulary))], lexicon)
    table = Normaliser(lexicon).precomputed(forms[: recipe.precomputed_forms])
    normaliser = Normaliser(lexicon, table)
    return normaliser, {
        "lexicon": lexicon_component(lexicon),
        "forms": forms_component(table),
        "context": context_component(count_context([careful, spoken], normaliser)),
    }


def _sentences(texts: Sequence[str]) -> Words:
    """Tokens in sentences, which for counting may simply end at each final mark."""
    scanned = scan(texts, "lines")
    is_end = scanned.forms.column.map(FINAL_MARKS.__contains__).to_numpy(bool)
    starts = np.flatnonzero((scanned.gaps == Gap.SURE_BREAK) | previous(is_end) & ~is_end)
    return replace(scanned.forms, offsets=np.append(starts, len(is_end)))


def _commonest_forms(texts: Iterable[Words], lexicon: Lexicon) -> list[str]:
    """As they were typed, and as they are typed without half-spaces, and the plurals of nouns."""
    counts = Counter(dict.fromkeys(lexicon.costs, 1))
    for words in texts:
        for form, count in zip(words.vocabulary, np.bincount(words.ids).tolist(), strict=True):
            key = key_of(form)
            if len(key) <= LONGEST_WORD:
                counts[key] += count
                if HALF_SPACE in key and is_persian(key):
                    counts[key.replace(HALF_SPACE, "")] += count // 2
    for stem, classes in lexicon.costs.items():
        for plural in ("ها", "های") if "NOUN" in classes else ():
            counts[attached(stem, plural)] += min(lexicon.frequency(stem) // 8, 2)
    return [form for form, _ in counts.most_common()]


def _examples(
    recipe: TextRecipe, folder: str, corpora: Sequence[TextCorpus], normaliser: Normaliser
) -> tuple[list[Examples], list[Examples], dict[str, PairTable]]:
    """The examples for training and for dev, and the tables of pairs that count all the text."""
    random = Random(recipe.splitter.seed)
    folds = [[corpus.fold(number, FOLDS) for corpus in corpora] for number in range(FOLDS)]
    # The word list's compounds are attested, as those that text has twice are.
    word_list = [*read_word_list(f"{folder}/{recipe.word_list}")] * 2
    listed = count_pairs(word_list, "edited_pair", normaliser)
    counts = [[count_pairs(x.texts(), x.pair_table, normaliser) for x in fold] for fold in folds]

    def tables_without(left_out: int | None) -> dict[str, PairTable]:
        kept = (fold for number, fold in enumerate(counts) if number != left_out)
        return pair_tables([listed, *(each for fold in kept for each in fold)])

    train = []
    for number, fold in enumerate(folds):
        tables = tables_without(number)
        train += [examples_of(corpus, normaliser, tables, random) for corpus in fold]
    tables = tables_without(None)
    dev_corpora = (TextCorpus.read(entry, folder, "dev") for entry in recipe.dev)
    dev = [examples_of(corpus, normaliser, tables, random) for corpus in dev_corpora]
    return [each for each in train if len(each.words)], dev, tables


def examples_of(
    corpus: TextCorpus,
    normaliser: Normaliser,
    tables: Mapping[str, PairTable],
    random: Random,
) -> Examples:
    entry, tasks = corpus.entry, corpus.entry.tasks or DECISIONS
    marked = [mistyped(x, random) for _ in range(entry.copies) for x in corpus.marked(random)]
    scanned = scan([_MARKER.sub("", text) for text in marked], "unwrap")
    features = Features(scanned, normaliser.analyses(scanned.forms.vocabulary), tables)
    labels, known = _labels("\n".join(marked), scanned), features.candidates()
    known["end"] &= ~labels["maybe_end"]
    decisions = {task.partition("@")[0] for task in tasks}
    chosen = np.flatnonzero(np.logical_or.reduce([known[name] for name in decisions]))
    layers = {
        name: Column([False, True, None], np.where(known[name], labels[name], 2)[chosen])
        for name in decisions
    }
    return Examples(features.inputs(chosen).with_layers(layers), tasks, entry.share)


def _labels(marked: str, scanned: Scan) -> dict[str, Flags]:
    points = code_points(marked)
    markers = np.flatnonzero(np.isin(points, code_points(MARKERS)))
    places = markers - np.arange(len(markers))

    def between(marker: str, starts: Ints, ends: Ints) -> Flags:
        found = places[points[markers] == ord(marker)]
        return np.searchsorted(found, ends, "right") > np.searchsorted(found, starts)

    starts, ends = scanned.starts, scanned.ends
    return {
        "join": between(JOIN, starts, starts),
        "end": between(END, ends, ends),
        "maybe_end": between(MAYBE_END, ends, ends),
    }
