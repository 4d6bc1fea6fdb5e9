"""Time `Annotate` in a Beam pipeline, in batch and in streaming, beside the Python call.

    python benchmarks/transform.py DATA

Each row runs in a process of its own, on the same tweets, and includes loading the model.
Start-up is a first run on one tweet, with the imports. A stream arrives in bundles, whose size
is the runner's choice.
"""

import time
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tables import print_rows
from texts import documents

import dastur


def call(texts: list[str], *, as_dicts: bool = False) -> None:
    for table in dastur.load(device="cpu").tables(texts):
        if as_dicts:
            table.to_pylist()


def batch(texts: list[str]) -> None:
    import apache_beam as beam
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner

    from dastur.transforms import Annotate

    with beam.Pipeline(FnApiRunner()) as pipeline:
        pipeline | beam.Create(texts, reshuffle=False) | Annotate(device="cpu") | beam.Map(len)


def stream(texts: list[str], bundle: int) -> None:
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.testing.test_stream import TestStream

    from dastur.transforms import Annotate

    messages = TestStream()
    for start in range(0, len(texts), bundle):
        messages.add_elements(texts[start : start + bundle])
    with beam.Pipeline("BundleBasedDirectRunner", PipelineOptions([], streaming=True)) as pipeline:
        pipeline | messages.advance_watermark_to_infinity() | Annotate(device="cpu") | beam.Map(len)


def seconds(run: partial, texts: list[str]) -> tuple[float, float]:
    """The CPU seconds for one text, and then for all the others."""
    started = time.process_time()
    run(texts[:1])
    ready = time.process_time()
    run(texts[1:])
    return ready - started, time.process_time() - ready


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--tweets", type=int, default=10_000)
    options = parser.parse_args()
    texts = documents(options.data / "raw/tweets.jsonl.gz")[: options.tweets]
    runs = {
        "The Python call, to Arrow": (partial(call), texts),
        "The Python call, to dicts": (partial(call, as_dicts=True), texts),
        "`Annotate` in batch": (partial(batch), texts),
        "Streaming, 1,000 a bundle": (partial(stream, bundle=1000), texts),
        "Streaming, 10 a bundle": (partial(stream, bundle=10), texts[: len(texts) // 5]),
    }
    rows = {}
    for name, (run, some) in runs.items():
        with ProcessPoolExecutor(1) as apart:
            start_up, work = apart.submit(seconds, run, some).result()
        words = sum(len(text.split()) for text in some[1:])
        rows[name] = {"Start-up seconds": start_up, "Words a CPU-second": round(words / work)}
    print_rows(rows, f"dastur {dastur.__version__}")


if __name__ == "__main__":
    main()
