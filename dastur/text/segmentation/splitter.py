"""From documents to sentences and words, with exact offsets."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dastur.options import SentenceMode
from dastur.text.arrays import Flags, Floats, previous
from dastur.text.normaliser import Normaliser
from dastur.text.precomputed import FormFunction
from dastur.text.segmentation.assembly import Proposal, Segmentation, assemble
from dastur.text.segmentation.clitics import DETACHED_PRONOUNS
from dastur.text.segmentation.features import Features
from dastur.text.segmentation.pairs import PairTable
from dastur.text.segmentation.scanning import Gap, Scan, scan, scan_words
from dastur.text.segmentation.sentence_ends import has_begun, openers
from dastur.text.segmentation.thresholds import threshold
from dastur.text.segmentation.token_features import (
    TokenAnalyser,
    TokenFeatures,
)
from dastur.text.words import Column, Words

__all__ = ["BoundaryClassifier", "Proposal", "Segmentation", "Splitter"]


@dataclass(frozen=True)
class BoundaryClassifier:
    tag: Callable[[Words, Collection[str]], Mapping[str, Column]]
    decisions: Collection[str]
    """Those that it was trained for. It says yes to every candidate for any other."""
    reads_passages: bool = False
    """Whether it finds a token's neighbours for itself, and so must be run on every token."""

    def __call__(self, features: Features, candidates: Mapping[str, Flags]) -> dict[str, Flags]:
        decided = dict(candidates)
        asked = [name for name in candidates if name in self.decisions and candidates[name].any()]
        if not asked:
            return decided
        is_chosen = np.logical_or.reduce([candidates[name] for name in asked])
        chosen = np.flatnonzero(is_chosen | self.reads_passages)
        inputs = features.inputs(chosen)
        if self.reads_passages:
            inputs = replace(inputs, offsets=features.scan.forms.offsets)
        for name, labels in self.tag(inputs, asked).items():
            decided[name] = candidates[name].copy()
            is_yes = _probability_of_yes(labels) > threshold(name, features, chosen)
            decided[name][chosen] &= is_yes
        return decided


class Splitter:
    def __init__(
        self, normaliser: Normaliser, pairs: Mapping[str, PairTable], classify: BoundaryClassifier
    ) -> None:
        self._normaliser, self._pairs, self._classify = normaliser, pairs, classify
        self._analyse = token_analyser(normaliser)

    def split(self, documents: Sequence[str], mode: SentenceMode) -> Segmentation:
        return self.assemble(self.propose(documents, mode))

    def propose(self, documents: Sequence[str], mode: SentenceMode) -> Proposal:
        features = self._features(scan(documents, mode))
        candidates, gaps = features.candidates(), features.scan.gaps
        kinds = features.field("kind")
        candidates["end"] &= has_begun(kinds, gaps) & (mode != "none")
        decided = self._classify(features, candidates)
        # A clitic ends its word.
        joins = decided["join"] & ~previous(decided["clitic"]) | features.suffixes_of_loanwords
        opens = gaps == Gap.SURE_BREAK
        if mode != "none":
            opens |= openers(decided["end"], kinds, gaps) & ~joins
        norms, offsets = features.norms, np.append(np.flatnonzero(opens), len(opens))
        return Proposal(
            features.scan,
            Words(norms.labels, norms.ids, offsets),
            joins,
            spaces=features.field("spaces") * ~joins,
            clitics=features.field("clitics") * _has_clitics(features, decided["clitic"], joins),
            unmended=candidates["respell"] & ~decided["respell"],
            written_ezafe=features.field("written_ezafe"),
        )

    def propose_words(self, sentences: Sequence[Sequence[str]]) -> Proposal:
        """Each list of words as a document of one sentence, in which nothing is joined or cut."""
        features = self._features(scan_words(sentences))
        doubtful = features.candidates()["respell"]
        unmended = doubtful & ~self._classify(features, {"respell": doubtful})["respell"]
        tokens = Words(features.norms.labels, features.norms.ids, features.scan.forms.offsets)
        nowhere = np.zeros(len(tokens), np.int64)
        ezafe = features.field("written_ezafe")
        return Proposal(features.scan, tokens, nowhere > 0, nowhere, nowhere, unmended, ezafe)

    def assemble(self, proposal: Proposal, as_written: Flags | None = None) -> Segmentation:
        """Make words of the tokens. One that is `as_written` is never cut or respelt."""
        if as_written is None:
            as_written = np.zeros(len(proposal.tokens), bool)
        return assemble(proposal, as_written, self._normaliser)

    def _features(self, scanned: Scan) -> Features:
        return Features(scanned, self._analyse.columns(scanned.forms.vocabulary), self._pairs)


def token_analyser(normaliser: Normaliser) -> FormFunction[TokenFeatures]:
    return FormFunction(TokenAnalyser(normaliser), TokenFeatures, normaliser.table)


def functions_of(normaliser: Normaliser) -> list[FormFunction[Any]]:
    """The functions whose results are precomputed."""
    return [normaliser.spell, normaliser.analyse, token_analyser(normaliser)]


def _probability_of_yes(labels: Column) -> Floats:
    assert labels.confidence is not None
    return np.where(labels.map(bool).to_numpy(bool), labels.confidence, 1 - labels.confidence)


def _has_clitics(features: Features, decided: Flags, joins: Flags) -> Flags:
    """A pronoun that joins the word before it, as in زندگی شان, is surely its clitic."""
    joined = np.flatnonzero(joins)
    norms = features.forms["norm"][features.scan.forms.ids[joined]]
    decided[joined] |= np.array([norm in DETACHED_PRONOUNS for norm in norms], bool)
    # So is one after a plural suffix that joins. On its own, هامون is a lake.
    return np.where(features.field("is_plural_suffix"), joins, decided)
