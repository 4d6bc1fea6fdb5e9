"""How sure the boundary classifier must be. To harm a word is worse than to miss a slip."""

import numpy as np

from dastur.text.arrays import Floats, Ints, following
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


def threshold(decision: str, features: Features, chosen: Ints) -> Floats | float:
    """For each chosen token, the probability above which the answer is yes."""
    usual, ids = THRESHOLDS[decision], features.scan.forms.ids[chosen]
    if decision == "respell":
        is_homograph = (features.forms["doubt"] == VERB_OR_NOUN)[ids]
        is_formal = features.habits[chosen] & COLLOQUIAL == 0
        return np.where(is_homograph & is_formal, SPEECH_IN_FORMAL_TEXT, usual)
    if decision == "clitic":
        is_mark = features.field("kind") == Kind.FINAL_MARK
        is_last = following(is_mark & (features.scan.gaps != Gap.SURE_BREAK))[chosen]
        is_formal = features.habits[chosen] & (COLLOQUIAL | PERSONAL) == 0
        speech = features.forms["speech"][ids]
        cases = {
            PREDICATE: (speech == Speech.PREDICATE) & is_last,
            KNOWN_IN_SPEECH: speech >= Speech.KNOWN,
            SPEECH_IN_FORMAL_TEXT: (speech == Speech.POSSIBLE) & is_formal,
        }
        return np.select([*cases.values()], [*cases], usual)
    return usual
