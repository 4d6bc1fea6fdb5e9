"""Time `dastur annotate` on inputs of several sizes and shapes, locally and on Flink.

Each input is the folder `texts` in a folder of its own. Its dataset is `out` beside it, where the
other benchmarks find it.
"""

import gzip
import json
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from common import DASTUR, ROOT, Rows, documents, lines, measure

CLUSTER = ROOT / "deploy/flink/cluster.sh"
MANY_FILES, WORDS_A_FILE = 100_000, 10
LARGEST_RECORD = 64 << 20
# The same text as the job reads, with each table thrown away.
PYTHON_CALL = """if True:
    import gzip, json, sys, dastur
    for _ in dastur.load().tables(json.loads(line)["text"] for line in gzip.open(sys.argv[1])):
        pass
"""


def raw_files(data: Path) -> list[Path]:
    return sorted(data.glob("raw/*.jsonl.gz"))


def short_texts(data: Path, length: int) -> Iterator[str]:
    """An endless supply of lines with so many words."""
    words = cycle(" ".join(documents(data / "raw/news-web.jsonl.gz")).split())
    while True:
        yield " ".join(islice(words, length)) + "\n"


def files_of(kind: str, data: Path) -> dict[str, bytes]:
    match kind:
        case "few":
            return {"tweets.jsonl": "\n".join(lines(data / "raw/tweets.jsonl.gz")[:10]).encode()}
        case "tenth":
            records = [line for path in raw_files(data) for line in lines(path)]
            return {"tenth.jsonl.gz": gzip.compress("\n".join(records[::10]).encode(), 1)}
        case "all":
            return {path.name: path.read_bytes() for path in raw_files(data)}
        case "many":
            texts = islice(short_texts(data, WORDS_A_FILE), MANY_FILES)
            return {f"{number:06}.txt": text.encode() for number, text in enumerate(texts)}
        case "record":
            line = next(short_texts(data, LARGEST_RECORD // 4)).encode()
            return {"record.txt": line[: line.rindex(b" ", 0, LARGEST_RECORD)]}
    raise ValueError(kind)


def inputs(kind: str, data: Path, work: Path) -> Path:
    texts = work / kind / "texts"
    if not texts.exists():
        (partial := work / kind / "partial").mkdir(parents=True, exist_ok=True)
        for name, content in files_of(kind, data).items():
            (partial / name).write_bytes(content)
        partial.rename(texts)
    return texts


def annotate(texts: Path, *options: str, into: str = "out") -> dict[str, float]:
    """Make a dataset anew, and give what that cost."""
    shutil.rmtree(out := texts.with_name(into), ignore_errors=True)
    cost = measure(*DASTUR, "annotate", texts, "-o", out, "--quiet", *options)
    [summary] = out.glob("_runs/*.json")
    return {"Words": json.loads(summary.read_text())["added"]["words"], **cost.cells()}


def annotated(kind: str, data: Path, work: Path) -> Path:
    """The folder with the texts and their dataset."""
    if not (work / kind / "out/_SUCCESS").exists():
        annotate(inputs(kind, data, work), "--workers=2")
    return work / kind


def local(data: Path, work: Path) -> Rows:
    def on(kind: str, workers: int = 2) -> dict[str, float]:
        return annotate(inputs(kind, data, work), f"--workers={workers}")

    os.environ["OMP_NUM_THREADS"] = "1"
    [tenth], one_worker = inputs("tenth", data, work).iterdir(), on("tenth", 1)
    call = measure(sys.executable, "-c", PYTHON_CALL, tenth)
    return {
        "Ten tweets": on("few"),
        "A tenth, by the Python call": one_worker | call.cells(),
        "A tenth, one worker": one_worker,
        "A tenth": on("tenth"),
        "All": on("all"),
        f"{MANY_FILES:,} small files": on("many"),
        f"One line of {LARGEST_RECORD >> 20} MiB": on("record"),
    }


@contextmanager
def cluster(work: Path) -> Iterator[list[str]]:
    """Starts and stops Flink, and gives the options that send a job to it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        os.environ.update(FLINK_PORT=str(free.getsockname()[1]), FLINK_WORK=str(work))
    subprocess.run([CLUSTER, "start"], check=True)
    try:
        yield subprocess.check_output([CLUSTER, "options"], text=True).splitlines()
    finally:
        subprocess.run([CLUSTER, "stop"], check=True)


def on_flink(data: Path, work: Path) -> Rows:
    """Only wall time, as the workers are no children of the command."""
    with cluster(work) as options:
        # A cluster's first job also pays for warming Java up, so the second one counts.
        _, few, whole = (
            annotate(inputs(kind, data, work), *options, into="flink")["Wall seconds"]
            for kind in ("few", "few", "all")
        )
    return {"Ten tweets": {"Wall seconds": few}, "All": {"Wall seconds": whole}}
