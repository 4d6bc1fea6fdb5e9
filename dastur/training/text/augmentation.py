"""Laying marked text out in many ways, and mistyping its half-spaces as people do."""

import re
from collections.abc import Sequence
from random import Random

from dastur.text.letters import HALF_SPACE, NON_JOINING
from dastur.training.text.marking import END, JOIN

# For one writer, the shares of half-spaces that are typed as a space and that are left out.
WRITERS = (*[(0, 0)] * 4, (0.15, 0.05), *[(1, 0)] * 3, (0.7, 0.3), (0, 1))
# The share of writers who never part می from its verb, whatever else they do.
GLUED_VERB_RATE = 0.15

_DURATIVE = re.compile(rf"(?:(?<=\bم[یي])|(?<=\bنم[یي])){HALF_SPACE}")
_HALF_SPACE = re.compile(rf"(?<=\w){HALF_SPACE}(?=\w)")
_PLURAL_AFTER_NON_JOINING = re.compile(rf"(?<=\w\w[{NON_JOINING}])(?=ها(?:ی|یی|یش|یشان)?\b)")
_SPACE_AFTER_MARK = re.compile(rf"(?<=\w\w[.؟!]{END}) (?=\w\w)")


def mistyped(lines: Sequence[str], random: Random) -> str:
    """Join marked lines into a document, with some or all of its half-spaces mistyped."""
    layout = random.random()
    if layout < 0.2:
        text = _wrapped(lines, random)
    else:
        text = (" " if layout < 0.35 else "\n\n").join(lines)
    if random.random() < 0.1:
        text = _SPACE_AFTER_MARK.sub("", text)
    spaced, glued = random.choice(WRITERS)
    if random.random() < GLUED_VERB_RATE:
        text = _DURATIVE.sub("", text)
    if spaced and random.random() < 0.3:
        text = _PLURAL_AFTER_NON_JOINING.sub(HALF_SPACE, text)

    def type_half_space(_: re.Match[str]) -> str:
        draw = random.random()
        return f" {JOIN}" if draw < spaced else "" if draw < spaced + glued else HALF_SPACE

    return _HALF_SPACE.sub(type_half_space, text)


def _wrapped(lines: Sequence[str], random: Random) -> str:
    width = random.randint(50, 100)
    wrap = re.compile(f"(.{{{width}}}[^ \n]*) ")
    return "\n".join(wrap.sub("\\1\n", line) for line in lines)
