"""What py3langid thinks of a text. It is slow to load, so it is loaded when first asked."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from operator import itemgetter
from threading import Lock

from dastur.text.languages.evidence import ALIEN_LETTER, ARABIC_LETTER

PERSIAN, AZERBAIJANI, UNDETERMINED = "fa", "az", "und"

# py3langid tells apart varieties that one sentence is too short to show.
MACROLANGUAGES = {"ary": "ar", "arz": "ar", "pcm": "en", "sdh": "ku", "uzs": "uz"}
# The letters that each language of the Arabic script has beyond Persian's.
OWN_LETTERS = {
    "ar": "",
    "az": "ۆۇێ",
    "ku": "ڕڤڵۆێەھہ",
    "ps": "ټځڅډړږښګڼۍېے",
    "ug": "ڭھۆۇۈۋېە",
    "ur": "ٹڈڑںھہۂۃےۓ",
    "uz": "ۉۆې",
}
# How much a language's probability counts against Persian in a text that has no such letter.
WEIGHTS_IN_PERSIAN_LETTERS = defaultdict(lambda: 0.03, ar=1.5, ur=1.0)
LEAST_PROBABILITY = 0.25
LEAST_PROBABILITY_WITHOUT_OWN_LETTERS = 0.6

_LOADING = Lock()


def other_language(text: str, *, arabic_script: bool) -> str:
    """The language of a text that is not Persian.

    py3langid gives a language that it does not know, such as Kashmiri, the name of the nearest one.
    So a name is believed only if the text's letters fit it.
    """
    text = text if arabic_script else ARABIC_LETTER.sub("", text)
    language, probability = max(_probabilities(text).items(), key=itemgetter(1))
    letters, own = set(ALIEN_LETTER.findall(text)), set(OWN_LETTERS.get(language, ""))
    least = LEAST_PROBABILITY_WITHOUT_OWN_LETTERS if own and not letters else LEAST_PROBABILITY
    is_language = language not in (PERSIAN, "zxx")  # zxx is numbers and markup.
    return language if is_language and letters <= own and probability >= least else UNDETERMINED


def odds_of_persian(text: str) -> float:
    """Log-odds, for a text in the Arabic script."""
    others = dict(_probabilities(text))
    persian = others.pop(PERSIAN, 0)
    if not ALIEN_LETTER.search(text):
        others = {x: WEIGHTS_IN_PERSIAN_LETTERS[x] * each for x, each in others.items()}
    return math.log(max(persian, 1e-4) / max(sum(others.values()), 1e-4))


@lru_cache(4)
def _probabilities(text: str) -> dict[str, float]:
    with _LOADING:
        rank = _ranker()
    probabilities: dict[str, float] = defaultdict(float)
    for language, probability in rank(text)[:8]:
        probabilities[MACROLANGUAGES.get(language, language)] += probability
    return probabilities


@cache
def _ranker() -> Callable[[str], list[tuple[str, float]]]:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True).rank
