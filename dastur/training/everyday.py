"""Scoring whole sentences from their raw text, as a reader would: each is right, or it is not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from dastur.corpora.scores import Scores, percent
from dastur.corpora.sentence import Sentence, words_of
from dastur.models.annotator import Annotator
from dastur.text.letters import HALF_SPACE
from dastur.text.spans import OUTSIDE
from dastur.text.syntax.lexemes import parts_in_tree
from dastur.text.syntax.roles import NO_ROLE, read_roles
from dastur.text.syntax.trees import Trees
from dastur.text.words import Column

# What any reader of Persian would call wrong. A word that is cut otherwise is a wrong `word`.
PLAIN = ("word", "upos", "ezafe", "role", "vocative", "verb_part", "entity")
FINE = ("tag", "head", "deprel")


class Difference(NamedTuple):
    sentence: int
    word: str
    layer: str
    wanted: object
    given: object


def sentence_scores(sentences: Sequence[Sentence], annotator: Annotator) -> Scores:
    """The share of the sentences with a plain error, with any difference, and with each kind."""
    found = {(x.layer, x.sentence) for x in differences(sentences, annotator)}
    counts = Counter(layer for layer, _ in found)
    return {
        "plain_error": percent(len({i for layer, i in found if layer in PLAIN}), len(sentences)),
        "any_difference": percent(len({i for _, i in found}), len(sentences)),
        **{layer: percent(counts[layer], len(sentences)) for layer in (*PLAIN, *FINE)},
    }


def differences(sentences: Sequence[Sentence], annotator: Annotator) -> Iterator[Difference]:
    """Of punctuation, only the tag counts."""
    documents = annotator.pipe([x.text or " ".join(x.forms) for x in sentences])
    for number, (wanted, document) in enumerate(zip(_gold(sentences), documents, strict=True)):
        words, forms = document.words, sentences[number].forms
        pairs = _aligned(forms, [word.norm for word in words])
        for place, labels in enumerate(wanted):
            if place not in pairs:
                yield Difference(number, forms[place], "word", forms[place], None)
                continue
            word = words[pairs[place]]
            labels["head"] = labels["head"] and pairs.get(labels["head"] - 1, -2) + 1
            given = {
                "upos": word.upos,
                "ezafe": word.ezafe,
                "role": word.role or NO_ROLE,
                "vocative": word.phrase_role == "vocative",
                "verb_part": word.lexeme is None,
                "entity": word.entity or OUTSIDE,
                "tag": f"{word.upos}\t{word.xpos}\t{word.feats or '_'}",
                "head": word.head and pairs[place] + 1 - (word.id or 0) + word.head,
                "deprel": word.deprel,
            }
            for layer in ("upos",) if labels["upos"] == "PUNCT" else given:
                if labels[layer] not in (None, given[layer]):
                    yield Difference(number, forms[place], layer, labels[layer], given[layer])


def _aligned(wanted: Sequence[str], given: Sequence[str]) -> dict[int, int]:
    """The given word for each wanted one. One that is only spelt otherwise is still the word."""
    ours, theirs = ([word.replace(HALF_SPACE, "") for word in side] for side in (wanted, given))
    blocks = SequenceMatcher(a=ours, b=theirs, autojunk=False).get_opcodes()
    return {
        start + step: other + step
        for _, start, end, other, other_end in blocks
        if end - start == other_end - other
        for step in range(end - start)
    }


def _gold(sentences: Sequence[Sentence]) -> Iterator[list[dict]]:
    """Roles and compounds are read off the labelled tree alone, so our list is scored too."""
    words = words_of(sentences)
    tree = words.with_layers({"head": words.layers["head"].map(lambda head: head or 0)})
    trees = Trees(tree)
    is_part = np.zeros(len(words), bool)
    is_part[parts_in_tree(trees)[0]] = True
    is_part &= ~words.layers["role"].map(lambda role: role == "predicate").to_numpy(bool)
    parts = Column([False, True], is_part.view(np.int8))
    roles = read_roles(tree.with_layers({"verb_part": parts, "lemma": parts.map(lambda _: None)}))
    # The tree does not say whether an adjective and شدن are one lexeme.
    is_open = trees.with_child(trees.light_verbs()) & ~trees.tagged("NOUN")
    derived = {
        "role": roles["role"],
        "vocative": roles["phrase_role"].map("vocative".__eq__),
        "verb_part": Column([False, True, None], np.where(is_open, 2, is_part)),
    }
    columns = {name: [*words.by_sentence(x)] for name, x in {**words.layers, **derived}.items()}
    for number, sentence in enumerate(sentences):
        unknown = () if None not in sentence.labels("head") else derived
        yield [
            {name: None if name in unknown else x[number][i] for name, x in columns.items()}
            for i in range(len(sentence.forms))
        ]
