"""Estimate how many words dastur changes wrongly, from a sample that a reader of Persian judges.

    python benchmarks/harm.py sample DATA [--part dev] > sample.tsv
    python benchmarks/harm.py score sample.tsv wrong.txt

`sample` annotates 50,000 held-out words of each genre, and prints some changes of each kind.
`wrong.txt` lists the ids of those that the reader found wrong. An id depends only on the change, so
one reading serves the samples of several releases.
"""

import argparse
import csv
import hashlib
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from tables import print_rows

import dastur
from dastur.corpora.formats.clean_text import raw_documents
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.spelling import is_persian, standardise

GENRES = {
    "News": ["news-isna"],
    "Technical": ["tech-docs", "blogs"],
    "Reviews": ["reviews"],
    "Tweets": ["tweets", "tweets-more"],
}
WORDS = 50_000
AROUND = 45


def held_out(data, names, part):
    texts = [x for name in names for x in raw_documents(f"{data}/raw/{name}.jsonl.gz", part)]
    Random(0).shuffle(texts)
    words = 0
    for text in texts:
        if words < WORDS:
            words += len(text.split())
            yield text


def tokens(sentence) -> Iterator[list]:
    """The words of a sentence, with those that were cut out of one token together."""
    token = []
    for word in sentence.words:
        touches = token and word.start_char == token[-1].end_char
        if token and not (word.clitic or (touches and is_persian(word.norm + token[-1].norm))):
            yield token
            token = []
        token.append(word)
    yield token


def kind_of_change(token):
    """Each token counts once, under the first kind of change that it has."""
    word = token[0]
    norm = word.norm.removesuffix(HAMZA_ABOVE)
    if not is_persian(word.norm) or word.lemma is None:
        return None
    if len(token) > 1:
        return "cut"
    if word.formal != word.norm:
        return "formal"
    if " " in word.form:
        return "join"
    if word.norm != standardise(word.form):
        return "respelling"
    if word.lemma == norm:
        return None
    if word.upos in ("VERB", "AUX"):
        return "verb's lemma"
    return "plural's lemma" if "ها" in norm.removeprefix(word.lemma) else "other lemma"


def described(token):
    words = " + ".join(word.norm for word in token)
    formal = " + ".join(word.formal for word in token)
    return f"{words} | lemma {token[0].lemma}" + f" | formal {formal}" * (formal != words)


def sample(options):
    nlp, out = dastur.load(device="cpu"), csv.writer(sys.stdout, "excel-tab")
    for genre, names in GENRES.items():
        changes, words = defaultdict(dict), 0
        for number, document in enumerate(nlp.pipe([*held_out(options.data, names, options.part)])):
            words += len(document.text.split())
            for sentence in document.sentences:
                for token in tokens(sentence):
                    if kind := kind_of_change(token):
                        start, end, text = token[0].start_char, token[-1].end_char, sentence.text
                        before, after = (
                            text[max(start - AROUND, 0) : start],
                            text[end : end + AROUND],
                        )
                        shown = " ".join(f"{before}⟦{text[start:end]}⟧{after}".split())
                        # Drawn by place, so that releases are judged on the same words.
                        changes[kind][_digest(number, shown)] = shown, described(token)
        for kind, found in changes.items():
            drawn = [found[key] for key in sorted(found)[: options.size]]
            weight = 10_000 * len(found) / len(drawn) / words
            for shown, change in drawn:
                texts = (text.replace(HALF_SPACE, "~") for text in (shown, change))
                out.writerow([_digest(shown, change)[:7], genre, kind, f"{weight:.4f}", *texts])


def _digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def score(options):
    wrong = set(options.wrong.read_text().split())
    rates = {genre: Counter() for genre in GENRES}
    with options.sample.open(encoding="utf-8") as lines:
        for change, genre, kind, weight, *_ in csv.reader(lines, "excel-tab"):
            for column in ("All", kind):
                rates[genre][column] += float(weight) * (change in wrong)
    kinds = sorted({kind for row in rates.values() for kind in row})
    print_rows({x: {kind: float(row[kind]) for kind in kinds} for x, row in rates.items()}, "Text")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    drawing, scoring = commands.add_parser("sample"), commands.add_parser("score")
    drawing.add_argument("data", help="the folder of corpora")
    drawing.add_argument("--part", choices=("dev", "test"), default="test")
    drawing.add_argument("--size", type=int, default=250, help="changes of each kind and genre")
    drawing.set_defaults(run=sample)
    scoring.add_argument("sample", type=Path)
    scoring.add_argument("wrong", type=Path)
    scoring.set_defaults(run=score)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
