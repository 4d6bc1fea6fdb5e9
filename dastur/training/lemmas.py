"""Learning a corpus's own lemmas, where they differ from those that the morphology gives."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from dastur.corpora.corrections import past_stem
from dastur.models.folder import Component, Location
from dastur.models.text_layer import load_lemmatiser, own_lemmas
from dastur.text.lexicon import standard_spelling
from dastur.text.morphology.lemmas import lemma_keys
from dastur.text.morphology.tags import Tag
from dastur.text.normaliser import Normaliser
from dastur.text.words import Column, Words

_UNTAGGED = Tag("X").label


def learn_lemmas(
    corpora: Sequence[Words], normaliser: Normaliser, start: Location = None
) -> Component:
    """The lemmas that `start` has learned, and each of the corpora's that does better than it.

    Every other word keeps the lemma that it had, so a small corpus costs nothing.
    """
    lemmas: dict[str, Counter[str]] = defaultdict(Counter)
    right: Counter[str] = Counter()
    doubt: Counter[str] = Counter()
    for word, tag, lemma, predicted in _compared(corpora, normaliser, start):
        for key in lemma_keys(word, Tag.of(tag)):
            lemmas[key][lemma] += 1
            right[key] += lemma == predicted
            # Context decides whether a final ی is the article, so one use of it proves nothing.
            if word.endswith("ی") and word.startswith(lemma) and word.startswith(predicted):
                doubt[key] = 1
    commonest = {key: counts.most_common(1)[0] for key, counts in lemmas.items()}
    better = {key: lemma for key, (lemma, n) in commonest.items() if n > right[key] + doubt[key]}
    return Component({"seen": own_lemmas(start) | better})


def _compared(
    corpora: Sequence[Words], normaliser: Normaliser, start: Location
) -> Iterator[tuple[str, str, str, str]]:
    """Each labelled word with its tag, its lemma and the lemma that `start` gives it."""
    lemmatise = load_lemmatiser(start, normaliser)
    for words in corpora:
        tags = words.layers["tag"].map(lambda tag: tag if isinstance(tag, str) else _UNTAGGED)
        predicted = lemmatise(words.with_layers({"tag": tags}))["lemma"]
        columns = (words.column, tags, words.layers["lemma"], predicted)
        for word, tag, lemma, given in zip(*map(Column.to_list, columns), strict=True):
            if lemma:
                # A lemma that differs only in how it is typed is spelt as norms are.
                is_same = standard_spelling(normaliser.normalise(stem := past_stem(lemma))) == given
                yield word, tag, given if is_same else stem, given
