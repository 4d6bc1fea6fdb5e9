"""The command that builds the bundled models, on toy data."""

import gzip
import hashlib
import json
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from dastur.cli import main
from dastur.corpora.files import read_corpus
from dastur.models.folder import BUNDLED, NAMES, TEXT_LAYER, ModelFolder
from dastur.training.recipe import read_recipe, recipe_groups

SCRIPT = Path(__file__).parents[2] / "examples/rebuild_models.py"
SOURCES = tomllib.loads((BUNDLED / "sources.toml").read_text())["sources"]
FILES = [name for source in SOURCES for name in source["files"]]
EVERYDAY = "کودک|NOUN|4:nsubj نان|NOUN|4:obj را|PART|2:case دید|0:root\n"
LAST_STEPS = {"fast": "fast-everyday", "accurate": "accurate-rehearsed"}
LEXICONS = {
    "lilak.csv": "کتاب,noun_singular\nسیب,noun_singular\n",
    "verb-stems.txt": "دید#بین\nخرید#خر\n",
}


def toy_file(name, toy):
    sentences = read_corpus(str(toy / "test.conllu")).sentences
    folder, _, file = name.partition("/")
    if name.endswith(".conllu"):
        return (toy / "test.conllu").read_text()
    if folder == "raw":
        return "".join(
            f"{json.dumps({'text': x.text.replace(' .', '.')})}\n" for x in sentences * 2
        )
    if folder == "entities":
        return (toy / "test.iob").read_text()
    if folder == "ezafe":
        rows = (zip(x.forms, x.layers["ezafe"], strict=True) for x in sentences)
        return "\n".join("".join(f"{form}\t{flag:d}\n" for form, flag in row) for row in rows)
    return LEXICONS.get(file) or "\n".join(x.text for x in sentences)


@pytest.fixture
def arguments(toy, toy_encoder, tmp_path, monkeypatch):
    """The script's command line, in a working directory that holds its data."""
    monkeypatch.chdir(tmp_path)
    listed = "[[sources]]\nname = 'a toy grammar'\n"
    for name in FILES:
        content = toy_file(name, toy).encode()
        content = gzip.compress(content) if name.endswith(".gz") else content
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / name).write_bytes(content)
        listed += f"files.'{name}' = '{hashlib.sha256(content).hexdigest()}'\n"
    (tmp_path / "sources.toml").write_text(listed)
    for part in ("train", "dev"):
        (tmp_path / "corpus" / part).mkdir(parents=True)
        (tmp_path / "corpus" / part / "toy.txt").write_text(EVERYDAY)
    small = " --set schedule.batch_words=200 --set schedule.learning_rate=5e-3"
    small += " --set model.width=32 --set model.context.size=16 --set model.words.hashed.rows=512"
    # Exporting is slow, and test_training.py and test_fine_tuning.py each check it.
    pieces = f"--set model.words.pieces.encoder={toy_encoder} --set model.exported=false"
    changes = {
        "text": " --set text.splitter.schedule.epochs=1 --set text.splitter.model.exported=false",
        "teacher": f"{small} --epochs 6 --encoder {toy_encoder}",
        "accurate-distilled": f"{small} --epochs 3 --encoder {toy_encoder}",
        "fast-distilled": f"{small} --epochs 3 {pieces}",
        "fast-everyday": " --epochs 1",
    }
    options = [part for change in changes.items() for part in ("--change", *change)]
    places = ["data", "work", "--sources=sources.toml", "--corpus=corpus", "--into=built"]
    return [str(SCRIPT), *places, *options]


def rebuild(arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def rebuild_in_this_process(arguments):
    """Each of the steps would otherwise spend most of its time on importing torch."""
    launch = subprocess.run

    def run_step(command, **options):
        if command[:3] != [sys.executable, "-m", "dastur"]:
            return launch(command, **options)
        assert main(command[3:]) == 0
        return None

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "run", run_step)
        patch.setattr(sys, "argv", [*arguments, "--jobs=1"])
        patch.syspath_prepend(SCRIPT.parent)
        runpy.run_path(str(SCRIPT), run_name="__main__")


def test_one_command_builds_every_model_and_resumes(arguments, run, toy, tmp_path, capsys):
    rebuild_in_this_process(arguments)
    assert "Epoch" in capsys.readouterr().err
    assert {path.name for path in (tmp_path / "built").iterdir()} == {*NAMES, TEXT_LAYER}
    for name in NAMES:
        scores = run(
            "evaluate", toy / "test.conllu", "--model", tmp_path / "built" / name, "--json"
        )
        assert scores["upos"]["accuracy"] > 90
    again = rebuild(arguments)
    assert (again.returncode, "Epoch" in again.stderr) == (0, False), again.stderr


def test_a_file_that_is_not_the_listed_one_is_refused(arguments, tmp_path):
    (tmp_path / "data/seraji/train.conllu").write_text("other")
    assert "seraji/train.conllu is not the file" in rebuild(arguments).stderr


@pytest.mark.parametrize("name", [*NAMES, TEXT_LAYER])
def test_a_bundled_model_followed_its_recipe(name):
    followed = json.loads((BUNDLED / name / "model.json").read_text())["recipe"]
    recipe = read_recipe(LAST_STEPS.get(name, name))
    unused = {"about", "fine_tuning"}
    assert recipe.model_dump(exclude_defaults=True, exclude=unused) == {
        key: value for key, value in followed.items() if key not in unused
    }
    assert ModelFolder(BUNDLED / name).name == name


def test_the_recipes_read_only_listed_files_and_our_own_corpus():
    steps = recipe_groups()["The steps that build the bundled models"]
    recipes = json.dumps([read_recipe(name).model_dump() for name in steps])
    read = set(re.findall(r'"(\w+/[\w-]+\.[\w.]+)"', recipes))
    assert read - set(FILES) == {"everyday/train.txt", "everyday/dev.txt"}
