"""What a whole command costs. A child's peak memory starts at its parent's, so this stays small."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

from tabulate import tabulate

DASTUR = (sys.executable, "-m", "dastur")


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float
    """Of the largest process."""


def measure(command: Sequence[object]) -> Cost:
    """What a command and its children cost. Its output is thrown away."""
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    wall = time.perf_counter() - started
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def print_costs(title: str, costs: dict[str, Cost]) -> None:
    headers = [title, "CPU seconds", "Wall seconds", "Peak MB"]
    rows = [[name, *cost] for name, cost in costs.items()]
    print(tabulate(rows, headers, "pipe", floatfmt=("", ".2f", ".2f", ".0f")))
