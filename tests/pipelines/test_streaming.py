"""The streaming graph of `--watch`, on ticks that the tests choose."""

import os

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.test_stream import TestStream as Stream

from dastur import DasturError
from dastur.pipelines.annotate import streaming
from dastur.pipelines.annotate.watching import Watcher
from dastur.pipelines.graph import GraphPhases

from .support import job_for, lines_of, sentences, summaries


def watch(job, bundles, at_tick=lambda tick: None, stop_job=None):
    ticks = Stream()
    for bundle in bundles:
        ticks.advance_watermark_to(bundle[0]).add_elements(bundle)
    clock = ticks.advance_watermark_to_infinity() | beam.Map(at_tick)
    pipeline = beam.Pipeline("BundleBasedDirectRunner", PipelineOptions([], streaming=True))
    with pipeline, pytest.MonkeyPatch.context() as patch:
        patch.setattr(streaming, "PeriodicImpulse", lambda **_: clock)
        streaming.watch(GraphPhases(job, pipeline, stop_job))


def settle(*paths):
    for path in paths:
        os.utime(path, (1, 1))


def test_what_arrives_between_ticks_is_annotated(inbox, out):
    (late := inbox.parent / "late.txt").write_text("باران آمد.\n")
    settle(late, *inbox.iterdir())
    job = job_for(inbox, "-o", out, "--watch", "--split-size=500", poll_seconds=0)
    watch(job, [[n] for n in range(12)], lambda n: n == 4 and late.rename(inbox / late.name))
    assert sentences(out) == lines_of(inbox)
    assert sum(summary["added"]["documents"] for summary in summaries(out)) == 61


def test_a_backlog_of_ticks_costs_one_look(inbox, out, monkeypatch):
    looks = []
    monkeypatch.setattr(Watcher, "_look", lambda *_: looks.append(1))
    watch(job_for(inbox, "-o", out, "--watch", "--poll=3600"), [range(500)])
    assert len(looks) == 1


def test_a_displaced_watch_stops_its_own_job(inbox, out, tmp_path):
    job = job_for(inbox, "-o", out, "--watch", poll_seconds=0)
    job.dataset.take_ownership(job.run)
    job.dataset.take_ownership("a newer run")
    with pytest.raises(DasturError, match="taken over"):
        watch(job, [[0]], stop_job=(tmp_path / "stopped").touch)
    assert (tmp_path / "stopped").exists()
