"""Learning the text layer: its lexicon, its tables of pairs and its splitter."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Self

import numpy as np

from dastur.corpora.clean_text import Part, clean_documents
from dastur.corpora.files import read_corpus
from dastur.corpora.sentence import Sentence
from dastur.corpora.word_lists import read_verb_stems, read_word_list
from dastur.models.device import Place
from dastur.models.folder import Component
from dastur.text.arrays import Flags, Ints, code_points
from dastur.text.letters import HALF_SPACE
from dastur.text.lexicon import Lexicon
from dastur.text.morphology.affixes import CLITICS
from dastur.text.normaliser import Normaliser
from dastur.text.segmentation.features import FEATURES, PAIRS, Features, PairTable
from dastur.text.segmentation.scanning import Gap, Scan, scan
from dastur.text.segmentation.splitter import DECISIONS
from dastur.text.spelling import standardise
from dastur.text.words import Column
from dastur.training.checkpoints import Checkpoints
from dastur.training.examples import Examples, TrainingRun
from dastur.training.recipe import TextRecipe, TextSource
from dastur.training.taggers import train_tagger
from dastur.training.text import augmentation
from dastur.training.text.lexicon import learn_lexicon

# A text's clues come from counts in the other folds, so they are no better than for unseen text.
FOLDS = 5

_MARKER = re.compile(f"[{augmentation.MARKERS}]")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    entry: TextSource
    documents: Sequence[Sequence[str]]
    """The lines of raw text, or for a labelled corpus each sentence alone."""
    sentences: Sequence[Sentence] = ()

    @classmethod
    def read(cls, entry: TextSource, folder: str, part: Part) -> Self:
        url = f"{folder}/{entry.path}"
        if entry.raw:
            return cls(entry, [*clean_documents(url, part)])
        sentences = read_corpus(url).sentences
        return cls(entry, [[sentence.text] for sentence in sentences], sentences)

    def fold(self, number: int) -> Self:
        size = len(self.documents)
        kept = slice(size * number // FOLDS, size * (number + 1) // FOLDS)
        return replace(self, documents=self.documents[kept], sentences=self.sentences[kept])

    def texts(self) -> list[str]:
        return [*map("\n".join, self.documents)]

    def marked(self, random: Random) -> Iterable[list[str]]:
        if self.sentences:
            return augmentation.treebank_documents(self.sentences, random)
        return ([*map(augmentation.marked_line, lines)] for lines in self.documents)


def learn_text_layer(
    recipe: TextRecipe, folder: str, device: Place, checkpoints: Checkpoints
) -> dict[str, Component]:
    log.info("Learning the lexicon and the splitter.")
    sources = [Source.read(entry, folder, "train") for entry in recipe.train]
    lexicon = _learn_lexicon(recipe, folder, sources)
    clues, random = Features(Normaliser(lexicon)), Random(recipe.splitter.seed)
    folds = [[source.fold(number) for source in sources] for number in range(FOLDS)]
    listed = _pairs([*read_word_list(f"{folder}/{recipe.word_list}")], [], clues)
    pairs = [_pairs(_texts(fold, raw=False), _texts(fold, raw=True), clues) for fold in folds]
    all_pairs = _pair_tables([listed, *pairs])

    train = []
    for number, fold in enumerate(folds):
        tables = _pair_tables([listed, *pairs[:number], *pairs[number + 1 :]])
        train += [_examples(source, clues, tables, random) for source in fold]
    dev = [_examples(Source.read(x, folder, "dev"), clues, all_pairs, random) for x in recipe.dev]
    splitter = recipe.splitter.model_copy(update={"inputs": list(FEATURES)})
    arrays = {
        f"{kind}.{name}": array
        for kind, table in zip(PAIRS, all_pairs, strict=True)
        for name, array in table._asdict().items()
    }
    return {
        "lexicon": Component(lexicon.to_json()),
        "pairs": Component({}, arrays),
        "splitter": train_tagger(checkpoints.attach(TrainingRun(splitter, train, dev, device))),
    }


def _learn_lexicon(recipe: TextRecipe, folder: str, sources: Sequence[Source]) -> Lexicon:
    texts = [text for source in sources for text in source.texts()]
    words = scan(texts, "lines").forms.respell(standardise)
    counts = Counter(dict(zip(words.vocabulary, np.bincount(words.ids).tolist(), strict=True)))
    return learn_lexicon(
        counts,
        [each for path in recipe.treebanks for each in read_corpus(f"{folder}/{path}").sentences],
        read_word_list(f"{folder}/{recipe.word_list}"),
        [verb for path in recipe.verb_stems for verb in read_verb_stems(f"{folder}/{path}")],
    )


def _texts(sources: Sequence[Source], *, raw: bool) -> list[str]:
    return [text for source in sources if source.entry.raw == raw for text in source.texts()]


def _pairs(edited: list[str], web: list[str], clues: Features) -> list[tuple[Ints, Ints]]:
    """For each table, the pairs with a half-space between and those with a space."""
    texts = edited + web
    scanned = scan([text.replace(HALF_SPACE, " ") for text in texts], "lines")
    words, stems = clues.pair_keys(scanned.forms)
    joined = code_points("\n".join(texts))[scanned.starts - 1] == ord(HALF_SPACE)
    spaced = (scanned.gaps == Gap.SPACE) & ~joined
    is_edited = scanned.starts < sum(len(text) + 1 for text in edited)
    return [
        (keys[joined & (keys > 0)], keys[spaced & (keys > 0)])
        for keys in (words * is_edited, words * ~is_edited, stems)
    ]


def _pair_tables(folds: Sequence[list[tuple[Ints, Ints]]]) -> list[PairTable]:
    kinds = zip(*folds, strict=True)
    return [PairTable.of(*map(np.concatenate, zip(*kind, strict=True))) for kind in kinds]


def _examples(
    source: Source, clues: Features, tables: Sequence[PairTable], random: Random
) -> Examples:
    entry = source.entry
    copies = (lines for _ in range(entry.copies) for lines in source.marked(random))
    marked = [augmentation.typed_badly(lines, random) for lines in copies]
    scanned = scan([_MARKER.sub("", text) for text in marked], "unwrap")
    tokens, _ = clues.gather(scanned, tables)
    answers = _answers("\n".join(marked), scanned)
    return Examples(tokens.with_layers(answers), entry.tasks or DECISIONS, entry.share)


def _answers(marked: str, scanned: Scan) -> dict[str, Column]:
    points = code_points(marked)
    markers = np.flatnonzero(np.isin(points, code_points(augmentation.MARKERS)))
    places = markers - np.arange(len(markers))

    def at(marker: str, edges: Ints) -> Flags:
        return np.isin(edges, places[points[markers] == ord(marker)])

    ends = np.select(
        [at(augmentation.END, scanned.ends), at(augmentation.MAYBE_END, scanned.ends)], [1, 2]
    )
    clitics = np.zeros(len(ends), np.int64)
    for place in places[points[markers] == ord(augmentation.CLITIC)].tolist():
        token = np.searchsorted(scanned.ends, place, "right")
        if (clitic := scanned.text[place : scanned.ends[token]]) in CLITICS:
            clitics[token] = 1 + CLITICS.index(clitic)
    return {
        "join": Column([False, True], at(augmentation.JOIN, scanned.starts).astype(np.int64)),
        "clitic": Column(["", *CLITICS], clitics),
        "end": Column([False, True, None], ends),
    }
