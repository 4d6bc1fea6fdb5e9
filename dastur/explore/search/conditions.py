"""What a bare word or a condition in brackets asks of a word."""

import re
from collections.abc import Callable, Collection, Sequence
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.explore.search.labels import LABELS
from dastur.explore.search.syntax import Clause
from dastur.explore.selection import Selection
from dastur.explore.words import OF_HEAD, WordColumns
from dastur.models.terms import term_analyser
from dastur.storage.dataset.reader import Reader
from dastur.storage.schema import WORD
from dastur.text.arrays import Flags
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, LOOK_ALIKES
from dastur.text.lexicon import standard_spelling
from dastur.text.morphology.suffixes import is_suffixes
from dastur.text.morphology.verb_forms import DURATIVE

FIELDS = {field.name: field.type for field in WORD}
NORMALISED = ("norm", "formal", "lemma", "stem", "lexeme")
COMPARISONS = {"<": pc.less, "<=": pc.less_equal, ">": pc.greater, ">=": pc.greater_equal}
# The present tenses of بودن have lemmas of their own.
TO_BE = ("بود", "است", "هست")
# More labels than this are not listed in a message.
MOST_LISTED = 16

Kernel = Callable[[pa.Array], pa.Array]


class Condition(NamedTuple):
    columns: Collection[str]
    holds: Callable[[WordColumns], Flags]


def all_of(conditions: Sequence[Condition]) -> Condition:
    return _combined(np.logical_and, conditions)


def any_of(conditions: Sequence[Condition]) -> Condition:
    return _combined(np.logical_or, conditions)


class Conditions:
    """Makes the conditions of a pattern, and refuses one that no word of the dataset can meet."""

    def __init__(self, reader: Reader) -> None:
        self._sentences = Selection(reader)

    def any_form_of(self, typed: str) -> Condition:
        word = _normalised(typed).removesuffix(HAMZA_ABOVE)
        reading = term_analyser().reading(word)
        verb = term_analyser().past_stem(word) or (reading.verb.lemma if reading.verb else None)
        lemmas = [word] if verb else [word, reading.lemma]
        forms = [_spelt_as("norm", [word]), _spelt_as("lemma", lemmas)]
        return any_of([*forms, _verb("lemma", verb)] if verb else forms)

    def as_one_word(self, first: str, second: str) -> Condition | None:
        """می رود and کتاب ها are typed as two words, and annotated as one."""
        word = _normalised(first + HALF_SPACE + second)
        has_affix = _normalised(first) in DURATIVE or is_suffixes(_normalised(second))
        is_one = has_affix or term_analyser().normaliser.lexicon.knows(word)
        return self.any_form_of(word) if is_one else None

    def of(self, clause: Clause) -> Condition:
        column = re.sub(r"^head\.", OF_HEAD, clause.field)
        if (name := column.removeprefix(OF_HEAD)) not in FIELDS:
            raise clause.place.error(f"A word has no such field. Choose from {', '.join(FIELDS)}")
        self._sentences.require([column])
        try:
            condition = self._affirmed(column, name, clause)
        except pa.ArrowException as error:
            raise clause.place.error(str(error)) from None
        return _negated(condition) if clause.operator.startswith("!") else condition

    def _affirmed(self, column: str, name: str, clause: Clause) -> Condition:
        operator, value, kind = clause.operator.removeprefix("!"), clause.value, FIELDS[name]
        values = value.split("|") if value != "|" else [value]
        if operator in COMPARISONS:
            if not (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
                raise clause.place.error(f"{name} is not a number")
            bound = pa.scalar(value).cast(kind)
            return _passing(column, lambda numbers: COMPARISONS[operator](numbers, bound))
        if operator == "~":
            letters = str.maketrans(LOOK_ALIKES if name in NORMALISED else {})
            kernel = _matching(value.translate(letters))
            if name in LABELS and name != "feats":
                self._check_label(name, value, kernel, clause)
            return _passing(column, kernel)
        if name in LABELS:
            return any_of([_passing(column, self._label(name, each, clause)) for each in values])
        if name in NORMALISED:
            return any_of([_word(column, name, each, clause) for each in values])
        return _passing(column, partial(pc.is_in, value_set=pa.array(values).cast(kind)))

    def _label(self, name: str, label: str, clause: Clause) -> Kernel:
        """A feature may stand among others, and PER is short for B-PER or I-PER."""
        around = {"feats": r"(?:.*\|)?{}(?:\|.*)?", "entity": "(?:[BI]-)?{}"}.get(name, "{}")
        kernel = _matching("(?i)" + around.format(re.escape(label)))
        self._check_label(name, label, kernel, clause)
        return kernel

    def _check_label(self, name: str, typed: str, kernel: Kernel, clause: Clause) -> None:
        """The dataset is asked only about a label that no bundled model gives."""
        if pc.any(kernel(pa.array(LABELS[name]))).as_py():
            return
        meets = _passing(name, kernel).holds
        if any(self._sentences.map(lambda rows: meets(WordColumns(rows)).any(), [name])):
            return
        labels = {label.casefold(): label for label in LABELS[name]}
        if typed.upper() == "PROPN":
            cure = "Names are NOUN here, and [entity=PER|LOC|ORG] finds them"
        elif close := get_close_matches(typed.casefold(), labels, n=1, cutoff=0.7):
            cure = f"The nearest is {labels[close[0]]}"
        else:
            more = " and others" * (len(labels) > MOST_LISTED)
            cure = f"Choose from {', '.join(LABELS[name][:MOST_LISTED])}{more}"
        raise clause.place.error(f"No word has the {name} {typed!r}. {cure}")


def _word(column: str, name: str, typed: str, clause: Clause) -> Condition:
    """A verb's lemma is its past stem, but dictionaries list it by its infinitive."""
    if not typed.split():
        raise clause.place.error(f"No word has an empty {name}")
    *parts, last = map(_normalised, typed.split())
    one_word = _normalised(HALF_SPACE.join([*parts, last]))
    spellings = [" ".join([*parts, last]), one_word]
    if name not in ("lemma", "lexeme"):
        return _spelt_as(column, spellings)
    standard = [" ".join(map(standard_spelling, x.split())) for x in spellings]
    as_typed = _spelt_as(column, spellings + standard)
    analyser = term_analyser()
    for verb in (analyser.reading(word).verb for word in (one_word, last)):
        if verb and verb.marker in DURATIVE:
            raise clause.place.error(f"That verb is inflected. Write its infinitive, {verb.lemma}ن")
    if parts and name == "lemma" and analyser.past_stem(last.removesuffix("ن") + "ن"):
        raise clause.place.error("A lemma is one word. A compound verb is a lexeme")
    past = analyser.past_stem(last)
    return any_of([as_typed, _verb(column, " ".join([*parts, past]))]) if past else as_typed


def _normalised(word: str) -> str:
    return term_analyser().normaliser.normalise(word)


def _passing(column: str, kernel: Kernel) -> Condition:
    return Condition([column], lambda words: words.passing(column, kernel))


def _negated(condition: Condition) -> Condition:
    return Condition(condition.columns, lambda words: ~condition.holds(words))


def _combined(operator: np.ufunc, conditions: Sequence[Condition]) -> Condition:
    def holds(words: WordColumns) -> Flags:
        result = np.full(len(words), operator.identity, bool)
        for condition in conditions:
            operator(result, condition.holds(words), out=result)
        return result

    return Condition({column for each in conditions for column in each.columns}, holds)


def _matching(expression: str) -> Kernel:
    """RE2 takes linear time. The expression is tried alone first, so that an error quotes it."""
    pc.match_substring_regex(pa.array([""]), expression)
    return lambda column: pc.match_substring_regex(column.cast(pa.string()), f"^(?:{expression})$")


def _verb(column: str, lemma: str) -> Condition:
    """Some past stems are nouns too: مرد is "died" and "man"."""
    upos = OF_HEAD * column.startswith(OF_HEAD) + "upos"
    other = _passing(upos, lambda tags: pc.invert(pc.is_in(tags, pa.array(["VERB", "AUX"]))))
    lemmas = TO_BE if lemma == TO_BE[0] else [lemma]
    return all_of([_spelt_as(column, lemmas), _negated(other)])


def _spelt_as(column: str, words: Sequence[str]) -> Condition:
    """Half-spaces do not count, as no normaliser mends them all, and nor does a written ezafe."""

    def glued(spellings: pa.Array) -> pa.Array:
        return pc.replace_substring(pc.utf8_rtrim(spellings, HAMZA_ABOVE), HALF_SPACE, "")

    wanted = glued(pa.array(words))
    return _passing(column, lambda spellings: pc.is_in(glued(spellings), wanted))
