"""What the benchmarks share: their texts, measuring a command, and printing a table."""

import gzip
import json
import platform
import re
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from loky import cpu_count
from tabulate import tabulate

ROOT = Path(__file__).resolve().parents[1]
DASTUR = (sys.executable, "-m", "dastur")
EXTENSIONS = {"avx2": "AVX2", "avx512f": "AVX-512", "avx512_vnni": "VNNI"}
# A child's peak memory starts at its parent's, so this small program stands between the two.
METER = """if True:
    import resource, subprocess, sys, time
    started = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)
    sys.exit(status)
"""

T = TypeVar("T")
Rows = dict[str, dict[str, Any]]
"""A table: by the name of each row, its cells by their headings."""


def data_parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    return parser


def lines(path: Path) -> list[str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [line.rstrip("\n") for line in file]


def tsv(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in lines(path) if line]


def documents(path: Path) -> list[str]:
    return [json.loads(line)["text"] for line in lines(path)]


def unseen(data: Path, names: Iterable[str]) -> list[str]:
    """Every tenth document, which the taggers hold out."""
    return [text for name in names for text in documents(data / f"raw/{name}.jsonl.gz")[::10]]


def unseen_prose(data: Path, every: int = 8) -> list[str]:
    """Of the one corpus that no bundled model, lexicon or table has learned from."""
    return documents(data / "raw/news-hamshahri.jsonl.gz")[::every]


def warm_up_texts(data: Path) -> list[str]:
    """Other documents, and enough for dastur to load what it loads late: its table of common
    forms, and its language identifier."""
    return [*unseen_prose(data, 1)[1::240], "This sentence is not in Persian."]


def run(*arguments: object) -> None:
    print("dastur", *arguments, file=sys.stderr, flush=True)
    subprocess.run([*DASTUR, *map(str, arguments)], check=True)


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float
    """Of the largest process."""

    def cells(self) -> dict[str, float]:
        return dict(zip(("CPU seconds", "Wall seconds", "Peak MB"), self, strict=True))


def measure(*command: object, **options: Any) -> Cost:
    """What a command and its children cost. Its output is thrown away."""
    metered = [sys.executable, "-c", METER, *map(str, command)]
    return Cost(*map(float, subprocess.check_output(metered, **options).split()))


def apart(function: Callable[..., T], *arguments: object) -> T:
    """In a fresh process, which has cached no word and whose memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def peak_megabytes() -> float:
    """Of this process alone: `getrusage` would count the process that started it."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def hardware() -> str:
    fields = dict(re.findall(r"^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M))
    flags = fields.get("flags", "").split()
    extensions = [("" if x in flags else "no ") + name for x, name in EXTENSIONS.items()]
    name = fields.get("model name", platform.machine())
    model = f"family {fields.get('cpu family')}, model {fields.get('model')}"
    return f"{cpu_count()} cores of an {name} ({model}), with {', '.join(extensions)}"


def print_rows(rows: Rows, title: str = "") -> None:
    table = [{title: name} | row for name, row in rows.items()]
    print(tabulate(table, "keys", "pipe", ".2f", intfmt=","), "\n", flush=True)


def write_page(name: str, values: dict[str, Any]) -> None:
    """A page of the docs, from its template in this folder."""
    folder = FileSystemLoader(ROOT / "benchmarks")
    template = Environment(loader=folder, undefined=StrictUndefined).get_template(f"{name}.jinja")
    (ROOT / "docs" / name).write_text(template.render(values, hardware=hardware()) + "\n", "utf-8")
