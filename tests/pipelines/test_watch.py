import os
import signal

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.test_stream import TestStream as Stream

from dastur.models.folder import identify
from dastur.pipelines.annotate.graph import WatchOnTicks
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.pipelines.annotate.phases import clear
from dastur.pipelines.annotate.watching import Watcher
from dastur.storage.dataset.dataset import Dataset

from .support import finish, lines_of, running, sentences, summaries, wait_for


def job_for(inbox, out):
    return AnnotateJob(
        inputs=(str(inbox),), dataset=Dataset(out), model=identify(None), watch=True, split_size=500
    )


def settle(folder):
    for path in folder.iterdir():
        os.utime(path, (1, 1))


def documents_added(out):
    return sum(summary["added"]["documents"] for summary in summaries(out))


def test_files_are_annotated_as_they_arrive_whole_and_once(tmp_path, out):
    inbox = tmp_path / "in"
    command = (inbox, "-o", out, "--watch", "--poll", 0.1, "--workers", 1)
    with running(*command) as process:
        wait_for(lambda: summaries(out))
        inbox.mkdir()
        with (inbox / "slow.txt").open("w") as file:
            print("باران آمد.", "هوا", sep="\n", end="", file=file, flush=True)
            wait_for(lambda: documents_added(out) == 2)
            print(" سرد شد.", "برف بارید.", sep="\n", file=file)
        wait_for(lambda: documents_added(out) == 5)
        process.kill()
    assert sentences(out) == lines_of(inbox)

    (inbox / "later.txt").write_text("آفتاب دمید.\n")
    with running(*command) as process:
        wait_for(lambda: documents_added(out) > 5)
        process.send_signal(signal.SIGINT)
        assert finish(process)[0] == 130
    assert (sentences(out), documents_added(out)) == (lines_of(inbox), 6)
    assert not (out / "_SUCCESS").exists()


def test_a_file_that_failed_is_left_alone_until_it_changes(tmp_path, out):
    (inbox := tmp_path / "in").mkdir()
    (inbox / "a.json").write_text('["باران')
    settle(inbox)
    job, watcher = job_for(inbox, out), Watcher()
    plan, batches = watcher.look(job)
    watcher.note_failures(batches, clear(job, plan, map(job.stager.stage, batches)))
    assert watcher.look(job) is None
    (inbox / "a.json").write_text('["باران آمد."]')
    settle(inbox)
    assert watcher.look(job)


def test_the_streaming_graph_annotates_what_arrives_between_ticks(inbox, out):
    late = inbox.parent / "late.txt"
    late.write_text("باران آمد.\n")
    os.utime(late, (1, 1))
    settle(inbox)

    def deliver(tick):
        if tick == 4:
            late.rename(inbox / late.name)
        return tick

    ticks = Stream()
    for tick in range(12):
        ticks.advance_watermark_to(tick).add_elements([tick])
    with beam.Pipeline("BundleBasedDirectRunner", PipelineOptions([], streaming=True)) as pipeline:
        ticking = pipeline | ticks.advance_watermark_to_infinity() | beam.Map(deliver)
        ticking | WatchOnTicks(job_for(inbox, out))
    assert sentences(out) == lines_of(inbox)
    assert documents_added(out) == 61
