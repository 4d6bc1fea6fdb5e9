"""Time raw text to Arrow beside each peer, in one run on one core, and plot accuracy by speed.

    python benchmarks/speed.py DATA WORK --plot docs/speed.png

Each system sees each text once, after a few others to warm up. Words are dastur's, counted once.
"""

import argparse
import os
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from multiprocessing import get_context
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")

import peers
import pyarrow.compute as pc
from peers import System
from tabulate import tabulate
from texts import unseen_prose, warm_up_texts

import dastur
from dastur.corpora.files import read_corpus
from dastur.training.evaluation import evaluate

TURNS = 4
PUBLISHED_LAS = {"Stanza": 87.96, "UDPipe 2": 89.17, "UDPipe 1": 79.6}

ALL, SPACY, TAGS, GRUUT = "All layers", "spaCy, efficiency", "`pos,ezafe`", "gruut's tagger"
TEXT, HAZM, RISHE = "The text layer", "hazm's chain", "rishe"
ACCURATE, PIPELINE = "`accurate`, all layers", "transformers pipeline"

Calls = list[list[str]]
_system: System


def ours(model: str = "fast", **options: object) -> System:
    return dastur.load(model, device="cpu", **options).annotate


def _start(load: Callable[[], System], warm_up: list[str]) -> None:
    global _system
    _system = load()
    _system(warm_up)


def _time(calls: Calls) -> float:
    started = time.process_time()
    for texts in calls:
        _system(texts)
    return time.process_time() - started


def cpu_seconds(
    loaders: dict[str, Callable[[], System]], warm_up: list[str], calls: Calls
) -> Counter[str]:
    """Each system has a process, so none gains from what another has cached. They take turns, so
    that a change in the machine's pace falls on all alike."""
    seconds: Counter[str] = Counter()
    with ExitStack() as stack:
        processes = {}
        for name, load in loaders.items():
            processes[name] = stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            processes[name].submit(_start, load, warm_up).result()
        for turn in range(TURNS):
            for name, process in processes.items():
                seconds[name] += process.submit(_time, calls[turn::TURNS]).result()
    return seconds


def speeds(
    loaders: dict[str, Callable[[], System]], warm_up: list[str], texts: list[str]
) -> dict[str, float]:
    seconds = cpu_seconds(loaders, warm_up, [texts[turn::TURNS] for turn in range(TURNS)])
    words = pc.sum(pc.list_value_length(ours(layers=[])(texts)["words"])).as_py()
    return {name: words / each for name, each in seconds.items()}


def plot(points: dict[str, tuple[float, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, las in PUBLISHED_LAS.items():
        axes.axhline(las, color="grey", linestyle=":", linewidth=1)
        axes.annotate(f"{name}, as published", (8000, las + 0.1), color="grey", fontsize=8)
    for name, point in points.items():
        axes.scatter(*point, color="tab:blue" if "dastur" in name else "tab:orange", zorder=3)
        axes.annotate(name, point, xytext=(0, -14), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Words a CPU-second", ylabel="LAS on Seraji test")
    axes.margins(0.15)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("work", type=Path, help="a folder to keep the peers in")
    parser.add_argument("--accurate", default="accurate", help="a model in place of `accurate`")
    parser.add_argument("--plot", type=Path, required=True)
    options = parser.parse_args()
    peers.install(options.work / "peers")
    pipeline = peers.trained_spacy(options.data, options.work / "spacy")
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    warm_up, texts = warm_up_texts(options.data), unseen_prose(options.data)
    small = {
        ALL: ours,
        SPACY: partial(peers.spacy_pipeline, pipeline),
        TAGS: partial(ours, layers="pos,ezafe"),
        GRUUT: peers.gruut_tagger,
        TEXT: partial(ours, layers="morphology"),
        HAZM: peers.hazm_chain,
        RISHE: peers.rishe_chain,
    }
    speed = speeds(small, warm_up, texts)

    test = read_corpus(str(options.data / "seraji/test.conllu"))
    sentences = [sentence.text for sentence in test.sentences]
    singly = cpu_seconds({x: small[x] for x in (ALL, SPACY)}, warm_up, [[x] for x in sentences])
    large = {
        ACCURATE: partial(ours, options.accurate),
        PIPELINE: partial(peers.transformers_pipeline, "FacebookAI/xlm-roberta-base"),
    }
    speed |= speeds(large, [*sentences[:150], warm_up[-1]], sentences[150:350])

    pairs = [(ALL, SPACY), (TAGS, GRUUT), (TEXT, HAZM), (TEXT, RISHE), (ACCURATE, PIPELINE)]
    rows = [[a, f"{speed[a]:,.0f}", b, f"{speed[b]:,.0f}", speed[a] / speed[b]] for a, b in pairs]
    mine, theirs = (f"{1000 * singly[x] / len(sentences):.1f} ms" for x in (ALL, SPACY))
    rows.append(["One sentence a call", mine, SPACY, theirs, singly[SPACY] / singly[ALL]])
    headers = ["dastur", "Words a CPU-second", "Peer", "Words a CPU-second", "Times as fast"]
    print(tabulate(rows, headers, "pipe", ".2f", colalign=("left", "right") * 2))

    def las(model: str) -> float:
        return evaluate(test, model, "cpu", raw_text=False)["tree"]["las"]

    points = {
        "dastur fast": (speed[ALL], las("fast")),
        "dastur accurate": (speed[ACCURATE], las(options.accurate)),
        "spaCy": (speed[SPACY], peers.spacy_las(pipeline, test)),
    }
    plot(points, options.plot)


if __name__ == "__main__":
    main()
