"""Reading a pattern into its items. What it cannot read, it refuses and points at."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from dastur.errors import DasturError

EXAMPLE = "[lemma=کتاب ezafe=true] [upos=ADJ]+"
UNBOUNDED = 2**30
REPEATS = {"": (1, 1), "?": (0, 1), "*": (0, UNBOUNDED), "+": (1, UNBOUNDED)}

_BRACKETS = regex.compile(r'\[((?:"[^"]*"|[^\]\["])*+)\]')
_WORD = regex.compile(r'"(?P<quoted>[^"]+)"|(?P<bare>[^\s\[\]"?*+{]+)')
_REPEAT = regex.compile(r"\s*(?:([?*+])|\{\s*(\d{0,9})\s*(,?)\s*(\d{0,9})\s*\})")
_CLAUSE = regex.compile(
    r"(?P<field>[\w.]+)\s*(?P<operator>!?[=~]|[<>]=?)\s*"
    r'(?:"(?P<quoted>[^"]*)"|(?P<bare>[^\s"]+))(?=\s|$)'
)
# What needs no quotation marks: a word, a number, an emoji, or one mark of Persian punctuation.
_LETTERS = r"[\w\p{Cf}\p{So}\p{Emoji_Modifier}]+"
_PLAIN = regex.compile(rf"{_LETTERS}(?:[-–./'’@٫٬]{_LETTERS})*|[.:،؛؟«»٪–—…-]")
_WILDCARD = regex.compile(r"\.[*+?]|\w\*|\*\w|\[.+\]|\(.*\|.*\)")

# What people who know CQL type, and what to type here.
_HINTS = {
    r"&": "Conditions need only a space between them: [upos=NOUN ezafe=true]",
    r"\||\(|\)": "There are no groups, and | stands only between values: [upos=NOUN|ADJ]",
    r"within\b|containing\b|<": "A match is always within a sentence, and there are no structures",
    r"[?*+{]": "An item takes one repeat after it: ?, *, +, {2}, {2,} or {0,3}",
    r"!": "Negate a condition with != or !~, as in [upos!=NOUN]",
    r"[\w.]+(?:!?[=~]|[<>])": 'Put a condition in brackets, and any symbols of its value in ""',
}


class Snippet(NamedTuple):
    """Some text of a pattern, and how many characters come before it."""

    text: str
    start: int

    def error(self, reason: str) -> DasturError:
        where = f"at character {self.start + 1}, {self.text[:40]!r}"
        return DasturError(f"The pattern fails {where}. {reason}.")


class Clause(NamedTuple):
    """One condition as it was typed."""

    field: str
    operator: str
    value: str
    place: Snippet


class Item(NamedTuple):
    """From `least` to `most` words, each a form of a word or such that it meets the clauses."""

    test: str | list[Clause]
    least: int
    most: int

    @property
    def is_single(self) -> bool:
        return self.least == self.most == 1


def read_items(pattern: str) -> list[Item]:
    items: list[Item] = []
    at = _after_space(pattern, 0)
    while at < len(pattern):
        tests: list[str] | list[list[Clause]]
        if match := _BRACKETS.match(pattern, at):
            tests = [[*_clauses(pattern, *match.span(1))]]
        elif match := _WORD.match(pattern, at):
            tests = _words(pattern, match)
        else:
            raise _unreadable(pattern, at)
        least, most, end = _repeat(pattern, match.end())
        if len(tests) > 1 and end > match.end():
            raise Snippet(pattern[at:end], at).error("A repeat applies to one word, not to several")
        items += [Item(test, least, most) for test in tests]
        at = _after_space(pattern, end)
    if not items:
        raise DasturError(f"The pattern is empty. Write a word, or one such as {EXAMPLE}.")
    return items


def _is_plain(word: str) -> bool:
    return _PLAIN.fullmatch(word) is not None


def _refuse_wildcards(value: str, place: Snippet) -> None:
    """CQL reads every value as a regular expression. Taken as letters, it would match nothing."""
    if _WILDCARD.search(value):
        raise place.error('A regular expression needs ~, as in [norm~"کتاب.*"]')


def _words(pattern: str, match: regex.Match[str]) -> list[str]:
    place = Snippet(match[0], match.start())
    if (word := match["bare"]) is None:
        _refuse_wildcards(match["quoted"], place)
        if regex.search(r"\w\|\w", match["quoted"]) or match["quoted"].isspace():
            raise place.error("For one of several words, write [lemma=کتاب|دفتر]")
        return match["quoted"].split()
    _refuse_wildcards(word + pattern[match.end() :][:1] * word.endswith("."), place)
    if not _is_plain(word) or (word in ("within", "containing") and match.start()):
        raise _unreadable(pattern, match.start(), match.end())
    return [word]


def _clauses(pattern: str, at: int, stop: int) -> Iterator[Clause]:
    while (at := _after_space(pattern, at)) < stop:
        if not (match := _CLAUSE.match(pattern, at, stop)):
            reason = "A condition is a field, one of = != ~ !~ < <= > >=, and a value"
            raise Snippet(pattern[at:stop], at).error(_hint(pattern[at]) or reason)
        place = Snippet(match[0], at)
        value = match["bare"] or match["quoted"]
        if match["operator"] in ("=", "!="):
            _refuse_wildcards(value, place)
            if match["bare"]:
                _refuse_symbols(value, match["field"], place)
        yield Clause(match["field"], match["operator"], value, place)
        at = match.end()


def _refuse_symbols(values: str, field: str, place: Snippet) -> None:
    """Such as the & of [lemma=a&upos=b], which would become part of the value."""
    inner = "=" if field.endswith("feats") else ":"
    for value in values.split("|"):
        if len(values) > 1 and len(value) != 1 and not _is_plain(value.replace(inner, "", 1)):
            raise place.error('Put spaces between conditions, and a value with symbols in ""')


def _repeat(pattern: str, at: int) -> tuple[int, int, int]:
    """The fewest and most words, and where the repeat ends."""
    if not (match := _REPEAT.match(pattern, at)):
        return *REPEATS[""], at
    symbol, low, comma, high = match.groups()
    if symbol:
        return *REPEATS[symbol], match.end()
    least = int(low or 0)
    most = int(high or UNBOUNDED) if comma else least
    if most < max(least, 1) or (high and not comma) or not (low or high):
        place = Snippet(match[0].strip(), _after_space(pattern, at))
        raise place.error("Write {m}, {m,} or {m,n}, where n is at least m and at least 1")
    return least, most, match.end()


def _after_space(pattern: str, at: int) -> int:
    while pattern[at : at + 1].isspace():
        at += 1
    return at


def _unreadable(pattern: str, start: int, stop: int | None = None) -> DasturError:
    text = pattern[start:stop]
    if text.startswith(("[", '"')):
        return Snippet(text, start).error("A bracket or a quotation mark is not closed")
    fallback = f'Put a word with symbols in "". A pattern looks like {EXAMPLE}'
    return Snippet(text, start).error(_hint(text) or _hint("|" * ("|" in text)) or fallback)


def _hint(text: str) -> str | None:
    return next((hint for start, hint in _HINTS.items() if regex.match(start, text)), None)
