"""Making words of tokens: cutting some apart, and joining others across spaces."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import regex

from dastur.text.arrays import Flags, Ints, distinct, following
from dastur.text.normaliser import Normaliser
from dastur.text.segmentation.scanning import Scan
from dastur.text.spelling import standardise
from dastur.text.words import Column, Words

_INVISIBLE_END = regex.compile(r"(?r)\p{Cf}+$")


@dataclass(frozen=True)
class Proposal:
    """Tokens in sentences, with the joins and cuts that would make words of them."""

    scan: Scan
    tokens: Words
    """The likeliest norm of each token, in sentences."""
    joins: Flags
    """Whether each token joins the one before."""
    spaces: Ints
    """Where a token lacks a space. Bit n is set if a word starts at its character n."""
    clitics: Ints
    """Where its clitics start, likewise. A clitic that was typed apart starts at 0."""
    unmended: Flags
    """Whether it is right without the half-spaces that its likeliest norm has."""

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
    written_ezafe: Flags
    tokens: Ints
    """For each word, the token in which it starts."""


class _Pieces(NamedTuple):
    """The tokens, cut wherever a word or a clitic starts inside one."""

    tokens: Ints
    starts: Ints
    ends: Ints
    joins: Flags
    clitics: Flags


def assemble(proposal: Proposal, as_written: Flags, normaliser: Normaliser) -> Segmentation:
    scan, pieces = proposal.scan, _cut(proposal, as_written)
    firsts = np.flatnonzero(~pieces.joins)
    tokens, starts = pieces.tokens[firsts], pieces.starts[firsts]
    forms, ends = _forms(
        scan, tokens, starts, pieces.ends[np.append(firsts, len(pieces.ends))[1:] - 1]
    )
    spellings = normaliser.spell.columns(forms.labels)
    norms = Column(spellings["norm"].tolist(), forms.ids.copy())
    for spell, is_chosen in ((standardise, proposal.unmended), (str, as_written)):
        if len(chosen := np.flatnonzero(is_chosen[tokens])):
            others = Column(forms.labels, forms.ids[chosen]).compacted().map(spell)
            norms.ids[chosen] = len(norms.labels) + others.ids
            norms = Column([*norms.labels, *others.labels], norms.ids)
    norms = norms.compacted().merged()

    offsets = np.searchsorted(tokens, proposal.tokens.offsets)
    # Only a list of words can be an empty sentence, and each of those is a document.
    sentence_starts = starts[offsets[:-1]] if np.diff(offsets).all() else scan.documents
    return Segmentation(
        *(scan.text, scan.documents, sentence_starts, starts, ends, pieces.clitics[firsts]),
        forms=Words(forms.labels, forms.ids, offsets),
        norms=Words(norms.labels, norms.ids, offsets),
        written_ezafe=spellings["written_ezafe"][forms.ids],
        tokens=tokens,
    )


def _cut(proposal: Proposal, as_written: Flags) -> _Pieces:
    scan, joins = proposal.scan, proposal.joins
    # A clitic ends its word, and one that was typed apart needs a word to join.
    is_hosted = (proposal.clitics & 1 == 0) | joins
    clitics = proposal.clitics * (is_hosted & ~following(joins & (proposal.clitics & 1 == 0)))
    clitics, cuts = clitics * ~as_written, (proposal.spaces | clitics) * ~as_written
    cut_tokens = np.flatnonzero(cuts > 1)
    bits = (cuts[cut_tokens] & ~1).astype("<i8").view(np.uint8)
    rows, places = np.divmod(np.flatnonzero(np.unpackbits(bits, bitorder="little")), 64)
    tokens = cut_tokens[rows]
    starts, after, is_detached = scan.starts[tokens] + places, tokens + 1, clitics & 1 > 0
    return _Pieces(
        np.insert(np.arange(len(joins)), after, tokens),
        np.insert(scan.starts, after, starts),
        np.insert(scan.ends, tokens, starts),
        np.insert(joins & ~is_detached, after, False),
        np.insert(is_detached, after, clitics[tokens] >> places & 1 > 0),
    )


def _forms(scan: Scan, tokens: Ints, starts: Ints, ends: Ints) -> tuple[Column, Ints]:
    """Each word as written, and its end. A half-space at a cut belongs to neither side."""
    ids = scan.forms.ids[tokens]
    new = np.flatnonzero((starts != scan.starts[tokens]) | (ends != scan.ends[tokens]))
    spans = zip(starts[new].tolist(), ends[new].tolist(), strict=True)
    texts, new_ids = distinct(scan.text[start:end] for start, end in spans)
    forms = Column([x if x[-1].isalpha() else _INVISIBLE_END.sub("", x) for x in texts], new_ids)
    ids[new] = len(scan.forms.vocabulary) + new_ids
    ends[new] = starts[new] + forms.map(len).to_numpy(np.int64)
    return Column([*scan.forms.vocabulary, *forms.labels], ids).compacted(), ends
