"""Feed `dastur annotate --watch` small files, and report their latency and its memory.

python benchmarks/soak.py --minutes 30 [--flink]
"""

import json
import random
import statistics
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import psutil
from common import DASTUR
from job import cluster

from dastur.errors import DasturError
from dastur.storage.dataset.dataset import Dataset

LETTERS = "ابپتجچخدرزسشفقکگلمنوهی"
LINES_A_FILE = 50
PATIENCE_SECONDS = 300
# A watch on many files looks only about once a minute.
IDLE_SECONDS = 120

Groups = dict[str, list[psutil.Process]]


def invent_text(chance: random.Random) -> str:
    """Lines with new words in them, which would fill any cache that has no bound."""
    names = ("".join(chance.choices(LETTERS, k=6)) for _ in range(LINES_A_FILE))
    return "".join(f"برادر من کتاب تازهٔ {name} را دیروز خرید.\n" for name in names)


def seconds_until_queryable(path: Path, text: str, dataset: Dataset) -> float:
    path.write_text(text, encoding="utf-8")
    written = time.monotonic()
    while time.monotonic() - written < PATIENCE_SECONDS:
        with suppress(DasturError):  # Parts are merged while we look.
            if f"file://{path}" in dataset.manifest().sources:
                return time.monotonic() - written
        time.sleep(0.5)
    raise SystemExit(f"{path} was never annotated.")


def processes(launcher: psutil.Process, folder: Path) -> Groups:
    """The launcher with its local workers, and the cluster that this benchmark started."""
    pids = " ".join(file.read_text() for file in folder.glob("flink-cluster-*/*.pid")).split()
    java = [psutil.Process(int(pid)) for pid in pids]
    groups = {
        "launcher": [launcher],
        "workers": [child for each in [launcher, *java] for child in each.children()],
        "java": java,
    }
    return {name: members for name, members in groups.items() if members}


def megabytes(groups: Groups) -> dict[str, int]:
    return {x: round(sum(p.memory_info().rss for p in each) / 1e6) for x, each in groups.items()}


def idle_shares(groups: Groups) -> dict[str, float]:
    """The share of a core that each takes, while nothing happens."""

    def cpu_seconds() -> dict[str, float]:
        return {name: sum(sum(x.cpu_times()[:2]) for x in each) for name, each in groups.items()}

    before = cpu_seconds()
    time.sleep(IDLE_SECONDS)
    return {name: round((x - before[name]) / IDLE_SECONDS, 3) for name, x in cpu_seconds().items()}


@contextmanager
def watching(folder: Path, *options: str) -> Iterator[psutil.Popen]:
    command = [*DASTUR, "annotate", folder / "texts", "-o", folder / "out", "--watch", "--quiet"]
    with psutil.Popen([*command, *options]) as launcher:
        try:
            yield launcher
        finally:
            launcher.terminate()


def soak(folder: Path, minutes: float, pause: float, options: list[str]) -> dict[str, object]:
    inbox, dataset, chance = folder / "texts", Dataset(folder / "out"), random.Random(0)
    inbox.mkdir()
    with watching(folder, *options) as launcher:
        first = seconds_until_queryable(inbox / "first.txt", invent_text(chance), dataset)
        latencies, memory = [], []
        end = time.monotonic() + minutes * 60
        while time.monotonic() < end:
            time.sleep(chance.uniform(0, 2 * pause))
            path = inbox / f"{len(latencies)}.txt"
            latencies.append(seconds_until_queryable(path, invent_text(chance), dataset))
            memory.append(megabytes(processes(launcher, folder)))
        idle = idle_shares(processes(launcher, folder))
    manifest = dataset.manifest()
    tenths = [memory[(len(memory) - 1) * n // 10] for n in range(11)]
    return {
        "files": len(latencies) + 1,
        "documents": manifest.totals(manifest.sources).documents,
        "first_file_seconds": round(first, 1),
        "median_seconds": round(statistics.median(latencies), 1),
        "slowest_seconds": round(max(latencies), 1),
        "megabytes_by_tenth": {name: [each[name] for each in tenths] for name in tenths[0]},
        "idle_share_of_a_core": idle,
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--pause", type=float, default=1, help="mean seconds between files")
    parser.add_argument("--flink", action="store_true", help="on a cluster that it starts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with cluster(folder) if options.flink else nullcontext(["--workers=1"]) as arguments:
            print(json.dumps(soak(folder, options.minutes, options.pause, arguments)))


if __name__ == "__main__":
    main()
