"""What a treebank in a like scheme can teach about the tags of another."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from dastur.corpora.sentence import Sentence
from dastur.text.spelling import standardise

# The tags that each may stand for. Treebanks draw the line around auxiliaries differently.
LIKE = {"PROPN": ("NOUN",), "AUX": ("AUX", "VERB"), "VERB": ("AUX", "VERB"), "X": ()}

# In speech these are other words than in writing: رو and و are را, and تو is در.
SPOKEN_HOMOGRAPHS = frozenset(["رو", "و", "تو"])

# Schemes differ on a word if, in this many uses, the standard gives it a tag less often than so.
USES, SHARE = 3, 0.25


def any_tag_of(*uposes: str) -> tuple[str, ...]:
    """A gold label that allows every tag of these parts of speech: the prefixes of their labels."""
    return tuple(f"{upos}\t" for upos in uposes)


def with_agreed_upos(sentences: Sequence[Sentence], standard: Sequence[Sentence]) -> list[Sentence]:
    """Each tag becomes the prefixes of the standard's tags that it allows, or None."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in standard:
        for form, upos in zip(sentence.forms, sentence.labels("upos"), strict=True):
            uses[standardise(form)][upos] += 1

    def allowed(form: str, upos: str | None) -> tuple[str, ...] | None:
        word = standardise(form)
        tags, seen = LIKE.get(upos, (upos,)) if upos else (), uses[word]
        differs = seen.total() >= USES and sum(seen[tag] for tag in tags) < SHARE * seen.total()
        return any_tag_of(*tags) if tags and (not differs or word in SPOKEN_HOMOGRAPHS) else None

    return [
        replace(x, layers=x.layers | {"tag": [*map(allowed, x.forms, x.labels("upos"))]})
        for x in sentences
    ]
