"""The boundary classifier's examples: the candidate tokens of mistyped text, with their labels."""

import re
from collections.abc import Mapping
from random import Random

import numpy as np

from dastur.text.arrays import Flags, Ints, code_points
from dastur.text.half_spaces import VERB_OR_NOUN
from dastur.text.lexicon import Lexicon
from dastur.text.precomputed import FormFunction
from dastur.text.segmentation.features import DECISIONS, Features
from dastur.text.segmentation.pairs import PairTable
from dastur.text.segmentation.scanning import Scan, scan
from dastur.text.segmentation.token_features import TokenFeatures
from dastur.text.words import Column
from dastur.training.examples import Examples
from dastur.training.text.augmentation import mistyped
from dastur.training.text.marking import CLITIC, END, GLUE, JOIN, MARKERS, MAYBE_END
from dastur.training.text.sources import TextCorpus

# The clitics of impersonal prose, in which any other is rare.
THIRD_PERSON = ("ش", "اش", "شان", "ست", "ند", "اند", "دین", "دان", "ین")
RARE = 5

_MARKER = re.compile(f"[{MARKERS}]")


def examples_of(
    corpus: TextCorpus,
    analyse: FormFunction[TokenFeatures],
    tables: Mapping[str, PairTable],
    lexicon: Lexicon,
    random: Random,
) -> Examples:
    entry, tasks = corpus.entry, corpus.entry.tasks or DECISIONS
    marked = [mistyped(x, random) for _ in range(entry.copies) for x in corpus.marked(random)]
    scanned = scan([_MARKER.sub("", text) for text in marked], "unwrap")
    features = Features(scanned, analyse.columns(scanned.forms.vocabulary), tables)
    labels, known = _labels("\n".join(marked), scanned), features.candidates()
    known["end"] &= ~labels["maybe_end"]
    if not corpus.treebank:
        known["clitic"] &= entry.formal and _is_no_clitic_if_formal(features, lexicon)
        # Even careful writers glue a verb's prefix on now and then.
        known["respell"] &= labels["respell"] | (features.field("doubt") != VERB_OR_NOUN)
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
        "clitic": between(CLITIC, starts, ends - 1),
        "respell": between(GLUE, starts, ends - 1),
        "end": between(END, ends, ends),
        "maybe_end": between(MAYBE_END, ends, ends),
    }


def _is_no_clitic_if_formal(features: Features, lexicon: Lexicon) -> Flags:
    """Treebanks have few of the names and rare words that only seem to end in a clitic."""
    is_rare = [lexicon.frequency(norm) < RARE for norm in features.forms["norm"]]
    is_personal = [ending not in THIRD_PERSON for ending in features.forms["ending"]]
    return np.logical_and(is_rare, is_personal)[features.scan.forms.ids]
