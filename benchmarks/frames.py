"""Time one row for each document against one for each sentence, in turns on the same texts.

python benchmarks/frames.py DATA
"""

import sys
import time
from pathlib import Path
from statistics import median

from tabulate import tabulate
from texts import unseen, unseen_prose

import dastur


def ratio(nlp: dastur.Annotator, batches: list[list[str]]) -> float:
    seconds = {"sentence": 0.0, "document": 0.0}
    for batch in batches:
        for by in seconds:
            started = time.process_time()
            nlp.annotate(batch, by=by)
            seconds[by] += time.process_time() - started
    return seconds["sentence"] / seconds["document"]


def main() -> None:
    data, nlp = Path(sys.argv[1]), dastur.load(device="cpu")
    news, tweets = unseen_prose(data)[:100], unseen(data, ["tweets", "tweets-more"])[:2000]
    sentences = nlp.annotate(news + tweets)["text"].to_pylist()[:200]
    calls = {
        "One sentence": [[sentence] for sentence in sentences],
        "10 tweets": [tweets[start : start + 10] for start in range(0, 500, 10)],
        f"{len(tweets):,} tweets": [tweets],
        f"{len(news)} news articles": [news],
    }
    rows = [[name, median(ratio(nlp, x) for _ in range(7))] for name, x in calls.items()]
    print(tabulate(rows, ["A call of", "Speed by document, median of 7"], "pipe", ".0%"))


if __name__ == "__main__":
    main()
