"""Print how many words of well-spelt, unseen prose are wrongly cut or respelt.

python benchmarks/harm.py DATA [--part dev] [--show]
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tables import print_rows

import dastur
from dastur.corpora.files import read_corpus
from dastur.corpora.formats.clean_text import clean_documents
from dastur.models.annotator import Annotator
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.spelling import is_persian, standardise

# The standard asks for these half-spaces, however well the rest is spelt.
SUFFIX = re.compile(f"{HALF_SPACE}(?=ها|تر(?:ی|ین|ها|ند|ش|$))")
VERB_PREFIX = re.compile(f"(?<=می){HALF_SPACE}")
# Bijankhan's tags for a word with a pronoun, a copula or a contracted preposition in it.
WITH_CLITIC = re.compile("PAFF|^V_PRE|^PP|^PRO")


class Gold(NamedTuple):
    """A word as it was typed, and what the corpus says of it."""

    form: str
    is_whole: bool = False
    may_be_verb: bool = True


def seraji(data: str, part: str) -> Iterator[tuple[str, list[Gold]]]:
    for sentence in read_corpus(f"{data}/seraji/{part}.conllu").sentences:
        tags = dict(zip(sentence.forms, sentence.layers["upos"], strict=True))
        yield (
            sentence.text,
            [
                Gold(form, words == 1, tags.get(form) in ("VERB", "AUX", None))
                for form, words, _ in sentence.tokens
            ],
        )


def bijankhan(data: str, part: str) -> Iterator[tuple[str, list[Gold]]]:
    for sentence in read_corpus(f"{data}/bijankhan/{part}.txt", "fine").sentences:
        words = zip(sentence.forms, sentence.layers["xpos"], strict=True)
        gold = [Gold(form, not WITH_CLITIC.search(tag), tag[0] == "V") for form, tag in words]
        yield sentence.text, gold


def peyma(data: str, part: str) -> Iterator[tuple[str, list[Gold]]]:
    """Only a name is known to be whole."""
    for sentence in read_corpus(f"{data}/entities/peyma-{part}.tsv.gz").sentences:
        words = zip(sentence.forms, sentence.layers["entity"], strict=True)
        yield sentence.text, [Gold(form, True, False) for form, tag in words if tag != "O"]


def wikipedia(data: str, part: str) -> Iterator[tuple[str, list[Gold]]]:
    """No word is known to be whole."""
    for lines in clean_documents(f"{data}/raw/wikipedia.jsonl.gz", part):
        for line in lines:
            yield line, [*map(Gold, re.findall(rf"[\w{HALF_SPACE}{HAMZA_ABOVE}]+", line))]


def harmed(annotator: Annotator, texts: list[tuple[str, list[Gold]]]) -> dict[str, Counter[str]]:
    """The words that are cut although they are whole, and those that are respelt unasked."""
    found = defaultdict(list)
    for row in annotator.annotate([text for text, _ in texts]).to_pylist():
        for word in row["words"]:
            found[row["record"]].append((row["doc_start"] + word["start_char"], word))
    harm: dict[str, Counter[str]] = {"cut": Counter(), "respelt": Counter()}
    for record, (text, words) in enumerate(texts):
        end = 0
        for form, is_whole, may_be_verb in words:
            start = text.index(form, end)
            end, typed = start + len(form), standardise(form)
            norms = [word["norm"] for place, word in found[record] if start <= place < end]
            if not is_persian(typed) or " " in form or not norms:
                continue
            if len(norms) > 1:
                harm["cut"]["+".join(norms)] += is_whole and norms[1:] != ["است"]
            elif len(norms[0].replace(HALF_SPACE, "")) <= len(typed):
                before, after = (without_affixes(x, may_be_verb) for x in (typed, norms[0]))
                harm["respelt"][norms[0]] += after != before and len(after) >= len(before)
    return {kind: +words for kind, words in harm.items()}


def without_affixes(word: str, may_be_verb: bool) -> str:
    """The word without the half-spaces that the standard puts beside an affix."""
    return SUFFIX.sub("", VERB_PREFIX.sub("", word) if may_be_verb else word)


def measure(annotator: Annotator, data: str, part: str, show: bool) -> dict[str, dict[str, int]]:
    rows = {}
    corpora = {"Seraji": seraji, "Bijankhan": bijankhan, "PEYMA": peyma, "Wikipedia": wikipedia}
    for name, read in corpora.items():
        texts = [*read(data, part)]
        harm = harmed(annotator, texts)
        rows[name] = {"words": sum(len(words) for _, words in texts)}
        rows[name] |= {kind: words.total() for kind, words in harm.items()}
        if show:
            print(name, *(word for words in harm.values() for word in words.elements()))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder of corpora")
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--show", action="store_true", help="list the words too")
    options = parser.parse_args()
    annotator = dastur.load(device="cpu", layers=[])
    print_rows(measure(annotator, options.data, options.part, options.show))


if __name__ == "__main__":
    main()
