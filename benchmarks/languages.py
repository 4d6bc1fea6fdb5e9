"""Score the language of each sentence, and time finding it.

    python benchmarks/languages.py DATA

The rules were tuned on the odd lines of other-languages.tsv.gz, counting from 0, and on documents
1, 11, 21 and so on of the Persian corpora. This scores the even lines and documents 0, 10, 20.
English is the prose of Python's own documentation, which ships with it.
"""

import gzip
import re
import sys
import time
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path
from pydoc_data.topics import topics
from unittest.mock import patch

from stages import timed
from tables import print_rows
from texts import unseen, warm_up_texts

import dastur
from dastur.models.device import use_one_thread
from dastur.text.languages import PERSIAN, LanguageDetector

NAMES = {
    "arb": "Arabic",
    "urd": "Urdu",
    "bal": "Balochi",
    "brh": "Brahui",
    "glk": "Gilaki",
    "hac": "Gorani",
    "ks": "Kashmiri",
    "trw": "Torwali",
}


def other_languages(data: Path) -> dict[str, list[str]]:
    texts = defaultdict(list)
    with gzip.open(data / "other-languages.tsv.gz", "rt", encoding="utf-8") as lines:
        for line in islice(lines, 0, None, 2):
            code, text = line.rstrip("\n").split("\t", 1)
            texts[code].append(text)
    paragraphs = {
        x for topic in topics.values() for x in re.findall(r"\n\n([A-Z].+?)\n\n", topic, re.S)
    }
    english = [" ".join(paragraph.split()) for paragraph in sorted(paragraphs)]
    return {"English": english} | {name: texts[code] for code, name in NAMES.items()}


def languages_of(annotator: dastur.Annotator, texts: list[str]) -> list[tuple[str, int]]:
    return [(x.language, len(x)) for each in annotator.pipe(texts) for x in each.sentences]


def scores(sentences: list[tuple[str, int]]) -> dict[str, object]:
    words: Counter[str] = Counter()
    for language, length in sentences:
        words[language] += length
    others = [(x, n / words.total()) for x, n in words.most_common(3) if x != PERSIAN]
    return {
        "Words": words.total(),
        "`fa`, % of words": 100 * words[PERSIAN] / words.total(),
        "`fa`, % of sentences": 100 * sum(x == PERSIAN for x, _ in sentences) / len(sentences),
        "Otherwise": ", ".join(f"`{x}` {share:.1%}" for x, share in others[:2] if share >= 0.0005),
    }


def main() -> None:
    data = Path(sys.argv[1])
    use_one_thread()
    annotator, seconds = dastur.load(device="cpu"), Counter[str]()
    annotator.annotate(warm_up_texts(data))
    names = sorted(path.name.partition(".")[0] for path in (data / "raw").glob("*.jsonl.gz"))
    corpora = {name: unseen(data, [name]) for name in names}
    started = time.process_time()
    with patch.object(
        LanguageDetector, "__call__", timed(LanguageDetector.__call__, "", seconds, [])
    ):
        persian = {name: languages_of(annotator, texts) for name, texts in corpora.items()}
    share = seconds.total() / (time.process_time() - started)
    persian["**All Persian**"] = [sentence for each in persian.values() for sentence in each]
    splitter = dastur.load(device="cpu", layers=[])
    others = {name: languages_of(splitter, x) for name, x in other_languages(data).items()}
    print_rows({name: scores(each) for name, each in (persian | others).items()}, "Text")
    print(f"On the Persian text, this took {share:.1%} of the time of all layers.")


if __name__ == "__main__":
    main()
