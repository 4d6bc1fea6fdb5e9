"""Print samples of dastur's output on held-out text, for a reader of Persian to judge.

    python benchmarks/audit.py words DATA ROUND [--model MODEL]
    python benchmarks/audit.py changes DATA [--part dev] > changes.tsv
    python benchmarks/audit.py harm changes.tsv wrong.txt

`words` prints 3,000 words with their labels. `changes` annotates 50,000 words of each genre, and
prints some changes of each kind. `harm` estimates how many words are changed wrongly, from the ids
in `wrong.txt`. An id depends only on the change, so one reading serves several releases.
"""

import csv
import hashlib
import re
import sys
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from common import print_rows, unseen

import dastur
from dastur.corpora.formats.unlabelled import raw_documents
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.spelling import is_persian, standardise

CORPORA = (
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

GENRES = {
    "News": ["news-isna"],
    "Technical": ["tech-docs", "blogs"],
    "Reviews": ["reviews"],
    "Tweets": ["tweets", "tweets-more"],
}
GENRE_WORDS = 50_000
AROUND = 45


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


def passages(data: Path, corpus: str, round_number: int) -> list[str]:
    """They are cut without dastur, so that a round is the same text for every model."""
    cut = (x.strip() for text in unseen(data, [corpus]) for x in re.split(r"\n|(?<=[.؟!]) ", text))
    fitting = [x for x in dict.fromkeys(cut) if 4 <= len(x.split()) <= 40 and not x.isascii()]
    Random(0).shuffle(fitting)
    return fitting[round_number::MOST_ROUNDS]


def print_words(data: Path, round_number: int, model: str | None) -> None:
    nlp = dastur.load(model)
    print(KEY)
    number = 0
    for corpus in CORPORA:
        count = 0
        print(f"\n== {corpus}")
        for passage in passages(data, corpus, round_number):
            words = nlp(passage).words
            number += 1
            print(f"\n{number}. {passage}\n{'  '.join(map(shown, words))}")
            count += sum(word.upos != "PUNCT" for word in words)
            if count >= WORDS / len(CORPORA):
                break
        print(f"\n({count} words without punctuation)")


def held_out(data: Path, names: list[str], part: str) -> Iterator[str]:
    texts = [x for name in names for x in raw_documents(f"{data}/raw/{name}.jsonl.gz", part)]
    Random(0).shuffle(texts)
    words = 0
    for text in texts:
        if words < GENRE_WORDS:
            words += len(text.split())
            yield text


def tokens(sentence: dastur.Sentence) -> Iterator[list[dastur.Word]]:
    """The words of a sentence, with those that were cut out of one token together."""
    token = []
    for word in sentence.words:
        touches = token and word.start_char == token[-1].end_char
        if token and not (word.clitic or (touches and is_persian(word.norm + token[-1].norm))):
            yield token
            token = []
        token.append(word)
    yield token


def kind_of_change(token: list[dastur.Word]) -> str | None:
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


def described(token: list[dastur.Word]) -> str:
    words = " + ".join(word.norm for word in token)
    formal = " + ".join(word.formal for word in token)
    return f"{words} | lemma {token[0].lemma}" + f" | formal {formal}" * (formal != words)


def print_changes(data: Path, part: str, size: int) -> None:
    nlp, out = dastur.load(device="cpu"), csv.writer(sys.stdout, "excel-tab")
    for genre, names in GENRES.items():
        changes, words = defaultdict(dict), 0
        for number, document in enumerate(nlp.pipe([*held_out(data, names, part)])):
            words += len(document.text.split())
            for sentence in document.sentences:
                for token in tokens(sentence):
                    if kind := kind_of_change(token):
                        start, end, text = token[0].start_char, token[-1].end_char, sentence.text
                        before, after = (
                            text[max(start - AROUND, 0) : start],
                            text[end : end + AROUND],
                        )
                        context = " ".join(f"{before}⟦{text[start:end]}⟧{after}".split())
                        # Drawn by place, so that releases are judged on the same words.
                        changes[kind][_digest(number, context)] = context, described(token)
        for kind, found in changes.items():
            drawn = [found[key] for key in sorted(found)[:size]]
            weight = 10_000 * len(found) / len(drawn) / words
            for context, change in drawn:
                texts = (text.replace(HALF_SPACE, "~") for text in (context, change))
                out.writerow([_digest(context, change)[:7], genre, kind, f"{weight:.4f}", *texts])


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def print_harm(changes: Path, wrong: Path) -> None:
    ids = set(wrong.read_text().split())
    rates = {genre: Counter() for genre in GENRES}
    with changes.open(encoding="utf-8") as lines:
        for change, genre, kind, weight, *_ in csv.reader(lines, "excel-tab"):
            for column in ("All", kind):
                rates[genre][column] += float(weight) * (change in ids)
    kinds = sorted({kind for row in rates.values() for kind in row})
    print_rows({x: {kind: float(row[kind]) for kind in kinds} for x, row in rates.items()}, "Text")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    words, changes, harm = map(commands.add_parser, ("words", "changes", "harm"))
    for command in (words, changes):
        command.add_argument("data", type=Path, help="the folder of corpora")
    words.add_argument("round_number", type=int, choices=range(MOST_ROUNDS))
    words.add_argument("--model")
    words.set_defaults(run=print_words)
    changes.add_argument("--part", choices=("dev", "test"), default="test")
    changes.add_argument("--size", type=int, default=250, help="changes of each kind and genre")
    changes.set_defaults(run=print_changes)
    harm.add_argument("changes", type=Path)
    harm.add_argument("wrong", type=Path)
    harm.set_defaults(run=print_harm)
    options = vars(parser.parse_args())
    options.pop("run")(**options)


if __name__ == "__main__":
    main()
