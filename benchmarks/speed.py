"""Time raw text to Arrow on one core, beside each peer and stage by stage.

Each system sees each text once, after a few others to warm up. Words are dastur's, counted once.
"""

import os
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")

import peers
import pyarrow.compute as pc
from common import Rows, unseen_prose, warm_up_texts
from matplotlib.figure import Figure
from peers import System

import dastur
from dastur.corpora.files import read_corpus
from dastur.training.evaluation import evaluate

TURNS = 4
PUBLISHED_LAS = {"Stanza": 87.96, "UDPipe 2": 89.17, "UDPipe 1": 79.6}

ALL, SPACY, TAGS, GRUUT = "All layers", "spaCy", "`pos,ezafe`", "gruut"
TEXT, HAZM, RISHE = "The text layer", "hazm", "rishe"
ACCURATE, PIPELINE = "`accurate`", "transformers"

# A stage's time leaves out that of the stages that it calls.
STAGES = {
    "text.segmentation.splitter.scan": "Cutting tokens",
    "text.segmentation.splitter.Splitter.propose": "Spelling each new word, and finding boundaries",
    "text.segmentation.splitter.Splitter.assemble": "Joining and cutting words",
    "text.languages.LanguageDetector.__call__": "Identifying languages",
    "models.taggers.NeuralTagger.tag": "The networks",
    "models.inference.onnx.OnnxBackend.embed": "A vector for each distinct word",
    "models.inference.decoding.decode": "Decoding trees",
    "models.processors.ProcessorChain.__call__": "Morphology, lemmas, lexemes and roles",
    "models.annotator.Annotator.annotate": "Building the Arrow table, and the rest",
}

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


def beside_peers(data: Path, work: Path) -> Rows:
    """It also plots accuracy by speed, as speed.png in `work`."""
    peers.install(work / "peers")
    pipeline = peers.trained_spacy(data, work / "spacy")
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    warm_up, texts = warm_up_texts(data), unseen_prose(data)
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

    test = read_corpus(str(data / "seraji/test.conllu"))
    sentences = [sentence.text for sentence in test.sentences]
    singly = cpu_seconds({x: small[x] for x in (ALL, SPACY)}, warm_up, [[x] for x in sentences])
    large = {
        ACCURATE: partial(ours, "accurate"),
        PIPELINE: partial(peers.transformers_pipeline, "FacebookAI/xlm-roberta-base"),
    }
    speed |= speeds(large, [*sentences[:150], warm_up[-1]], sentences[150:350])

    def las(model: str) -> float:
        return evaluate(test, model, "cpu", raw_text=False)["tree"]["las"]

    points = {
        "dastur fast": (speed[ALL], las("fast")),
        "dastur accurate": (speed[ACCURATE], las("accurate")),
        "spaCy": (speed[SPACY], peers.spacy_las(pipeline, test)),
    }
    plot(points, work / "speed.png")

    pairs = [(ALL, SPACY), (TAGS, GRUUT), (TEXT, HAZM), (TEXT, RISHE), (ACCURATE, PIPELINE)]
    rows = {f"{a} against {b}": (speed[a], speed[b], speed[a] / speed[b]) for a, b in pairs}
    mine, theirs = (f"{1000 * singly[x] / len(sentences):.1f} ms" for x in (ALL, SPACY))
    rows[f"One sentence a call against {SPACY}"] = mine, theirs, singly[SPACY] / singly[ALL]
    headings = "dastur", "The peer", "Times as fast"
    return {name: dict(zip(headings, row, strict=True)) for name, row in rows.items()}


def timed(function: Callable, stage: str, seconds: Counter[str], stack: list[str]) -> Callable:
    def run(*arguments: object, **options: object) -> object:
        stack.append(stage)
        started = time.process_time()
        result = function(*arguments, **options)
        spent = time.process_time() - started
        seconds[stack.pop()] += spent
        if stack:
            seconds[stack[-1]] -= spent
        return result

    return run


def stages(data: Path, _: Path) -> Rows:
    seconds: Counter[str] = Counter()
    stack: list[str] = []
    for name, stage in STAGES.items():
        function = resolve_name(f"dastur.{name}")
        patch(f"dastur.{name}", timed(function, stage, seconds, stack)).start()
    annotator = dastur.load(device="cpu")
    annotator.annotate(warm_up_texts(data))
    seconds.clear()
    annotator.annotate(unseen_prose(data))
    total = seconds.total()
    return {stage: {"Share": f"{each / total:.0%}"} for stage, each in seconds.most_common()}
