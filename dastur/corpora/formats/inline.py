"""Labels written beside their words, as the everyday corpus has them. corpus/README.md shows it."""

import re
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from dastur.corpora.sentence import Sentence, paragraphs_of
from dastur.errors import DasturError
from dastur.text.morphology.tags import Tag
from dastur.text.spans import OUTSIDE

# The short name of a tag, and its XPOS and features. A name opens with its UPOS.
_FIXED_TAGS = {
    "NOUN": "N_SING Number=Sing",
    "NOUN.pl": "N_PL Number=Plur",
    "NOUN.voc": "N_VOC Case=Voc",
    "ADJ": "ADJ Degree=Pos",
    "ADJ.ord": "ADJ Degree=Pos NumType=Ord",
    "ADJ.cmp": "ADJ_CMPR Degree=Cmp",
    "ADJ.sup": "ADJ_SUP Degree=Sup",
    "ADJ.part": "ADJ_INO Number=Sing Person=3 VerbForm=Part",
    "ADJ.part.neg": "ADJ_INO Number=Sing Person=3 Polarity=Neg VerbForm=Part",
    "ADV": "ADV",
    "ADV.like": "ADV_COMP",
    "ADV.int": "ADV_I PronType=Int",
    "ADV.loc": "ADV_LOC Case=Loc",
    "ADV.time": "ADV_TIME Case=Tem",
    "ADV.neg": "ADV_NEG Polarity=Neg",
    "DET": "DET",
    "DET.int": "ADV_I PronType=Int",
    "DET.neg": "ADV_NEG PronType=Neg",
    "PRON.dem": "PRO Number=Sing PronType=Dem",
    "PRON.dem.pl": "PRO Number=Plur PronType=Dem",
    "PRON.ind": "PRO PronType=Ind",
    "PRON.ind.pl": "PRO Number=Plur PronType=Ind",
    "PRON.refl": "PRO Number=Sing Person=3 PronType=Prs Reflex=Yes",
    **{
        f"PRON.{kind.lower()}": f"PRO PronType={kind}"
        for kind in ("Tot", "Rcp", "Rel", "Neg", "Int")
    },
    "AUX.must": "V_AUX VerbForm=Inf",
    "AUX.must.neg": "V_AUX Polarity=Neg VerbForm=Inf",
    "AUX.can": "V_AUX",
    "AUX.can.neg": "V_AUX Polarity=Neg",
    "ADP": "P",
    "ADP.prev": "PREV",
    "PART": "CLITIC",
    "CCONJ": "CON",
    "SCONJ": "CON",
    "NUM": "NUM NumType=Card",
    "INTJ": "INT",
    "INTJ.voc": "INT Case=Voc",
    "PUNCT": "DELM",
    "X": "FW",
}
_VERB_TAGS = {
    **{
        f"{upos}.{form}": tag
        for upos in ("VERB", "AUX")
        for form, tag in {
            "past": "V_PA Tense=Past",
            "pres": "V_PRS Tense=Pres",
            "sub": "V_SUB Mood=Sub Tense=Pres",
            "part": "V_PP VerbForm=Part",
        }.items()
    },
    "VERB.imp": "V_IMP Mood=Imp",
    "AUX.fut": "V_AUX Tense=Fut VerbForm=Fin",
    "AUX.prog": "V_AUX Tense=Pres VerbForm=Fin",
    "AUX.pastprog": "V_AUX Tense=Past VerbForm=Fin",
    "AUX.subcan": "V_SUB Mood=Sub Tense=Pres VerbForm=Fin",
}
_PERSONS = {
    f".{person}{number[0].lower()}": f" Number={number} Person={person}"
    for person, number in product("123", ("Sing", "Plur"))
}
_POLARITIES = {"": "", ".neg": " Polarity=Neg"}


def _full_tag(name: str, tag: str) -> str:
    xpos, *features = tag.split()
    return Tag(name.partition(".")[0], xpos, "|".join(sorted(features)) or "_").label


TAGS = {
    name: _full_tag(name, tag)
    for name, tag in (
        *_FIXED_TAGS.items(),
        *((f"PRON{person}", f"PRO PronType=Prs{x}") for person, x in _PERSONS.items()),
        *(
            map("".join, zip(*parts, strict=True))
            for parts in product(_VERB_TAGS.items(), _PERSONS.items(), _POLARITIES.items())
        ),
    )
}
RELATIONS = frozenset(
    """acl acl:relcl advcl advmod amod appos aux aux:pass case cc cc:preconj ccomp compound
    compound:lvc compound:prt conj cop dep det det:predet discourse dislocated fixed flat
    flat:foreign mark nmod nmod:poss nsubj nsubj:nc nsubj:pass nummod obj obl parataxis punct root
    vocative xcomp""".split()  # noqa: SIM905
)

WordLabels = dict[str, Any]
"""What is said of one word, by layer."""

_LABELS: dict[str, WordLabels] = {
    **{name: {"tag": tag} for name, tag in TAGS.items()},
    "ez": {"ezafe": True},
    "-ez": {"ezafe": False},
    OUTSIDE: {"entity": OUTSIDE},
    **{kind: {"entity": f"B-{kind}"} for kind in ("PER", "LOC", "ORG")},
    **{f"I-{kind}": {"entity": f"I-{kind}"} for kind in ("PER", "LOC", "ORG")},
    "predicate": {"role": "predicate"},
}
_NAMES = {next(iter(labels.items())): name for name, labels in _LABELS.items()}
# What goes without saying of a word that has a tag.
_UNMARKED: WordLabels = {"ezafe": False, "entity": OUTSIDE}
_LAYERS = ("clitic", "tag", "head", "deprel", "ezafe", "entity", "role")
_WORD = re.compile(r"(\+(?=[^\W\d]))?(.[^|]*)(.*)")
_LABELLED = re.compile(r"\S\|(?:[A-Z]{3}|\d+:[a-z]|-?ez\b|O\b)")


def is_inline(lines: Sequence[str]) -> bool:
    return any(_LABELLED.search(line) and "\t" not in line for line in lines[:100])


def read_inline(lines: Iterable[str], name: str) -> list[Sentence]:
    """A sentence is a line of its words, under a line of its text if that is given."""
    sentences = []
    for block in paragraphs_of(lines):
        if not (uncommented := [line for line in block if not line[1].startswith("# ")]):
            continue
        *texts, (number, line) = uncommented
        try:
            if len(texts) > 1:
                raise DasturError("expected a blank line between sentences.")
            sentence = sentence_of([*map(read_word, line.split())], texts[0][1] if texts else "")
            check_sentence(sentence)
        except DasturError as error:
            raise DasturError(f"{name}, line {number}: {error}") from None
        sentences.append(sentence)
    return sentences


def read_word(written: str) -> WordLabels:
    clitic, form, labels = _WORD.findall(written)[0]
    return {"form": form, "clitic": bool(clitic), **read_labels(labels)}


def read_labels(written: str) -> WordLabels:
    labels: WordLabels = {}
    for label in written.split("|")[1:]:
        head, _, relation = label.partition(":")
        if head.isdecimal() and relation in RELATIONS:
            labels |= {"head": int(head), "deprel": relation}
        elif label in _LABELS:
            labels |= _LABELS[label]
        else:
            raise DasturError(f"{label!r} is no label.")
    return labels


def sentence_of(words: Sequence[WordLabels], text: str) -> Sentence:
    words = [_UNMARKED | word if word.get("tag") else word for word in words]
    layers = {layer: [word.get(layer) for word in words] for layer in _LAYERS}
    for layer in ("upos", "xpos"):
        layers[layer] = [tag and getattr(Tag.of(tag), layer) for tag in layers["tag"]]
    return Sentence([word["form"] for word in words], layers, text=text)


def check_sentence(sentence: Sentence) -> None:
    """Raises an error unless the heads can be those of a tree, and the names are well formed."""
    heads, relations, names = map(sentence.labels, ("head", "deprel", "entity"))
    if heads.count(0) > 1:
        raise DasturError("the sentence has two roots.")
    for word, (head, relation, name) in enumerate(zip(heads, relations, names, strict=True), 1):
        if (head == 0) != (relation == "root"):
            raise DasturError(f"word {word}: the head 0 and the relation root go together.")
        for _ in heads:
            if head and head > len(heads):
                raise DasturError(f"the head {head} is not in the sentence.")
            head = head and heads[head - 1]
        if head:
            raise DasturError(f"the heads above word {word} run in a circle.")
        if name and name[0] == "I" and (word == 1 or (names[word - 2] or "")[2:] != name[2:]):
            raise DasturError(f"word {word}: {name} continues no name.")


def written_words(sentence: Sentence) -> list[str]:
    """Each word with its labels. A tag that has no short name is left out."""
    written = []
    for form, *values in zip(sentence.forms, *map(sentence.labels, _LAYERS), strict=True):
        word = dict(zip(_LAYERS, values, strict=True))
        tag = _NAMES.get(("tag", word["tag"]))
        arc = word["deprel"] and f"{word['head']}:{word['deprel']}"
        marks = [
            _NAMES.get((layer, word[layer]))
            for layer in ("ezafe", "entity", "role")
            if not tag or word[layer] != _UNMARKED.get(layer)
        ]
        written.append("|".join(filter(None, ["+" * word["clitic"] + form, tag, arc, *marks])))
    return written
