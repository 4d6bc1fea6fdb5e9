"""From documents to sentences and words, with exact offsets. A learned decider chooses."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dastur.options import SentenceMode
from dastur.text.arrays import Flags, Ints, distinct, offsets_of, owners
from dastur.text.morphology.affixes import DETACHED_PRONOUNS
from dastur.text.normaliser import Normaliser
from dastur.text.segmentation.clitics import cut_clitic
from dastur.text.segmentation.features import Features, PairTable
from dastur.text.segmentation.scanning import Gap, Scan, scan
from dastur.text.segmentation.sentence_ends import openers
from dastur.text.words import Column, Words

DECISIONS = ("join", "clitic", "end")

BoundaryClassifier = Callable[[Words], Mapping[str, Column]]
"""For each token: whether it joins the one before, the clitic that it ends in (or ""), and
whether it ends a sentence."""

# The chance above which two tokens are joined. To make up a compound is worse than to miss one.
JOIN_SEEN_PAIR = 0.4
JOIN_NEW_PAIR = 0.7


@dataclass(frozen=True)
class Segmentation:
    text: str
    """The documents, with one character between each two."""
    documents: Ints
    """Where each document starts in the text."""
    sentence_starts: Ints
    starts: Ints
    ends: Ints
    clitics: Flags
    forms: Words

    @classmethod
    def as_given(cls, sentences: Sequence[Sequence[str]]) -> "Segmentation":
        """Each list of words as a document of one sentence, with spaces between its words."""
        forms, texts = Words.of(sentences), [*map(" ".join, sentences)]
        documents = offsets_of([len(text) + 1 for text in texts])[:-1]
        lengths = forms.column.map(len).to_numpy(np.int64)
        packed = offsets_of(lengths + 1)
        shifts = documents - packed[forms.offsets[:-1]]
        starts = packed[:-1] + shifts[owners(forms.offsets)]
        clitics = np.zeros(len(forms), bool)
        return cls("\n".join(texts), documents, documents, starts, starts + lengths, clitics, forms)


class Splitter:
    def __init__(
        self, normaliser: Normaliser, pairs: Sequence[PairTable], decide: BoundaryClassifier
    ) -> None:
        self._normaliser, self._pairs, self._decide = normaliser, pairs, decide
        self._clues = Features(normaliser)

    def split(self, documents: Sequence[str], mode: SentenceMode) -> Segmentation:
        scanned = scan(documents, mode)
        if not len(scanned.forms):
            return Segmentation.as_given([])
        tokens, joinable = self._clues.gather(scanned, self._pairs)
        decided = self._decide(tokens)
        joins = _joins(decided["join"], tokens) & joinable
        opens = scanned.gaps == Gap.SURE_BREAK
        if mode != "none":
            opens |= openers(decided["end"].to_numpy(bool), tokens, scanned.gaps) & ~joins
        clitics = _clitics(decided["clitic"], tokens, joins)
        return _assemble(scanned, joins, clitics, opens, self._normaliser)


def _joins(decided: Column, tokens: Words) -> Flags:
    assert decided.confidence is not None
    chance = np.where(decided.to_numpy(bool), decided.confidence, 1 - decided.confidence)
    is_seen = tokens.layers["stem_pair"].ids > 0
    return chance > np.where(is_seen, JOIN_SEEN_PAIR, JOIN_NEW_PAIR)


def _clitics(decided: Column, tokens: Words, joins: Flags) -> Column:
    """A pronoun that joins the word before it, as in زندگی شان, is its clitic."""
    detached = joins & tokens.column.map(DETACHED_PRONOUNS.__contains__).to_numpy(bool)
    ids = np.where(detached, len(decided.labels) + tokens.ids, decided.ids)
    return Column([*decided.labels, *tokens.vocabulary], ids)


def _assemble(
    scanned: Scan, joins: Flags, clitics: Column, opens: Flags, normaliser: Normaliser
) -> Segmentation:
    """Make words of the tokens: join them across spaces, and then cut their clitics off."""
    text = scanned.text
    firsts = np.flatnonzero(~joins)
    lasts = np.append(firsts[1:], len(joins)) - 1
    starts, ends, opens = scanned.starts[firsts], scanned.ends[lasts], opens[firsts]
    ids = np.where(firsts == lasts, scanned.forms.ids[firsts], -1)

    hosts, clitic_starts, clitic_ends = [], [], []
    for word in np.flatnonzero(clitics.map(bool).to_numpy(bool)[lasts]).tolist():
        clitic = clitics.labels[clitics.ids[lasts[word]]]
        if cut := cut_clitic(text[starts[word] : ends[word]], clitic, normaliser):
            hosts.append(word)
            clitic_starts.append(starts[word] + cut[1])
            clitic_ends.append(ends[word])
            ends[word], ids[word] = starts[word] + cut[0], -1
    after = np.array(hosts, np.int64) + 1
    is_clitic = np.insert(np.zeros(len(starts), bool), after, True)
    starts, ends = np.insert(starts, after, clitic_starts), np.insert(ends, after, clitic_ends)
    ids, opens = np.insert(ids, after, -1), np.insert(opens, after, False)

    new = np.flatnonzero(ids < 0)
    spans = zip(starts[new].tolist(), ends[new].tolist(), strict=True)
    new_forms, new_ids = distinct(text[start:end] for start, end in spans)
    ids[new] = len(scanned.forms.vocabulary) + new_ids
    offsets = np.append(np.flatnonzero(opens), len(ids))
    forms = Words([*scanned.forms.vocabulary, *new_forms], ids, offsets)
    return Segmentation(text, scanned.documents, starts[opens], starts, ends, is_clitic, forms)
