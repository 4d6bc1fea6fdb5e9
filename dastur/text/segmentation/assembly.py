"""Making words of tokens: joining some across spaces, and cutting others as their readings say."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex

from dastur.text.arrays import Flags, Ints, offsets_of, spans, transposed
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


def assemble(
    proposal: Proposal, as_written: Flags, normaliser: Normaliser, context: ContextModel
) -> Segmentation:
    scan, tokens = proposal.scan, np.flatnonzero(~proposal.joins)
    starts, offsets = scan.starts[tokens], np.searchsorted(tokens, proposal.tokens.offsets)
    forms = _joined(scan, tokens)
    spellings = _unreversed(forms, np.searchsorted(scan.documents, starts, "right"), normaliser)
    analyses, ids = normaliser.analyses(spellings.labels), spellings.ids

    is_change = analyses["norms"] != ""
    rivals, speech = Rivals(analyses, ids, is_change), speech_odds(analyses["speech"][ids], offsets)
    evidence = rivals.in_context(context, Column(analyses["cue"].tolist(), ids), offsets)
    chosen = rivals.choose(rivals.probabilities(speech, evidence), "same_words")
    chosen[as_written[tokens]] = AS_TYPED

    # Each form has a word for when it stays whole. Those of the chosen readings come after them.
    changed = np.flatnonzero(chosen != AS_TYPED)
    rows, examples, same = np.unique(chosen[changed], return_index=True, return_inverse=True)
    made = _words_of(analyses, rows, forms.take(changed[examples]).to_list(), proposal.is_split)
    lengths = np.array([*map(len, made)], np.int64)
    counts, firsts = np.ones(len(ids), np.int64), ids.astype(np.int64)
    counts[changed], firsts[changed] = (
        lengths[same],
        len(spellings.labels) + offsets_of(lengths)[same],
    )
    places, owners = spans(firsts, counts), np.repeat(np.arange(len(ids)), counts)
    shifts, cut_forms, cut_norms, formals, clitics = transposed([*chain.from_iterable(made)], 5)

    def column(whole: object, cut: list[object], dtype: type) -> np.ndarray:
        return np.append(np.full(len(spellings.labels), whole), np.array(cut, dtype))[places]

    is_cut = places >= len(spellings.labels)
    cut, cut_ids = np.flatnonzero(is_cut), places[is_cut] - len(spellings.labels)
    word_forms = forms.take(owners).replaced(cut, Column(cut_forms, cut_ids)).compacted()
    norms = Column([*analyses["word"].tolist(), *cut_norms], places)
    kept = np.flatnonzero(as_written[tokens[owners]])
    norms = norms.replaced(kept, word_forms.take(kept).compacted()).compacted().merged()
    pieces = Column([*formals, ""], np.where(is_cut, places - len(spellings.labels), len(formals)))
    ezafe = analyses["written_ezafe"][ids]
    ezafe[changed] |= _is_misspelt_ezafe(analyses, rows)[same]

    word_starts = starts[owners] + column(0, shifts, np.int64)
    offsets = np.searchsorted(owners, offsets)
    # Only a list of words can be an empty sentence, and each of those is a document.
    sentence_starts = word_starts[offsets[:-1]] if np.diff(offsets).all() else scan.documents
    return Segmentation(
        *(scan.text, scan.documents, sentence_starts, word_starts),
        ends=word_starts + word_forms.map(len).to_numpy(np.int64),
        clitics=column(False, clitics, bool),
        forms=Words(word_forms.labels, word_forms.ids, offsets),
        norms=Words(norms.labels, norms.ids, offsets),
        pieces=pieces,
        speech=speech.take(owners),
        written_ezafe=ezafe[owners] & np.append(owners[1:] != owners[:-1], True)[: len(owners)],
        tokens=tokens[owners],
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


def _is_misspelt_ezafe(analyses: Analyses, rows: Ints) -> Flags:
    shapes = zip(analyses["shape"][rows].tolist(), analyses["formals"][rows].tolist(), strict=True)
    return np.array([bool(formals) and shape.endswith("ezafe") for shape, formals in shapes], bool)


def _words_of(analyses: Analyses, rows: Ints, forms: list[str], whole: bool) -> list[list[_Word]]:
    readings = zip(
        forms, analyses["norms"][rows].tolist(), analyses["formals"][rows].tolist(), strict=True
    )
    if whole:
        owners = np.searchsorted(analyses.offsets, rows, "right") - 1
        mended = analyses["norm"][owners].tolist()
        return [
            _cut(form, norm, "") if " " in norms else _cut(form, norms, formals)
            for (form, norms, formals), norm in zip(readings, mended, strict=True)
        ]
    return [_cut(*reading) for reading in readings]


@lru_cache(MOST_WORDS)
def _cut(form: str, norms: str, formals: str) -> list[_Word]:
    """A half-space at a cut belongs to neither side. A form that cannot be cut so stays whole."""
    if " " not in norms:
        return [_Word(0, form, norms, formals, False)]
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
