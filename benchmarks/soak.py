"""Feeds `dastur annotate --watch` small files, and reports their latency and its memory.

python benchmarks/soak.py --minutes 30
"""

import json
import random
import statistics
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

import psutil

from dastur.storage.dataset.dataset import Dataset

LETTERS = "ابپتجچخدرزسشفقکگلمنوهی"
LINES_A_FILE = 50
PATIENCE_SECONDS = 120


def invent_text(chance: random.Random) -> str:
    """Lines with new words in them, which would fill any cache that has no bound."""
    names = ("".join(chance.choices(LETTERS, k=6)) for _ in range(LINES_A_FILE))
    return "".join(f"برادر من کتاب تازهٔ {name} را دیروز خرید.\n" for name in names)


def seconds_until_queryable(path: Path, text: str, dataset: Dataset) -> float:
    path.write_text(text, encoding="utf-8")
    written = time.monotonic()
    while dataset.record_counts().get(f"file://{path}") != LINES_A_FILE:
        if time.monotonic() - written > PATIENCE_SECONDS:
            raise SystemExit(f"{path} was never annotated.")
        time.sleep(0.2)
    return time.monotonic() - written


def megabytes(job: psutil.Process) -> float:
    return sum(process.memory_info().rss for process in [job, *job.children()]) / 1e6


def soak(folder: Path, minutes: float) -> dict[str, object]:
    inbox, dataset, chance = folder / "inbox", Dataset(folder / "out"), random.Random(0)
    inbox.mkdir()
    command = ["annotate", inbox, "-o", folder / "out", "--watch", "--workers", "1", "--quiet"]
    with psutil.Popen([sys.executable, "-m", "dastur", *command]) as job:
        try:
            first = seconds_until_queryable(inbox / "first.txt", invent_text(chance), dataset)
            latencies, memory = [], []
            end = time.monotonic() + minutes * 60
            while time.monotonic() < end:
                time.sleep(chance.uniform(0, 2))
                path = inbox / f"{len(latencies)}.txt"
                latencies.append(seconds_until_queryable(path, invent_text(chance), dataset))
                memory.append(megabytes(job))
        finally:
            job.terminate()
    return {
        "files": len(latencies) + 1,
        "documents": sum(s.documents for part in dataset.parts() for s in part.segments),
        "first_file_seconds": round(first, 1),
        "median_seconds": round(statistics.median(latencies), 1),
        "slowest_seconds": round(max(latencies), 1),
        "megabytes_by_tenth": [round(memory[(len(memory) - 1) * n // 10]) for n in range(11)],
    }


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(soak(Path(scratch), options.minutes)))
