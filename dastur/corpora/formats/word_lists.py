"""Reading the Lilak word list and hazm's lists of verb stems."""

import csv

from dastur.corpora.files import read_lines
from dastur.text.morphology.verbs import Verb
from dastur.text.spelling import is_persian, standardise


def read_word_list(url: str) -> dict[str, str]:
    """Each word's part of speech. A word that is listed as a verb and as more keeps the other."""
    rows = [row for row in csv.reader(read_lines(url)) if row[1:] and not row[0].startswith("#")]
    rows.sort(key=lambda row: row[1] != "verb")
    words = {standardise(word): kind for word, kind, *_ in rows}
    return {word: kind for word, kind in words.items() if is_persian(word)}


def read_verb_stems(url: str) -> list[Verb]:
    """Read lines of `past#present`, with any colloquial present stem after a space."""
    verbs = []
    for stems, *more in filter(None, map(str.split, read_lines(url))):
        past, _, present = stems.partition("#")
        if past:
            verbs.append(Verb(past, more[0] if more else present, colloquial=bool(more)))
    return verbs
