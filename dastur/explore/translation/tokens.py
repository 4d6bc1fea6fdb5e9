"""How a word is written as tokens, and how tokens are joined into text again.

Tokens are read with a space between them, except beside the usual punctuation and at a `+`.
"""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from dastur.text.cache import MOST_WORDS
from dastur.text.letters import ALPHABET, DIGITS, HALF_SPACE, HAMZA_ABOVE, NON_JOINING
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
# "Not", the subjunctive and the durative. Before ی the first two change the stem, and stay on it.
_VERB_PREFIX = re.compile(f"(ن?می(?={HALF_SPACE})|[نب](?=[^ی].)){HALF_SPACE}?")
_PAST_SUFFIXES = re.compile(f"(ه)?{HALF_SPACE}?(ا?(?:م|ی|یم|ید|ند))?")
# A present stem may end as an ending starts, so only the person tells where to cut: کن+د, رو+ند.
_ENDINGS = {"Sing1": "م", "Sing2": "ی", "Sing3": "د", "Plur1": "یم", "Plur2": "ید", "Plur3": "ند"}
_AGREEMENT = re.compile(r"Number=(\w+).*Person=(\d)")

_JOINING = f"(?![{NON_JOINING}])[{ALPHABET}{HAMZA_ABOVE}]"
_WOULD_JOIN = re.compile(f"{_JOINING}[{ALPHABET}]")
# A host's last letter and a suffix that keeps apart from it. ات after ی is a plural: جزئیات.
_SUFFIX_APART = re.compile(f"{_JOINING}(?:ها|تر)|(?:[هی]ا(?:ی|م|ش|ند|یم|ید)|هات)$")

_NUMBER = re.compile(r"[0-9]+(?:[-.,/:][0-9]+)*")
_TO_ASCII = str.maketrans(DIGITS + "٫٬", "0123456789.,")
_PERSIAN_LETTER = re.compile(f"[{ALPHABET}]")
_LATIN_LETTER = re.compile("[A-Za-z]")

Dialect = Literal["plain", "moses", "marian"]

_XML = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;"}
_ESCAPES = {
    dialect: str.maketrans(escapes | {SPACE: "&blank;"})
    for dialect, escapes in {
        "plain": {"|": "&vert;"},
        # Those of Moses's own tokeniser.
        "moses": _XML | {"|": "&#124;", "[": "&#91;", "]": "&#93;"},
        # Marian's vocabulary reserves these.
        "marian": _XML
        | {"|": "&vert;", "#": "&num;", ":": "&colon;", "_": "&lowbar;", "\\": "&bsol;"},
    }.items()
}
# Plain tokens keep their markup, so their only escapes are entities that texts hardly use.
_PLAIN_ESCAPE = re.compile("&((?:vert|plus|blank|AMP);)")
_ENTITY = re.compile(r"&#?\w+;")

_opens, _closes, _joins_next = (re.compile(x).search for x in (OPENING, CLOSING, JOINS_NEXT))


def escape(dialect: Dialect, text: str) -> str:
    """Hide whatever would be read as a mark, or as the bar between factors."""
    if dialect == "plain":
        text = _PLAIN_ESCAPE.sub(r"&AMP;\1", text)
    text = text.translate(_ESCAPES[dialect])
    if text.startswith(JOIN):
        text = "&plus;" + text[1:]
    return text[:-1] + "&plus;" if _joins_next(text) else text


@lru_cache(MOST_WORDS)
def whole(dialect: Dialect, word: str) -> str:
    """A word as one token, or if it has white space in it, as several with spaces between."""
    return " ".join(escape(dialect, part) for part in word.split())


@lru_cache(MOST_WORDS)
def cut(dialect: Dialect, word: str, lemma: str | None, upos: str | None, feats: str | None) -> str:
    """A word as the pieces that English has words for, such as `کتاب +ها`, or as its digits."""
    first, _, others = word.partition(" ")
    if is_persian(first):
        prefix, stem, suffixes = _inflections(first, lemma or first, upos, feats or "")
        if stem == word and HALF_SPACE not in stem:
            return word
        pieces = [prefix + JOIN] * bool(prefix) + stem.replace(HALF_SPACE, f" {JOIN} ").split()
        pieces += [JOIN + suffix for suffix in suffixes if suffix]
        if _joined(pieces, in_persian=True) == first:
            return " ".join([*pieces, *whole(dialect, others).split()])
    digits = word.translate(_TO_ASCII)
    is_number = _NUMBER.fullmatch(digits) and standardise(digits) == word
    return whole(dialect, digits if is_number else word)


def _inflections(
    word: str, lemma: str, upos: str | None, feats: str
) -> tuple[str, str, Sequence[str]]:
    """A word's prefix, stem and suffixes, of which any but the stem may be empty."""
    if upos in ("NOUN", "ADJ", "ADV") and word.startswith(lemma):
        suffixes = _NOMINAL_SUFFIXES.fullmatch(word, len(lemma))
        return ("", lemma, suffixes.groups()) if suffixes else ("", word, ())
    if upos not in ("VERB", "AUX"):
        return "", word, ()
    prefix = ""
    if (marker := _VERB_PREFIX.match(word)) and not lemma.startswith(marker[0]):
        prefix, word = marker[1], word[marker.end() :]
    if word.startswith(lemma) and (past := _PAST_SUFFIXES.fullmatch(word, len(lemma))):
        return prefix, lemma, past.groups()
    agreement = _AGREEMENT.search(feats)
    ending = _ENDINGS.get(agreement[1] + agreement[2], "") if agreement else ""
    if word.endswith(ending) and len(word) > len(ending) + 1:
        return prefix, word.removesuffix(ending), [ending]
    return prefix, word, ()


def before_suffix(host: str, suffix: str) -> str:
    """What standard spelling puts between the two."""
    return HALF_SPACE if _SUFFIX_APART.match(host[-1] + suffix) else ""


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
    text = (_ENTITY if bar else _PLAIN_ESCAPE).sub(lambda match: html.unescape(match[0]), word)
    if in_persian and _NUMBER.fullmatch(text):
        text = standardise(text)
    return _Token(text, joins_previous, joins_next, bool(_opens(word)), bool(_closes(word)))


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
        is_apart = not last.text or last.text.endswith("می")
        return HALF_SPACE if is_apart and _WOULD_JOIN.match(written[-1] + this.text) else ""
    return "" if last.opens or this.closes else " "
