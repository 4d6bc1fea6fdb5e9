"""Print the figures of docs/morphology.md: formal Persian, lemmas and negation.

python benchmarks/morphology.py DATA [--part dev]
"""

import argparse
from pathlib import Path

import pyarrow.compute as pc
import regex
from sacrebleu import corpus_bleu
from tables import print_rows

import dastur
from dastur.corpora.files import read_corpus, read_lines
from dastur.models.annotator import Annotator
from dastur.text.joining import join_words
from dastur.text.letters import HALF_SPACE
from dastur.training.evaluation import from_raw_text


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


def changed(data: Path, annotator: Annotator) -> dict:
    """What `formal` does to edited text. A restored madda does not count."""
    lines = filter(None, read_lines(str(data / "parallel/flores-dev.tsv.gz")))
    words = pc.list_flatten(annotator.annotate(x.split("\t")[0] for x in lines)["words"])
    pairs = zip(*(pc.struct_field(words, x).to_pylist() for x in ("norm", "formal")), strict=True)
    found = [a for a, b in pairs if b and a.replace("آ", "ا") != b.replace("آ", "ا")]
    return {"Words": len(words), "Changed": len(found), "Which": " ".join(found)}


def treebank_scores(url: str, annotator: Annotator) -> dict[str, dict]:
    corpus = read_corpus(url)
    return {
        name: {
            metric: scores[metric]
            for metric in ("Sentences", "Words", "UPOS", "UFeats", "LabelledLemmas", "LAS")
        }
        for name, corrected in (("Official", False), ("Corrected", True))
        for scores in [from_raw_text(corpus, annotator, corrected=corrected)]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    data, annotator = arguments.data, dastur.load(device="cpu")
    print_rows(formal_scores(data, annotator), "BLEU")
    print_rows({"FLORES": changed(data, annotator)}, "Formal text")
    print_rows(treebank_scores(str(data / f"seraji/{arguments.part}.conllu"), annotator), "Labels")


if __name__ == "__main__":
    main()
