"""Which language each sentence is in.

Counting kinds of words settles nearly every Persian sentence. Only the rest are shown to py3langid,
which is no faster than all our layers together.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from dastur.text.arrays import Ints
from dastur.text.languages.evidence import (
    ARABIC_SCRIPT,
    EVIDENCE,
    WORD_COUNTS,
    WordCounter,
    WordKind,
    has_foreign_words,
    is_azerbaijani,
    is_in_other_script,
    is_plainly_persian,
)
from dastur.text.languages.identifier import (
    AZERBAIJANI,
    OWN_LETTERS,
    PERSIAN,
    UNDETERMINED,
    odds_of_persian,
    other_language,
)
from dastur.text.letters import with_persian_keys
from dastur.text.lexicon import Lexicon
from dastur.text.segmentation.splitter import Proposal
from dastur.text.words import Column

__all__ = ["PERSIAN", "LanguageDetector"]

# A sentence of fewer words, unless they leave no doubt, takes the language of its document.
ENOUGH_WORDS = 4
# The log-odds that a sentence in the Arabic script is Persian, before anything is known of it.
PRIOR = 1.5
LONGEST_SAMPLE = 1000

_OPEN = ""


class LanguageDetector:
    def __init__(self, lexicon: Lexicon) -> None:
        self._count = WordCounter(lexicon)

    def __call__(self, proposal: Proposal) -> Column:
        """The language of each sentence."""
        scan, offsets = proposal.scan, proposal.tokens.offsets
        counts = self._count(proposal.forms, proposal.tokens)
        doubtful = ~is_plainly_persian(counts)
        if not doubtful.any():
            return Column.filled(PERSIAN, len(counts))

        def judge(first: int, stop: int) -> str:
            start, end = scan.starts[offsets[first]], scan.ends[offsets[stop] - 1]
            sample = scan.text[start : min(end, start + LONGEST_SAMPLE)]
            return _judge(counts[first:stop].sum(axis=0), sample)

        lengths = counts @ WORD_COUNTS
        languages = np.where(doubtful, _OPEN, PERSIAN).astype(object)
        is_telling = (lengths >= ENOUGH_WORDS) | (counts @ EVIDENCE < -ENOUGH_WORDS)
        for i in np.flatnonzero(doubtful & is_telling).tolist():
            # A formula or a list of names is in no language of its own.
            if (language := judge(i, i + 1)) != UNDETERMINED or counts[i, WordKind.ALIEN]:
                languages[i] = language

        # Only a given list of words can be an empty sentence.
        languages[np.diff(offsets) == 0] = PERSIAN
        starts = np.append(scan.starts, len(scan.text))[offsets[:-1]]
        documents = np.searchsorted(scan.documents, starts, "right")
        for document in set(documents[languages == _OPEN].tolist()):
            first, stop = np.searchsorted(documents, [document, document + 1]).tolist()
            own = languages[first:stop]
            usual = _most_used(own, lengths[first:stop]) or judge(first, stop)
            if usual not in (PERSIAN, *OWN_LETTERS):
                # A few Persian words amid English are not English.
                in_arabic_script = counts[first:stop, ARABIC_SCRIPT].any(axis=1)
                for i in np.flatnonzero((own == _OPEN) & in_arabic_script).tolist():
                    own[i] = judge(first + i, first + i + 1)
            own[own == _OPEN] = usual
        return Column.of(languages)


def _most_used(languages: Iterable[str], lengths: Ints) -> str | None:
    words: Counter[str] = Counter()
    for language, length in zip(languages, lengths.tolist(), strict=True):
        if language != _OPEN and length:
            words[language] += length
    return max(words, key=words.__getitem__, default=None)


def _judge(counts: Ints, text: str) -> str:
    if is_in_other_script(counts):
        return other_language(text, arabic_script=False)
    if is_azerbaijani(counts):
        return AZERBAIJANI
    if is_plainly_persian(counts) or (counts @ WORD_COUNTS <= 2 and not has_foreign_words(counts)):
        return PERSIAN
    # py3langid takes ي and ك for Arabic, but much Persian is typed with them. So they count only
    # where the words themselves speak against Persian.
    is_foreign = has_foreign_words(counts) or counts @ EVIDENCE < 0
    retyped = text if is_foreign else with_persian_keys(text)
    if counts @ EVIDENCE + odds_of_persian(retyped) + PRIOR >= 0:
        return PERSIAN
    return other_language(text, arabic_script=True)
