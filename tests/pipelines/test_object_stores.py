"""Runs on a real MinIO, on Azurite and on a GCS emulator, all on loopback."""

import base64
import gzip
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pytest

from dastur.errors import DasturError
from dastur.models.folder import BUNDLED
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.reader import Reader
from dastur.storage.folder import Folder, atomic_write
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers import read_records
from dastur.storage.inputs.sources import list_sources
from dastur.storage.urls import locate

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

pytestmark = pytest.mark.servers

SECRET = "not-a-real-secret"
AZURE_CONTAINER = "abfss://corpus@dastur.dfs.core.windows.net"
LINES = [f"باران {number} آمد." for number in range(8000)]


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


@pytest.fixture
def az(monkeypatch):
    """The connection string sends every address of the account to the emulator."""
    key = base64.b64encode(SECRET.encode()).decode()
    monkeypatch.setenv("AZURITE_ACCOUNTS", f"dastur:{key}")
    options = ["--silent", "--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck"]
    address = ["--blobHost", "127.0.0.1", "--blobPort", "{port}"]
    with Server(require("azurite-blob"), *address, *options) as server:
        monkeypatch.setenv(
            "AZURE_STORAGE_CONNECTION_STRING",
            f"DefaultEndpointsProtocol=http;AccountName=dastur;AccountKey={key};"
            f"BlobEndpoint=http://{server.address}/dastur;",
        )
        store = connect("az")
        store.mkdir("corpus")
        yield store


def texts(url):
    sources = list_sources([url]).sources.values()
    return [record.text for source in sources for _, record in read_records(source, ReadOptions())]


def upload(store, folder, prefix):
    for path in folder.iterdir():
        store.pipe_file(f"corpus/{prefix}/{path.name}", path.read_bytes())


@pytest.mark.parametrize("protocol", ["s3", "gs", "az"])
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
    assert annotate(f"{bucket}/in/*.txt", *options, "--overwrite") == 0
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


def test_an_azure_output_keeps_its_rejects_and_its_container_is_no_login(az):
    az.pipe_file("corpus/in/a.jsonl", "\n".join([*['"باران آمد."'] * 9, "{"]).encode())
    output = f"{AZURE_CONTAINER}/out"
    for _ in range(2):
        assert annotate(f"{AZURE_CONTAINER}/in", "-o", output, "--max-rejected", "0.5") == 0
        [reject] = Reader(output).rejects()
        assert (reject.source, reject.content) == (f"{AZURE_CONTAINER}/in/a.jsonl", b"{")
    assert len(sentences("az://corpus/out")) == 9


@pytest.mark.parametrize("protocol", ["s3", "gs", "az"])
def test_a_store_behaves_as_a_folder_does(request, protocol):
    store, folder = request.getfixturevalue(protocol), Folder(f"{protocol}://corpus/news")
    assert (folder.names(), folder.sizes(), folder.read("a.txt")) == ([], {}, None)
    folder.remove("a.txt")
    assert [(folder / "x").create("once", content) for content in (b"1", b"2")] == [True, False]
    if protocol != "gs":  # The emulator ignores the condition, which Google's own store checks.
        answers = iter([False, True])
        with pytest.MonkeyPatch.context() as patch:  # As if a rival came between look and write.
            patch.setattr(locate(folder.url)[0], "exists", lambda *_: next(answers))
            assert not (folder / "x").create("once", b"3")
    assert (folder / "x").read("once") == b"1"
    (folder / "x").remove("once")
    store.pipe_file("corpus/news2/c.txt", b"other")
    with atomic_write(folder.url_of("a.txt")) as file:
        file.write(b"one")
    with pytest.raises(KeyError), atomic_write(folder.url_of("a.txt")) as file:
        file.write(b"half")
        raise KeyError
    assert folder.sizes() == {"a.txt": 3}
    store.pipe_file("corpus/news/b #1.txt", b"two")  # As another process would.
    assert texts(folder.url) == ["one", "two"]
    for source in list_sources([folder.url]).sources.values():
        assert source.refreshed() == source
    with pytest.raises(DasturError, match="no bucket corpsu"):
        list_sources([f"{protocol}://corpsu/news"], allow_empty=True)
    assert list_sources([f"{protocol}://corpus/nwes"], allow_empty=True).missing


@pytest.mark.parametrize("protocol", ["gs", "az"])
def test_an_empty_object_does_not_hide_the_folder_of_its_name(request, protocol):
    """MinIO cannot hold both, though S3 can."""
    store = request.getfixturevalue(protocol)
    store.pipe_file("corpus/news/a.txt", b"one")
    store.pipe_file("corpus/news", b"")
    for named in ("news", "news/", "n*"):
        assert texts(f"{protocol}://corpus/{named}") == ["one"]


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz"])
@pytest.mark.parametrize("protocol", ["s3", "az"])
def test_a_gzip_encoded_object_is_read_whole(request, protocol, name):
    store, content = request.getfixturevalue(protocol), gzip.compress("\n".join(LINES).encode())
    marks = {
        "s3": {"ContentEncoding": "gzip"},
        "az": {"content_settings": {"content_encoding": "gzip"}},
    }
    store.pipe_file(f"corpus/in/{name}", content, **marks[protocol])
    assert texts(f"{protocol}://corpus/in") == LINES


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz"])
@pytest.mark.parametrize("is_unpacked_by_server", [True, False])
def test_a_gzip_encoded_object_on_gcs_is_read_whole(monkeypatch, name, is_unpacked_by_server):
    """The emulator lacks Google's decompressive transcoding, which ignores ranges."""
    plain = "\n".join(LINES).encode()
    stored = gzip.compress(plain)
    described = {"bucket": "corpus", "name": name, "size": len(stored), "contentEncoding": "gzip"}

    class Transcoding(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            if "alt=media" not in self.path:
                is_listing = name not in self.path.partition("?")[0]
                body = json.dumps({"items": []} if is_listing else described).encode()
            elif is_unpacked_by_server:
                body = plain
            else:
                body = stored
                self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Transcoding) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setitem(fsspec.config.conf, "gs", {"token": "anon"})
        connect("gs")
        assert texts(f"gs://corpus/{name}") == LINES
        server.shutdown()
