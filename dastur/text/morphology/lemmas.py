"""The layers `lemma` and `formal`, from the reading that a word's tag and context bear out."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dastur.text.arrays import transposed
from dastur.text.letters import HAMZA_ABOVE
from dastur.text.morphology.choice import AS_TYPED, ContextModel, Rivals, speech_odds
from dastur.text.morphology.tags import (
    CLITICS,
    VERB_OR_NOT,
    Tag,
    disagreement,
    with_clitics_spelt_out,
)
from dastur.text.morphology.verb_forms import PREFIXED, PREVERBS
from dastur.text.normaliser import Normaliser
from dastur.text.precomputed import Analyses
from dastur.text.spans import OUTSIDE
from dastur.text.words import Column, Words, applied

LEMMA_NEEDS = ("tag", "ezafe", "entity")

# The tagger has read the neighbours too, so they count for less.
NEIGHBOURS_WEIGHT = 0.9

_CLITIC_NORMS = frozenset(norm for norm, _ in CLITICS)
_FUTURE = "خواه"


def lemma_keys(word: str, tag: Tag) -> tuple[str, str]:
    """A user's lemma is stored for a word with its XPOS, or for it as a verb or as no verb."""
    word = word.removesuffix(HAMZA_ABOVE)
    return f"{word} {tag.xpos}", f"{word} {tag.is_verbal}"


@dataclass(frozen=True)
class Lemmatiser:
    normaliser: Normaliser
    context: ContextModel
    own: Mapping[str, str]
    """The lemmas that a model has learned from a user's corpus, by `lemma_keys`."""

    def __call__(self, norms: Words) -> dict[str, Column]:
        words, tags = with_clitics_spelt_out(norms), norms.layers["tag"].compacted().map(Tag.of)
        analyses = self.normaliser.analyses(words.vocabulary)
        lemmas, formal = self._chosen(words, tags, analyses)
        if "pieces" in words.layers:
            cut = np.flatnonzero(words.layers["pieces"].map(bool).to_numpy(bool))
            formal.ids[cut] = words.ids[cut]

        at = np.flatnonzero(words.column.map(_CLITIC_NORMS.__contains__).to_numpy(bool))
        forms = applied(_as_clitic, *(x.take(at) for x in (words.column, tags, lemmas, formal)))
        lemmas, formal = (
            column.replaced(at, Column(labels, forms.ids))
            for column, labels in zip((lemmas, formal), transposed(forms.labels, 2), strict=True)
        )
        lemmas = _with_preverbs(words, tags, analyses, lemmas)
        if self.own:
            lemmas = applied(self._own_lemma, norms.column, tags, lemmas)
        return {"lemma": lemmas, "formal": formal}

    def _chosen(self, words: Words, tags: Column, analyses: Analyses) -> list[Column]:
        """The lemmas and the formal forms. Either may be sure where the other is not."""
        layers, unknown = words.layers, Column([None], np.zeros(len(words), np.int8))
        changes = {name: analyses[name] != "" for name in ("lemma", "formal")}
        rivals = Rivals(analyses, words.ids, changes["lemma"] | changes["formal"])
        shapes = Column.of(analyses["shape"].tolist())
        plural = Column([False, True], analyses["is_plural"].astype(np.int8))
        tagged = tags.take(rivals.words), layers.get("ezafe", unknown).take(rivals.words)
        costs = applied(disagreement, shapes.take(rivals.rows), plural.take(rivals.rows), *tagged)
        cues = Column(analyses["cue"].tolist(), words.ids)
        evidence = NEIGHBOURS_WEIGHT * rivals.in_context(self.context, cues, words.offsets)
        speech = layers.get("speech") or speech_odds(analyses["speech"][words.ids], words.offsets)
        probabilities = rivals.probabilities(speech, evidence - costs.to_numpy(float))

        spoken = Column([False, True], changes["formal"].astype(np.int8))
        bare = words.column.map(lambda word: word.removesuffix(HAMZA_ABOVE) or word)
        columns, names = [], layers.get("entity", unknown)
        for name, is_change in changes.items():
            chosen = rivals.choose(probabilities, f"same_{name}")
            at = np.flatnonzero((chosen != AS_TYPED) & is_change[chosen])
            readings = (x.take(chosen[at]) for x in (shapes, plural, spoken))
            at = at[applied(_fits, *readings, tags.take(at), names.take(at)).to_numpy(bool)]
            texts = Column(analyses[name].tolist(), chosen[at]).compacted()
            columns.append((bare if name == "lemma" else words.column).replaced(at, texts))
        return columns

    def _own_lemma(self, word: str, tag: Tag, lemma: str) -> str:
        exact, loose = lemma_keys(word, tag)
        return self.own.get(exact) or self.own.get(loose, lemma)


@lru_cache(1 << 16)
def _fits(shape: str, is_plural: bool, is_spoken: bool, tag: Tag, entity: str | None) -> bool:
    """A formal verb's reading needs a verb's tag. A name loses only a written ezafe: ملل stays
    in سازمان ملل, and آمریکای is آمریکا."""
    kind, _, ending = shape.partition(" ")
    is_name = entity not in (None, OUTSIDE) or tag.upos == "PROPN"
    if kind == "VERB":
        return disagreement(shape, False, tag, None) < VERB_OR_NOT or (is_spoken and not is_name)
    if not is_name:
        return True
    is_pronoun = kind in ("PRON", "DET") and entity in ("B-PER", "I-PER")
    return not is_plural and not is_pronoun and ending in ("", "ezafe")


def _as_clitic(word: str, tag: Tag, lemma: str, formal: str) -> tuple[str, str]:
    return CLITICS.get((word, tag.upos.replace("AUX", "VERB")), (lemma, formal))


def _with_preverbs(words: Words, tags: Column, analyses: Analyses, lemmas: Column) -> Column:
    """A preverb may stand apart, and in the future tense does: بر می‌گردد, برخواهد گشت."""
    is_future = analyses["stem"] == _FUTURE
    is_preverb = words.column.map(PREVERBS.__contains__).to_numpy(bool)
    at = np.flatnonzero(is_preverb | (is_future & (analyses["prefix"] != ""))[words.ids])
    ends = words.offsets[np.searchsorted(words.offsets, at, "right")]
    verbs = at + 1 + (is_preverb[at] & is_future[words.ids.take(at + 1, mode="clip")])
    at, verbs = at[verbs < ends], verbs[verbs < ends]
    is_next = Column([False, True], (is_preverb[at] & (verbs == at + 1)).astype(np.int8))
    columns = words.column.take(at), tags.take(at), is_next, lemmas.take(verbs), tags.take(verbs)
    return lemmas.replaced(verbs, applied(_prefixed, *columns))


def _prefixed(word: str, tag: Tag, is_next: bool, lemma: str, verb_tag: Tag) -> str:
    preverb = word.partition(_FUTURE)[0].removesuffix("ن")
    # بر, در and باز are nouns or adjectives too.
    if is_next and word in ("بر", "در", "باز") and tag.upos != "ADP":
        return lemma
    return preverb + lemma if verb_tag.is_verbal and preverb + lemma in PREFIXED else lemma
