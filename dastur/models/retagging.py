"""Checking a tagger's tags against the forms of verbs, which leave no doubt about some things."""

from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dastur.text.arrays import Flags, Ints, following, previous, transposed
from dastur.text.cache import MOST_WORDS
from dastur.text.letters import HALF_SPACE
from dastur.text.lexicon import LONGEST_WORD, Lexicon
from dastur.text.morphology.affixes import DURATIVE, SPOKEN_PRONOUNS
from dastur.text.morphology.spoken_words import SPOKEN
from dastur.text.morphology.verb_tags import VERBAL, TaggedWord, reading_for, tag_of, with_polarity
from dastur.text.morphology.verbs import EVERYDAY, Conjugation
from dastur.text.words import Column, Words

TAG_LAYERS = ("upos", "xpos", "feats")

_SPOKEN_CLITICS = frozenset(["ه", "س", "و", "رو", *SPOKEN_PRONOUNS])


class _Context(NamedTuple):
    """What is around a word that may be a verb: a flag each, or an array of them for all words."""

    colloquial: Any
    in_noun_phrase: Any
    ends_clause: Any
    before_auxiliary: Any
    verbless: Any
    """Whether no word of the sentence is tagged as a verb."""


class Retagger:
    """Every negated verb becomes negative, and a verb that the tagger missed becomes a verb.

    It gives the three parts of the tag, and two layers for the lemmatiser: `tagged_word`, and
    `colloquial`, which tells the words of the sentences that show a sign of speech.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self._verbs, self._bases = lexicon.verbs, lexicon.bases
        self._verb = lru_cache(MOST_WORDS)(self._read_verb)
        self._missed = lru_cache(MOST_WORDS)(self._read_missed)

    def __call__(self, words: Words) -> dict[str, Column]:
        predicted = words.layers["tag"]
        tagged = self._tagged_words(words, predicted)
        colloquial = _colloquial(words, tagged)
        tagged = self._with_missed_verbs(words, tagged, colloquial)
        tags = Column.of([tag for _, tag, _ in tagged.labels])
        parts = transposed([tuple(tag.split("\t")) for tag in tags.labels], len(TAG_LAYERS))
        ids = tags.ids.take(tagged.ids)
        return {
            **{
                layer: Column(labels, ids, predicted.confidence)
                for layer, labels in zip(TAG_LAYERS, parts, strict=True)
            },
            "tagged_word": tagged,
            "colloquial": Column([False, True], colloquial.astype(np.int8)),
        }

    def _tagged_words(self, words: Words, tags: Column) -> Column:
        examples, ids = distinct_cases(words.column, tags)
        word_ids, tag_ids = words.ids[examples], tags.ids[examples]
        norms = map(words.vocabulary.__getitem__, word_ids.tolist())
        labels = map(tags.labels.__getitem__, tag_ids.tolist())
        tagged: list[TaggedWord] = [*zip(norms, labels, repeat(None))]
        for i in np.flatnonzero(_starts(tags, *VERBAL, "ADJ\tADJ_INO")[tag_ids]).tolist():
            word, tag, _ = tagged[i]
            if len(word) <= LONGEST_WORD:
                tagged[i] = self._verb(word, tag)
        return Column(tagged, ids)

    def _read_verb(self, word: str, tag: str) -> TaggedWord:
        reading = reading_for(word, tag, self._verbs)
        if reading and reading.marker == "م" and tag.startswith("VERB\tV_"):
            return word, tag_of(reading), reading
        return word, with_polarity(word, tag, reading), reading

    def _read_missed(self, word: str) -> Conjugation | None:
        """Of the lexicon's words, only those in می, participles and infinitives can be verbs."""
        # بی and a half-space is "without", as in بی‌اندازه.
        if len(word) > LONGEST_WORD or word.startswith(f"بی{HALF_SPACE}"):
            return None
        is_known = word in self._bases and not self._verbs.is_negated_participle(word)
        if is_known and "می" not in word and not word.endswith(("دن", "تن")):
            return None
        verb = next((x for x in self._verbs.readings(word) if x.cost < EVERYDAY), None)
        is_rival = verb and (verb.marker in DURATIVE or verb.may_be_infinitive)
        return verb if is_rival or not is_known else None

    def _with_missed_verbs(self, words: Words, tagged: Column, colloquial: Flags) -> Column:
        """Taggers have seen few prohibitives, few colloquial verbs and few rare ones."""
        tags = words.layers["tag"]
        is_verb = _starts(tags, *VERBAL).take(tags.ids)
        context = _contexts(words, colloquial, is_verb)
        is_marked = np.array([word[0] in "من" for word, _, _ in tagged.labels], bool)
        is_doubtful = is_marked.take(tagged.ids) | colloquial
        is_doubtful |= context.ends_clause & context.verbless
        if "given_upos" in words.layers:
            # The user's dictionary has the last word.
            is_doubtful &= ~words.layers["given_upos"].to_numpy(bool)
        at = np.flatnonzero(is_doubtful & ~is_verb)
        doubtful = Column(tagged.labels, tagged.ids[at]).compacted()
        verbs = doubtful.map(lambda label: self._missed(label[0]))
        read = verbs.map(bool).to_numpy(bool)
        at, labels, ids = at[read], [*tagged.labels], tagged.ids.copy()
        contexts = map(_Context, *(flags[at].tolist() for flags in context))
        for place, i, around in zip(at.tolist(), verbs.ids[read].tolist(), contexts, strict=True):
            word, verb = doubtful.labels[i][0], verbs.labels[i]
            if _is_verb(word, verb, around):
                ids[place] = len(labels)
                labels.append((word, tag_of(verb), verb))
        return Column(labels, ids)


def _is_verb(word: str, verb: Conjugation, context: _Context) -> bool:
    if verb.marker in DURATIVE and word.startswith(verb.prefix + HALF_SPACE):
        return True
    if context.in_noun_phrase:
        return False
    if verb.is_past and verb.ending == "ه" and not verb.colloquial:
        return verb.negated and context.before_auxiliary
    is_only_verb = context.ends_clause and context.verbless
    if verb.marker == "م":
        return not context.colloquial and (context.ends_clause or context.verbless)
    if verb.colloquial:
        if context.colloquial:
            return context.verbless and bool(verb.marker or verb.is_past or context.ends_clause)
        return is_only_verb and verb.is_past and verb.has_spoken_stem
    return is_only_verb and bool(verb.marker or verb.preverb)


def distinct_cases(*columns: Column) -> tuple[Ints, Ints]:
    """A place for each distinct combination of labels, and each place's number among them."""
    ids, count = columns[0].ids.astype(np.int64), 0
    for column in columns[1:] or columns:
        encoded = pa.array(ids * len(column.labels) + column.ids).dictionary_encode()
        ids, count = encoded.indices.to_numpy().astype(np.int64), len(encoded.dictionary)
    examples = np.empty(count, np.int64)
    examples[ids] = np.arange(len(ids))
    return examples, ids


def _starts(tags: Column, *beginnings: str) -> Flags:
    """For each of the labels, whether it starts so."""
    return np.array([tag.startswith(beginnings) for tag in tags.labels], bool)


def _colloquial(words: Words, tagged: Column) -> Flags:
    """An infinitive that is tagged as a verb looks spoken too, so رفتن is no sign."""
    signs = np.array(
        [
            word in SPOKEN or (verb is not None and verb.colloquial and not verb.may_be_infinitive)
            for word, _, verb in tagged.labels
        ],
        bool,
    ).take(tagged.ids)
    if "clitic" in words.layers:
        at = np.flatnonzero(words.layers["clitic"].to_numpy(bool))
        clitics = Column(words.vocabulary, words.ids[at]).compacted()
        signs[at] |= clitics.map(_SPOKEN_CLITICS.__contains__).to_numpy(bool)
    return anywhere_in_sentence(words, signs)


def anywhere_in_sentence(words: Words, flags: Flags) -> Flags:
    """For each word, whether any word of its sentence is flagged."""
    sentences = np.zeros(len(words.offsets) - 1, bool)
    sentences[np.searchsorted(words.offsets, np.flatnonzero(flags), "right") - 1] = True
    return np.repeat(sentences, np.diff(words.offsets))


def _contexts(words: Words, colloquial: Flags, is_verb: Flags) -> _Context:
    tags = words.layers["tag"]
    follows = ~first_words(words)
    in_noun_phrase = follows & previous(_starts(tags, "ADP", "DET", "NUM").take(tags.ids))
    goes_on = following(follows & ~_starts(tags, "PUNCT", "CCONJ", "SCONJ").take(tags.ids))
    before_auxiliary = following(follows & _starts(tags, "AUX").take(tags.ids))
    verbless = ~anywhere_in_sentence(words, is_verb)
    return _Context(colloquial, in_noun_phrase, ~goes_on, before_auxiliary, verbless)


def first_words(words: Words) -> Flags:
    firsts = np.zeros(len(words) + 1, bool)
    firsts[words.offsets] = True
    return firsts[:-1]
