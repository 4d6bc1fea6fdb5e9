"""The examples in the README and the docs that need no cloud."""

import doctest
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from dastur.cli import main
from dastur.options import LAYER_COLUMNS
from dastur.storage.schema import SCHEMA, WORD

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
# The changelog also names files that are gone.
MANUAL = [page for page in PAGES if page.name != "CHANGELOG.md"]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


def run(command):
    program, *arguments = shlex.split(command, comments=True)
    if program == "dastur":
        assert main(arguments) == 0, command
    else:
        subprocess.run(command, shell=True, check=True)


@pytest.fixture(autouse=True)
def in_a_copy_of_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/python.md"])
def test_a_page_prints_what_it_shows(page, capsys):
    # A command goes on over the lines that are indented by four spaces.
    steps = re.findall(
        r"^\$ (.*(?:\n {4}\S.*)*)\n((?:[^$].*\n)*)", "".join(blocks(page, "console")), re.M
    )
    for command, shown in steps:
        run(command)
        printed = capsys.readouterr().out
        assert doctest.OutputChecker().check_output(shown, printed, LOOSELY), printed
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page, page, 0
    )
    report = []
    failed, tried = doctest.DocTestRunner(verbose=False).run(examples, out=report.append)
    assert steps or tried
    assert not failed, "".join(report)


def test_the_readme_glosses_every_word_of_its_sentence(annotator):
    page = (ROOT / "README.md").read_text()
    [text] = re.findall(r'nlp\("(.+)"\)', page)
    [table] = re.findall(r"^\| In English (?:.+\n)+", page, re.M)
    fields, _, *rows = (re.findall(r"\| `?(.+?)`?(?= \|)", row)[1:] for row in table.splitlines())
    assert rows == [[str(getattr(word, field)) for field in fields] for word in annotator(text)]


def test_the_commands_of_using_a_dataset_and_of_the_readme_run():
    examples = blocks("README.md", "sh") + blocks("docs/using.md", "sh")
    for line in "".join(block for block in examples if block.startswith("dastur ")).splitlines():
        run(line)
    assert "Role=subject" in Path("corpus.conllu").read_text()
    assert "کتاب " in Path("vectors/words.vec").read_text()


def test_the_training_page_runs_with_its_own_recipe():
    for name in ("train.txt", "dev.txt", "test.txt"):
        Path(name).write_text("کتاب\tN_SING_GEN\nاو\tPRO\n.\tDELM\n" * 20)
    Path("own.toml").write_text(blocks("docs/training.md", "toml")[0])
    shutil.copytree("examples/texts", "texts")
    for line in blocks("docs/training.md", "sh")[0].splitlines():
        run(line)
    run("dastur train own.toml --train train.txt --epochs 1 -o own")
    assert Path("own/model.json").exists()


def test_the_schema_page_names_every_field_and_layer():
    rows = re.findall(r"^\| (`.+?) \|", (ROOT / "docs/schema.md").read_text(), re.M)
    assert set(re.findall(r"\w+", " ".join(rows))) >= {*SCHEMA.names, *WORD.names, *LAYER_COLUMNS}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", prose(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings]


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_the_source_files_that_a_page_names_exist(page):
    for path in re.findall(r"[ `(]((?:[\w-]+/)+\w+\.(?:py|sh))\b", page.read_text()):
        assert (ROOT / path).exists() or (ROOT / "dastur" / path).exists(), path


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)
