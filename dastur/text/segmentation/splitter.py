"""From documents to sentences and words, with exact offsets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dastur.options import SentenceMode
from dastur.text.arrays import Flags, Ints, distinct
from dastur.text.morphology.affixes import DETACHED_PRONOUNS
from dastur.text.normaliser import Normaliser
from dastur.text.segmentation.clitics import cut_clitic
from dastur.text.segmentation.features import Features, PairTable
from dastur.text.segmentation.scanning import Gap, Scan, scan, scan_words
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
class Proposal:
    """Tokens in sentences, with the joins and cuts that would make words of them."""

    scan: Scan
    tokens: Words
    """The norm of each token, in sentences."""
    joins: Flags
    """Whether each token joins the one before."""
    clitics: Column
    """The clitic that each token ends in, or an empty string."""

    @property
    def forms(self) -> Words:
        """Each token as written, in sentences."""
        return replace(self.scan.forms, offsets=self.tokens.offsets)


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
    norms: Words
    tokens: Ints
    """For each word, the token in which it starts."""

    @classmethod
    def as_given(cls, sentences: Sequence[Sequence[str]]) -> "Segmentation":
        x = scan_words(sentences)
        no, tokens = np.zeros(len(x.forms), bool), np.arange(len(x.forms))
        return cls(x.text, x.documents, x.documents, x.starts, x.ends, no, x.forms, x.forms, tokens)


class Splitter:
    def __init__(
        self, normaliser: Normaliser, pairs: Sequence[PairTable], classify: BoundaryClassifier
    ) -> None:
        self._normaliser, self._pairs, self._classify = normaliser, pairs, classify
        self._features = Features(normaliser)

    def split(self, documents: Sequence[str], mode: SentenceMode) -> Segmentation:
        return self.assemble(self.propose(documents, mode))

    def propose(self, documents: Sequence[str], mode: SentenceMode) -> Proposal:
        scanned = scan(documents, mode)
        if not len(scanned.forms):
            return self.propose_words([])
        tokens, joinable = self._features.gather(scanned, self._pairs)
        decided = self._classify(tokens)
        joins = _joins(decided["join"], tokens) & joinable
        opens = scanned.gaps == Gap.SURE_BREAK
        if mode != "none":
            opens |= openers(decided["end"].to_numpy(bool), tokens, scanned.gaps) & ~joins
        sentences = Words(
            tokens.vocabulary, tokens.ids, np.append(np.flatnonzero(opens), len(opens))
        )
        return Proposal(scanned, sentences, joins, _clitics(decided["clitic"], tokens, joins))

    def propose_words(self, sentences: Sequence[Sequence[str]]) -> Proposal:
        """Each list of words as a document of one sentence, in which nothing is joined or cut."""
        scanned = scan_words(sentences)
        tokens, nothing = scanned.forms, np.zeros(len(scanned.forms), np.int64)
        norms = tokens.respell(self._normaliser.normalise)
        return Proposal(scanned, norms, nothing.astype(bool), Column([""], nothing))

    def assemble(self, proposal: Proposal, as_written: Flags | None = None) -> Segmentation:
        """Make words of the tokens. One that is `as_written` is never cut or respelt."""
        if as_written is None:
            as_written = np.zeros(len(proposal.tokens), bool)
        return _assemble(proposal, as_written, self._normaliser)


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


def _assemble(proposal: Proposal, as_written: Flags, normaliser: Normaliser) -> Segmentation:
    """Join tokens across spaces, and then cut their clitics off."""
    scanned, clitics, text = proposal.scan, proposal.clitics, proposal.scan.text
    joins = proposal.joins
    firsts = np.flatnonzero(~joins)
    lasts = np.append(firsts, len(joins))[1:] - 1
    starts, ends = scanned.starts[firsts], scanned.ends[lasts]
    ids = np.where(firsts == lasts, scanned.forms.ids[firsts], -1)

    hosts, clitic_starts, clitic_ends = [], [], []
    for word in np.flatnonzero((clitics.map(bool).to_numpy(bool) & ~as_written)[lasts]).tolist():
        clitic = clitics.labels[clitics.ids[lasts[word]]]
        if cut := cut_clitic(text[starts[word] : ends[word]], clitic, normaliser):
            hosts.append(word)
            clitic_starts.append(starts[word] + cut[1])
            clitic_ends.append(ends[word])
            ends[word], ids[word] = starts[word] + cut[0], -1
    after = np.array(hosts, np.int64) + 1
    is_clitic = np.insert(np.zeros(len(starts), bool), after, True)
    starts, ends = np.insert(starts, after, clitic_starts), np.insert(ends, after, clitic_ends)
    ids, tokens = np.insert(ids, after, -1), np.insert(firsts, after, lasts[hosts])

    new = np.flatnonzero(ids < 0)
    spans = zip(starts[new].tolist(), ends[new].tolist(), strict=True)
    new_forms, new_ids = distinct(text[start:end] for start, end in spans)
    ids[new] = len(scanned.forms.vocabulary) + new_ids
    offsets = np.searchsorted(tokens, proposal.tokens.offsets)
    forms = Words([*scanned.forms.vocabulary, *new_forms], ids, offsets)
    spellings = [*map(normaliser.normalise, forms.vocabulary), *forms.vocabulary]
    norms = Column(spellings, ids + len(forms.vocabulary) * as_written[tokens]).merged().compacted()
    # Only a list of words can be an empty sentence, and each of those is a document.
    is_given = len(offsets) - 1 == len(scanned.documents) and not np.diff(offsets).all()
    sentence_starts = scanned.documents if is_given else starts[offsets[:-1]]
    return Segmentation(
        text,
        scanned.documents,
        sentence_starts,
        starts,
        ends,
        is_clitic,
        forms,
        Words(norms.labels, norms.ids, offsets),
        tokens,
    )
