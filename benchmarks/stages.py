"""Print where the time of the whole chain goes.

python benchmarks/stages.py DATA
"""

import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

from tabulate import tabulate
from texts import unseen_prose, warm_up_texts

import dastur
from dastur.models.device import use_one_thread

# A stage's time leaves out that of the stages that it calls.
STAGES = {
    "text.segmentation.splitter.scan": "Cutting tokens",
    "text.segmentation.splitter.Splitter.propose": "Spelling each new word, and finding boundaries",
    "text.segmentation.splitter.Splitter.assemble": "Joining and cutting words",
    "text.languages.LanguageDetector.__call__": "Identifying languages",
    "models.taggers.neural.NeuralTagger.tag": "The networks",
    "models.inference.onnx.OnnxBackend.embed": "A vector for each distinct word",
    "models.inference.trees.decode": "Decoding trees",
    "models.chain.ProcessorChain.__call__": "Lemmas, morphology, formal forms, lexemes and roles",
    "models.annotator.Annotator.annotate": "Building the Arrow table, and the rest",
}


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


def main() -> None:
    use_one_thread()
    seconds: Counter[str] = Counter()
    stack: list[str] = []
    for name, stage in STAGES.items():
        function = resolve_name(f"dastur.{name}")
        patch(f"dastur.{name}", timed(function, stage, seconds, stack)).start()
    annotator = dastur.load(device="cpu")
    annotator.annotate(warm_up_texts(Path(sys.argv[1])))
    seconds.clear()
    annotator.annotate(unseen_prose(Path(sys.argv[1])))
    rows = [[stage, f"{each / seconds.total():.0%}"] for stage, each in seconds.most_common()]
    print(tabulate(rows, ["Stage", "Share"], "pipe", colalign=("left", "right")))


if __name__ == "__main__":
    main()
