"""From documents to sentences and words, with exact offsets."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from dastur.options import SentenceMode
from dastur.text.arrays import Flags, Floats, Ints, following, previous, where, with_end
from dastur.text.morphology.choice import ContextModel
from dastur.text.normaliser import Normaliser
from dastur.text.segmentation.assembly import Proposal, Segmentation, assemble
from dastur.text.segmentation.features import Features
from dastur.text.segmentation.pairs import PairTable
from dastur.text.segmentation.scanning import Gap, scan, scan_words
from dastur.text.segmentation.tokens import Kind
from dastur.text.words import Column, Words

# How probable a sentence's end or a join must be.
LIKELY = 0.4
# Two free words are right as typed, so a wrong join harms them. More is asked of a compound that
# was seldom seen, and of any in colloquial text, which has few to restore.
SURE_JOIN = 0.85


@dataclass(frozen=True)
class BoundaryClassifier:
    tag: Callable[[Words, Collection[str]], Mapping[str, Column]]
    decisions: Collection[str]
    """Those that it was trained for. It says yes to every candidate for any other."""
    inputs: Collection[str]
    """The features that it reads. One that dastur no longer has is blank."""

    def __call__(self, features: Features, candidates: Mapping[str, Flags]) -> dict[str, Floats]:
        """The probability of yes at each candidate, and 0 elsewhere."""
        probabilities = {name: flags.astype(np.float32) for name, flags in candidates.items()}
        asked = [name for name in candidates if name in self.decisions and candidates[name].any()]
        if not asked:
            return probabilities
        # A network of release 0.1.0 finds a token's neighbours itself, and is run on every token.
        reads_passages = "before" not in self.inputs
        chosen = where(reduce(np.logical_or, [candidates[x] for x in asked]) | reads_passages)
        inputs = features.inputs(chosen)
        if blank := [name for name in self.inputs if name not in inputs.layers]:
            inputs = inputs.with_layers(dict.fromkeys(blank, Column.filled("", len(chosen))))
        if reads_passages:
            inputs = replace(inputs, offsets=features.scan.forms.offsets)
        for name, labels in self.tag(inputs, asked).items():
            sure = labels.confidence
            assert sure is not None
            probabilities[name][chosen] *= np.where(labels.flags(), sure, 1 - sure)
        return probabilities


@dataclass(frozen=True)
class Splitter:
    normaliser: Normaliser
    pairs: Mapping[str, PairTable]
    classify: BoundaryClassifier
    context: ContextModel

    def split(self, documents: Sequence[str], mode: SentenceMode) -> Segmentation:
        return self.assemble(self.propose(documents, mode))

    def propose(self, documents: Sequence[str], mode: SentenceMode) -> Proposal:
        scanned = scan(documents, mode)
        features = Features(scanned, self.normaliser.analyses(scanned.forms.vocabulary), self.pairs)
        candidates, gaps, kinds = features.candidates(), scanned.gaps, features.kinds
        candidates["end"] &= _has_begun(kinds, gaps) & (mode != "none")
        probabilities = self.classify(features, candidates)
        is_usual = features.has_affix | (features.is_common_compound & ~features.is_colloquial)
        joins = probabilities["join"] > np.where(is_usual, LIKELY, SURE_JOIN)
        joins |= features.suffixes_of_loanwords
        opens = gaps == Gap.SURE_BREAK
        if mode != "none":
            opens |= _openers(probabilities["end"] > LIKELY, kinds, gaps) & ~joins
        norms, offsets = features.norms, with_end(where(opens), len(opens))
        return Proposal(scanned, Words(norms.labels, norms.ids, offsets), joins)

    def propose_words(self, sentences: Sequence[Sequence[str]]) -> Proposal:
        """Each list of words as a document of one sentence, in which nothing is joined or cut."""
        scanned = scan_words(sentences)
        norms = self.normaliser.analyses(scanned.forms.vocabulary)["norm"].tolist()
        tokens = replace(scanned.forms, vocabulary=norms)
        return Proposal(scanned, tokens, np.zeros(len(tokens), bool), is_split=True)

    def assemble(self, proposal: Proposal, as_written: Flags | None = None) -> Segmentation:
        """Make words of the tokens. One that is `as_written` is never cut or respelt."""
        if as_written is None:
            as_written = np.zeros(len(proposal.tokens), bool)
        return assemble(proposal, as_written, self.normaliser, self.context)


def _openers(ends: Flags, kinds: Ints, gaps: Ints) -> Flags:
    """The first token after each end that does not trail it."""
    is_final, is_attached = kinds == Kind.FINAL_MARK, gaps == Gap.NOTHING
    # The classifier knows little of other scripts, whose abbreviations keep their dots anyway.
    before = previous(kinds) * (gaps != Gap.SURE_BREAK)
    ends = ends | (before == Kind.LATIN_WORD) & is_final & is_attached & ~following(is_attached)
    ends &= (kinds != Kind.INITIAL) | (before == Kind.NUMBER)
    trailing = is_final | (kinds == Kind.TRAILING) | (kinds == Kind.STRAIGHT_QUOTE) & is_attached
    candidates = with_end(where(~trailing | (gaps == Gap.SURE_BREAK)), len(ends))
    opens = np.zeros(len(ends) + 1, bool)
    opens[candidates[candidates.searchsorted(where(ends), "right")]] = True
    return opens[:-1] & (kinds != Kind.CONTINUING)


def _has_begun(kinds: Ints, gaps: Ints) -> Flags:
    """Whether a passage has had a word yet. No sentence ends before it has.

    In an editor that runs left to right, people type a line's final mark first: .من رفتم
    """
    is_word = (kinds >= Kind.WORD) & (kinds <= Kind.INITIAL)
    events = np.arange(len(kinds)) * (is_word | (gaps == Gap.SURE_BREAK))
    return is_word[np.maximum.accumulate(events)]
