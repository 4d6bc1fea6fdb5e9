"""The Beam metrics, all in the namespace `dastur`. A local run has no Beam, and counts nothing."""

import sys

import pyarrow.compute as pc

from dastur.transforms.labelling import Labelled

NAMESPACE = "dastur"


def count(name: str, amount: int) -> None:
    if metrics := sys.modules.get("apache_beam.metrics"):
        metrics.Metrics.counter(NAMESPACE, name).inc(amount)


def count_call(labelled: Labelled) -> None:
    if metrics := sys.modules.get("apache_beam.metrics"):
        count("documents", labelled.documents)
        count("sentences", labelled.rows.num_rows)
        count("words", pc.sum(labelled.lengths, min_count=0).as_py())
        count("rejects", len(labelled.rejects))
        timing = metrics.Metrics.distribution(NAMESPACE, "batch_milliseconds")
        timing.update(round(labelled.seconds * 1000))
