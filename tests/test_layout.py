"""The import rules of docs/architecture.md, and what every command's help must have."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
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
MODULES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
}


def imports(module):
    """The modules that one imports, inside functions too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


@pytest.mark.parametrize("folder", ORDER)
def test_imports_point_down_and_heavy_libraries_stay_at_home(folder):
    above = tuple(f"dastur.{name}." for name in ORDER[: ORDER.index(folder)])
    for module in MODULES:
        for name in imports(module) if f"{module}.".startswith(f"dastur.{folder}.") else ():
            assert not f"{name}.".startswith(above), (module, name)
            assert folder in HOMES.get(name.partition(".")[0], {folder}), (module, name)


def test_no_imports_go_in_a_circle():
    # This raises CycleError, which names the circle.
    order = [*TopologicalSorter({name: imports(name) for name in MODULES}).static_order()]
    assert order.index("dastur.text.words") < order.index("dastur.models.annotator")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "dastur", command, "--help"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert f"  dastur {command} " in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert not imported & {*HOMES, "pyarrow", "numpy", "duckdb"}
