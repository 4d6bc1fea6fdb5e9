"""Runs on a real MinIO and on a GCS emulator, both on loopback."""

import gzip
import json
import time

import fsspec
import pytest

from dastur.models.folder import BUNDLED
from dastur.storage.dataset.dataset import Dataset

from .support import (
    Server,
    annotate,
    finish,
    lines_of,
    require,
    running,
    sentences,
    wait_for,
    write_corpus,
)

SECRET = "not-a-real-secret"


def connect(protocol):
    """A client for the server of this test, which the cached ones know nothing of."""
    fsspec.get_filesystem_class(protocol).clear_instance_cache()
    return fsspec.filesystem(protocol, use_listings_cache=False)


@pytest.fixture
def minio(tmp_path, monkeypatch):
    address = ("--address", "127.0.0.1:{port}")
    server = Server(require("minio"), "server", "--quiet", *address, tmp_path / "minio")
    for name, value in {
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_ROOT_USER": "dastur",
        "MINIO_ROOT_PASSWORD": SECRET,
        "AWS_ACCESS_KEY_ID": "dastur",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_ENDPOINT_URL": f"http://{server.address}",
    }.items():
        monkeypatch.setenv(name, value)
    with server:
        connect("s3").mkdir("corpus")
        yield server


@pytest.fixture
def s3(minio):
    return connect("s3")


@pytest.fixture
def gs(monkeypatch):
    options = ["--host", "127.0.0.1", "--port", "{port}", "--default-bucket", "corpus", "-qM"]
    with Server(require("gcp-storage-emulator"), "start", *options) as server:
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", f"http://{server.address}")
        monkeypatch.setitem(fsspec.config.conf, "gs", {"token": "anon"})
        yield connect("gs")


def upload(store, folder, prefix):
    for path in folder.iterdir():
        store.pipe_file(f"corpus/{prefix}/{path.name}", path.read_bytes())


@pytest.mark.parametrize("protocol", ["s3", "gs"])
def test_inputs_output_and_model_in_a_bucket(request, protocol, inbox, capsys):
    store, bucket = request.getfixturevalue(protocol), f"{protocol}://corpus"
    upload(store, inbox, "in")
    upload(store, BUNDLED / "fast", "model")
    store.pipe_file("corpus/in/اخبار [1].jsonl.gz", gzip.compress('"باران آمد."'.encode()))
    news = [("اخبار [1].jsonl.gz", 0, "باران آمد.")]
    options = ("-o", f"{bucket}/in/out", "--model", f"{bucket}/model")
    assert annotate(f"{bucket}/in/", *options) == 0
    assert sentences(f"{bucket}/in/out") == lines_of(inbox) + news

    (inbox / "1.txt").write_text("هوا سرد شد.\n")
    store.pipe_file("corpus/in/1.txt", (inbox / "1.txt").read_bytes())
    assert annotate(f"{bucket}/in/*.txt", *options) == 0
    assert sentences(f"{bucket}/in/out") == lines_of(inbox) + news
    summary = json.loads(store.cat_file(max(store.ls("corpus/in/out/_runs"))))
    assert (summary["added"]["documents"], summary["files_unchanged"]) == (1, 2)
    assert Dataset(f"{bucket}/in/out").is_complete()
    assert "Passed over" not in capsys.readouterr().err


def test_a_run_outlasts_the_store_going_away(minio, s3, inbox):
    expected = write_corpus(inbox, lines=300)
    upload(s3, inbox, "in")
    with running("s3://corpus/in", "-o", "s3://corpus/out", "--split-size", "2K") as process:
        wait_for(lambda: len(s3.glob("corpus/out/*.parquet")) > 2, interval=0.05)
        minio.stop()
        time.sleep(2)
        assert process.poll() is None
        minio.start()
        status, log = finish(process)
    assert status == 0, log
    assert sentences("s3://corpus/out") == expected
    assert SECRET.encode() not in b"".join([log.encode(), *s3.cat("corpus/out/**/*.*").values()])


def test_wrong_credentials_give_one_line_without_them(s3, inbox, monkeypatch, capsys):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", f"wrong-{SECRET}")
    connect("s3")
    assert annotate(inbox, "-o", "s3://corpus/out") == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("dastur: Cannot list s3://corpus/out")
    assert SECRET not in line
