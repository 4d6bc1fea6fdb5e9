"""Print the figures of docs/morphology.md: formal Persian, lemmas, negation and speed.

python benchmarks/morphology.py DATA [--part dev]
"""

import argparse
import gc
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import regex
from sacrebleu import corpus_bleu
from tables import print_rows
from texts import documents

import dastur
from dastur.corpora.files import read_corpus, read_lines
from dastur.corpora.scores import percent
from dastur.models.annotator import Annotator
from dastur.models.chain import Processor, ProcessorChain
from dastur.models.device import choose_device
from dastur.models.processors import model_processors
from dastur.text.morphology.tags import TAG_LAYERS
from dastur.models.text_layer import load_normaliser
from dastur.text.joining import join_words
from dastur.text.languages import PERSIAN
from dastur.text.letters import HALF_SPACE
from dastur.text.words import Column, Words
from dastur.training.evaluation import from_raw_text

TIMED_WORDS = 400_000
TIMED_LAYERS = ("upos", "lemma", "formal", "lexeme", "role", "phrase_role")


def formal_texts(texts: list[str], annotator: Annotator) -> list[str]:
    table = annotator.annotate(texts)
    joined = [""] * len(texts)
    sentences = join_words(table["words"], "formal").to_pylist()
    for record, sentence in zip(table["record"].to_pylist(), sentences, strict=True):
        joined[record] += f" {sentence}"
    return joined


def bleu(texts: list[str], references: list[str]) -> float:
    """Punctuation and half-spaces are dropped from both sides."""

    def plain(side: list[str]) -> list[str]:
        return [regex.sub(r"\p{P}", " ", text).replace(HALF_SPACE, "") for text in side]

    return corpus_bleu(plain(texts), [plain(references)], tokenize="none").score


def formal_scores(data: Path, annotator: Annotator) -> dict[str, dict]:
    """Every third pair was kept out of tuning."""
    lines = filter(None, read_lines(str(data / "informal/pairs-dev.tsv")))
    colloquial, references = zip(*(line.split("\t") for line in lines), strict=True)
    sides = {"As written": [*colloquial], "`formal`": formal_texts([*colloquial], annotator)}
    parts = {"Tuned on": (0, 1), "Held out": (2,), "All": (0, 1, 2)}

    def part(texts: list[str], thirds: tuple[int, ...]) -> list[str]:
        return [text for number, text in enumerate(texts) if number % 3 in thirds]

    return {
        name: {x: bleu(part(texts, kept), part([*references], kept)) for x, kept in parts.items()}
        for name, texts in sides.items()
    }


def unchanged(texts: list[str], annotator: Annotator) -> dict:
    words = pc.list_flatten(annotator.annotate(texts)["words"])
    changed = pc.sum(pc.not_equal(*(pc.struct_field(words, x) for x in ("norm", "formal")))).as_py()
    same = percent(len(words) - changed, len(words))
    return {"Words": len(words), "Changed": changed, "Unchanged, %": same}


def treebank_scores(url: str, annotator: Annotator) -> dict[str, dict]:
    corpus = read_corpus(url)
    return {
        name: {metric: scores[metric] for metric in ("LabelledLemmas", "UFeats", "Words")}
        for name, corrected in (("Official", False), ("Corrected", True))
        for scores in [from_raw_text(corpus, annotator, corrected=corrected)]
    }


def speed(data: Path, annotator: Annotator) -> dict:
    """The processors alone, with empty caches, on words that are already tagged and parsed."""
    texts, count = [], 0
    for text in documents(data / "raw/news-hamshahri.jsonl.gz")[::5]:
        if (count := count + len(text.split())) > TIMED_WORDS:
            break
        texts.append(text)
    batches = [*map(as_words, annotator.tables(texts))]
    processors = model_processors(None, load_normaliser(), choose_device("cpu"))
    given = {layer for processor in processors for layer in processor.gives}
    taggers = [x for x in processors if not x.needs or "tag" in x.gives]
    inputs = [layer for layer in batches[0].layers if layer in given]
    kept = Processor((), inputs, lambda _: lambda words: words.layers)
    chain = ProcessorChain([*(x for x in processors if x not in taggers), kept], TIMED_LAYERS)
    # As a job does, once its model is loaded.
    gc.freeze()
    start = time.process_time()
    for words in batches:
        chain(words)
    seconds, total = time.process_time() - start, sum(map(len, batches))
    return {"Words": total, "µs a word": 1e6 * seconds / total}


def as_words(table: pa.Table) -> Words:
    """The Persian sentences as the taggers left them."""
    lists = table.filter(pc.equal(table["language"], PERSIAN))["words"].combine_chunks()
    words = lists.flatten()

    def column(values: pa.Array) -> Column:
        encoded = values.dictionary_encode("encode")
        return Column(encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(int))

    layers = {x: column(words.field(x)) for x in ("clitic", "head", "deprel", "entity")}
    tags = (words.field(x).fill_null("_") for x in TAG_LAYERS)
    layers["tag"] = column(pc.binary_join_element_wise(*tags, "\t"))
    vocabulary, ids, _ = column(words.field("norm"))
    return Words(vocabulary, ids, lists.offsets.to_numpy().astype(int), layers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    data, annotator = arguments.data, dastur.load(device="cpu")
    print_rows(formal_scores(data, annotator), "BLEU")
    dev = [sentence.text for sentence in read_corpus(str(data / "seraji/dev.conllu")).sentences]
    print_rows({"Seraji dev": unchanged(dev, annotator)}, "Formal text")
    print_rows(treebank_scores(str(data / f"seraji/{arguments.part}.conllu"), annotator), "Labels")
    print_rows({"Unseen news": speed(data, annotator)}, "Speed")


if __name__ == "__main__":
    main()
