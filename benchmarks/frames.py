"""Time one row for each document against one for each sentence, in turns on the same texts.

python benchmarks/frames.py DATA
"""

import sys
import time
from pathlib import Path

from tabulate import tabulate
from texts import unseen, unseen_prose

import dastur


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
    rows = []
    for name, batches in calls.items():
        seconds = {"sentence": 0.0, "document": 0.0}
        for turn in range(4):
            for batch in batches:
                for by in sorted(seconds, reverse=turn % 2 == 0):
                    started = time.process_time()
                    nlp.annotate(batch, by=by)
                    seconds[by] += time.process_time() - started
        rows.append([name, seconds["sentence"] / seconds["document"]])
    print(tabulate(rows, ["A call of", "Speed by document, in CPU time"], "pipe", ".0%"))


if __name__ == "__main__":
    main()
