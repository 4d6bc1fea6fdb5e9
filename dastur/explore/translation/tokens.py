"""How a word is written as tokens, and how tokens are joined into text again.

Tokens are read with a space between them, except beside the usual punctuation and at a `+`.
"""

import html
import re
from functools import lru_cache
from typing import NamedTuple

from dastur.text.cache import MOST_WORDS
from dastur.text.letters import ALPHABET, DIGITS, HALF_SPACE, HAMZA_ABOVE, NON_JOINING
from dastur.text.morphology.affixes import stands_apart
from dastur.text.spelling import is_persian, standardise

JOIN = "+"
"""On the side where a token touches its neighbour. By itself, it joins both of its neighbours."""
SPACE = "␣"
"""The token for a space where punctuation would have none."""

# Arrow reads these patterns too.
OPENING = r"^(?:[(\[«]|&#91;)$"
CLOSING = r"^(?:[.!؟?…]+|[،؛:,;)\]»%٪]|&#93;|&colon;)$"
JOINS_NEXT = r"(?:^|[^A-Za-z+])\+$"  # The signs of C++ and A+ are no marks.

_NOMINAL_SUFFIXES = re.compile(f"{HALF_SPACE}?(ها|ی?ان|ات|ین|ترین|تر)?([ایئ]?ی|{HAMZA_ABOVE})?")
_PERFECT_ENDING = re.compile(f"(?<=ه){HALF_SPACE}(ام|ای|ایم|اید|اند)$")
_ENDINGS = {"Sing1": "م", "Sing2": "ی", "Plur1": "یم", "Plur2": "ید", "Plur3": "ند"}
_AGREEMENT = re.compile(r"Number=(\w+).*Person=(\d)")

_NUMBER = re.compile(r"[0-9]+(?:[-.,/:][0-9]+)*")
_TO_ASCII = str.maketrans(DIGITS + "٫٬", "0123456789.,")
_PERSIAN_LETTER = re.compile(f"[{ALPHABET}]")
_LATIN_LETTER = re.compile("[A-Za-z]")

_XML = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;"}
# Marian's vocabulary reserves these.
_MARIAN = {"|": "&vert;", "#": "&num;", ":": "&colon;", "_": "&lowbar;", "\\": "&bsol;"}
# The escapes of Moses's own tokeniser.
_MOSES = {"|": "&#124;", "[": "&#91;", "]": "&#93;"}
# Plain tokens keep their markup, so only entities that texts hardly use are escapes there.
_PLAIN_ESCAPE = re.compile("&(?=(?:vert|num|colon|lowbar|bsol|plus|blank|AMP);)")


class Escapes(NamedTuple):
    """Which program reads the tokens, and whether they have several factors."""

    marian: bool
    factored: bool

    def __call__(self, text: str) -> str:
        if not self.factored:
            text = _PLAIN_ESCAPE.sub("&AMP;", text)
        text = text.translate(_TABLES[self])
        if text.startswith(JOIN):
            text = "&plus;" + text[1:]
        return text[:-1] + "&plus;" if _joins_next(text) else text


_TABLES = {
    escapes: str.maketrans(table | {SPACE: "&blank;"})
    for escapes, table in {
        Escapes(marian=False, factored=False): {"|": "&vert;"},
        Escapes(marian=True, factored=False): _MARIAN,
        Escapes(marian=False, factored=True): _XML | _MOSES,
        Escapes(marian=True, factored=True): _XML | _MARIAN,
    }.items()
}
_opens, _closes, _joins_next = (re.compile(x).search for x in (OPENING, CLOSING, JOINS_NEXT))


@lru_cache(MOST_WORDS)
def whole(escape: Escapes, word: str | None) -> str:
    """A word as one token, or if it has white space in it, as several with spaces between."""
    return " ".join(map(escape, (word or "").split()))


@lru_cache(MOST_WORDS)
def cut(escape: Escapes, word: str, lemma: str | None, upos: str | None, feats: str | None) -> str:
    """A word as the pieces that English has words for, such as `کتاب +ها`, or as its digits."""
    first, _, others = word.partition(" ")
    if is_persian(first):
        stem, *suffixes = _inflections(first, lemma, upos, feats)
        pieces = [*stem.replace(HALF_SPACE, f"{JOIN} ").split(), *(JOIN + x for x in suffixes)]
        if _joined(pieces, in_persian=True) == first:
            return " ".join([*pieces, *whole(escape, others).split()])
    digits = word.translate(_TO_ASCII)
    is_number = _NUMBER.fullmatch(digits) and standardise(digits) == word
    return whole(escape, digits if is_number else word)


def _inflections(word: str, lemma: str | None, upos: str | None, feats: str | None) -> list[str]:
    """The word without its suffixes, and then those."""
    if upos in ("VERB", "AUX"):
        if perfect := _PERFECT_ENDING.search(word):
            return [word[: perfect.start()], perfect[1]]
        agreement = _AGREEMENT.search(feats or "")
        ending = _ENDINGS.get(agreement[1] + agreement[2]) if agreement else None
        if ending and word.endswith(ending) and len(word) > len(ending) + 1:
            return [word.removesuffix(ending), ending]
    elif lemma and word.startswith(lemma) and upos in ("NOUN", "ADJ", "ADV"):
        suffixes = _NOMINAL_SUFFIXES.fullmatch(word, len(lemma))
        return [lemma, *filter(None, suffixes.groups())] if suffixes else [word]
    return [word]


def before_suffix(host: str, suffix: str) -> str:
    """What standard spelling puts between the two."""
    return HALF_SPACE if host[-1] not in NON_JOINING and stands_apart(host, suffix) else ""


def detokenize(line: str) -> str:
    """The written text of a line of tokens. Of several factors, the first is the word."""
    in_persian = bool(_PERSIAN_LETTER.search(line)) or not _has_latin_words(line)
    return _joined(line.split(), in_persian)


def _has_latin_words(line: str) -> bool:
    return any(_LATIN_LETTER.search(_read(token, False).text) for token in line.split())


class _Token(NamedTuple):
    text: str
    joins_previous: bool
    joins_next: bool
    opens: bool
    closes: bool


@lru_cache(MOST_WORDS)
def _read(token: str, in_persian: bool) -> _Token:
    word, bar, _ = token.partition("|")
    if word in (JOIN, SPACE):
        return _Token(" " * (word == SPACE), False, word == JOIN, True, True)
    joins_previous, joins_next = word.startswith(JOIN), bool(_joins_next(word))
    word = word[joins_previous : len(word) - joins_next]
    text = _unescaped(word, bool(bar))
    if in_persian and _NUMBER.fullmatch(text):
        text = standardise(text)
    return _Token(text, joins_previous, joins_next, bool(_opens(word)), bool(_closes(word)))


def _unescaped(text: str, factored: bool) -> str:
    entity = r"&#?\w+;" if factored else rf"{_PLAIN_ESCAPE.pattern}\w+;"
    return re.sub(entity, lambda match: html.unescape(match[0]), text)


def _joined(tokens: list[str], in_persian: bool) -> str:
    parts: list[str] = []
    last = _read(JOIN, in_persian)
    for token in tokens:
        this = _read(token, in_persian)
        if parts and this.text:
            parts.append(_gap(parts[-1], last, this))
        if this.text:
            parts.append(this.text)
        last = this
    return "".join(parts)


def _gap(written: str, last: _Token, this: _Token) -> str:
    if this.joins_previous:
        return before_suffix(written, this.text)
    if last.joins_next:
        between_letters = written[-1] in ALPHABET + HAMZA_ABOVE and this.text[0] in ALPHABET
        return HALF_SPACE if between_letters and written[-1] not in NON_JOINING else ""
    return "" if last.opens or this.closes else " "
