"""The clitics that a word may end in, as UD Seraji splits them and as speech adds them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dastur.text.letters import HALF_SPACE
from dastur.text.lexicon import Lexicon
from dastur.text.morphology.affixes import NOMINAL_SUFFIXES
from dastur.text.normaliser import Normaliser
from dastur.text.words import Column, Words

PLURAL_PRONOUNS = ("شان", "تان", "مان", "شون", "تون", "مون")
PRONOUNS = (*PLURAL_PRONOUNS, "اش", "ات", "ام", "ش", "ت", "م")
COPULAS = ("ست", "اند", "ایم", "اید", "ند", "یم", "ید")
# In speech the copula and the object marker are clitics too, and one of them looks like "and".
SPELT_OUT = {"ه": "است", "س": "است", "و": "را", "رو": "را"}
# After a space these can be nothing but the clitic of the word that they join.
DETACHED_PRONOUNS = (*PLURAL_PRONOUNS, "اش")
CONTRACTIONS = {"مرا": "را", "ترا": "را", "بدین": "دین", "بدان": "دان"} | dict.fromkeys(
    ("درین", "ازین", "برین", "زین"), "ین"
)
# The only hosts of fewer than three letters, besides nouns.
SHORT_HOSTS = frozenset(
    ["به", "از", "در", "بر", "با", "تو", "من", "ما", "او", "چی", "کی", "آن", "کم", "بد", "رو", "هم"]
)
COMMON_HOST = 20

_SEQUENCES = [
    *((clitic,) for clitic in (*PRONOUNS, *COPULAS, *SPELT_OUT)),
    *((pronoun, spoken) for pronoun in PRONOUNS for spoken in ("ه", "و")),
]
_ENDINGS = {"".join(sequence): sequence for sequence in _SEQUENCES}
_LONGEST_ENDING = max(map(len, _ENDINGS))
_DETACHED = {*DETACHED_PRONOUNS, "ش", "ام", "ات", "ست", "س", "اند", "ایم", "اید"}


class Clitics(NamedTuple):
    host: str
    """Empty if the word is a clitic that was typed apart."""
    clitics: tuple[str, ...]


def possible_clitics(word: str, normaliser: Normaliser) -> Clitics | None:
    """The likeliest way for a standardised word to end in clitics. Context decides if it does."""
    if clitic := CONTRACTIONS.get(word):
        return Clitics(word.removesuffix(clitic), (clitic,))
    if word in _ENDINGS and _ENDINGS[word][0] in _DETACHED:
        return Clitics("", _ENDINGS[word])
    lexicon, best, most = normaliser.lexicon, None, -1.0
    for spelling, clitics in _cuts(word):
        host = normaliser.normalise(spelling)
        weight = _weight(host, normaliser)
        if weight <= most or not _is_rival(host, word, lexicon):
            continue
        if _is_credible(host, clitics, word, normaliser):
            best, most = Clitics(host, clitics), weight
    return best


def _cuts(word: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    for length in range(1, min(_LONGEST_ENDING, len(word) - 2) + 1):
        if clitics := _ENDINGS.get(word[-length:]):
            host, is_apart = (
                word[:-length].removesuffix(HALF_SPACE),
                word[-length - 1] == HALF_SPACE,
            )
            if host[-2:-1] not in ("", HALF_SPACE) and _can_follow(host, clitics[0], is_apart):
                yield host, clitics


def _can_follow(host: str, clitic: str, is_apart: bool) -> bool:
    """A clitic has one form after a consonant, and another after a vowel."""
    if clitic.startswith("ا"):
        return is_apart or host.endswith(("ه", "ی", "و"))
    if clitic in ("ست", "س", "رو"):
        return host.endswith(("ا", "و", "ه", "ی")) or (clitic == "ست" and host.endswith("ن"))
    if clitic.startswith("ی"):
        # In پایم and رویم, Seraji gives the glide to the host.
        return not host.endswith(("ا", "و")) or host in ("ما", "شما", "کجا", "اینجا")
    return clitic not in ("ه", "و") or not host.endswith("ا")


def _weight(host: str, normaliser: Normaliser) -> float:
    """How likely a word is as a host. Verbs and unknown words get -1: هامیلتون has no clitic."""
    lexicon = normaliser.lexicon
    kind, frequency = lexicon.classes.get(host), lexicon.frequency(host)
    if len(host) < 3 and host not in NOMINAL_SUFFIXES:
        return (
            frequency
            if host in SHORT_HOSTS or (kind == "NOUN" and frequency >= COMMON_HOST)
            else -1
        )
    if kind in ("VERB", "AUX", "CCONJ", "SCONJ"):
        return -1
    if kind or host in lexicon.bases or host in NOMINAL_SUFFIXES:
        return frequency
    if lexicon.verb_readings(host) and not host.endswith(("دن", "تن")):
        return -1
    # Speech shortens the plural to ا: دستامو.
    stems = (normaliser.analyse(host).stem, host.removesuffix("ا"))
    lasts = (stem.rpartition(HALF_SPACE)[2] for stem in stems)
    is_known = lexicon.knows(stems[0]) or any(len(x) > 2 and lexicon.knows(x) for x in lasts)
    return frequency if is_known or frequency > 2 else -1


def _is_rival(host: str, word: str, lexicon: Lexicon) -> bool:
    """The noun ارتش and the verb ببند are commoner than their would-be hosts."""
    start = host.rfind(HALF_SPACE) + 1
    if word.startswith(host) and host[start:] not in NOMINAL_SUFFIXES:
        # A compound ends as its last part does: کم‌ارزش.
        host, word = host[start:], word[start:]
    is_own_word = word in lexicon.bases or any(
        x.prefix or x.is_past for x in lexicon.verb_readings(word)
    )
    return not is_own_word or lexicon.attested.get(word, 0) < lexicon.attested.get(host, 0)


def _is_credible(host: str, clitics: tuple[str, ...], word: str, normaliser: Normaliser) -> bool:
    """Many names and loanwords end in ت, ه or و, so these need more than a known host."""
    lexicon = normaliser.lexicon
    whole = normaliser.normalise(word)
    formal, informal = lexicon.attested.get(whole, 0), lexicon.informal.get(word, 0)
    if clitics == ("ت",):
        return 0 < informal < lexicon.frequency(host) or host.endswith(("ها", "های"))
    if clitics[-1] not in SPELT_OUT:
        return True
    if formal or informal:
        return informal > formal and (host in lexicon.classes or lexicon.frequency(host) > informal)
    stems = (host, normaliser.analyse(host).stem, host.removesuffix("ا"))
    is_common = max(map(lexicon.frequency, stems)) >= COMMON_HOST
    return is_common and lexicon.classes.get(host) != "PROPN"


def with_clitics_spelt_out(words: Words) -> Words:
    """The words as a tagger reads them. The layer `clitic` tells which were cut off a host."""
    if "clitic" not in words.layers or not words.layers["clitic"].ids.any():
        return words
    cut = np.flatnonzero(words.layers["clitic"].to_numpy(bool))
    clitics = Column(words.vocabulary, words.ids[cut]).compacted()
    clitics = clitics.map(lambda clitic: SPELT_OUT.get(clitic, clitic))
    ids = words.ids.copy()
    ids[cut] = len(words.vocabulary) + clitics.ids
    return replace(words, vocabulary=[*words.vocabulary, *clitics.labels], ids=ids)
