"""Learning the text layer's lexicon by counting in treebanks, a word list and well-spelt text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from dastur.corpora.sentence import Sentence
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.lexicon import Lexicon
from dastur.text.morphology import affixes
from dastur.text.morphology.verbs import Verb
from dastur.text.spelling import is_persian, standardise

VERBAL = ("VERB", "AUX")
INFLECTED = ("N_PL", "ADJ_CMPR", "ADJ_SUP")

# A word is respelt when at least this share of its uses have the half-space. The standard
# asks for one before a plural suffix, however many leave it out.
RESPELL_SHARE = 0.5
PLURAL_SHARE = 0.1
# The rare words of a corpus are the best guide to the words that it lacks.
RARE = 3


def learn_lexicon(
    counts: Counter[str],
    treebanks: Sequence[Sentence],
    word_list: Mapping[str, str],
    verbs: Sequence[Verb],
) -> Lexicon:
    """`counts` is of standardised words in well-spelt text. `word_list` gives parts of speech."""
    counts = _without_ezafe(counts)
    respellings = _respellings(counts, word_list)
    bases = _bases(treebanks, word_list)
    attested = {
        word: count
        for word, count in counts.most_common()
        if (count > 1 or word in bases) and word not in respellings
    }
    lemmas = Counter(lemma for _, upos, _, lemma in _rows(treebanks) if upos in VERBAL)
    first_parts, last_parts = _compound_parts(counts, bases | attested.keys())
    return Lexicon(
        bases=frozenset(bases - respellings.keys()),
        attested=attested,
        verb_stems=sorted(verbs, key=lambda verb: -lemmas[verb.past]),
        respellings=respellings,
        first_parts=first_parts,
        last_parts=last_parts,
    )


def _without_ezafe(counts: Counter[str]) -> Counter[str]:
    plain: Counter[str] = Counter()
    for word, count in counts.items():
        if is_persian(word):
            plain[word.removesuffix(HAMZA_ABOVE)] += count
    return plain


def _respellings(counts: Counter[str], word_list: Mapping[str, str]) -> dict[str, str]:
    listed = [word for word, kind in word_list.items() if kind != "verb"]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in (counts + Counter(listed * 2)).items():
        spellings[word.replace(HALF_SPACE, "")][word] = count
    respellings = {}
    for glued, uses in spellings.items():
        total = uses.total()
        del uses[glued]
        for spelling, _ in uses.most_common(1):
            is_plural = HALF_SPACE + "ها" in spelling
            if uses.total() >= total * (PLURAL_SHARE if is_plural else RESPELL_SHARE):
                respellings[glued] = spelling
    return respellings


def _bases(treebanks: Sequence[Sentence], word_list: Mapping[str, str]) -> set[str]:
    """The listed words and the treebanks' own, less those that are mostly met inflected."""
    plain: Counter[str] = Counter()
    inflected: Counter[str] = Counter()
    for word, upos, xpos, lemma in _rows(treebanks):
        if upos in VERBAL or (xpos in INFLECTED and lemma != word):
            inflected[word] += 1
        elif lemma == word and xpos not in INFLECTED:
            plain[word] += 1
    listed = {word for word, kind in word_list.items() if kind != "verb"}
    seen = {word for word, count in plain.items() if count > 1 and is_persian(word)}
    return {
        word
        for word in listed | seen
        if plain[word] >= inflected[word] and not _has_detached_suffix(word)
    }


def _has_detached_suffix(word: str) -> bool:
    _, half_space, last = word.rpartition(HALF_SPACE)
    return bool(half_space) and last.startswith(("ها", "تر")) and last in affixes.NOMINAL_SUFFIXES


def _compound_parts(counts: Counter[str], known: set[str]) -> list[dict[str, float]]:
    """For first parts and for last ones: how often a half-space parts one from a known word."""
    apart: list[Counter[str]] = [Counter(), Counter()]
    either: list[Counter[str]] = [Counter(), Counter()]
    for word in (word for word, count in counts.items() if count <= RARE):
        for cut in range(2, len(word) - 1):
            halves = word[:cut], word[cut:].removeprefix(HALF_SPACE)
            for side in (0, 1):
                if halves[1 - side] in known:
                    either[side][halves[side]] += 1
                    apart[side][halves[side]] += word[cut] == HALF_SPACE
    return [
        {
            part: round(count / (either[side][part] + 1), 2)
            for part, count in apart[side].items()
            if 2 * count > either[side][part] + 1
        }
        for side in (0, 1)
    ]


def _rows(treebanks: Sequence[Sentence]) -> Iterable[tuple[str, str, str, str]]:
    for sentence in treebanks:
        labels = (sentence.labels(layer) for layer in ("upos", "xpos", "lemma"))
        for form, upos, xpos, lemma in zip(sentence.forms, *labels, strict=True):
            yield standardise(form), upos, xpos, lemma and standardise(lemma.partition("#")[0])
