"""Time each Python call, and `Annotate` in Beam, on one tweet at a time and on many at once."""

import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import median

from common import Rows, apart, peak_megabytes, unseen, warm_up_texts

import dastur
from dastur.models.device import use_one_thread

SINGLE_CALLS = 300
TWEETS_A_BUNDLE = 10

Call = Callable[[list[str]], object]
nlp = cache(dastur.load)


def lemmas(texts: list[str]) -> None:
    for document in nlp().pipe(texts):
        [word.lemma for word in document.words]


def to_spacy(texts: list[str]) -> None:
    for document in nlp().pipe(texts):
        document.to_spacy()


def in_beam(texts: list[str], *, streaming: bool) -> None:
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.testing.test_stream import TestStream

    from dastur.transforms import Annotate

    source = TestStream() if streaming else beam.Create(texts, reshuffle=False)
    for start in range(0, len(texts) if streaming else 0, TWEETS_A_BUNDLE):
        source.add_elements(texts[start : start + TWEETS_A_BUNDLE])
    # Beam's default runner would download Prism.
    runner = "BundleBasedDirectRunner" if streaming else "FnApiRunner"
    with beam.Pipeline(runner, PipelineOptions([], streaming=streaming)) as pipeline:
        pipeline | source | Annotate()


CALLS: dict[str, Call] = {
    "`annotate`": lambda texts: nlp().annotate(texts),
    '`annotate(by="document")`': lambda texts: nlp().annotate(texts, by="document"),
    "`pipe`, reading every lemma": lemmas,
    "`pipe` and `to_spacy`": to_spacy,
    "`terms`": lambda texts: nlp().terms(texts),
}
PIPELINES: dict[str, Call] = {
    "Beam's `Annotate`, in batch": partial(in_beam, streaming=False),
    f"In a stream, {TWEETS_A_BUNDLE} tweets a bundle": partial(in_beam, streaming=True),
}


def cpu_seconds(call: Call, texts: list[str]) -> float:
    started = time.process_time()
    call(texts)
    return time.process_time() - started


def row(name: str, warm_up: list[str], singles: list[str], many: list[str], words: int) -> dict:
    call = (CALLS | PIPELINES)[name]
    call(warm_up)
    if name in PIPELINES:  # Each loads the model again, which is taken off.
        seconds = cpu_seconds(call, warm_up + many) - cpu_seconds(call, warm_up)
        return {"Words a CPU-second": words / seconds, "Peak MB": peak_megabytes()}
    return {
        "Words a CPU-second": words / cpu_seconds(call, many),
        "Peak MB": peak_megabytes(),
        "One tweet, ms": 1000 * median(cpu_seconds(call, [text]) for text in singles),
    }


def table(data: Path, _: Path) -> Rows:
    use_one_thread()
    tweets, warm_up = unseen(data, ["tweets"]), warm_up_texts(data)
    singles, many = tweets[:SINGLE_CALLS], tweets[SINGLE_CALLS:]
    words = sum(map(len, dastur.load(layers=[]).pipe(many)))
    return {name: apart(row, name, warm_up, singles, many, words) for name in CALLS | PIPELINES}
