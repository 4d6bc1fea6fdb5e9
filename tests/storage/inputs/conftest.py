import pytest

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers import read_records
from dastur.storage.inputs.sources import list_sources


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    """Saves a file and gives it as a source."""
    folder = tmp_path_factory.mktemp("inputs")

    def save(name, content):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        [source] = list_sources([str(folder / name)]).sources.values()
        return source

    return save


@pytest.fixture(scope="module")
def read(save):
    """Saves a file and gives its records by number, without the blank ones."""

    def read(name, content, **options):
        records = read_records(save(name, content), ReadOptions(**options))
        return {number: record for number, record in records if record}

    return read
