"""What an install declares, and what it does without its extras."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import dastur
from dastur.errors import TORCH_EXTRA

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXAMPLES = ROOT / "examples/texts"


def without_torch(*arguments, cwd):
    script = f"""if True:
        import sys
        sys.modules.update(dict.fromkeys({TORCH_EXTRA}))
        from dastur.cli import main
        sys.exit(main())
    """
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, check=False)


def test_the_version_is_the_changelogs_latest(tmp_path):
    latest = re.search(r"\d+\.\d+\.\d+", (ROOT / "CHANGELOG.md").read_text())[0]
    assert dastur.__version__ == latest
    assert without_torch("--version", cwd=tmp_path).stdout == f"dastur {latest}\n"


def test_the_exported_names_exist():
    named = [name for name in dastur.__all__ if name != "SCHEMA"]
    assert [getattr(dastur, name).__name__ for name in named] == named
    assert "words" in dastur.SCHEMA.names


def test_the_pins_satisfy_every_requirement_and_name_no_index():
    text = (ROOT / "constraints.txt").read_text()
    assert "://" not in text
    pins = re.findall(r"^([\w.-]+)==([^\s;]+)", text, re.M)
    extras = PROJECT["optional-dependencies"]
    wanted = [
        *PROJECT["dependencies"],
        *(x for name in extras if name != "benchmarks" for x in extras[name]),
    ]
    for requirement in map(Requirement, wanted):
        versions = [
            version for name, version in pins if name == canonicalize_name(requirement.name)
        ]
        assert requirement.name == "dastur" or any(requirement.specifier.filter(versions)), (
            requirement
        )


def test_the_torch_extra_holds_what_a_plain_install_lacks():
    def names(requirements):
        return {Requirement(each).name for each in requirements}

    assert names(PROJECT["optional-dependencies"]["torch"]) == set(TORCH_EXTRA)
    assert not names(PROJECT["dependencies"]) & set(TORCH_EXTRA)


@pytest.mark.parametrize(
    "command",
    [
        "tag سلام --model accurate",
        "tag سلام --device cuda",
        f"annotate {EXAMPLES} -o out --model accurate",
        f"embed {EXAMPLES} -o out --method glove",
        "train blstm --train train.txt -o out",
    ],
)
def test_what_needs_torch_says_so_in_one_line(command, tmp_path):
    (tmp_path / "train.txt").write_text("کتاب\tN_SING_GEN\nاو\tPRO\n.\tDELM\n" * 20)
    result = without_torch(*command.split(), cwd=tmp_path)
    assert result.returncode == 1
    assert re.fullmatch(r"dastur: .* needs dastur's \[torch\] extra.*\n", result.stderr)
