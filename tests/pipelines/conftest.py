import pytest

from .support import _less_waiting, write_corpus  # noqa: F401


@pytest.fixture
def inbox(tmp_path):
    write_corpus(tmp_path / "in")
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(autouse=True)
def _no_cloud(monkeypatch):
    """Cloud clients would otherwise look for a metadata server and for Google's control API."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    monkeypatch.setenv("GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT", "false")
