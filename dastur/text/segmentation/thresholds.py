"""How sure the boundary classifier must be. To harm a word is worse than to miss a slip."""

import numpy as np

from dastur.text.arrays import Flags, Floats, Ints, following
from dastur.text.half_spaces import VERB_OR_NOUN
from dastur.text.segmentation.features import Features
from dastur.text.segmentation.scanning import Gap
from dastur.text.segmentation.sentence_ends import Kind
from dastur.text.segmentation.token_features import COLLOQUIAL, PERSONAL, Speech

THRESHOLDS = {"join": 0.4, "clitic": 0.65, "respell": 0.75, "end": 0.4}

# Training text is made colloquial at random, so it cannot show how the odds differ by register.
# A spoken clitic is likely on a word that colloquial text uses. It is nearly sure on an adjective
# before a final mark, as a sentence ends in its verb.
KNOWN_IN_SPEECH, PREDICATE = 0.3, 0.02
# In formal text, an unknown word in ه or و is more likely a name, and میدانی an adjective.
SPEECH_IN_FORMAL_TEXT = 0.95
# In speech, بدین is "give" and not the literary "to this".
CONTRACTION_IN_SPEECH = 1.0
# Treebanks have too few ellipses to show that one after a verb nearly always ends the sentence.
AFTER_VERB = 0.02
# A quotation that a colon opens and a final mark closes ends its sentence, unless a
# conjunction or a verb follows.
AFTER_SPEECH = -1.0
CONJUNCTIONS = frozenset(["و", "که", "یا", "تا", "ولی", "چون", "زیرا"])


def threshold(decision: str, features: Features, chosen: Ints) -> Floats | float:
    """For each chosen token, the probability above which the answer is yes."""
    usual = THRESHOLDS[decision]
    if decision not in _EXCEPTIONS:
        return usual
    cases = _EXCEPTIONS[decision](features, chosen, features.scan.forms.ids[chosen])
    return np.select([*cases.values()], [*cases], usual)


def _for_clitics(features: Features, chosen: Ints, ids: Ints) -> dict[float, Flags]:
    is_mark = features.field("kind") == Kind.FINAL_MARK
    is_last = following(is_mark & (features.scan.gaps != Gap.SURE_BREAK))[chosen]
    is_formal = features.habits[chosen] & (COLLOQUIAL | PERSONAL) == 0
    speech = features.forms["speech"][ids]
    is_contraction = (features.forms["ending"] == "دین")[ids]
    return {
        CONTRACTION_IN_SPEECH: is_contraction & (features.habits[chosen] & COLLOQUIAL > 0),
        PREDICATE: (speech == Speech.PREDICATE) & is_last,
        KNOWN_IN_SPEECH: speech >= Speech.KNOWN,
        SPEECH_IN_FORMAL_TEXT: (speech == Speech.POSSIBLE) & is_formal,
    }


def _for_respelling(features: Features, chosen: Ints, ids: Ints) -> dict[float, Flags]:
    is_homograph = (features.forms["doubt"] == VERB_OR_NOUN)[ids]
    return {SPEECH_IN_FORMAL_TEXT: is_homograph & (features.habits[chosen] & COLLOQUIAL == 0)}


def _for_ends(features: Features, chosen: Ints, ids: Ints) -> dict[float, Flags]:
    norms, scan = features.forms["norm"], features.scan
    closes = ((norms == "…") | (norms == "..."))[ids] & (scan.gaps[chosen] != Gap.SURE_BREAK)
    before = features.forms["word_class"][scan.forms.ids[chosen[closes] - 1]]
    closes[closes] = [word_class.startswith(("VERB", "AUX")) for word_class in before]
    return {AFTER_VERB: closes, AFTER_SPEECH: _close_speech(features, chosen)}


def _close_speech(features: Features, chosen: Ints) -> Flags:
    forms, ids, brackets = features.forms, features.scan.forms.ids, features.field("bracket")
    closes = (brackets[chosen] < 0) & (forms["kind"][ids[chosen - 1]] == Kind.FINAL_MARK)
    events = np.flatnonzero((brackets != 0) | (features.scan.gaps == Gap.SURE_BREAK))
    for i in np.flatnonzero(closes).tolist():
        opening, after = (
            events[np.searchsorted(events, chosen[i]) - 1],
            ids.take(chosen[i] + 1, mode="clip"),
        )
        closes[i] = (
            brackets[opening] > 0
            and features.scan.gaps[opening] != Gap.SURE_BREAK
            and forms["norm"][ids[opening - 1]] == ":"
            and forms["norm"][after] not in CONJUNCTIONS
            and not forms["word_class"][after].startswith(("VERB", "AUX"))
        )
    return closes


_EXCEPTIONS = {"clitic": _for_clitics, "respell": _for_respelling, "end": _for_ends}
