"""Counting the context model: which neighbours each shape of reading has in real text.

Most words have one likely reading, and so label themselves. Speech writes as one word what formal
text writes as two, so formal text, made colloquial, shows where the spoken shapes stand.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from dastur.text.arrays import Flags, Floats, Ints, following, previous
from dastur.text.morphology.choice import EDGE, STEP, ContextModel, Rivals, speech_odds
from dastur.text.normaliser import Normaliser
from dastur.text.words import Column, Words

# The words that speech makes a suffix of the word before, with the slot that each then fills.
AS_SUFFIXES = {"است": "copula", "را": "object", "هم": "too"}
PRONOUNS = ("او", "آن", "من", "تو", "ما", "شما", "آن‌ها", "هم")
POINTING = ("این", "آن", "همان")
# A reading labels its word if it is this probable out of context.
SELF_LABELLING = 0.87
# This many uses are added to each count, and to what was expected.
SMOOTHING = 2
MOST_BITS = 8

Uses = tuple[Column, Ints, Ints, Floats]
"""Shapes, with the first and the last token of each and its weight."""


def count_context(texts: Sequence[Words], normaliser: Normaliser) -> ContextModel:
    """The texts are of forms, in sentences."""
    labelled = [_labelled(words, normaliser) for words in texts]
    shapes = Counter(x for _, examples in labelled for each in examples for x in each[0].labels)
    cues = {EDGE, *(cue for column, _ in labelled for cue in column.labels)}
    size = (2, len(shapes) + 1, len(cues) + 1)
    model = ContextModel(sorted(shapes), sorted(cues), np.zeros(size, np.int8))
    counts = np.zeros(size, np.float32)
    for words, (column, examples) in zip(texts, labelled, strict=True):
        neighbours = model.neighbours(column, words.offsets)
        for labels, firsts, lasts, weights in examples:
            ids = model.shape_ids(labels.labels)[labels.ids]
            for side, tokens in enumerate((firsts, lasts)):
                cells = ids * size[2] + neighbours[side, tokens]
                counts[side] += np.bincount(cells, weights, counts[side].size).reshape(size[1:])
    for side in (0, 1):
        model.scores[side, :-1, :-1] = np.round(
            _evidence(counts[side, :-1, :-1], model, side) / STEP
        )
    return model


def _labelled(words: Words, normaliser: Normaliser) -> tuple[Column, list[Uses]]:
    analyses = normaliser.analyses(words.vocabulary)
    cues = Column(analyses["cue"].tolist(), words.ids).merged()
    rivals = Rivals(analyses, words.ids, np.ones(analyses.offsets[-1], bool))
    weights = rivals.probabilities(speech_odds(analyses["speech"][words.ids], words.offsets), 0)
    sure = np.flatnonzero(np.diff(analyses.offsets)[words.ids] == 1)
    likely = weights > SELF_LABELLING
    tokens = np.append(sure, rivals.words[likely])
    rows = np.append(analyses.offsets[words.ids[sure]], rivals.rows[likely])
    shapes = Column(analyses["shape"].tolist(), rows).merged()
    weights = np.append(np.ones(len(sure)), weights[likely])
    made = _made_colloquial(shapes, tokens, weights, cues, words.offsets)
    return cues, [(shapes, tokens, tokens, weights), *made]


def _made_colloquial(
    shapes: Column, tokens: Ints, weights: Floats, cues: Column, offsets: Ints
) -> Iterator[Uses]:
    goes_on = ~np.isin(np.arange(len(cues.ids)), offsets)

    def is_cue(*words: str) -> Flags:
        return cues.map(lambda cue: not {*cue.split(":")}.isdisjoint(words)).to_numpy(bool)

    def examples(where: Flags, ending: str, length: int, kinds: Sequence[str]) -> Uses:
        of_kind = shapes.map(lambda x: x.partition(" ")[0] in kinds and "ezafe" not in x)
        at = np.flatnonzero(where[tokens] & of_kind.to_numpy(bool))
        labels = shapes.take(at).compacted().map(lambda x: f"{x.partition(' ')[0]} {ending}")
        return labels, tokens[at], tokens[at] + length - 1, weights[at]

    nominal = ("NOUN", "ADJ", "X", "PROPN")
    for word, slot in AS_SUFFIXES.items():
        yield examples(following(is_cue(word) & goes_on), slot, 2, (*nominal, "PRON", "ADV", "NUM"))
    for pronoun in PRONOUNS:
        yield examples(following(is_cue(pronoun) & goes_on), pronoun, 2, ["ADP"])
    # A noun is definite after "this", before the object marker, and with a possessor.
    is_possessed = np.zeros(len(goes_on), bool)
    is_possessed[tokens[shapes.map(lambda x: x.endswith("possessor")).to_numpy(bool)]] = True
    is_shown = previous(is_cue(*POINTING)) & goes_on
    ends_phrase = following(~is_cue("NOUN", "ADJ", "X"))
    definite = (is_shown & ends_phrase) | following(is_cue("را")) | is_possessed
    yield examples(definite, "definite", 1, nominal)


def _evidence(counts: Floats, model: ContextModel, side: int) -> Floats:
    """In bits. Each step refines the last, as far as there are counts: from a shape's relatives to
    the shape itself, and from a cue's class to the cue itself.

    Two neighbours meet at the end of one and the start of the other, so those make relatives.
    """
    shapes = _same([shape.split(" ")[-side] for shape in model.shapes])
    cues = _same([cue.partition(":")[0].split(" ")[side - 1] for cue in model.cues])
    overall = (counts.sum(axis=0) + 1) / (counts.sum() + counts.shape[1])
    ratios = np.ones_like(counts)
    for seen in (shapes @ counts, counts):
        for together in (lambda x: x @ cues, lambda x: x):
            expected = seen.sum(axis=1, keepdims=True) * overall * ratios
            ratios *= (together(seen) + SMOOTHING) / (together(expected) + SMOOTHING)
    return np.clip(np.log2(ratios), -MOST_BITS, MOST_BITS)


def _same(labels: Sequence[str]) -> Floats:
    ids = Column.of(labels).ids
    return (ids[:, None] == ids).astype(np.float32)
