"""Compound verbs, from a given tree and the list."""

import pytest

from dastur.text import data
from dastur.text.syntax.lexemes import read_lexemes
from dastur.text.syntax.roles import read_roles
from dastur.text.words import Column, Words

# Each word is its spelling with any =lemma, its UPOS with any .XPOS, its head and its relation.
# Then come the sentence's lexemes, and its roles.
CASES = {
    "listed": (
        "از ADP 2 case ; دست NOUN 3 compound:lvc ; داد VERB 0 root",
        ["از دست داد"],
        "particle verb verb",
    ),
    "another word's preposition": (
        "با ADP 2 case ; او PRON 4 obl ; دست NOUN 4 compound:lvc ; داد VERB 0 root",
        ["با", "او", "دست داد"],
        "particle complement verb verb",
    ),
    "missed by the tree": (
        "از ADP 3 case ; میان ADP 1 fixed ; برد VERB 0 root",
        ["از میان برد"],
        "particle particle verb",
    ),
    "a part of two words": (
        "صرف NOUN 3 compound:lvc ; نظر NOUN 1 fixed ; نمود VERB 0 root",
        ["صرف نظر نمود"],
        "verb verb verb",
    ),
    "around the future": (
        "به ADP 2 case ; تعویق NOUN 4 obl ; خواهد AUX 4 aux ; افتاد VERB 0 root",
        ["خواهد", "به تعویق افتاد"],
        "particle verb verb verb",
    ),
    "an inflected part": (
        "نیازی=نیاز NOUN 2 compound:lvc ; داشت VERB 0 root",
        ["نیاز داشت"],
        "verb verb",
    ),
    "a joined preposition": (
        "بدست NOUN 2 compound:lvc ; آورد VERB 0 root",
        ["بدست آورد"],
        "verb verb",
    ),
    "a new coinage": ("زوم NOUN 2 compound:lvc ; کرد VERB 0 root", ["زوم کرد"], "verb verb"),
    "an infinitive as lemma": (
        "زوم NOUN 2 compound:lvc ; کرد=کردن VERB 0 root",
        ["زوم کردن"],
        "verb verb",
    ),
    "a plain object": ("سیب NOUN 2 compound:lvc ; داد VERB 0 root", ["سیب", "داد"], "object verb"),
    "a marked object": (
        "جواب NOUN 3 obj ; را PART 1 case ; داد VERB 0 root",
        ["جواب", "را", "داد"],
        "object particle verb",
    ),
    "a plain complement": (
        "به ADP 2 case ; باغ NOUN 3 compound:lvc ; آمد VERB 0 root",
        ["به", "باغ", "آمد"],
        "particle complement verb",
    ),
    "a plain predicate": (
        "خلبان NOUN 0 root ; شد VERB 1 compound",
        ["خلبان", "شد"],
        "predicate verb",
    ),
    "a noun with شد": ("آغاز NOUN 0 root ; شد VERB 1 compound", ["آغاز شد"], "verb verb"),
    "an adjective with شد": ("تمام ADJ 0 root ; شد VERB 1 compound", ["تمام شد"], "predicate verb"),
    "a preverb": ("بر ADP 2 compound:prt ; برگشت VERB 0 root", ["برگشت"], "verb verb"),
    "manner": ("تند ADJ 2 xcomp ; دوید VERB 0 root", ["تند", "دوید"], "_ verb"),
    "made better": (
        "بهتر ADJ.ADJ_CMPR 2 xcomp ; کرد VERB 0 root",
        ["بهتر", "کرد"],
        "predicate verb",
    ),
    "worked better": (
        "بهتر ADJ.ADJ_CMPR 3 xcomp ; کار NOUN 3 compound:lvc ; کرد VERB 0 root",
        ["بهتر", "کار کرد"],
        "_ verb verb",
    ),
    "not across sentences": (
        "رفت VERB 0 root ; از ADP 3 case ; بین NOUN 1 obl",
        ["رفت", "از", "بین"],
        "verb particle complement",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_lexemes_and_roles_use_the_list_beside_the_tree(case):
    tree, expected, roles = CASES[case]
    written, tags, heads, relations = zip(*map(str.split, tree.split(";")), strict=True)
    layers = {
        "lemma": [word.split("=")[-1] for word in written],
        "upos": [tag.split(".")[0] for tag in tags],
        "xpos": [tag.split(".")[-1] for tag in tags],
        "head": [*map(int, heads)],
        "deprel": relations,
    }
    words = Words.of([[word.split("=")[0] for word in written]] * 2)
    words = words.with_layers({name: Column.of(labels * 2) for name, labels in layers.items()})
    words = words.with_layers(read_lexemes(words))
    assert [*filter(None, words.layers["lexeme"].to_list())] == expected * 2
    assert read_roles(words)["role"].to_list() == roles.split() * 2


def test_the_list_is_sorted_by_verb_and_holds_nothing_twice():
    rows = [tuple(line.rsplit(" ", 1)[::-1]) for [line] in data.rows("compound_verbs")]
    assert rows == sorted(set(rows))
    assert all(verb.endswith(("د", "ت")) for verb, _ in rows)
