"""Making words of tokens: joining some across spaces, and cutting others as their readings say."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex

from dastur.text.arrays import Flags, Ints, following, offsets_of, previous, spans, transposed
from dastur.text.cache import MOST_WORDS
from dastur.text.letters import HALF_SPACE
from dastur.text.morphology.choice import AS_TYPED, ContextModel, Rivals, speech_odds
from dastur.text.normaliser import Normaliser
from dastur.text.precomputed import Analyses
from dastur.text.segmentation.scanning import Scan
from dastur.text.spelling import standardise
from dastur.text.words import Column, Words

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
    scan, tokens = proposal.scan, np.flatnonzero(~proposal.joins)
    starts, offsets = scan.starts[tokens], np.searchsorted(tokens, proposal.tokens.offsets)
    forms = _joined(scan, tokens)
    spellings = _unreversed(forms, np.searchsorted(scan.documents, starts, "right"), normaliser)
    analyses, ids = normaliser.analyses(spellings.labels), spellings.ids

    rivals = Rivals(analyses, ids, analyses["norms"] != "")
    speech = speech_odds(analyses["speech"][ids], offsets)
    evidence = rivals.in_context(context, Column(analyses["cue"].tolist(), ids), offsets)
    chosen = rivals.choose(rivals.probabilities(speech, evidence), "same_words")
    chosen[as_written[tokens]] = AS_TYPED

    # A token that stays as typed is one word. At the other places are those that readings made.
    sources, places, made = _made_words(analyses, chosen, forms, proposal.is_split)
    starts, clitics = starts[sources], np.zeros(len(sources), bool)
    starts[places] += made["start"].to_numpy(np.int64)
    clitics[places] = made["is_clitic"].to_numpy(bool)
    is_last = ~following(sources == previous(sources))
    ezafe = analyses["written_ezafe"][ids[sources]] & is_last
    ezafe[places] |= made["has_ezafe"].to_numpy(bool)
    forms = forms.take(sources).replaced(places, made["form"]).compacted()
    norms = Column(analyses["word"].tolist(), ids[sources]).replaced(places, made["norm"])
    kept = np.flatnonzero(as_written[tokens[sources]])
    norms = norms.replaced(kept, forms.take(kept).compacted()).compacted().merged()

    offsets = np.searchsorted(sources, offsets)
    # Only a list of words can be an empty sentence, and each of those is a document.
    sentence_starts = starts[offsets[:-1]] if np.diff(offsets).all() else scan.documents
    return Segmentation(
        *(scan.text, scan.documents, sentence_starts, starts),
        ends=starts + forms.map(len).to_numpy(np.int64),
        clitics=clitics,
        forms=Words(forms.labels, forms.ids, offsets),
        norms=Words(norms.labels, norms.ids, offsets),
        pieces=Column([""], np.zeros(len(sources), np.int64)).replaced(places, made["formal"]),
        speech=speech.take(sources),
        written_ezafe=ezafe,
        tokens=tokens[sources],
    )


def _joined(scan: Scan, tokens: Ints) -> Column:
    """The text of each run of joined tokens, given the first of each."""
    lasts = np.append(tokens, len(scan.starts))[1:] - 1
    runs = np.flatnonzero(lasts > tokens)
    forms = scan.forms.column.take(tokens)
    if not len(runs):
        return forms
    edges = zip(scan.starts[tokens[runs]].tolist(), scan.ends[lasts[runs]].tolist(), strict=True)
    return forms.replaced(runs, Column.of(scan.text[a:b] for a, b in edges)).compacted()


def _unreversed(forms: Column, documents: Ints, normaliser: Normaliser) -> Column:
    """Text that is copied from a PDF has the letters of every لا reversed: اطالعات for اطلاعات."""
    repairs = Column(normaliser.analyses(forms.labels)["unreversed"].tolist(), forms.ids)
    at = np.flatnonzero(repairs.map(bool).to_numpy(bool))
    if len(at) < LEAST_REVERSED:
        return forms
    is_sound = forms.map(lambda form: "لا" in form).to_numpy(bool)
    pairs = np.unique(documents[at] * len(forms.labels) + forms.ids[at])
    damaged = np.bincount(pairs // len(forms.labels), minlength=documents[-1] + 1)
    is_damaged = (damaged >= LEAST_REVERSED) & (damaged > np.bincount(documents, is_sound))
    at = at[is_damaged[documents[at]]]
    return forms.replaced(at, repairs.take(at).compacted())


def _made_words(
    analyses: Analyses, chosen: Ints, forms: Column, is_split: bool
) -> tuple[Ints, Ints, dict[str, Column]]:
    """Each word's token, and the places and the fields of the words that readings made."""
    is_changed = chosen != AS_TYPED
    changed = np.flatnonzero(is_changed)
    rows, examples, same = np.unique(chosen[changed], return_index=True, return_inverse=True)
    norms, formals, shapes = (analyses[x][rows] for x in ("norms", "formals", "shape"))
    if is_split:
        whole = analyses["norm"][np.searchsorted(analyses.offsets, rows, "right") - 1]
        is_cut = np.array([" " in x for x in norms], bool)
        norms, formals = np.where(is_cut, whole, norms), np.where(is_cut, "", formals)
    made = [*map(_cut, forms.take(changed[examples]).to_list(), norms, formals, shapes)]
    edges, counts = offsets_of([*map(len, made)]), np.ones(len(chosen), np.int64)
    counts[changed] = np.diff(edges)[same]
    sources, ids = np.repeat(np.arange(len(chosen)), counts), spans(edges[same], counts[changed])
    fields = zip(_Word._fields, transposed([*chain(*made)], len(_Word._fields)), strict=True)
    return sources, np.flatnonzero(is_changed[sources]), {x: Column(y, ids) for x, y in fields}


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
