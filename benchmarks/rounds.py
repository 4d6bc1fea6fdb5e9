"""What it costs to keep a dataset up to date, after many small rounds and with many files."""

import shutil
import time
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import job
from common import DASTUR, Rows, apart, measure
from soak import idle_shares, watching

from dastur import cli

ROUNDS, WORDS_A_FILE = 1000, 100


def grow(data: Path, folder: Path) -> None:
    """A run for each new file. They share a process and its model, as the rounds of a watch do."""
    shutil.rmtree(folder, ignore_errors=True)
    (texts := folder / "texts").mkdir(parents=True)
    for number, text in enumerate(islice(job.short_texts(data, WORDS_A_FILE), ROUNDS)):
        # Out of order, so that merged parts interleave.
        (path := texts / f"{str(number)[::-1]}.txt").write_text(text, "utf-8")
        if cli.main(["annotate", str(path), "-o", str(folder / "out"), "--quiet"]):
            raise RuntimeError(f"Round {number} failed.")


def costs(folder: Path) -> dict[str, float]:
    def seconds(command: str) -> float:
        return measure(*DASTUR, *command.split(), cwd=folder).cpu_seconds

    rerun = "annotate texts -o out --quiet"
    cells = {"Parts": len([*folder.glob("out/*.parquet")]), "Rerun": seconds(rerun)}
    for _ in range(2):  # The first change also merges the parts that a large run has left.
        with min(folder.glob("texts/*")).open("a", encoding="utf-8") as file:
            file.write("باران آمد.\n")
        cells["With one file changed"] = seconds(rerun)
    return cells | {"CoNLL-U export": seconds("export out --format conllu")}


def table(data: Path, work: Path) -> Rows:
    apart(grow, data, work / "rounds")
    shutil.rmtree(work / "once", ignore_errors=True)
    job.annotate(shutil.copytree(work / "rounds/texts", work / "once/texts"))
    folders = {
        f"{ROUNDS:,} files, one run": work / "once",
        f"{ROUNDS:,} files, a round each": work / "rounds",
        f"{job.MANY_FILES:,} files": job.annotated("many", data, work),
    }
    rows = {name: costs(folder) for name, folder in folders.items()}
    with ExitStack() as stack:
        watches = {}
        for name, folder in folders.items():
            summaries = {*folder.glob("out/_runs/*.json")}
            watches[name] = [watch := stack.enter_context(watching(folder))]
            # It is idle once its first round has left a summary.
            while {*folder.glob("out/_runs/*.json")} == summaries:
                if watch.poll() is not None:
                    raise RuntimeError(f"The watch on {folder} has stopped.")
                time.sleep(0.5)
        idle = idle_shares(watches)
    return {name: row | {"Idle watch": f"{idle[name]:.1%}"} for name, row in rows.items()}
