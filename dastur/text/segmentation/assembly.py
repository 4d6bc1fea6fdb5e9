"""Making words of tokens: cutting some apart, and joining others across spaces."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import regex

from dastur.text.arrays import Flags, Ints, following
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
    written_ezafe: Flags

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
    lasts = np.append(firsts, len(pieces.joins))[1:] - 1
    tokens, starts, ends = pieces.tokens[firsts], pieces.starts[firsts], pieces.ends[lasts]

    # Most words are one whole token, whose spelling is already known.
    new = np.flatnonzero((starts != scan.starts[tokens]) | (ends != scan.ends[tokens]))
    new_forms = _forms(scan.text, starts[new], ends[new])
    ends[new] = starts[new] + new_forms.map(len).to_numpy(np.int64)
    spellings = normaliser.spell.columns(new_forms.labels)
    written_ezafe = proposal.written_ezafe[tokens]
    written_ezafe[new] = spellings["written_ezafe"][new_forms.ids]
    forms = _replaced(Column(scan.forms.vocabulary, scan.forms.ids[tokens]), new, new_forms)
    norms = Column(proposal.tokens.vocabulary, proposal.tokens.ids[tokens])
    norms = _replaced(norms, new, Column(spellings["norm"].tolist(), new_forms.ids))
    for spell, is_chosen in ((standardise, proposal.unmended), (str, as_written)):
        if len(chosen := np.flatnonzero(is_chosen[tokens])):
            others = Column(forms.labels, forms.ids[chosen]).compacted().map(spell)
            norms = _replaced(norms, chosen, others)
    forms, norms = forms.compacted(), norms.compacted().merged()

    offsets = np.searchsorted(tokens, proposal.tokens.offsets)
    # Only a list of words can be an empty sentence, and each of those is a document.
    sentence_starts = starts[offsets[:-1]] if np.diff(offsets).all() else scan.documents
    return Segmentation(
        *(scan.text, scan.documents, sentence_starts, starts, ends, pieces.clitics[firsts]),
        forms=Words(forms.labels, forms.ids, offsets),
        norms=Words(norms.labels, norms.ids, offsets),
        written_ezafe=written_ezafe,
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


def _forms(text: str, starts: Ints, ends: Ints) -> Column:
    """Words as written. A half-space at a cut belongs to neither side."""
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    forms = Column.of(text[start:end] for start, end in spans)
    return forms.map(lambda form: form if form[-1].isalpha() else _INVISIBLE_END.sub("", form))


def _replaced(column: Column, places: Ints, others: Column) -> Column:
    ids = column.ids.copy()
    ids[places] = len(column.labels) + others.ids
    return Column([*column.labels, *others.labels], ids)
