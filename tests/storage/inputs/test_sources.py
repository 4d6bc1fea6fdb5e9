import os
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dastur.errors import DasturError
from dastur.storage.folder import Folder
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers import read_records
from dastur.storage.inputs.sources import Source, list_sources
from dastur.storage.urls import redact

PART = f"part-{'0' * 24}.parquet"


@pytest.fixture
def make(tmp_path):
    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text("سلام\n")

    return make


def within(folder, names):
    return [name.removeprefix(f"file://{folder}/") for name in names]


def texts(source):
    return [record.text for _, record in read_records(source, ReadOptions())]


def test_a_file_named_several_ways_is_listed_once(tmp_path, make, monkeypatch):
    make("in/a.txt", "in/deep/b.jsonl.gz")
    monkeypatch.chdir(tmp_path)
    inputs = ["in", "./in/", "in/../in/a.txt", "in/**", "i*/*", f"file://{tmp_path}/in"]
    assert within(tmp_path, list_sources(inputs).sources) == ["in/a.txt", "in/deep/b.jsonl.gz"]


@pytest.mark.parametrize("named", ["متن [۱]", "متن [۱]/a[1].txt"])
def test_a_name_that_exists_is_not_a_glob(tmp_path, make, named):
    make("متن [۱]/a[1].txt", "متن ۱/a1.txt")
    listing = list_sources([f"{tmp_path}/{named}"])
    assert within(tmp_path, listing.sources) == ["متن [۱]/a[1].txt"]


@pytest.mark.parametrize("pattern", ["", "/*"])
def test_files_that_are_passed_over_have_reasons(tmp_path, make, pattern):
    make("a.txt", "b.pdf", "c.png", "._a.txt", ".git/d.txt", ".git/e.txt", f"old/{PART}")
    os.mkfifo(tmp_path / "pipe.txt")
    listing = list_sources([f"{tmp_path}{pattern}"])
    assert within(tmp_path, listing.sources) == ["a.txt"]
    reasons = zip(within(tmp_path, listing.passed_over), listing.passed_over.values(), strict=True)
    assert dict(reasons) == {
        "._a.txt": "it is hidden",
        ".git": "it is hidden",
        "b.pdf": "save it as text, CSV, docx or xlsx",
        "c.png": "its extension is not known; add --format to read it",
        "old": "it is a dataset that dastur wrote",
        "pipe.txt": "it is not a regular file",
    }


def test_a_hidden_folder_is_read_when_it_is_named(tmp_path, make):
    make("_posts/a.md")
    for named in ("_posts", "_posts/*.md", "_posts/a.md"):
        assert within(tmp_path, list_sources([f"{tmp_path}/{named}"]).sources) == ["_posts/a.md"]


def test_the_output_is_never_an_input(tmp_path, make):
    make("a.txt", f"out/{PART}", "out/_rejects/part.jsonl", "out/_sources.jsonl")
    listing = list_sources([str(tmp_path)], output=Folder.at(tmp_path / "out"))
    assert (within(tmp_path, listing.sources), listing.passed_over) == (["a.txt"], {})


def test_an_input_with_no_file_is_an_error_unless_allowed(tmp_path, make):
    make("a.txt", "b.xls")
    inputs = [f"{tmp_path}/a.txt", f"{tmp_path}/*.csv"]
    with pytest.raises(DasturError, match=r"No file matches .*\*\.csv"):
        list_sources(inputs)
    with pytest.raises(DasturError, match=r"b\.xls: save it as text"):
        list_sources([f"{tmp_path}/b.xls"])
    assert len(list_sources(inputs, allow_empty=True).sources) == 1


def test_a_folder_that_cannot_be_listed_is_not_taken_for_empty(tmp_path, make, monkeypatch):
    make("a.txt", "locked/b.txt")
    scan = os.scandir

    # The tests may run as root, whom permissions do not stop.
    def guarded(path):
        if path.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scan(path)

    with monkeypatch.context() as patch, pytest.raises(DasturError, match="Permission denied"):
        patch.setattr(os, "scandir", guarded)
        list_sources([str(tmp_path)])


def test_a_link_in_a_loop_is_passed_over(tmp_path, make):
    make("a.txt")
    (tmp_path / "loop.txt").symlink_to("loop.txt")
    listing = list_sources([str(tmp_path)])
    assert within(tmp_path, listing.sources) == ["a.txt"]
    assert within(tmp_path, listing.passed_over) == ["loop.txt"]


def test_a_link_changes_with_its_target(tmp_path, make):
    make("blob", "in/other.txt")
    (tmp_path / "in/a.txt").symlink_to(tmp_path / "blob")
    before = list_sources([f"{tmp_path}/in"]).sources
    os.utime(tmp_path / "blob", (1, 1))
    after = list_sources([f"{tmp_path}/in"]).sources
    assert within(tmp_path, [name for name in after if after[name] != before[name]]) == ["in/a.txt"]


def test_a_chained_url_reaches_into_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("news/a.txt", "سلام\n")
    [source] = list_sources([f"zip://news/*.txt::file://{tmp_path}/all.zip"]).sources.values()
    assert (source.name, texts(source)) == (
        f"zip://news/a.txt::file://{tmp_path}/all.zip",
        ["سلام"],
    )


def test_a_signed_url_is_read_but_not_named(tmp_path, make):
    make("a.txt")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        place = f"127.0.0.1:{server.server_port}/a.txt"
        [source] = list_sources([f"http://me:hush@{place}?token=hush"]).sources.values()
        assert (source.name, texts(source)) == (f"http://{place}", ["سلام"])
        server.shutdown()


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("sftp://me:p@ssword@host/a.txt", "sftp://host/a.txt"),
        ("s3://KEY:se/cret@bucket/a.txt", "s3://bucket/a.txt"),
        ("s3://bucket/me@home/a?.txt", "s3://bucket/me@home/a?.txt"),
        ("http://host:8000/me@home/a.txt", "http://host:8000/me@home/a.txt"),
        ("https://host/a.txt?X-Amz-Signature=1&Expires=2", "https://host/a.txt"),
    ],
)
def test_redacting_removes_only_credentials(url, shown):
    assert redact(f"Cannot read {url} today") == f"Cannot read {shown} today"


def test_pages_of_one_address_stay_distinct():
    assert redact("https://host/a?page=1") != redact("https://host/a?page=2")


def test_an_azure_container_is_no_login():
    url = "abfss://corpus@team.dfs.core.windows.net/a.txt"
    assert redact(url) == url


def test_a_file_on_the_hub_is_stamped_with_its_blob():
    assert Source.of("hf://datasets/a/b/c.txt", {"size": 1, "blob_id": "ab12"}).stamp == "ab12"


def test_a_listing_tells_which_inputs_gave_nothing(tmp_path, make):
    make("full/a.txt", "pictures/a.png")
    (tmp_path / "unmounted").mkdir()
    inputs = [f"{tmp_path}/{name}" for name in ("full", "misspelt", "pictures", "unmounted")]
    assert list_sources(inputs, allow_empty=True).missing == inputs[1:]


@pytest.mark.parametrize("pattern", ["", "/**/*.txt", "/*"])
def test_a_listing_outlasts_a_folder_that_vanishes(tmp_path, make, monkeypatch, pattern):
    make("a.txt", "brief/b.txt", "last/c.txt")
    scan = os.scandir

    def vanishing(path):
        if str(path).endswith("brief"):
            (tmp_path / "brief/b.txt").unlink()
            (tmp_path / "brief").rmdir()
        return scan(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", vanishing)
        listing = list_sources([f"{tmp_path}{pattern}"])
    assert within(tmp_path, listing.sources) == ["a.txt", "last/c.txt"]
    assert "**" in pattern or within(tmp_path, listing.missing) == ["brief"]


def test_a_file_and_links_to_it_are_one_source(tmp_path, make):
    make("real/b.txt", "real/equal.txt")
    (tmp_path / "real/a.txt").symlink_to("b.txt")
    (tmp_path / "latest").symlink_to("real")
    listing = list_sources([f"{tmp_path}/latest", f"{tmp_path}/real"])
    assert within(tmp_path, listing.sources) == ["real/b.txt", "real/equal.txt"]


@pytest.mark.parametrize(
    ("data", "described"),
    [
        (["data/train-0.parquet"], ["README.md", "dataset_infos.json"]),
        (["train.jsonl", "state.json"], ["README.md"]),
        (
            ["train/data-0.arrow"],
            ["dataset_dict.json", "train/dataset_info.json", "train/state.json"],
        ),
        (["README.md", "post.md"], []),
    ],
)
def test_a_hugging_face_folder_gives_its_data(tmp_path, make, data, described):
    make(*data, *described, "out/_runs/a.json")
    listing = list_sources([str(tmp_path)], output=Folder.at(tmp_path / "out"))
    assert within(tmp_path, listing.sources) == sorted(data)
    assert within(tmp_path, listing.passed_over) == described
    assert len(list_sources([f"{tmp_path}/{name}" for name in described]).sources) == len(described)


def test_a_hugging_face_folder_of_plain_text_gives_its_data(tmp_path, make):
    make(".gitattributes", "README.md", "train.txt")
    assert within(tmp_path, list_sources([str(tmp_path)]).sources) == ["train.txt"]
