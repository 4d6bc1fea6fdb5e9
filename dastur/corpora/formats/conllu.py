"""Reading CoNLL-U treebanks."""

import re
from collections.abc import Iterable

from dastur.corpora.corrections import corrected_rows
from dastur.corpora.sentence import Sentence, Token, paragraphs_of, words_of
from dastur.errors import DasturError
from dastur.text.languages import PERSIAN
from dastur.text.morphology.tags import Tag
from dastur.text.spans import OUTSIDE, well_formed
from dastur.text.spelling import standardise
from dastur.text.syntax.lexemes import read_lexemes
from dastur.text.syntax.roles import read_roles
from dastur.text.words import Column

_ID = re.compile(r"(\d+)(?:([-.])(\d+))?", re.ASCII)
_LANGUAGE = re.compile(r"#\s*language\s*=\s*([a-z]{2,3})\s*$")
_ENTITY = re.compile(r"(?:^|\|)NER=([BI]-[^|]+)")


def read_conllu(lines: Iterable[str], name: str, *, corrected: bool = True) -> list[Sentence]:
    """Read a treebank, and add the layers that follow from its columns.

    Its plainly wrong labels are corrected, unless `corrected` is false.
    """
    parsed = (
        _sentence(block, name, corrected) for block in paragraphs_of(lines) if _is_persian(block)
    )
    sentences = [sentence for sentence in parsed if sentence.forms]
    # MISC has no way to say "no", so a treebank that never says "yes" lacks the layer.
    for layer, unmarked in (("ezafe", False), ("entity", OUTSIDE)):
        if all(label == unmarked for sentence in sentences for label in sentence.layers[layer]):
            for sentence in sentences:
                del sentence.layers[layer]
    _add_roles([sentence for sentence in sentences if "head" in sentence.layers])
    return sentences


def _is_persian(lines: Iterable[tuple[int, str]]) -> bool:
    """Dastur's export names the language of any other sentence, and gives it a dummy tree."""
    return all(match[1] == PERSIAN for _, line in lines if (match := _LANGUAGE.match(line)))


def _sentence(lines: Iterable[tuple[int, str]], name: str, corrected: bool) -> Sentence:
    text, covered = "", 0
    rows: dict[int, list[str]] = {}
    tokens: list[Token] = []
    for number, line in lines:
        if line.startswith("#"):
            text = line.removeprefix("# text =").strip() if line.startswith("# text =") else text
            continue
        row = line.rstrip("\t ").split("\t")
        if len(row) != 10 or not all(row):
            raise DasturError(f"{name}, line {number}: expected 10 columns, with tabs between.")
        match = _ID.fullmatch(row[0])
        if match and match[2] == ".":
            continue
        if not match or int(match[1]) != len(rows) + 1:
            raise DasturError(
                f"{name}, line {number}: expected word {len(rows) + 1}, not {row[0]}."
            )
        if len(rows) >= covered:
            covered = int(match[3] or match[1])
            tokens.append(Token(row[1], covered - len(rows), "SpaceAfter=No" not in row[9]))
        if not match[2]:
            rows[number] = row
    for number, row in rows.items():
        if row[6] != "_" and not (row[6].isdecimal() and int(row[6]) <= len(rows)):
            raise DasturError(f"{name}, line {number}: the head {row[6]} is not in the sentence.")
    text = text or "".join(token.form + " " * token.space_after for token in tokens).strip()
    words = corrected_rows([*rows.values()]) if corrected else [*rows.values()]
    return Sentence([row[1] for row in words], _layers(words), tokens, text)


def _layers(rows: list[list[str]]) -> dict[str, list]:
    layers: dict[str, list] = {
        "lemma": [None if row[2] == "_" else row[2] for row in rows],
        "upos": [None if row[3] == "_" else row[3] for row in rows],
        "xpos": [None if row[4] == "_" else row[4] for row in rows],
        "tag": [None if row[3] == "_" else Tag(*row[3:6]).label for row in rows],
        "ezafe": ["Ezafe=Yes" in row[9].split("|") for row in rows],
        "entity": well_formed([x[1] if (x := _ENTITY.search(row[9])) else OUTSIDE for row in rows]),
    }
    if all(row[6] != "_" for row in rows):
        layers["head"] = [int(row[6]) for row in rows]
        layers["deprel"] = [row[7] for row in rows]
    return layers


def _add_roles(sentences: list[Sentence]) -> None:
    if not sentences:
        return
    words = words_of(sentences).respell(standardise)
    clitics = Column.of(flag for sentence in sentences for flag in sentence.clitics)
    words = words.with_layers(read_lexemes(words.with_layers({"clitic": clitics})))
    for layer, roles in read_roles(words).items():
        for sentence, labels in zip(sentences, words.by_sentence(roles), strict=True):
            sentence.layers[layer] = labels
