"""One row for each text, and the examples of docs/python.md that put it in users' own tables."""

import re
import sys
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dastur
from dastur.models.annotator import batching

from ..pipelines.support import require

TEXTS = [None, "علی به تهران رفت.\nبچه ها آمدند.", "", "It is raining again today.", " \n", None]
NORMS = ["", "علی به تهران رفت.\nبچه‌ها آمدند.", "", "It is raining again today.", "", ""]
NAMES = [[], ["علی", "تهران"], [], [], [], []]


def run_example(library, **names):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    [example] = re.findall(rf"^```python\n(# {library}\b.*?)^```", page, re.S | re.M)
    exec(example, names)
    return names


def assert_is_annotated(rows):
    assert [row["id"] for row in rows] == [*range(len(TEXTS))]
    assert [row["norm"] for row in rows] == NORMS
    assert [[name["text"] for name in row["entities"]] for row in rows] == NAMES
    assert rows[1]["words"][3]["lemma"] == "رفت"


@pytest.mark.parametrize("characters", [20, batching.CHARACTERS_AT_ONCE])
def test_a_row_holds_what_its_document_does(annotator, monkeypatch, characters):
    monkeypatch.setattr(batching, "CHARACTERS_AT_ONCE", characters)
    table = annotator.annotate(TEXTS, by="document")
    table.validate(full=True)
    assert table["norm"].to_pylist() == NORMS
    for row, document in zip(table.to_pylist(), annotator.pipe(TEXTS), strict=True):
        numbers = [i for i, sentence in enumerate(document.sentences) for _ in sentence]
        assert [word.pop("sentence") for word in row["words"]] == numbers
        for column in ("entities", "sentences", "words"):
            for struct, part in zip(row[column], getattr(document, column), strict=True):
                assert struct == {field: getattr(part, field) for field in struct}


def test_the_columns_are_the_same_with_no_texts_and_with_no_layers(annotator):
    schema = annotator.annotate(TEXTS, by="document").schema
    for texts in ([], [None]):
        table = annotator.annotate(texts, by="document")
        assert (table.schema, len(table)) == (schema, len(texts))
    bare = dastur.load(layers=[]).annotate(TEXTS, by="document")
    assert (bare.schema, bare["entities"].null_count) == (schema, len(TEXTS))


@pytest.mark.parametrize(
    "column",
    [
        [float("nan"), np.float32("nan"), "سلام"],
        pd.Series([None, np.nan, "سلام"], dtype=object),
        pd.Series([None, None, "سلام"], dtype="string"),
        pd.Series([None, None, "سلام"], dtype="category"),
        pd.Series([None, None, "سلام"], dtype=pd.ArrowDtype(pa.string())),
        pl.Series([None, None, "سلام"], dtype=pl.Categorical),
        pa.chunked_array([[None], [None, "سلام"]], pa.large_string()),
        datasets.Dataset.from_dict({"text": [None, None, "سلام"]})["text"],
    ],
)
def test_a_missing_value_is_a_blank_text(annotator, column):
    assert annotator.annotate(column, by="document")["norm"].to_pylist() == ["", "", "سلام"]
    assert annotator.annotate(column)["record"].to_pylist() == [2]
    assert [document.text for document in annotator.pipe(column)] == ["", "", "سلام"]
    assert [*map(bool, annotator.terms(column))] == [False, False, True]


def test_an_unknown_kind_of_row_is_refused(annotator):
    with pytest.raises(dastur.DasturError, match="by is sentence or document, not 'word'"):
        annotator.annotate(TEXTS, by="word")


@pytest.fixture
def table():
    return pa.table({"id": range(len(TEXTS)), "text": TEXTS})


def test_pandas_keeps_its_own_index(annotator, table):
    frame = table.to_pandas().set_axis([9, 7, 7, 5, 3, 1])
    assert_is_annotated(run_example("pandas", nlp=annotator, df=frame)["df"].to_dict("records"))


def test_polars(annotator, table):
    frame = run_example("Polars", nlp=annotator, df=pl.from_arrow(table))["df"]
    assert_is_annotated(frame.to_dicts())


def test_datasets_even_if_its_first_batch_is_blank(annotator, table):
    blank = pa.table({"id": [-1] * 1000, "text": [None] * 1000}, table.schema)
    dataset = datasets.Dataset(pa.concat_tables([blank, table]))
    dataset = run_example("datasets", nlp=annotator, dataset=dataset)["dataset"]
    assert_is_annotated(dataset.to_list()[1000:])


@pytest.mark.servers
def test_spark(annotator, table, monkeypatch):
    from pyspark.sql import SparkSession

    require("java")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    with builder.getOrCreate() as spark:
        names = run_example("datasets", nlp=annotator, dataset=datasets.Dataset(table))
        frame = run_example("Spark", **names, df=spark.createDataFrame(table))["df"]
        assert_is_annotated([row.asDict() for row in frame.collect()])
