"""A document as a spaCy `Doc`. Only this module imports spaCy, which is optional."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from dastur.errors import DasturError
from dastur.models.annotator.words import Span, Word

try:
    import spacy.tokens
except ModuleNotFoundError:
    raise DasturError("to_spacy needs spaCy. Run: pip install spacy") from None

# Each attribute of spaCy's `Doc`, with the field that fills it and its value for a gap.
ATTRIBUTES = {
    "lemmas": ("lemma", ""),
    "pos": ("upos", "SPACE"),
    "tags": ("xpos", "_SP"),
    "morphs": ("feats", ""),
}
# The fields that spaCy has no place for, which go under `token._`, each with what stands for
# no value. `Matcher` fails on None.
EXTENSIONS = {"clitic": False, "ezafe": False} | dict.fromkeys(
    ("formal", "lexeme", "phrase_role", "role", "stem"), ""
)


class _Token(NamedTuple):
    text: str
    has_space: bool
    word: Word | None
    """None for a gap between words, such as a line break."""


def spacy_doc(
    text: str,
    words: Sequence[Word],
    names: Sequence[Span] | None,
    vocab: spacy.vocab.Vocab | None,
    *,
    has_tree: bool,
) -> spacy.tokens.Doc:
    tokens = [*_tokens(text, words)]
    places = {token.word: place for place, token in enumerate(tokens) if token.word}
    attributes: dict[str, Any] = {
        name: [(getattr(word, field) or "") if word else gap for _, _, word in tokens]
        for name, (field, gap) in ATTRIBUTES.items()
    }
    if has_tree:
        attributes["heads"], attributes["deps"] = _arcs(tokens, places)
    else:
        firsts = {0, *[places[word] for word in words if word.id == 1][1:]}
        attributes["sent_starts"] = [place in firsts for place in range(len(tokens))]
    doc = spacy.tokens.Doc(
        _persian_vocab() if vocab is None else vocab,
        words=[token.text for token in tokens],
        spaces=[token.has_space for token in tokens],
        **attributes,
    )
    for field, default in EXTENSIONS.items():
        if not spacy.tokens.Token.has_extension(field):
            spacy.tokens.Token.set_extension(field, default=default)
    for word, place in places.items():
        doc[place].norm_, extensions = word.norm, doc[place]._
        for field in EXTENSIONS:
            if value := getattr(word, field):
                extensions.set(field, value)
    if names is not None:
        doc.set_ents(
            [
                spacy.tokens.Span(doc, places[x.words[0]], places[x.words[-1]] + 1, x.label or "")
                for x in names
            ]
        )
    return doc


@cache
def _persian_vocab() -> spacy.vocab.Vocab:
    """It tells displaCy to draw from right to left."""
    return spacy.blank("fa").vocab


def _tokens(text: str, words: Sequence[Word]) -> Iterator[_Token]:
    """Every character of the text is in a token, or is the one space after it.

    An invisible mark that touches a word, such as the half-space before a clitic, goes with that
    word. As a token of its own, it would come between the two in a `Matcher` pattern.
    """
    starts = [*(word.doc_start for word in words), len(text)]
    if starts[0]:
        yield _Token(text[: starts[0]], False, None)
    for word, start, stop in zip(words, starts, starts[1:], strict=False):
        end = start + len(word.form)
        while end < stop and not text[end].isspace():
            end += 1
        has_space = text.startswith(" ", end, stop)
        yield _Token(text[start:end], has_space, word)
        if gap := text[end + has_space : stop]:
            yield _Token(gap, False, None)


def _arcs(tokens: Sequence[_Token], places: dict[Word, int]) -> tuple[list[int], list[str]]:
    """spaCy finds the sentences by their trees, so each token needs a head in its own sentence.

    A gap hangs on the token before it, and so does a word of a sentence that was not parsed.
    """
    heads, relations = [], []
    for place, (_, _, word) in enumerate(tokens):
        if word and (parent := word.parent):
            head, relation = places[parent], word.deprel or "dep"
        elif word and (word.head == 0 or word.id == 1):
            head, relation = place, "ROOT"
        else:
            head, relation = place - 1 if place else min(1, len(tokens) - 1), "dep"
        heads.append(head)
        relations.append(relation)
    return heads, relations
