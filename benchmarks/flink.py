"""Time `dastur annotate` on a Flink cluster of two slots, beside a local run on two workers.

    python benchmarks/flink.py DATA

It starts and stops the cluster itself. Start-up is the time that each takes for three lines.
"""

import json
import os
import socket
import subprocess
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from costs import DASTUR
from tables import print_rows

CLUSTER = Path(__file__).parents[1] / "deploy/flink/cluster.sh"
# 5.6M words as the corpora count them, and more once punctuation is split off.
FILES = ["news-hamshahri", "news-web", "tweets"]


@contextmanager
def cluster(work: Path) -> Iterator[list[str]]:
    """Gives the options that send a job to it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        os.environ.update(FLINK_PORT=str(free.getsockname()[1]), FLINK_WORK=str(work))
    subprocess.run([CLUSTER, "start"], check=True)
    try:
        yield subprocess.check_output([CLUSTER, "options"], text=True).splitlines()
    finally:
        subprocess.run([CLUSTER, "stop"], check=True)


def annotate(inputs: list[Path], work: Path, options: list[str]) -> tuple[int, float]:
    """The words, and the wall-clock seconds of the whole command."""
    out, started = Path(mkdtemp(dir=work)), time.monotonic()
    command = [*DASTUR, "annotate", *inputs, "-o", out, "--device=cpu", "--quiet", *options]
    subprocess.run(command, check=True)
    seconds = time.monotonic() - started
    [summary] = out.glob("_runs/*.json")
    return json.loads(summary.read_text())["added"]["words"], seconds


def measure(inputs: list[Path], work: Path, options: list[str]) -> dict[str, float]:
    three = work / "three.txt"
    three.write_text("باران آمد.\nهوا خنک شد.\nبچه‌ها به کوچه رفتند.\n", "utf-8")
    # A cluster's first job also pays for warming Java up.
    start_up = min(annotate([three], work, options)[1] for _ in range(2))
    words, seconds = annotate(inputs, work, options)
    return {
        "Words": words,
        "Seconds": seconds,
        "Start-up seconds": start_up,
        "Words a second, start-up aside": round(words / (seconds - start_up)),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--files", nargs="+", default=FILES, help="names in DATA/raw")
    options = parser.parse_args()
    inputs = [options.data / f"raw/{name}.jsonl.gz" for name in options.files]
    with TemporaryDirectory() as work:
        local = measure(inputs, Path(work), ["--workers=2"])
        with cluster(Path(work)) as flink_options:
            flink = measure(inputs, Path(work), flink_options)
    print_rows({"Local, two workers": local, "Flink, two slots": flink})
    speed = "Words a second, start-up aside"
    print(f"Flink runs at {flink[speed] / local[speed]:.0%} of the local run.")


if __name__ == "__main__":
    main()
