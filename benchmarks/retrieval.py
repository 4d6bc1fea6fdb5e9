"""Score `nlp.terms` beside Lucene's Persian analyzer and letter 4-grams, in a real Lucene index.

python benchmarks/retrieval.py DATA/retrieval-dev.jsonl.gz

Each line of the file has a passage as `text`, and the `questions` that it answers. All passages
are indexed. The questions of the first half are for tuning, and those of the second are reported.
It needs Java 11 or later, Maven, and the `benchmarks` extra.
"""

import json
import random
import re
import subprocess
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import jpype
import numpy as np
import platformdirs
from common import lines, print_rows

import dastur
from dastur.text.letters import HALF_SPACE

LUCENE_VERSION = "9.12.3"
DEPTH = 100
RESAMPLES = 2000

WORD = re.compile(rf"\w+(?:{HALF_SPACE}+\w+)*")
ARABIC_KEYBOARD = str.maketrans("یکآ", "يكا")
HOMOPHONES = ("سصث", "زذضظ", "تط", "قغ", "هح")

Analysis = Callable[[Sequence[str]], list[list[str]]]


class Query(NamedTuple):
    text: str
    passage: int


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--half", choices=("tuning", "reported"), default="reported")
    options = parser.parse_args()
    records = [*map(json.loads, lines(options.questions))]
    passages = [record["text"] for record in records]
    sets = query_sets(records, options.half)

    nlp = dastur.load(device="cpu")
    start_java()
    analysers = {
        "Lucene": lucene_terms,
        "4-grams": four_grams,
        "Lemmas": partial(lemmas, nlp),
        "terms": nlp.terms,
    }
    indexes = {name: Index(passages, analyse) for name, analyse in analysers.items()}
    print_rows({name: compare(indexes, queries) for name, queries in sets.items()}, "MRR")
    print_rows({name: index.size for name, index in indexes.items()}, "Index")


def query_sets(records: Sequence[dict], half: str) -> dict[str, list[Query]]:
    """Passages come article by article, so the two halves have different subjects."""
    middle = len(records) // 2
    numbers = range(middle) if half == "tuning" else range(middle, len(records))
    asked = [Query(text, number) for number in numbers for text in records[number]["questions"]]
    chance = random.Random(0)

    def retyped(retype: Callable[[str, random.Random], str | None]) -> list[Query]:
        return [Query(text, n) for question, n in asked if (text := retype(question, chance))]

    return {
        "As asked": asked,
        "Shortened": retyped(shortened),
        "Badly typed": retyped(badly_typed),
        "Misspelt": retyped(misspelt),
        "Whole, badly typed": retyped(on_a_bad_keyboard),
    }


def shortened(question: str, chance: random.Random, first: Callable[[str], object] = len) -> str:
    """Its two or three longest words, in their order."""
    words = WORD.findall(question)
    kept = sorted(range(len(words)), key=lambda n: first(words[n]))[-chance.choice((2, 3)) :]
    return " ".join(words[n] for n in sorted(kept))


def badly_typed(question: str, chance: random.Random) -> str | None:
    """Shortened, with the words that have a half-space first. One that has none is left out."""
    query = shortened(question, chance, lambda word: (HALF_SPACE in word, len(word)))
    return on_a_bad_keyboard(query, chance) if HALF_SPACE in query else None


def on_a_bad_keyboard(text: str, chance: random.Random) -> str:
    """With Arabic letters, and a space or nothing for each half-space."""
    typed = re.sub(f"{HALF_SPACE}+", lambda _: chance.choice(("", " ")), text)
    return typed.translate(ARABIC_KEYBOARD)


def misspelt(question: str, chance: random.Random) -> str:
    """Shortened, with one letter left out or changed for another that sounds the same."""
    query = shortened(question, chance)
    at = chance.choice([n for n, letter in enumerate(query) if letter.isalnum()])
    alike = "".join(group for group in HOMOPHONES if query[at] in group).replace(query[at], "")
    return query[:at] + (alike and chance.choice(alike)) + query[at + 1 :]


def four_grams(texts: Sequence[str]) -> list[list[str]]:
    """Of each word with a mark at either end, after Lucene's folding of letters and digits.

    Half-spaces are dropped, which scores better than keeping them or cutting words at them.
    """
    lucene = jpype.JPackage("org").apache.lucene.analysis
    folding = (
        lucene.custom.CustomAnalyzer.builder()
        .withTokenizer("standard")
        .addTokenFilter("lowercase")
        .addTokenFilter("decimalDigit")
        .addTokenFilter("arabicNormalization")
        .addTokenFilter("persianNormalization")
        .build()
    )
    return [
        [f"_{word}_"[at : at + 4] for word in words for at in range(max(len(word) - 1, 1))]
        for words in analysed(folding, [text.replace(HALF_SPACE, "") for text in texts])
    ]


def lemmas(nlp: dastur.Annotator, texts: Sequence[str]) -> list[list[str]]:
    """What a user of the annotations would try first."""
    return [
        [word.lemma or word.norm for word in document.words if word.upos != "PUNCT"]
        for document in nlp.pipe(texts)
    ]


def lucene_terms(texts: Sequence[str]) -> list[list[str]]:
    return analysed(jpype.JClass("org.apache.lucene.analysis.fa.PersianAnalyzer")(), texts)


def analysed(analyzer: jpype.JObject, texts: Sequence[str]) -> list[list[str]]:
    attribute = jpype.JClass("org.apache.lucene.analysis.tokenattributes.CharTermAttribute")
    terms: list[list[str]] = []
    for text in texts:
        terms.append([])
        with analyzer.tokenStream("terms", text) as stream:
            term = stream.addAttribute(attribute.class_)
            stream.reset()
            while stream.incrementToken():
                terms[-1].append(str(term.toString()))
            stream.end()
    return terms


def start_java() -> None:
    folder = platformdirs.user_cache_path("dastur") / "lucene"
    jars = []
    for name in ("lucene-core", "lucene-analysis-common"):
        jars.append(folder / f"{name}-{LUCENE_VERSION}.jar")
        if not jars[-1].exists():
            artifact = f"-Dartifact=org.apache.lucene:{name}:{LUCENE_VERSION}"
            copy = ["mvn", "-q", "dependency:copy", artifact, f"-DoutputDirectory={folder}"]
            subprocess.run(copy, check=True)
    jpype.startJVM("-Xmx512m", classpath=jars)


class Index:
    """One field with Lucene's default BM25, split at white space, with frequencies only."""

    def __init__(self, passages: Sequence[str], analyse: Analysis) -> None:
        lucene = jpype.JPackage("org").apache.lucene
        splitting = lucene.analysis.core.WhitespaceAnalyzer()
        kind = lucene.document.FieldType(lucene.document.TextField.TYPE_NOT_STORED)
        kind.setIndexOptions(lucene.index.IndexOptions.DOCS_AND_FREQS)
        store = lucene.store.ByteBuffersDirectory()
        with lucene.index.IndexWriter(store, lucene.index.IndexWriterConfig(splitting)) as writer:
            for terms in analyse(passages):
                writer.addDocument([lucene.document.Field("terms", " ".join(terms), kind)])
        reader = lucene.index.DirectoryReader.open(store)
        [segment] = reader.leaves()
        self.size = {
            "Terms": int(reader.getSumTotalTermFreq("terms")),
            "Distinct terms": int(segment.reader().terms("terms").size()),
            "Kilobytes": sum(map(store.fileLength, store.listAll())) // 1000,
        }
        self._analyse = analyse
        self._searcher = lucene.search.IndexSearcher(reader)
        self._builder = lucene.util.QueryBuilder(splitting)

    def reciprocal_ranks(self, queries: Sequence[Query]) -> np.ndarray:
        analyses = self._analyse([query.text for query in queries])
        return np.array([*map(self._reciprocal_rank, analyses, queries)])

    def _reciprocal_rank(self, terms: Sequence[str], query: Query) -> float:
        if terms:
            any_term = self._builder.createBooleanQuery("terms", " ".join(terms))
            for rank, hit in enumerate(self._searcher.search(any_term, DEPTH).scoreDocs, 1):
                if hit.doc == query.passage:
                    return 1 / rank
        return 0


def compare(indexes: dict[str, Index], queries: Sequence[Query]) -> dict[str, object]:
    scores = {name: 100 * index.reciprocal_ranks(queries) for name, index in indexes.items()}
    ours = scores["terms"]
    leads = {f"Lead over {name}": ours - scores[name] for name in ("Lucene", "4-grams")}
    return {"Queries": len(queries)} | {
        name: mean_with_interval(values, queries) for name, values in (scores | leads).items()
    }


def mean_with_interval(values: np.ndarray, queries: Sequence[Query]) -> str:
    """A 95% bootstrap interval. Passages are resampled, as the questions about one are alike."""
    _, passages = np.unique([query.passage for query in queries], return_inverse=True)
    sums, counts = np.bincount(passages, values), np.bincount(passages)
    drawn = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.percentile(sums[drawn].sum(1) / counts[drawn].sum(1), (2.5, 97.5))
    return f"{values.mean():.1f} ± {(high - low) / 2:.1f}"


if __name__ == "__main__":
    main()
