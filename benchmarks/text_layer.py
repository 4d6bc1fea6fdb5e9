"""Score the text layer: restoring half-spaces, identifying languages, and making text formal.

python benchmarks/text_layer.py DATA [--part dev]
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics

import pyarrow.compute as pc
import regex
from common import Rows, data_parser, lines, print_rows, tsv, unseen
from sacrebleu import corpus_bleu

import dastur
from dastur import Annotator
from dastur.corpora.files import read_corpus
from dastur.corpora.formats.unlabelled import clean_documents, with_copula_apart
from dastur.text.joining import join_words
from dastur.text.languages import PERSIAN
from dastur.text.letters import ALPHABET, HALF_SPACE, NON_JOINING
from dastur.text.spelling import standardise

RUN_OF_LETTERS = regex.compile(r"\p{Arabic}[\p{Arabic}\p{M}\p{Cf}ـ]*")
LANGUAGES = {
    "arb": "Arabic",
    "urd": "Urdu",
    "bal": "Balochi",
    "brh": "Brahui",
    "glk": "Gilaki",
    "hac": "Gorani",
    "ks": "Kashmiri",
    "trw": "Torwali",
}


def breaks(words: list[str], mark: str = HALF_SPACE) -> tuple[str, set[int]]:
    """The Persian letters of the words, and how many of them stand before each such mark."""
    letters, found = "", set()
    for character in "".join(words):
        if character in ALPHABET:
            letters += character
        elif character == mark and letters[-1:] not in NON_JOINING:
            found.add(len(letters))
    return letters, found


def norms(row: dict) -> Iterator[str]:
    """A clitic that is cut off at a space, or as اش after ه, stands for a restored half-space."""
    for word in row["words"]:
        is_apart = row["text"][word["start_char"] - 1] == " " or word["norm"].startswith("ا")
        yield HALF_SPACE * (word["clitic"] and is_apart) + word["norm"]


def restoring(annotator: Annotator, texts: list[str], typed: str) -> dict[str, float]:
    """How well half-spaces come back after each has been typed as `typed`."""
    texts = [RUN_OF_LETTERS.sub(lambda run: standardise(run[0]), line) for line in texts]
    restored = defaultdict(list)
    for row in annotator.annotate(line.replace(HALF_SPACE, typed) for line in texts).to_pylist():
        restored[row["record"]] += norms(row)
    right = wanted = given = 0
    for record, line in enumerate(texts):
        (letters, gold), (same_letters, found) = breaks([line]), breaks(restored[record])
        if typed == " ":  # Only the choices at spaces are scored, not the mending of glued words.
            found &= gold | breaks([line], " ")[1]
        # Where a loose ی has become an ezafe the letters no longer align, and nothing is right.
        right += len(gold & found) * (len(letters) == len(same_letters))
        wanted, given = wanted + len(gold), given + len(found)
    return {
        "half-spaces": wanted,
        "precision": 100 * right / given,
        "recall": 100 * right / wanted,
        "F1": 200 * right / (wanted + given),
    }


def half_space_scores(data: Path, part: str, splitter: Annotator) -> Rows:
    seraji = read_corpus(f"{data}/seraji/{part}.conllu")
    bijankhan = read_corpus(f"{data}/bijankhan/{part}.txt")
    wikipedia = clean_documents(f"{data}/raw/wikipedia.jsonl.gz", part)
    prose = {
        "Seraji": [sentence.text for sentence in seraji.sentences],
        "Bijankhan": [sentence.text for sentence in bijankhan.sentences],
        "Wikipedia": [with_copula_apart(line) for document in wikipedia for line in document],
    }
    return {
        f"{name}, {how}": restoring(splitter, texts, typed)
        for how, typed in (("typed as spaces", " "), ("deleted", ""))
        for name, texts in prose.items()
    }


def other_languages(data: Path) -> dict[str, list[str]]:
    """English is the prose of Python's own documentation, which ships with it."""
    texts = defaultdict(list)
    for line in lines(data / "other-languages.tsv.gz")[::2]:
        code, text = line.split("\t", 1)
        texts[code].append(text)
    paragraphs = {
        x for topic in topics.values() for x in re.findall(r"\n\n([A-Z].+?)\n\n", topic, re.S)
    }
    english = [" ".join(paragraph.split()) for paragraph in sorted(paragraphs)]
    return {"English": english} | {name: texts[code] for code, name in LANGUAGES.items()}


def shares(sentences: list[tuple[str, int]]) -> dict[str, object]:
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


def language_scores(data: Path, splitter: Annotator) -> Rows:
    """The rules were tuned on the odd lines of other-languages.tsv.gz, counting from 0, and on
    documents 1, 11, 21 of the Persian corpora. This scores the even lines and documents 0, 10, 20.
    """

    def identified(texts: list[str]) -> list[tuple[str, int]]:
        return [(x.language, len(x)) for each in splitter.pipe(texts) for x in each.sentences]

    names = sorted(path.name.partition(".")[0] for path in data.glob("raw/*.jsonl.gz"))
    found = {name: identified(unseen(data, [name])) for name in names}
    found["**All Persian**"] = [sentence for each in found.values() for sentence in each]
    found |= {name: identified(texts) for name, texts in other_languages(data).items()}
    return {name: shares(sentences) for name, sentences in found.items()}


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


def formal_scores(data: Path, annotator: Annotator) -> Rows:
    """Every third pair was kept out of tuning."""
    colloquial, references = zip(*tsv(data / "informal/pairs-dev.tsv"), strict=True)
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
    texts = (persian for persian, _ in tsv(data / "parallel/flores-dev.tsv.gz"))
    words = pc.list_flatten(annotator.annotate(texts)["words"])
    pairs = zip(*(pc.struct_field(words, x).to_pylist() for x in ("norm", "formal")), strict=True)
    found = [a for a, b in pairs if b and a.replace("آ", "ا") != b.replace("آ", "ا")]
    return {"Words": len(words), "Changed": len(found), "Which": " ".join(found)}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--part", choices=("dev", "test"), default="test", help="for half-spaces")
    options = parser.parse_args()
    data = options.data
    splitter, annotator = dastur.load(device="cpu", layers=[]), dastur.load(device="cpu")
    print_rows(half_space_scores(data, options.part, splitter), "Half-spaces")
    print_rows(language_scores(data, splitter), "Languages")
    print_rows(formal_scores(data, annotator), "BLEU")
    print_rows({"FLORES": changed(data, annotator)}, "Formal text")


if __name__ == "__main__":
    main()
