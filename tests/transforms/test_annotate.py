import json
from datetime import date

import apache_beam as beam
import pytest
from apache_beam.metrics import MetricsFilter
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.test_stream import TestStream as Stream
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.window import GlobalWindows, SlidingWindows, TimestampedValue

import dastur
from dastur.storage.schema import SCHEMA
from dastur.transforms import Annotate, RawDocument, Reject

from ..pipelines.support import command

RAIN, COLD = "باران آمد.", "هوا سرد شد."


class Expect(beam.PTransform):
    def __init__(self, elements):
        self.elements = elements

    def expand(self, actual):
        assert_that(actual, equal_to(self.elements))


def test_strings_and_documents_give_the_rows_of_the_python_call():
    annotator = dastur.load()
    inherited = {"doc_id": "n1", "source": "news", "record": 7}
    document = RawDocument(f"{RAIN} {COLD}", meta={"year": "1399"}, **inherited)
    expected = [row | {"record": None} for row in annotator.annotate([COLD]).to_pylist()] + [
        row | inherited | {"meta": [("year", "1399")]}
        for row in annotator.annotate([document.text]).to_pylist()
    ]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        pipeline | beam.Create([COLD, " ", document]) | Annotate() | Expect(expected)


def test_any_meta_goes_to_parquet_and_every_command_reads_the_shards(tmp_path):
    meta = {"views": 9, "on": date(2026, 12, 25), "tags": ["خبر"], "by": None, 7: True}
    documents = [RawDocument(f"{RAIN} {COLD}", 1, meta), RawDocument(COLD, "b"), f"{COLD} {RAIN}"]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        rows = pipeline | beam.Create(documents[:2]) | Annotate()
        rows | beam.io.WriteToParquet(f"{tmp_path}/named/rows", SCHEMA, num_shards=3)
        plain = pipeline | "Plain" >> beam.Create(documents[2:] * 2) | "Again" >> Annotate()
        plain | "Write" >> beam.io.WriteToParquet(
            f"{tmp_path}/plain.parquet", SCHEMA, shard_name_template=""
        )
    lines = command("export", tmp_path / "named", "--format=bulk")[1].splitlines()
    first, second = map(json.loads, lines[1::2])
    assert (first["doc_id"], first["text"], second["text"]) == ("1", f"{RAIN} {COLD}", COLD)
    assert first["meta"] == {
        "views": "9",
        "on": "2026-12-25",
        "tags": '["خبر"]',
        "by": None,
        "7": "true",
    }
    assert command("export", tmp_path / "plain.parquet", "--format=conllu")[1].count("newdoc") == 2
    assert (
        command("search", f"{tmp_path}/named/rows-*", "باران", "--show=views")[1].count(" 9 ") == 1
    )
    assert '<dd id="documents">2</dd>' in command("report", tmp_path / "plain.parquet")[1]


def test_rejects_go_to_their_transform_and_everything_is_counted():
    reject = Reject("not Unicode text: it holds U+D83D", b"\xed\xa0\xbd", None, 3)
    with beam.Pipeline(FnApiRunner()) as pipeline:
        texts = pipeline | beam.Create([RAIN, COLD, None])
        documents = texts | beam.Map(lambda text: text or RawDocument(chr(0xD83D), record=3))
        documents | Annotate(rejects=Expect([reject]))
    found = pipeline.result.metrics().query(MetricsFilter().with_namespace("dastur"))
    counts = {counter.key.metric.name: counter.result for counter in found["counters"]}
    assert {"documents": 2, "sentences": 2, "words": 7, "rejects": 1}.items() <= counts.items()
    assert "batch_milliseconds" in [timing.key.metric.name for timing in found["distributions"]]


def test_a_reject_with_nowhere_to_go_fails_the_pipeline():
    pipeline = beam.Pipeline(FnApiRunner())
    pipeline | beam.Create([0xD83D]) | beam.Map(lambda code: RawDocument(chr(code))) | Annotate()
    with pytest.raises(dastur.DasturError, match="`rejects`"):
        pipeline.run()


def test_a_dictionary_is_read_once_and_travels_with_the_transform(tmp_path):
    (tmp_path / "terms.csv").write_text("form,lemma\nباران,بارش\n")
    annotate = Annotate(dictionary=tmp_path / "terms.csv")
    (tmp_path / "terms.csv").unlink()
    with beam.Pipeline(FnApiRunner()) as pipeline:
        rows = pipeline | beam.Create([RAIN]) | annotate
        rows | beam.Map(lambda row: row["words"][0]["lemma"]) | Expect(["بارش"])


def test_a_bundle_of_several_calls_keeps_each_row_with_its_own_timestamp(monkeypatch):
    monkeypatch.setattr("dastur.transforms.annotate.CALL_BYTES", 100)
    stamped = [(RAIN if at % 3 else COLD, at) for at in range(20)]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        rows = pipeline | beam.Create(stamped) | beam.MapTuple(TimestampedValue) | Annotate()
        rows | beam.Map(placed) | Expect([(*each, None) for each in stamped])


def placed(row, timestamp=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
    return row["text"], int(timestamp), int(window.start) if window.start >= 0 else None


@pytest.mark.parametrize(
    ("windows", "expected"),
    [
        (GlobalWindows(), [(RAIN, 11, None), (COLD, 12, None), (COLD, 27, None)]),
        (
            SlidingWindows(20, 10),
            [
                (RAIN, 11, 0),
                (RAIN, 11, 10),
                (COLD, 12, 0),
                (COLD, 12, 10),
                (COLD, 27, 10),
                (COLD, 27, 20),
            ],
        ),
    ],
)
def test_a_stream_keeps_its_timestamps_and_windows(windows, expected):
    stream = (
        Stream()
        .add_elements([TimestampedValue(RAIN, 11), TimestampedValue(COLD, 12)])
        .advance_watermark_to(20)
        .add_elements([TimestampedValue(COLD, 27)])
        .advance_watermark_to_infinity()
    )
    with beam.Pipeline("BundleBasedDirectRunner", PipelineOptions([], streaming=True)) as pipeline:
        rows = pipeline | stream | beam.WindowInto(windows) | Annotate()
        rows | beam.Map(placed) | Expect(expected)
