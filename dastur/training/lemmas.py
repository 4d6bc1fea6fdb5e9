"""Learning the lemma tables by counting."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz.distance import Prefix

from dastur.models.folder import Component, Location
from dastur.models.lemmas import VERBAL, condition_of, endings_of
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.morphology.affixes import PREVERBS
from dastur.text.normaliser import Normaliser
from dastur.text.spelling import is_persian
from dastur.text.words import Column, Words


def learn_lemmas(
    corpora: Sequence[Words], normaliser: Normaliser, start: Location = None
) -> Component:
    """Remember each word's commonest lemma, and learn from the words how endings change."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    nominals = set()
    for word, upos, xpos, lemma in _labelled(corpora):
        uses[f"{word} {xpos}"][lemma] += 1
        uses[f"{word} {upos in VERBAL}"][lemma] += 1
        if upos not in VERBAL:
            nominals.add((word, xpos))
    seen = {key: lemmas.most_common(1)[0][0] for key, lemmas in uses.items()}
    examples = [(word, xpos, seen[f"{word} {xpos}"]) for word, xpos in sorted(nominals)]
    for key in [key for key in seen if not key.endswith(("True", "False"))]:
        word = key.partition(" ")[0]
        if {seen.get(f"{word} {verbal}", seen[key]) for verbal in (True, False)} == {seen[key]}:
            del seen[key]
    return Component({"seen": seen, "rules": _learn_rules(examples, normaliser)})


def _labelled(corpora: Sequence[Words]) -> Iterator[tuple[str, str, str, str]]:
    for words in corpora:
        columns = (words.column, words.layers["tag"], words.layers["lemma"])
        for norm, tag, lemma in zip(*map(Column.to_list, columns), strict=True):
            if tag and lemma and is_persian(norm):
                upos, xpos, _ = tag.split("\t")
                yield norm.removesuffix(HAMZA_ABOVE), upos, xpos, _one_stem(lemma) or norm


def _one_stem(lemma: str) -> str:
    """Some treebanks write a verb's lemma as past#present, or as preverb#past#present."""
    first, *others = lemma.strip(HALF_SPACE).split("#")
    return first + others[0] if others and first in PREVERBS else first


def _learn_rules(
    examples: Iterable[tuple[str, str, str]], normaliser: Normaliser
) -> dict[str, dict[str, float]]:
    met: Counter[str] = Counter()
    applied: dict[str, Counter[str]] = defaultdict(Counter)
    for word, xpos, lemma in examples:
        shared = Prefix.similarity(word, lemma)
        for kept, ending in endings_of(word, xpos):
            condition = condition_of(word, kept, ending, normaliser.lexicon)
            met[condition] += 1
            if len(kept) == shared >= len(lemma) - 1:
                applied[condition][lemma[len(kept) :]] += 1
    rules = {
        condition: {
            a: round(n / (met[condition] + 0.5), 2)
            for a, n in added.items()
            if 2 * n > met[condition]
        }
        for condition, added in applied.items()
    }
    return {condition: rule for condition, rule in rules.items() if rule}
