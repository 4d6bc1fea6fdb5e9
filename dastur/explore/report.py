"""The figures and samples of `dastur report`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jinja2 import PackageLoader

from dastur.explore.words import ENTITY_FIELDS, WordColumns
from dastur.models.drawing import render
from dastur.storage.dataset.manifest import Totals
from dastur.storage.dataset.reader import Reader
from dastur.storage.schema import SCHEMA
from dastur.text.languages import PERSIAN

LABELS = {
    "upos": "Parts of speech",
    "xpos": "Fine tags",
    "role": "Roles",
    "phrase_role": "Phrase roles",
}
ENTITIES = {"PER": "People", "LOC": "Places", "ORG": "Organisations"}
LENGTH_STEP, LONGEST_STEP = 5, 12
CONFIDENCE_STEPS = 10
MOST_BARS = 16
NAMES_SHOWN = 10
SAMPLES = 8
# A sample is as near this many words as can be. One of more than LONGEST_SAMPLE is not drawn.
SAMPLE_WORDS, LONGEST_SAMPLE = 10, 100
REJECTS_SHOWN, REJECT_BYTES = 20, 200

Counts = Mapping[str, Counter[Any]]


class Bar(NamedTuple):
    label: str
    number: int
    share: float


def report(reader: Reader) -> str:
    counts: Counts = defaultdict(Counter)
    columns = [*LABELS, *ENTITY_FIELDS, "ezafe", "confidence", "language", "source", "record"]
    totals, last = Totals(), None
    for batch, documents in reader.map(lambda rows: (_count(rows), _documents(rows)), columns):
        for name, counter in batch.items():
            counts[name].update(counter)
        totals.documents += len(documents) - (documents[0] == last)
        last = documents[-1]
    totals.sentences, totals.words = counts["length"].total(), counts["words"].total()
    # A reject has no sentence that could meet a condition.
    is_whole = reader is reader.whole
    totals.rejects = reader.manifest.totals(reader.sources).rejects * is_whole
    charts = {
        "Languages, in sentences": _commonest(counts["language"], totals.sentences),
        **{title: _commonest(counts[name], totals.words) for name, title in LABELS.items()},
        "Ezafe for each part of speech": _ezafe_shares(counts),
        "Sentence length, in words": _histogram(counts["length"], _lengths),
        "Confidence": _histogram(counts["confidence"], _confidences),
        "Names": _commonest(counts["entity"], counts["entity"].total()),
        **{title: _commonest_names(counts[label]) for label, title in ENTITIES.items()},
    }
    rejects = [
        reject._replace(content=reject.content[:REJECT_BYTES])
        for reject in islice(reader.rejects(), REJECTS_SHOWN * is_whole)
    ]
    return render(
        "report.html",
        PackageLoader("dastur.explore"),
        name=reader.name.rpartition("/")[2],
        footer=reader.footer,
        layers=reader.layers,
        complete=not reader.dataset or reader.dataset.is_complete(),
        sources=(is_whole and len(reader.sources)) or len(counts["source"]),
        totals=totals,
        charts={title: bars for title, bars in charts.items() if bars},
        sentences=list(_samples(reader)),
        rejects=rejects,
    )


def _count(sentences: pa.Table) -> Counts:
    words = WordColumns(sentences)
    hundredths = np.rint(words["confidence"].drop_null().to_numpy() * 100).astype(int)
    _, names, labels = words.entities
    columns = {
        **{name: words[name] for name in LABELS},
        **{label: names.filter(pc.equal(labels, label)) for label in ENTITIES},
        "entity": labels,
        "source": sentences["source"].combine_chunks(),
        "language": sentences["language"].combine_chunks(),
        "ezafe": words["upos"].filter(words["ezafe"]),
        "length": np.clip((np.diff(words.offsets) - 1) // LENGTH_STEP, 0, LONGEST_STEP),
        "confidence": np.minimum(hundredths * CONFIDENCE_STEPS // 100, CONFIDENCE_STEPS - 1),
    }
    return {name: _tally(x) for name, x in columns.items()} | {"words": Counter(all=len(words))}


def _documents(sentences: pa.Table) -> list[object]:
    """In order, as the last may go on in the next table."""
    places = zip(*(sentences[name].to_pylist() for name in ("source", "record")), strict=True)
    return [*dict.fromkeys(places)]


def _tally(column: pa.Array | np.ndarray) -> Counter[Any]:
    values, counts = pc.value_counts(pc.drop_null(column)).flatten()
    return Counter(dict(zip(values.to_pylist(), counts.to_pylist(), strict=True)))


def _commonest(counts: Counter[str], total: int) -> list[Bar]:
    shown = counts.most_common(MOST_BARS)
    if others := counts.total() - sum(count for _, count in shown):
        shown.append(("others", others))
    return [Bar(label, count, count / total) for label, count in shown]


def _commonest_names(counts: Counter[str]) -> list[Bar]:
    """Without a bar for the others, which would dwarf them."""
    total = counts.total()
    return [Bar(name, count, count / total) for name, count in counts.most_common(NAMES_SHOWN)]


def _ezafe_shares(counts: Counts) -> list[Bar]:
    bars = [Bar(tag, count, count / counts["upos"][tag]) for tag, count in counts["ezafe"].items()]
    return sorted(bars, key=lambda bar: -bar.share)


def _histogram(counts: Counter[int], label: Callable[[int], str]) -> list[Bar]:
    steps = range(min(counts), max(counts) + 1) if counts else ()
    return [Bar(label(step), counts[step], counts[step] / counts.total()) for step in steps]


def _lengths(step: int) -> str:
    low = step * LENGTH_STEP
    return f"{low + 1} to {low + LENGTH_STEP}" if step < LONGEST_STEP else f"over {low}"


def _confidences(step: int) -> str:
    return f"{step / CONFIDENCE_STEPS:.1f} to {(step + 1) / CONFIDENCE_STEPS:.1f}"


def _samples(reader: Reader) -> Iterator[dict[str, Any]]:
    """Persian ones, from places spread evenly over the dataset, and the same each time."""
    tasks = list(reader.scan_tasks(ordered=False))
    chosen = Counter(n * len(tasks) // SAMPLES for n in range(SAMPLES) if tasks)
    for index, wanted in chosen.items():
        sentences = reader.read(tasks[index], SCHEMA.names)
        lengths = pc.list_value_length(sentences["words"]).to_numpy()
        nearest = np.argsort(abs(lengths - SAMPLE_WORDS), kind="stable")
        persian = pc.equal(sentences["language"].fill_null(PERSIAN), PERSIAN).to_numpy()
        drawable = nearest[(persian & (lengths <= LONGEST_SAMPLE))[nearest]]
        yield from sentences.take(np.sort(drawable[:wanted])).to_pylist()
