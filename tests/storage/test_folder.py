import os

import pytest
from fsspec.implementations.local import LocalFileSystem

from dastur.errors import DasturError
from dastur.storage.folder import Folder, atomic_write
from dastur.storage.urls import StoreError, reporting


@pytest.mark.parametrize("protocol", ["file", "memory"])
def test_a_file_appears_whole_or_not_at_all(tmp_path, protocol):
    folder = Folder(f"{protocol}://{tmp_path}/new")
    folder.write("a", b"old")
    with pytest.raises(KeyError), atomic_write(folder.url_of("a")) as file:
        file.write(b"half")
        raise KeyError
    assert (folder.sizes(), folder.read("a")) == ({"a": 3}, b"old")


def test_a_file_keeps_its_links_and_its_mode(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    with atomic_write(tmp_path / "link") as file:
        file.write(b"new")
    assert ((tmp_path / "a").read_bytes(), (tmp_path / "a").stat().st_mode & 0o777) == (
        b"new",
        0o600,
    )


@pytest.mark.parametrize(
    ("error", "kind"), [(TimeoutError, StoreError), (PermissionError, DasturError)]
)
def test_only_a_failure_that_may_pass_is_worth_retrying(error, kind):
    with pytest.raises(DasturError) as raised, reporting("read", "s3://corpus/a"):
        raise error
    assert raised.type is kind


@pytest.mark.parametrize("has_links", [True, False])
def test_a_file_is_created_once(tmp_path, monkeypatch, has_links):
    def refuse(*_):
        raise PermissionError

    folder = Folder.at(tmp_path)
    monkeypatch.setattr(LocalFileSystem, "exists", lambda *_: False)  # As if both looked at once.
    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    assert [folder.create("a", content) for content in (b"one", b"two")] == [True, False]
    assert (folder.names(), folder.read("a")) == (["a"], b"one")
