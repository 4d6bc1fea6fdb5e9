"""Build the bundled models from their data. Run it again after a stop, and it goes on.

    python examples/rebuild_models.py DATA WORK

The text layer comes first. Two teachers then learn from the labelled corpora
and label raw text, and `accurate` and `fast` learn from the labels of both. It wants a GPU.
Then `accurate` learns the everyday corpus, and `fast` learns that and more of its labels.
"""

import argparse
import hashlib
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from teaching_text import FOR_TEACHERS, PROSE, VARIED, write_teaching_text

from dastur.models.folder import BUNDLED, MANIFEST

TEACHER_SEEDS = (1, 2)
CORPUS = Path(__file__).parents[1] / "corpus"


def checked_data(data: Path, sources: Path, folder: Path) -> Path:
    """A folder of the listed files alone, so that no recipe can read any other."""
    for source in tomllib.loads(sources.read_text("utf-8"))["sources"]:
        for name, checksum in source["files"].items():
            if not (data / name).is_file():
                sys.exit(f"{data / name} is missing. It comes from {source['name']}.")
            if hashlib.sha256((data / name).read_bytes()).hexdigest() != checksum:
                sys.exit(f"{data / name} is not the file that {sources} lists.")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(data / name, folder / name)
    return folder


def add_everyday_corpus(corpus: Path, data: Path) -> None:
    """Its test set stays out of reach."""
    (data / "everyday").mkdir(exist_ok=True)
    for part in ("train", "dev"):
        texts = (file.read_text("utf-8") for file in sorted((corpus / part).glob("*.txt")))
        (data / f"everyday/{part}.txt").write_text("\n".join(texts), "utf-8")


def rebuild(options: argparse.Namespace) -> None:
    work = options.work
    data = checked_data(options.data, options.sources, work / "data")
    add_everyday_corpus(options.corpus, data)
    changes = {step: shlex.split(arguments) for step, arguments in options.change}

    def dastur(step: str, *arguments: object) -> None:
        command = [sys.executable, "-m", "dastur", *map(str, arguments), *changes.get(step, ())]
        subprocess.run(command, check=True)

    def train(recipe: str, name: str, *arguments: object) -> Path:
        if not (work / name / MANIFEST).exists():
            dastur(recipe, "train", recipe, "--data", data, "-o", work / name, *arguments)
        return work / name

    def bundle(model: Path) -> None:
        shutil.rmtree(options.into / model.name, ignore_errors=True)
        shutil.copytree(model, options.into / model.name)

    def label(model: Path, name: str, shares: dict[str, float], labels: Path) -> Path:
        if not (work / name).exists():
            write_teaching_text(data, work / f"{name}.partial", shares)
            (work / f"{name}.partial").rename(work / name)
        layers = "--layers=pos,ezafe,tree,entities"
        dastur("annotate", "annotate", work / name, "-o", labels, "--model", model, layers)
        return labels

    def teach(seed: int) -> Path:
        teacher = train("teacher", f"teacher-{seed}", "--seed", seed)
        return label(teacher, f"texts-{seed}", FOR_TEACHERS, work / f"labels-{seed}")

    def distil(name: str) -> Path:
        return train(f"{name}-distilled", f"{name}-distilled", "--train", *labels)

    def each(function: Callable, arguments: Iterable) -> list[Path]:
        with ThreadPoolExecutor(options.jobs) as threads:
            return [*threads.map(function, arguments)]

    # All that follows reads its words through these.
    bundle(train("text", "text"))

    labels = each(teach, TEACHER_SEEDS)
    accurate, fast = each(distil, ("accurate", "fast"))
    label(accurate, "prose", PROSE, data / "labels/prose")
    accurate = train("accurate-everyday", "accurate-everyday", "--start", accurate)
    label(accurate, "varied", VARIED, data / "labels/varied")
    accurate = train("accurate-rehearsed", "accurate", "--start", accurate)
    fast = train("fast-everyday", "fast", "--start", fast)
    bundle(accurate)
    bundle(fast)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("work", type=Path, help="a folder for the teachers, labels and models")
    parser.add_argument("--jobs", type=int, default=2, help="how many trainings to run at once")
    parser.add_argument("--sources", type=Path, default=BUNDLED / "sources.toml")
    parser.add_argument("--corpus", type=Path, default=CORPUS, help="the everyday corpus")
    parser.add_argument("--into", type=Path, default=BUNDLED, help="where the models go")
    parser.add_argument(
        "--change",
        nargs=2,
        action="append",
        default=[],
        metavar=("STEP", "OPTIONS"),
        help="more options for a recipe's training or for `annotate`, as in: teacher ' --epochs 1'",
    )
    rebuild(parser.parse_args())
