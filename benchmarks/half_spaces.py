"""Print how well half-spaces are restored.

python benchmarks/half_spaces.py DATA [--part dev]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator

import regex
from tables import print_rows

import dastur
from dastur.corpora.files import read_corpus
from dastur.corpora.formats.clean_text import clean_documents, with_copula_apart
from dastur.models.annotator import Annotator
from dastur.text.letters import ALPHABET, HALF_SPACE, NON_JOINING
from dastur.text.spelling import standardise

RUN_OF_LETTERS = regex.compile(r"\p{Arabic}[\p{Arabic}\p{M}\p{Cf}ـ]*")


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


def restoring(annotator: Annotator, lines: list[str], typed: str) -> dict[str, float]:
    """How well half-spaces come back after each has been typed as `typed`."""
    lines = [RUN_OF_LETTERS.sub(lambda run: standardise(run[0]), line) for line in lines]
    restored = defaultdict(list)
    for row in annotator.annotate(line.replace(HALF_SPACE, typed) for line in lines).to_pylist():
        restored[row["record"]] += norms(row)
    right = wanted = given = 0
    for record, line in enumerate(lines):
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder of corpora")
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    options = parser.parse_args()
    data, part = options.data, options.part
    seraji = read_corpus(f"{data}/seraji/{part}.conllu")
    bijankhan = read_corpus(f"{data}/bijankhan/{part}.txt")
    wikipedia = clean_documents(f"{data}/raw/wikipedia.jsonl.gz", part)
    prose = {
        "Seraji": [sentence.text for sentence in seraji.sentences],
        "Bijankhan": [sentence.text for sentence in bijankhan.sentences],
        "Wikipedia": [with_copula_apart(line) for document in wikipedia for line in document],
    }
    splitter = dastur.load(device="cpu", layers=[])
    print_rows(
        {
            f"{name}, {how}": restoring(splitter, lines, typed)
            for how, typed in (("typed as spaces", " "), ("deleted", ""))
            for name, lines in prose.items()
        }
    )


if __name__ == "__main__":
    main()
