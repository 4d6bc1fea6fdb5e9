import shutil

import pytest

from dastur.cli import main

from .support import ANNOUNCED, ARABIC, BOOKS, FINISHED, GOES, NAMES, SPOKEN, publish


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The datasets below are made once, and each test has a copy that it may change."""
    folder = tmp_path_factory.mktemp("published")
    sources = {
        "file:///in/b.txt": [[GOES]],
        "file:///in/a.txt": [[BOOKS, ANNOUNCED], None, b"{bad\xff", [FINISHED], None],
    }
    publish(folder / "out [1]", sources, meta={"year": "1402"})
    publish(folder / "mixed", {"a": [[ARABIC, NAMES, NAMES], [ARABIC], [SPOKEN]]})
    return folder


@pytest.fixture
def out(published, tmp_path):
    """Its name would be a glob to a reader that was careless."""
    return shutil.copytree(published / "out [1]", tmp_path / "out [1]")


@pytest.fixture
def mixed(published, tmp_path):
    """Names, colloquial Persian, and other languages both in a document and as a whole one."""
    return shutil.copytree(published / "mixed", tmp_path / "mixed")


@pytest.fixture
def dastur(capsysbinary):
    """Runs a command, and gives its output. If it should fail, gives its one line of error."""

    def run(*arguments, fails=False):
        status = main(list(map(str, arguments)))
        output, errors = (stream.decode() for stream in capsysbinary.readouterr())
        assert status == int(fails), errors
        assert not fails or errors.count("\n") == 1
        return errors if fails else output

    return run
