"""Making words of tokens: joining some across spaces, and cutting others as their readings say."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex

from dastur.text.arrays import (
    Flags,
    Ints,
    following,
    lengths_of,
    offsets_of,
    slices,
    spans,
    transposed,
    where,
    with_end,
)
from dastur.text.cache import MOST_WORDS
from dastur.text.letters import HALF_SPACE
from dastur.text.morphology.choice import AS_TYPED, ContextModel, Rivals, speech_odds
from dastur.text.normaliser import Analyses, Normaliser
from dastur.text.segmentation.scanning import Scan
from dastur.text.spelling import standardise
from dastur.text.words import Column, Words, applied

# A document has its لا reversed if it has this many words that look so, and fewer that do not.
LEAST_REVERSED = 2

_LETTER = regex.compile(r"[^\s\p{Cf}\p{M}ـ¬]")
_INVISIBLE_END = regex.compile(r"(?r)[\s\p{Cf}\x1f¬]+$")


@dataclass(frozen=True)
class Proposal:
    """Tokens in sentences, with the joins that would make words of them."""

    scan: Scan
    tokens: Words
    """The likeliest norm of each token, in sentences."""
    joins: Flags
    """Whether each token joins the one before."""
    is_split: bool = False
    """Whether the tokens are the user's own words, which are never cut."""

    @property
    def forms(self) -> Words:
        """Each token as written, in sentences."""
        return Words(self.scan.forms.vocabulary, self.scan.forms.ids, self.tokens.offsets)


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
    pieces: Column
    """The formal form of each word that was cut out of a token, and "" for any other."""
    speech: Column
    """The log-odds that its sentence is colloquial."""
    written_ezafe: Flags
    tokens: Ints
    """For each word, the token in which it starts."""


class _Word(NamedTuple):
    """One that a reading makes of a form."""

    start: int
    form: str
    norm: str
    formal: str
    is_clitic: bool
    has_ezafe: bool = False


def assemble(
    proposal: Proposal, as_written: Flags, normaliser: Normaliser, context: ContextModel
) -> Segmentation:
    scan, tokens = proposal.scan, where(~proposal.joins)
    starts, offsets = scan.starts[tokens], tokens.searchsorted(proposal.tokens.offsets)
    forms = _joined(scan, tokens)
    spellings = _unreversed(forms, scan, starts, normaliser)
    analyses, ids = normaliser.analyses(spellings.labels), spellings.ids

    rivals = Rivals(analyses, ids, analyses["norms"] != "")
    speech = speech_odds(analyses["speech"][ids], offsets)
    evidence = rivals.in_context(context, offsets)
    chosen = rivals.choose(rivals.probabilities(speech, evidence), "same_words")
    chosen[as_written[tokens]] = AS_TYPED

    norms, ezafe = Column(analyses["word"].tolist(), ids), analyses["written_ezafe"][ids]
    clitics, pieces = np.zeros(len(ids), bool), Column.filled("", len(ids))
    if (chosen != AS_TYPED).any():
        # A token that stays as typed is one word. At the other places are those of readings.
        sources, places, made = _made_words(analyses, chosen, forms, proposal.is_split)
        tokens, starts, clitics = tokens[sources], starts[sources], clitics[sources]
        offsets, speech = sources.searchsorted(offsets), speech.take(sources)
        starts[places] += made["start"].to_numpy(np.int64)
        clitics[places] = made["is_clitic"].flags()
        ezafe = ezafe[sources] & (sources + 1 != following(sources + 1))
        ezafe[places] |= made["has_ezafe"].flags()
        forms = forms.take(sources).replaced(places, made["form"]).compacted()
        norms = norms.take(sources).replaced(places, made["norm"])
        pieces = pieces.take(sources).replaced(places, made["formal"])
    if len(kept := where(as_written[tokens])):
        norms = norms.replaced(kept, forms.take(kept).compacted())
    norms = norms.compacted().merged()
    # Only a list of words can be an empty sentence, and each of those is a document.
    sentence_starts = starts[offsets[:-1]] if lengths_of(offsets).all() else scan.documents
    return Segmentation(
        *(scan.text, scan.documents, sentence_starts, starts),
        ends=starts + forms.map(len).to_numpy(np.int64),
        clitics=clitics,
        forms=Words(forms.labels, forms.ids, offsets),
        norms=Words(norms.labels, norms.ids, offsets),
        pieces=pieces,
        speech=speech,
        written_ezafe=ezafe,
        tokens=tokens,
    )


def _joined(scan: Scan, tokens: Ints) -> Column:
    """The text of each run of joined tokens, given the first of each."""
    if len(tokens) == len(scan.starts):
        return scan.forms.column
    lasts = with_end(tokens[1:], len(scan.starts)) - 1
    runs = where(lasts > tokens)
    texts = Column.of(slices(scan.text, scan.starts[tokens[runs]], scan.ends[lasts[runs]]))
    return scan.forms.column.take(tokens).replaced(runs, texts).compacted()


def _unreversed(forms: Column, scan: Scan, starts: Ints, normaliser: Normaliser) -> Column:
    """Text that is copied from a PDF has the letters of every لا reversed: اطالعات for اطلاعات."""
    repairs = Column(normaliser.analyses(forms.labels)["unreversed"].tolist(), forms.ids)
    if len(at := where(repairs.flags())) < LEAST_REVERSED:
        return forms
    documents = scan.documents.searchsorted(starts, "right")
    is_sound = forms.flags(lambda form: "لا" in form)
    pairs = np.unique(documents[at] * len(forms.labels) + forms.ids[at])
    damaged = np.bincount(pairs // len(forms.labels), minlength=documents[-1] + 1)
    is_damaged = (damaged >= LEAST_REVERSED) & (damaged > np.bincount(documents, is_sound))
    at = at[is_damaged[documents[at]]]
    return forms.replaced(at, repairs.take(at).compacted())


def _made_words(
    analyses: Analyses, chosen: Ints, forms: Column, is_split: bool
) -> tuple[Ints, Ints, dict[str, Column]]:
    """Each word's token, and the places and the fields of the words that readings made."""
    norms, formals, shapes = analyses["norms"], analyses["formals"], analyses["shape"]

    def words_of(form: str, row: int) -> list[_Word]:
        if is_split and " " in norms[row]:
            whole = analyses["norm"][analyses.offsets.searchsorted(row, "right") - 1]
            return _cut(form, whole, "", shapes[row])
        return _cut(form, norms[row], formals[row], shapes[row])

    is_changed = chosen != AS_TYPED
    changed = where(is_changed)
    rows = Column(range(len(norms)), chosen[changed])
    made, same, _ = applied(words_of, forms.take(changed), rows)
    edges, counts = offsets_of([*map(len, made)]), np.ones(len(chosen), np.int64)
    counts[changed] = lengths_of(edges)[same]
    sources, ids = np.arange(len(chosen)).repeat(counts), spans(edges[same], counts[changed])
    fields = zip(_Word._fields, transposed([*chain(*made)], len(_Word._fields)), strict=True)
    return sources, where(is_changed[sources]), {x: Column(y, ids) for x, y in fields}


@lru_cache(MOST_WORDS)
def _cut(form: str, norms: str, formals: str, shape: str) -> list[_Word]:
    """A half-space at a cut belongs to neither side. A form that cannot be cut so stays whole."""
    if " " not in norms:
        return [_Word(0, form, norms, formals, False, bool(formals) and shape.endswith("ezafe"))]
    (first, formal), *others = zip(norms.split(), formals.split("\t"), strict=True)
    words, end = [], len(form)
    for marked, its_formal in reversed(others):
        norm = marked.removeprefix("+")
        if not (start := _start(form[:end], norm)):
            return [_Word(0, form, standardise(form), "", False)]
        words.append(_Word(start, form[start:end], norm, its_formal, norm != marked))
        end = len(_INVISIBLE_END.sub("", form[:start]))
    return [_Word(0, form[:end], first, formal, False), *reversed(words)]


def _start(form: str, last: str) -> int:
    """Where the last word of a form starts, or 0."""
    if form.endswith(last):
        return len(form) - len(last)
    letters = last.replace(HALF_SPACE, "")
    for start in range(len(form) - 1, 0, -1):
        if (
            _LETTER.match(form, start)
            and standardise(form[start:]).replace(HALF_SPACE, "") == letters
        ):
            return start
    return 0
