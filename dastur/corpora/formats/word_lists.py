"""Reading the Lilak word list and hazm's lists of verb stems."""

import csv
from collections import defaultdict

from dastur.corpora.files import read_lines
from dastur.text.spelling import is_persian, standardise


def read_word_list(url: str) -> dict[str, set[str]]:
    """Each word's parts of speech."""
    words = defaultdict(set)
    for form, *kinds in filter(None, csv.reader(read_lines(url))):
        if kinds and is_persian(word := standardise(form)):
            words[word].add(kinds[0])
    return dict(words)


def read_verb_stems(url: str) -> list[tuple[str, str]]:
    """Read lines of `past#present`. Those with a colloquial stem after a space are left out."""
    lines = (line.strip().partition("#") for line in read_lines(url) if len(line.split()) == 1)
    return [(past, present) for past, _, present in lines if past]
