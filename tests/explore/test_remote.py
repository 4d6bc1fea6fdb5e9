"""Reading from and writing to a real MinIO on loopback."""

import pytest

from dastur.models.embeddings import vectors_from

from ..pipelines.conftest import _no_cloud  # noqa: F401
from ..pipelines.support import IN_PROCESS
from ..pipelines.test_object_stores import connect, minio  # noqa: F401
from .support import BOOKS, GOES, json_lines, publish


@pytest.mark.servers
@pytest.mark.usefixtures("minio")
def test_commands_work_between_buckets(dastur):
    s3 = connect("s3")
    out = publish("s3://corpus/out", {"a": [[BOOKS, GOES] * 10, b"{"]})
    sql = "select (select count(*) from words) words, (select count(*) from rejects) rejects"
    assert json_lines(dastur("query", out, sql, "--format=jsonl")) == [{"words": 120, "rejects": 1}]

    dastur("export", out, "--format=text", "-o", "s3://corpus/a.txt")
    assert s3.cat("corpus/a.txt").decode().count("دوست من می‌رود به خانه‌اش.\n") == 10
    dastur("query", out, "select norm::int from words", "-o", "s3://corpus/a.csv", fails=True)
    assert not s3.exists("corpus/a.csv")

    dastur("embed", out, "-o", "s3://corpus/vectors", "--method=glove", *IN_PROCESS)
    assert s3.find("corpus/vectors") == ["corpus/vectors/words.parquet", "corpus/vectors/words.vec"]
    assert "کتاب‌های" in vectors_from("s3://corpus/vectors", [], 0)[0]
