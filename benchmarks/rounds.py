"""What a dataset costs after many small rounds, beside the same rows from one run.

python benchmarks/rounds.py DATA WORK

One run annotates all the files. Each file's rows then arrive in a second dataset in random order,
as a part of their own, and after each the job's own compaction runs. So the parts are those that
real rounds leave, without the time for annotating and for each round's manifest and summary.
"""

import gzip
import json
import os
import random
import shutil
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from costs import DASTUR, measure
from tabulate import tabulate

WORDS_A_FILE = 100


def write_files(raw: Path, folder: Path, count: int) -> None:
    folder.mkdir()
    packed = (path.read_bytes() for path in sorted(raw.glob("*.gz")))
    texts = (json.loads(line)["text"] for x in packed for line in gzip.decompress(x).splitlines())
    words = (word for text in texts for word in text.split())
    for number in range(count):
        text = " ".join(next(words) for _ in range(WORDS_A_FILE))
        (folder / f"{number:06}.txt").write_text(f"{text}\n", "utf-8")


def replay(original: Path, copy: Path) -> int:
    """Gives the most parts that there were after any round."""
    import pyarrow.parquet as pq

    from dastur.storage.dataset.compaction import compact
    from dastur.storage.dataset.dataset import Dataset
    from dastur.storage.dataset.parts import PartWriter, part_name

    dataset, whole, most = Dataset(copy), Dataset(original).manifest(), 0
    tables = {name: pq.read_table(original / name) for name in whole.parts}
    arrivals = list(whole.sources.items())
    random.Random(0).shuffle(arrivals)
    manifest = replace(whole, parts={}, sources={})
    for number, (source, entry) in enumerate(arrivals):
        [piece], name = entry.pieces, part_name(0, f"{number:016x}")
        writer = PartWriter(tables[piece.part].schema)
        writer.add(tables[piece.part].slice(piece.row, piece.sentences))
        new = {source: entry._replace(pieces=[piece._replace(part=name, row=0)])}
        parts = {**manifest.parts, name: writer.publish(dataset.folder, name, entry.footer, new)}
        manifest = replace(manifest, parts=parts, sources={**manifest.sources, **new})
        manifest = compact(dataset.folder, manifest)
        for merged in parts.keys() - manifest.parts.keys():
            dataset.folder.remove(merged)
        most = max(most, len(manifest.parts))
    dataset.commit(manifest)
    return most


def costs(inputs: Path, out: Path) -> list[float]:
    annotate = [*DASTUR, "annotate", inputs, "-o", out, "--quiet"]
    measure(annotate)  # It writes the bookkeeping that the last round would have.
    commands = [
        annotate,
        [*DASTUR, "query", out, "select count(*) from sentences"],
        [*DASTUR, "query", out, "select count(*) from words"],
        [*DASTUR, "export", out, "--format=text"],
        [*DASTUR, "export", out, "--format=conllu"],
    ]
    seconds = [min(measure(command).cpu_seconds for _ in range(2)) for command in commands]
    return [len([*out.glob("*.parquet")]), *seconds]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("work", type=Path, help="a folder to write the inputs and datasets in")
    parser.add_argument("--rounds", type=int, default=20_000)
    options = parser.parse_args()
    work = options.work / "rounds"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    os.environ.update(OMP_NUM_THREADS="1", CUDA_VISIBLE_DEVICES="")
    inputs, once, many = work / "in", work / "once", work / "many"
    write_files(options.data / "raw", inputs, options.rounds)
    measure([*DASTUR, "annotate", inputs, "-o", once, "--quiet"])
    with ProcessPoolExecutor(1) as apart:
        most = apart.submit(replay, once, many).result()
    names = [
        "Parts",
        "A rerun with nothing to do",
        "`count(*)` of sentences",
        "`count(*)` of words",
        "`export --format text`",
        "`export --format conllu`",
    ]
    rows = zip(names, costs(inputs, once), costs(inputs, many), strict=True)
    print(tabulate(rows, ["", "One run", f"{options.rounds:,} rounds"], "pipe", ".3g"))
    print(f"\nNo round left more than {most} parts.")


if __name__ == "__main__":
    main()
