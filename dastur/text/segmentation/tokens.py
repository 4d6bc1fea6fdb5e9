"""Cutting text into tokens by rule, and their kinds. No token holds white space."""

import re

import regex

from dastur.text.data import word_list
from dastur.text.letters import ALPHABET, FINAL_MARKS, HALF_SPACE, HALF_SPACE_STAND_INS
from dastur.text.spelling import LOANWORD_SUFFIX, PLACEHOLDER


def _either(name: str) -> str:
    return f"(?:{'|'.join(sorted(word_list(name), reverse=True))})"


_LETTER = r"[[\p{L}&&\p{scx=Arabic}]--[\ufdfa\ufdfb]]"
_FOREIGN = r"[\p{L}--\p{scx=Arabic}]"
_MARKS = r"[\p{M}\u200d]"
_INSIDE = rf"[\p{{Cf}}{HALF_SPACE_STAND_INS}]"
_ASCII = "[A-Za-z0-9]"
_INITIAL = rf"{_LETTER}[\p{{M}}ـ\u200c\u200d]{{0,3}}"
_IN_URL = r"""[^\s<>"«»“”،؛؟()\[\]{}\u200e\u200f\u202a-\u202e\u2066-\u2069]"""
# A URL keeps brackets that it opens, and leaves the marks after it to the sentence.
_URL_REST = rf"(?:{_IN_URL}|\({_IN_URL}{{0,200}}\))*(?<![.,;:!?'*…\p{{Cf}}])"
_NAME = rf"{_ASCII}[A-Za-z0-9_%+.\-]{{0,100}}"

PLAIN_WORD = re.compile(f"[{ALPHABET}يك]+(?:{HALF_SPACE}[{ALPHABET}يك]+)*")
_TOKEN = regex.compile(
    rf"""
    (?=[^\p{{Cf}}\x1f])
    (?: {PLACEHOLDER}
      | [!?،؛؟«»()\[\]"',/](?![\p{{M}}\p{{Cf}}])                            # the commonest marks
      | (?i:https?://|ftp://|www\.){_IN_URL}{_URL_REST}
      | {_NAME}@{_ASCII}[A-Za-z0-9\-]*(?:\.[A-Za-z0-9\-]+)+                # an email address
      | {_NAME}\.[A-Za-z]{{2,6}}/{_URL_REST}                               # a URL with no scheme
      | [\#@](?=\w)[\w{HALF_SPACE}]+(?<!{HALF_SPACE})                      # a hashtag or a handle
      | (?:[A-Za-z]\.){{2,}}(?!{_ASCII}) | [A-Z]\.(?!{_ASCII})             # U.S., J.
      | (?:Ph\.D|{_either("latin_titles")})\.(?!{_ASCII})
      | {_INITIAL}(?:\.{_INITIAL})+(?!{_LETTER})(?:\.(?!\.))?              # ه.ش.
      | (?!و|ـ)(?<!\d){_INITIAL}\.(?!\.)                                   # the initial م.
      | {_either("letter_names")}(?:\.{_either("letter_names")})+(?!{_LETTER})
      | (?:{_LETTER}|[\d_\-{HALF_SPACE}]){{1,60}}\.[a-z][a-z0-9]{{1,3}}(?!\w|\.\w)  # گزارش.pdf
      | (?:[0-9]+(?:\.[0-9]+)*)?{_FOREIGN}(?:{_FOREIGN}|[0-9\p{{M}}]|[._\-'’&](?={_FOREIGN}|[0-9]))*
        (?:\+\+|(?<=\b[CF])\#)?                                            # Wi-Fi, 802.11n, C++
        (?:\p{{Cf}}?{LOANWORD_SUFFIX}(?!{_LETTER}))?                       # PDFها
      | \d{{2,4}}-\d\d?-\d{{2,4}}(?!\d)                                    # 2020-01-31
      | \d{{1,3}}(?:[,،٬]\d{{3}})+(?!\d)(?:[.٫]\d+)?                       # 1,000.5
      | \d+(?:[.٫/:]\d+)*(?:{HALF_SPACE}?(?:امین|ام|مین)(?!{_LETTER}))?    # 7.25, 12:30, ۲۰ام
      | {_LETTER}(?:{_LETTER}|{_MARKS}|{_INSIDE}+(?={_LETTER}|\p{{M}}))*
      | ^[:;=]-?(?:\)+|\(+$|[DP/|]$)                                     # :)
      | \.+ | -+ | \*+ | _+ | =+
      | \p{{Regional_Indicator}}{{2}} | \X     # a flag, or any other sign
    )
    """,
    regex.VERBOSE | regex.V1,
)


def tokenise(run: str) -> list[tuple[int, int]]:
    """The spans of the tokens. They cover all but the invisible format characters."""
    return [match.span() for match in _TOKEN.finditer(run)]


class Kind:
    """What sort of token it is. Precomputed forms store these numbers."""

    OTHER = 1
    WORD = 2
    LATIN_WORD = 3
    NUMBER = 4
    INITIAL = 5
    """A letter and a dot. It ends a sentence only as the era of a year: ۱۹۲۰ م."""
    FINAL_MARK = 6
    TRAILING = 7
    """It belongs with the sentence before it: a closing bracket, an ellipsis or an emoji."""
    STRAIGHT_QUOTE = 8
    """It trails only if no space stands before it."""
    CONTINUING = 9
    """No sentence starts with it."""


_PATTERNS = {
    "LATIN_WORD": "[A-Za-z].",
    "NUMBER": r"\d+$",
    "INITIAL": f"[{ALPHABET}][.]$",
    "FINAL_MARK": f"[{''.join(FINAL_MARKS)}]$",
    "TRAILING": r"[.…»”’)\]}\p{Extended_Pictographic}]|[:;=]-?[()DP/|]",
    "STRAIGHT_QUOTE": "[\"']",
    "CONTINUING": "[،,؛;:]|را$",
    "WORD": r"[#@]?[\p{L}\d]",
}
_ANY_KIND = regex.compile("|".join(f"(?P<{kind}>{x})" for kind, x in _PATTERNS.items()))


def kind_of(norm: str) -> tuple[int, str]:
    """The number and the name of a token's kind."""
    name = match.lastgroup if (match := _ANY_KIND.match(norm)) else "OTHER"
    return getattr(Kind, name), name
