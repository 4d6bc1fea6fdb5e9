"""The pattern language of `dastur search`. A pattern is only ever data, never SQL or code."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError
from dastur.explore.words import OF_HEAD, WordColumns
from dastur.models.text_layer import load_normaliser
from dastur.storage.schema import WORD
from dastur.text.arrays import Flags
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.morphology.affixes import DURATIVE, NOMINAL_SUFFIXES
from dastur.text.normaliser import Normaliser

FIELDS = {field.name: field.type for field in WORD} | {"lexeme": pa.string()}
NORMALISED = ("norm", "lemma", "stem", "lexeme")
LABELS = ("upos", "xpos", "deprel", "role", "phrase_role")
COMPARISONS = {"<": pc.less, "<=": pc.less_equal, ">": pc.greater, ">=": pc.greater_equal}

_ITEM = re.compile(r'\s*(?:\[((?:"[^"]*"|[^\]\["])*)\]|"([^"]+)"|([^\s\[\]"]+))')
_CONDITION = re.compile(r'\s*([\w.]+)\s*(!?[=~]|[<>]=?)\s*(?:"([^"]*)"|([^\s"]+))')
_EXAMPLE = "[lemma=کتاب ezafe=true] [upos=ADJ]"

Kernel = Callable[[pa.Array], pa.Array]


class Condition(NamedTuple):
    column: str
    kernel: Kernel
    negated: bool = False

    def holds(self, words: WordColumns) -> Flags:
        return words.passing(self.column, self.kernel) != self.negated


@dataclass(frozen=True)
class Step:
    """One word of a match, which accounts for the pattern's items from `start` up to `stop`."""

    start: int
    stop: int
    conditions: list[Condition]
    any_will_do: bool = False

    def fits(self, words: WordColumns) -> Flags:
        combine = np.logical_or if self.any_will_do else np.logical_and
        holding = [condition.holds(words) for condition in self.conditions]
        return reduce(combine, holding) if holding else np.ones(len(words), bool)


def parse_pattern(pattern: str) -> list[Step]:
    """The steps in order of their start. Two bare words that may be one also get a joint step."""
    normaliser = cache(load_normaliser)
    steps: list[Step] = []
    bare: dict[int, str] = {}
    for place, (bracketed, quoted, word) in enumerate(_scan(_ITEM, pattern)):
        if word and word.partition("=")[0].removeprefix("head.") in FIELDS and "=" in word:
            raise DasturError(f"Put a condition in brackets: [{word}].")
        if bracketed is None:
            bare[place] = normaliser().normalise(quoted or word)
            steps.append(Step(place, place + 1, _any_form(bare[place], normaliser()), True))
        else:
            conditions = [
                _condition(field, operator, text or value or "", normaliser)
                for field, operator, text, value in _scan(_CONDITION, bracketed)
            ]
            steps.append(Step(place, place + 1, conditions))
    if not steps:
        raise DasturError(f"The pattern is empty. Write a word, or one such as {_EXAMPLE}.")
    for first, second in pairwise(bare):
        if second == first + 1 and (joint := _as_one(bare[first], bare[second], normaliser())):
            steps.append(Step(first, second + 1, _any_form(joint, normaliser()), True))
    return sorted(steps, key=lambda step: step.start)


def _scan(item: re.Pattern[str], text: str) -> Iterator[tuple[str, ...]]:
    at, text = 0, text.rstrip()
    while at < len(text):
        if not (match := item.match(text, at)):
            raise DasturError(
                f"Cannot read the pattern from {text[at:].strip()!r} on. One looks like {_EXAMPLE}."
            )
        yield match.groups()
        at = match.end()


def _as_one(first: str, second: str, normaliser: Normaliser) -> str | None:
    """می رود and کتاب ها are typed as two words, and annotated as one."""
    word = normaliser.normalise(first + HALF_SPACE + second)
    is_one = first in DURATIVE or second in NOMINAL_SUFFIXES or normaliser.lexicon.knows(word)
    return word if is_one else None


def _any_form(word: str, normaliser: Normaliser) -> list[Condition]:
    word = word.removesuffix(HAMZA_ABOVE)
    lexicon = normaliser.lexicon
    readings = [] if word in lexicon.bases else lexicon.verbs.readings(word)
    lemmas = [word, readings[0].lemma if readings else normaliser.analyse(word).stem]
    if word.endswith("ن") and any(verb.past == word[:-1] for verb in lexicon.verb_stems):
        lemmas.append(word[:-1])
    return [
        Condition("norm", _spelt_as([word, word + HAMZA_ABOVE])),
        Condition("lemma", _spelt_as(lemmas)),
    ]


def _condition(
    field: str, operator: str, value: str, normaliser: Callable[[], Normaliser]
) -> Condition:
    column = field.replace("head.", OF_HEAD, 1)
    name = column.removeprefix(OF_HEAD)
    if name not in FIELDS:
        raise DasturError(f"A word has no field {field!r}. Choose from {', '.join(FIELDS)}.")
    try:
        kernel = _kernel(name, operator.removeprefix("!"), value, normaliser)
        kernel(pa.nulls(1, FIELDS[name]))
    except pa.ArrowException as error:
        raise DasturError(f"Cannot search for {field}{operator}{value}: {error}.") from None
    return Condition(column, kernel, negated=operator.startswith("!"))


def _kernel(name: str, operator: str, value: str, normaliser: Callable[[], Normaliser]) -> Kernel:
    values = value.split("|") if value != "|" else [value]
    if operator in COMPARISONS:
        bound = pa.scalar(value).cast(FIELDS[name])
        return lambda column: COMPARISONS[operator](column, bound)
    if operator == "~":
        whole = f"^(?:{value})$"
        return lambda column: pc.match_substring_regex(column.cast(pa.string()), whole)
    if name == "feats":
        features = "|".join(map(re.escape, values))
        return partial(pc.match_substring_regex, pattern=rf"(^|\|)({features})($|\|)")
    if name in NORMALISED:
        return _spelt_as([" ".join(map(normaliser().normalise, each.split())) for each in values])
    if name in LABELS:
        values += [*map(str.upper, values), *map(str.lower, values)]
    return partial(pc.is_in, value_set=pa.array(values).cast(FIELDS[name]))


def _spelt_as(words: list[str]) -> Kernel:
    """Half-spaces are left out on both sides, as no normaliser mends them all."""
    glued = pc.replace_substring(pa.array(words), HALF_SPACE, "")
    return lambda column: pc.is_in(pc.replace_substring(column, HALF_SPACE, ""), glued)
