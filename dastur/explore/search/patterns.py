"""What each item of a pattern asks of a word, and its matches among many sentences at once."""

import re
from collections.abc import Callable, Collection, Sequence
from difflib import get_close_matches
from functools import partial, reduce
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.explore.search.syntax import Clause, Item, read_items
from dastur.explore.words import OF_HEAD, Selection, WordColumns
from dastur.models.text_layer import term_analyser
from dastur.storage.dataset.reader import Reader
from dastur.storage.schema import WORD
from dastur.text.arrays import Flags, Ints
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, LOOK_ALIKES
from dastur.text.lexicon import standard_spelling
from dastur.text.morphology.suffixes import is_suffixes
from dastur.text.morphology.verb_forms import DURATIVE

FIELDS = {field.name: field.type for field in WORD}
NORMALISED = ("norm", "formal", "lemma", "stem", "lexeme")
COMPARISONS = {"<": pc.less, "<=": pc.less_equal, ">": pc.greater, ">=": pc.greater_equal}
# The present tenses of بودن have lemmas of their own.
TO_BE = ("بود", "است", "هست")
# Those that the bundled models can give. A model of your own may give others.
_LABELS = {
    "upos": "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PUNCT SCONJ VERB X",
    "xpos": """
        ADJ ADJ_CMPR ADJ_INO ADJ_SUP ADV ADV_COMP ADV_I ADV_LOC ADV_NEG ADV_TIME CLITIC CON CONJ
        DELM DET FW INT NUM N_PL N_SING N_VOC P PREV PRO V_AUX V_IMP V_PA V_PP V_PRS V_SUB
    """,
    "feats": """
        Case=Loc Case=Tem Case=Voc Degree=Cmp Degree=Pos Degree=Sup Mood=Imp Mood=Sub NumType=Card
        NumType=Ord Number=Plur Number=Sing Person=1 Person=2 Person=3 Polarity=Neg PronType=Dem
        PronType=Ind PronType=Int PronType=Neg PronType=Prs PronType=Rcp PronType=Rel PronType=Tot
        Reflex=Yes Tense=Fut Tense=Past Tense=Pres VerbForm=Fin VerbForm=Inf VerbForm=Part _
    """,
    "deprel": """
        acl acl:relcl advcl advmod amod appos aux aux:pass case cc cc:preconj ccomp compound
        compound:lvc compound:prt conj cop dep det det:predet discourse dislocated fixed flat
        flat:foreign mark nmod nmod:poss nsubj nsubj:nc nsubj:pass nummod obj obl parataxis punct
        root vocative xcomp
    """,
    "role": "verb subject object predicate complement particle",
    "phrase_role": """
        vocative exclamation apposition conjunct adjective genitive adverb apposition_head
        genitive_head modified conjunct_head
    """,
    "entity": "B-PER I-PER B-LOC I-LOC B-ORG I-ORG",
}
LABELS = {field: labels.split() for field, labels in _LABELS.items()}
# More labels than this are not listed in a message.
MOST_LISTED = 16
NO_MATCH = -1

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
        start = np.full(len(words), operator.identity, bool)
        return reduce(operator, (condition.holds(words) for condition in conditions), start)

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


class Step(NamedTuple):
    """From `least` to `most` words that meet a condition."""

    condition: Condition
    least: int
    most: int
    with_next: Condition | None
    """One word that meets this stands for both this step and the next."""


class Pattern:
    def __init__(self, text: str, reader: Reader) -> None:
        items, conditions = read_items(text), Conditions(reader)
        self._steps = [_step(*pair, conditions) for pair in zip_longest(items, items[1:])]
        tests = [x for step in self._steps for x in (step.condition, step.with_next) if x]
        self.columns = {column for condition in tests for column in condition.columns}

    def matches(self, words: WordColumns) -> tuple[Ints, Ints]:
        """Each match's first word, and the one after its last.

        A match is the longest from its first word, and none lies inside another. Going from the
        last step to the first, `ends` says how far the rest of the pattern can reach from each
        position. That takes a few passes over the words for a step, whatever its repeat.
        """
        # Each sentence ends in a position that no condition meets, so no match leaves it.
        breaks = words.offsets[1:]
        positions: Ints = np.arange(len(words) + len(breaks), dtype=np.int32)

        def fits(condition: Condition) -> Flags:
            return np.insert(condition.holds(words), breaks, False)

        ends = skipping_one = positions
        for step in reversed(self._steps):
            reach = _reach(fits(step.condition), step.least, step.most, ends, positions)
            if step.with_next:
                reach = np.maximum(
                    reach, _reach(fits(step.with_next), 1, 1, skipping_one, positions)
                )
            ends, skipping_one = reach, ends
        starts = np.flatnonzero(ends > positions)
        starts = starts[np.diff(ends[starts], prepend=NO_MATCH) > 0]
        passed = np.searchsorted(breaks + np.arange(len(breaks)), starts)
        return starts - passed, ends[starts] - passed


def _reach(fits: Flags, least: int, most: int, ends: Ints, positions: Ints) -> Ints:
    """Where a match ends that takes some fitting words and then goes on as `ends` says.

    A later start never ends earlier. So it is best to take as many words as still leave a match.
    """
    if least == most == 1:
        return np.where(fits, np.roll(ends, -1), NO_MATCH)
    next_misfit = np.minimum.accumulate(np.where(fits, len(fits), positions)[::-1])[::-1]
    last_viable = np.maximum.accumulate(np.where(ends != NO_MATCH, positions, NO_MATCH))
    stops = last_viable[positions + np.minimum(next_misfit - positions, most)]
    return np.where(stops - positions >= least, ends[stops], NO_MATCH)


def _step(item: Item, following: Item | None, conditions: Conditions) -> Step:
    if not isinstance(item.test, str):
        return Step(all_of([*map(conditions.of, item.test)]), item.least, item.most, None)
    with_next = None
    if following and isinstance(following.test, str) and item.is_single and following.is_single:
        with_next = conditions.as_one_word(item.test, following.test)
    return Step(conditions.any_form_of(item.test), item.least, item.most, with_next)
