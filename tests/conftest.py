import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import dastur

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_unconfigure():
    """Workers freeze the garbage collector, and some tests run one in this process. At exit,
    nanobind would report every frozen type of torch's compiler as a leak."""
    gc.unfreeze()


@pytest.fixture(scope="session", autouse=True)
def own_cache_folder(tmp_path_factory):
    """Checkpoints go to the user's cache, which tests leave alone. Downloaded encoders stay put."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    os.environ.setdefault("HF_HOME", str(cache / "huggingface"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def annotator():
    return dastur.load(device="cpu")


@pytest.fixture(scope="session")
def words(annotator):
    """The words of a text, or one field of each."""

    def words(text, field=None):
        found = [word for row in annotator.annotate([text]).to_pylist() for word in row["words"]]
        return [word[field] for word in found] if field else found

    return words


@pytest.fixture(scope="session")
def normaliser():
    from dastur.models.text_layer import load_normaliser

    return load_normaliser()
