"""Time each way into dastur, on small and large inputs and on several kinds of text.

python benchmarks/interfaces.py DATA WORK
"""

import os
import random
import resource
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

from costs import DASTUR, Cost, measure, print_costs
from tabulate import tabulate
from texts import unseen, unseen_prose, warm_up_texts

import dastur

SENTENCE = "کتاب تازهٔ او را خواندم."
LARGEST_RECORD = 64 << 20
DOCUMENTS_AN_EVENT = 10

T = TypeVar("T")


def apart(function: Callable[..., T], *arguments: object) -> T:
    """In a fresh process, which has cached no word and whose memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


@cache
def annotator() -> "dastur.Annotator":
    return dastur.load()


def table(texts: list[str]) -> None:
    for _ in annotator().tables(texts):
        pass


def lemmas(texts: list[str]) -> None:
    for document in annotator().pipe(texts):
        [word.lemma for word in document.words]


def singly(texts: list[str]) -> None:
    for text in texts:
        [word.lemma for word in annotator()(text).words]


def in_beam(texts: list[str], *, streaming: bool) -> None:
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.testing.test_stream import TestStream

    from dastur.transforms import Annotate

    source = TestStream() if streaming else beam.Create(texts, reshuffle=False)
    for start in range(0, len(texts) if streaming else 0, DOCUMENTS_AN_EVENT):
        source.add_elements(texts[start : start + DOCUMENTS_AN_EVENT]).advance_watermark_to(start)
    # Beam's default runner would download Prism.
    runner = "BundleBasedDirectRunner" if streaming else "FnApiRunner"
    with beam.Pipeline(runner, PipelineOptions([], streaming=streaming)) as pipeline:
        pipeline | source | Annotate(device="cpu")


def prose(data: Path) -> list[str]:
    return unseen_prose(data, 16)


def sentences(data: Path) -> list[str]:
    return annotator().annotate(unseen_prose(data, 160))["text"].to_pylist()


def punctuation(_: Path) -> list[str]:
    choose = random.Random(0).choices
    return ["".join(choose(".,!?؟،؛:()«»-*/ ", k=2000)) for _ in range(250)]


CASES = {
    "`annotate`, prose": (table, prose),
    "`annotate`, tweets": (table, partial(unseen, names=["tweets"])),
    "`annotate`, poetry": (table, partial(unseen, names=["poetry"])),
    "`annotate`, only punctuation": (table, punctuation),
    "`pipe` and every lemma, prose": (lemmas, prose),
    "`nlp(text)`, a sentence a call": (singly, sentences),
    "`Annotate` in a batch pipeline": (partial(in_beam, streaming=False), prose),
    "`Annotate` in a stream": (partial(in_beam, streaming=True), prose),
}


def rates(run: Callable[[list[str]], None], warm_up: list[str], texts: list[str]) -> list[float]:
    run(warm_up)
    started = time.process_time()
    run(texts)
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    words = sum(map(len, dastur.load(layers=[]).pipe(texts)))
    return [words, words / seconds, sum(len(x.encode()) for x in texts) / 1e6 / seconds, peak]


def write_record(data: Path, path: Path) -> None:
    """The corpus on one line, repeated or cut short to the size of the largest record."""
    line = " ".join(" ".join(unseen_prose(data, 1)).split()).encode() + b" "
    whole = line * (LARGEST_RECORD // len(line) + 1)
    path.write_bytes(whole[: whole.rindex(b" ", 0, LARGEST_RECORD)])


def commands(data: Path, work: Path) -> dict[str, Cost]:
    def annotate(name: str) -> Cost:
        shutil.rmtree(work / "out", ignore_errors=True)
        return measure([*DASTUR, "annotate", work / name, "-o", work / "out", "--quiet"])

    def median(run: Callable[[], Cost]) -> Cost:
        return sorted((run() for _ in range(5)), key=lambda cost: cost.wall_seconds)[2]

    (work / "three.txt").write_text("باران آمد.\nهوا خنک شد.\nبچه‌ها به کوچه رفتند.\n", "utf-8")
    apart(write_record, data, work / "record.txt")
    return {
        "`--help`": median(lambda: measure([*DASTUR, "annotate", "--help"])),
        "`tag`, one sentence": median(lambda: measure([*DASTUR, "tag", SENTENCE])),
        "`annotate`, three lines": median(lambda: annotate("three.txt")),
        "`annotate`, one record of 64 MiB with no line break": annotate("record.txt"),
    }


def main() -> None:
    data, work = Path(sys.argv[1]), Path(sys.argv[2])
    os.environ.update(OMP_NUM_THREADS="1", CUDA_VISIBLE_DEVICES="")
    warm_up = apart(warm_up_texts, data)
    rows = [
        [name, *apart(rates, run, warm_up, apart(read, data))]
        for name, (run, read) in CASES.items()
    ]
    headers = ["Interface and text", "Words", "Words a CPU-second", "MB a CPU-second", "Peak MB"]
    print(tabulate(rows, headers, "pipe", ("", "", ",.0f", ".2f", ".0f"), intfmt=","))
    print("\nAnd as whole commands, from a cold start:\n")
    print_costs("Command", commands(data, work))


if __name__ == "__main__":
    main()
