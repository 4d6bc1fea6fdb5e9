"""The import rules of docs/architecture.md, and what every command's help must have."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import dastur
from dastur.cli import COMMANDS

PACKAGE = Path(dastur.__file__).parent
ORDER = [
    "cli",
    "pipelines",
    "transforms",
    "explore",
    "training",
    "models",
    "corpora",
    "storage",
    "text",
]
HOMES = {
    "apache_beam": {"pipelines", "transforms"},
    "torch": {"training", "models"},
    "transformers": {"training", "models"},
    "gensim": {"training", "models"},
}


def imports(folder):
    for file in (PACKAGE / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", ORDER)
def test_imports_point_down_and_heavy_libraries_stay_at_home(folder):
    above = tuple(f"dastur.{name}." for name in ORDER[: ORDER.index(folder)])
    for name in imports(folder):
        assert not f"{name}.".startswith(above)
        assert folder in HOMES.get(name.partition(".")[0], {folder})


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "dastur", command, "--help"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert f"  dastur {command} " in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert not imported & {*HOMES, "pyarrow", "numpy", "duckdb"}
