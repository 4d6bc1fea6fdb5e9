"""Print 3,000 annotated words of held-out text, for a reader to count the errors in.

python benchmarks/audit.py DATA ROUND [--model MODEL]
"""

import argparse
import re
from pathlib import Path
from random import Random

from texts import unseen

import dastur

GENRES = (
    "news-isna",
    "wikipedia",
    "laws",
    "tech-docs",
    "farstail",
    "sentences",
    "reviews",
    "tweets",
)
WORDS = 3000
MOST_ROUNDS = 8
KEY = """Each sentence is shown as typed, and then word by word: norm/UPOS/role.
No role is shown if the word has none. ADP, PART, CCONJ and SCONJ are always particles.
+word   a clitic      word-e  has ezafe    =x  the lemma, if it is not the norm
«x»     the lexeme, if it is not the lemma (a verb's lemma is its past stem)
→x      the formal form, if it differs     @x  in a name of that type
Roles: S subject, O object, P predicate, C complement (a noun after a preposition), V verb or part
of a compound verb, voc vocative. Only the head word of a phrase has a role."""
ROLES = {"subject": "S", "object": "O", "predicate": "P", "complement": "C", "verb": "V"}


def shown(word: dastur.Word) -> str:
    if word.upos == "PUNCT":
        return word.norm
    role = "voc" if word.phrase_role == "vocative" else ROLES.get(word.role or "")
    parts = [
        "+" * word.clitic + word.norm + "-e" * bool(word.ezafe),
        word.upos,
        role,
        word.lemma != word.norm and f"={word.lemma}",
        word.lexeme not in (None, word.lemma) and f"«{word.lexeme}»",
        word.formal != word.norm and f"→{word.formal}",
        word.entity and f"@{word.entity}",
    ]
    return "/".join(filter(None, parts))


def passages(data: Path, genre: str, round_number: int) -> list[str]:
    """They are cut without dastur, so that a round is the same text for every model."""
    cut = (x.strip() for text in unseen(data, [genre]) for x in re.split(r"\n|(?<=[.؟!]) ", text))
    fitting = [x for x in dict.fromkeys(cut) if 4 <= len(x.split()) <= 40 and not x.isascii()]
    Random(0).shuffle(fitting)
    return fitting[round_number::MOST_ROUNDS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("round", type=int, choices=range(MOST_ROUNDS))
    parser.add_argument("--model")
    options = parser.parse_args()
    nlp = dastur.load(options.model)
    print(KEY)
    number = 0
    for genre in GENRES:
        count = 0
        print(f"\n== {genre}")
        for passage in passages(options.data, genre, options.round):
            words = nlp(passage).words
            number += 1
            print(f"\n{number}. {passage}\n{'  '.join(map(shown, words))}")
            count += sum(word.upos != "PUNCT" for word in words)
            if count >= WORDS / len(GENRES):
                break
        print(f"\n({count} words without punctuation)")


if __name__ == "__main__":
    main()
