"""Time `dastur annotate` as a whole command, beside the Python call, on inputs of several shapes.

python benchmarks/job.py DATA WORK
"""

import gzip
import json
import os
import shutil
import sys
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path

from costs import DASTUR, measure
from tabulate import tabulate

SMALL_FILES = 20_000
# The same text as the job reads, a call at a time, with each table thrown away.
PYTHON_CALL = """if True:
    import gzip, itertools, json, sys, dastur
    annotator = dastur.load(device="cpu")
    texts = (json.loads(line)["text"] for line in gzip.open(sys.argv[1]))
    while some := list(itertools.islice(texts, 500)):
        annotator.annotate(some)
"""


def write_inputs(raw: Path, work: Path) -> None:
    """A fifth of the records, as one file and as many small ones, and all ten times over."""
    for folder in ("small", "tenfold"):
        (work / folder).mkdir(exist_ok=True)
    records = [*chain.from_iterable(map(gzip.open, sorted(raw.glob("*.gz"))))]
    fifth = records[::5]
    for number in range(SMALL_FILES):
        start, stop = (len(fifth) * x // SMALL_FILES for x in (number, number + 1))
        (work / f"small/{number:05}.jsonl").write_bytes(b"".join(fifth[start:stop]))
    (work / "fifth.jsonl.gz").write_bytes(gzip.compress(b"".join(fifth), 1))
    whole = gzip.compress(b"".join(records), 1)
    for copy in range(10):
        (work / f"tenfold/{copy}.jsonl.gz").write_bytes(whole)


def annotate(source: Path, out: Path, *options: str) -> list:
    shutil.rmtree(out, ignore_errors=True)
    cost = measure([*DASTUR, "annotate", source, "-o", out, "--device=cpu", "--quiet", *options])
    [summary] = (out / "_runs").glob("*.json")
    words = json.loads(summary.read_text())["added"]["words"]
    return [words, *cost, len([*out.glob("*.parquet")])]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("work", type=Path, help="a folder to write the inputs and datasets in")
    options = parser.parse_args()
    raw, work = options.data / "raw", options.work
    work.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(1) as apart:
        apart.submit(write_inputs, raw, work).result()
    os.environ["OMP_NUM_THREADS"] = "1"
    out, fifth, two = work / "out", work / "fifth.jsonl.gz", "--workers=2"
    one_worker, two_workers = annotate(fifth, out, "--workers=1"), annotate(fifth, out, two)
    call = measure([sys.executable, "-c", PYTHON_CALL, fifth])
    whole = annotate(raw, work / "annotated", two)
    rows = {
        "A fifth of the text, the Python call, one thread": [one_worker[0], *call],
        "A fifth as one .gz file, one worker": one_worker,
        "The same, two workers": two_workers,
        f"A fifth as {SMALL_FILES:,} files": annotate(work / "small", out, two),
        "All of the text": whole,
        "Ten copies of it": annotate(work / "tenfold", out, two),
    }
    headers = ["", "Words", "CPU seconds", "Wall seconds", "Peak MB", "Parts"]
    table = [[name, *row] for name, row in rows.items()]
    print(tabulate(table, headers, "pipe", ("", "", ".1f", ".1f", ".0f"), intfmt=","))
    print(
        f"\nOne worker runs at {call.cpu_seconds / one_worker[1]:.0%} of the Python call, "
        f"and two are {one_worker[2] / two_workers[2]:.2f} times as fast as one.\n"
        f"A billion words take **{whole[1] / whole[0] * 1e9 / 3600:.1f} core-hours**."
    )


if __name__ == "__main__":
    main()
