"""The boundary classifier's examples: the candidate tokens of mistyped text, with their labels."""

import re
from collections.abc import Mapping
from random import Random

import numpy as np

from dastur.text.arrays import Flags, Ints, code_points
from dastur.text.normaliser import Normaliser
from dastur.text.segmentation.features import DECISIONS, Features
from dastur.text.segmentation.pairs import PairTable
from dastur.text.segmentation.scanning import Scan, scan
from dastur.text.words import Column
from dastur.training.run import Examples
from dastur.training.text.marking import END, JOIN, MARKERS, MAYBE_END, mistyped
from dastur.training.text.sources import TextCorpus

_MARKER = re.compile(f"[{MARKERS}]")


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
