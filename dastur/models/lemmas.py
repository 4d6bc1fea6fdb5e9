"""The layers `lemma` and `formal`.

Each distinct word and tag is analysed once. Then the few words that their context bears on are put
right: those of colloquial sentences, names, verbs with a preverb apart, and clitics.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import Any, Self

import numpy as np

from dastur.models.folder import Location, folder_with, folders_of
from dastur.models.retagging import anywhere_in_sentence, distinct_cases, first_words
from dastur.text.arrays import Flags, Ints, transposed
from dastur.text.cache import MOST_WORDS
from dastur.text.letters import HAMZA_ABOVE
from dastur.text.lexicon import LONGEST_WORD
from dastur.text.morphology.affixes import PREVERBS
from dastur.text.morphology.inflection import Forms, Inflection
from dastur.text.morphology.stems import PREFIXED
from dastur.text.morphology.verb_tags import VERBAL, TaggedWord
from dastur.text.morphology.verbs import Verbs
from dastur.text.morphology.word_classes import WordClasses
from dastur.text.spans import OUTSIDE
from dastur.text.words import Column, Words

LEMMA_NEEDS = ("tagged_word", "colloquial")

_PREVERBS = frozenset(PREVERBS)


def own_lemmas(model: Location) -> dict[str, str]:
    """The lemmas that a model has learned from a user's corpus, by `lemma_keys`."""
    folder = next((folder for folder in folders_of(model) if "lemmas" in folder), None)
    return folder.settings("lemmas")["seen"] if folder else {}


def lemma_keys(word: str, tag: str) -> tuple[str, str]:
    """A lemma is stored for a word with its XPOS, or for it as a verb or as no verb."""
    upos, xpos, _ = tag.split("\t")
    word = word.removesuffix(HAMZA_ABOVE)
    return f"{word} {xpos}", f"{word} {upos in VERBAL}"


class Lemmatiser:
    def __init__(self, classes: WordClasses, verbs: Verbs, own: Mapping[str, str]) -> None:
        inflection = Inflection(classes, verbs)
        self._own, self._host_and_clitic = own, inflection.host_and_clitic
        self._uninflected = lru_cache(MOST_WORDS)(inflection.uninflected_words)
        self._in_writing = lru_cache(MOST_WORDS)(inflection.in_writing)
        self._in_speech = lru_cache(MOST_WORDS)(inflection.in_speech)

    @classmethod
    def load(cls, model: Location, verbs: Verbs) -> Self:
        classes = WordClasses(**folder_with("morphology", model).settings("morphology"))
        return cls(classes, verbs, own_lemmas(model))

    def __call__(self, words: Words) -> dict[str, Column]:
        tagged = words.layers["tagged_word"]
        forms, signs = self._as_written(tagged)
        names = words.layers.get("entity", Column([None], np.zeros(len(words), np.int8)))
        in_name = names.map(lambda entity: entity not in (None, OUTSIDE)).to_numpy(bool)

        colloquial = anywhere_in_sentence(words, signs & ~in_name)
        at = np.flatnonzero((colloquial | words.layers["colloquial"].to_numpy(bool)) & ~in_name)
        forms = _changed(forms, at, self._spoken, _take(tagged, at))
        at = np.flatnonzero(in_name)
        forms = _changed(forms, at, _name, *(_take(x, at) for x in (forms, tagged, names)))
        forms = _with_clitics(words, _with_preverbs(words, forms), self._host_and_clitic)
        if self._own:
            at = np.flatnonzero(tagged.map(self._own_lemma).map(bool).to_numpy(bool))
            forms = _changed(forms, at, self._with_own, _take(forms, at), _take(tagged, at))
        lemmas, formal = transposed(forms.labels, 2)
        return {"lemma": Column(lemmas, forms.ids), "formal": Column(formal, forms.ids)}

    def _as_written(self, tagged: Column) -> tuple[Column, Flags]:
        """The forms out of context, and which words are a sign of speech, as they have changed.

        The verbs among those are left out, as the layer `colloquial` has weighed them.
        """
        labels, signs = [], np.zeros(len(tagged.labels), bool)
        uninflected, analyse = self._uninflected, self._in_writing
        for i, label in enumerate(tagged.labels):
            word, tag, verb = label
            if word in uninflected(tag) or len(word) > LONGEST_WORD:
                labels.append((word, word))
                continue
            labels.append(forms := analyse(label))
            if not verb and forms[1] != word:
                signs[i] = True
        return Column(labels, tagged.ids), signs.take(tagged.ids)

    def _spoken(self, tagged: TaggedWord) -> Forms:
        word = tagged[0]
        return self._in_speech(tagged) if len(word) <= LONGEST_WORD else (word, word)

    def _own_lemma(self, tagged: TaggedWord) -> str:
        exact, loose = lemma_keys(*tagged[:2])
        return self._own.get(exact) or self._own.get(loose, "")

    def _with_own(self, forms: Forms, tagged: TaggedWord) -> Forms:
        return self._own_lemma(tagged), forms[1]


def _take(column: Column, at: Ints) -> Column:
    return Column(column.labels, column.ids[at])


def _applied(function: Callable[..., Any], *arguments: Column) -> Column:
    """A function of several columns, which is called once for each distinct case."""
    examples, ids = distinct_cases(*arguments)
    labels = (map(x.labels.__getitem__, x.ids[examples].tolist()) for x in arguments)
    return Column([*map(function, *labels)], ids)


def _changed(column: Column, at: Ints, change: Callable[..., Any], *arguments: Column) -> Column:
    """The column with new labels at some places. The arguments have a label for each place."""
    if not len(at):
        return column
    changed, ids = _applied(change, *arguments), column.ids.copy()
    ids[at] = len(column.labels) + changed.ids
    return Column([*column.labels, *changed.labels], ids)


def _name(forms: Forms, tagged: TaggedWord, entity: str) -> Forms:
    """A name loses only a written ezafe: ملل stays in سازمان ملل, and آمریکای is آمریکا."""
    (lemma, formal), (word, tag, _) = forms, tagged
    is_person = entity.endswith("PER")
    if tag.startswith("PUNCT") or (tag.startswith(("PRON", *VERBAL)) and not is_person):
        return forms
    # تهرون is تهران, but کومله has no copula, and the last word of کیم جونگ اون is not "that".
    if is_person or len(formal) != len(word):
        formal = word
    has_ezafe = formal == lemma + "ی" and lemma.endswith("ا" if is_person else ("ا", "و"))
    return lemma if has_ezafe or word == "_" else formal.removesuffix(HAMZA_ABOVE), formal


def _with_preverbs(words: Words, forms: Column) -> Column:
    """A preverb may stand apart, and in the future tense does: بر می‌گردد, برخواهد گشت."""
    tagged = words.layers["tagged_word"]
    is_loose = [
        bool(verb.preverb) if verb else word in _PREVERBS for word, _, verb in tagged.labels
    ]
    at = np.flatnonzero(np.array(is_loose, bool).take(tagged.ids))
    ends = words.offsets[np.searchsorted(words.offsets, at, "right")]
    for step in (1, 2):
        at, ends = at[at + step < ends], ends[at + step < ends]
        goes_on = _take(tagged, at + step).compacted().map(itemgetter(2)).map(bool).to_numpy(bool)
        at, ends = at[goes_on], ends[goes_on]
        context = (_take(tagged, place) for place in (at, at + step - 1))
        forms = _changed(forms, at + step, _prefixed, _take(forms, at + step), *context)
    return forms


def _prefixed(forms: Forms, first: TaggedWord, before: TaggedWord) -> Forms:
    """`first` may be a preverb. `before` is the word before the verb, which may be the same."""
    (word, tag, first_verb), (lemma, formal) = first, forms
    if before[2] and before[2].stem != "خواه":
        return forms
    # بر, در and باز are nouns or adjectives too.
    is_preverb = tag.startswith("ADP") or word not in ("بر", "در", "باز") or before is not first
    preverb = first_verb.preverb if first_verb else word * is_preverb
    return (preverb + lemma, formal) if preverb + lemma in PREFIXED else forms


def _with_clitics(words: Words, forms: Column, together: Callable[..., Any]) -> Column:
    """`together` gives the forms of a host and its clitic from their own, and their tags."""
    if "clitic" not in words.layers:
        return forms
    at = np.flatnonzero(words.layers["clitic"].to_numpy(bool) & ~first_words(words))
    columns = (forms, words.layers["tagged_word"])
    pairs = _applied(together, *(_take(x, place) for x in columns for place in (at - 1, at)))
    hosts, clitics = transposed(pairs.labels, 2)
    ids = forms.ids.copy()
    # A clitic that is itself a host, as in کتابشو, keeps its form as a clitic.
    ids[at - 1] = len(forms.labels) + pairs.ids
    ids[at] = len(forms.labels) + len(hosts) + pairs.ids
    return Column([*forms.labels, *hosts, *clitics], ids)
