"""The layers `lemma` and `formal`, from the reading that a word's tag and context bear out."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

from dastur.text.arrays import where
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
from dastur.text.normaliser import Analyses, Normaliser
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
        if pieces := words.layers.get("pieces"):
            cut = where(pieces.flags())
            formal = formal.replaced(cut, pieces.take(cut))
        if len(at := where(words.column.flags(_CLITIC_NORMS.__contains__))):
            forms = applied(_as_clitic, *(x.take(at) for x in (words.column, tags, lemmas, formal)))
            lemmas = lemmas.replaced(at, forms.map(itemgetter(0)))
            formal = formal.replaced(at, forms.map(itemgetter(1)))
        lemmas = _with_preverbs(words, tags, analyses, lemmas)
        if self.own:
            lemmas = applied(self._own_lemma, norms.column, tags, lemmas)
        return {"lemma": lemmas, "formal": formal}

    def _chosen(self, words: Words, tags: Column, analyses: Analyses) -> list[Column]:
        """The lemmas and the formal forms. Either may be sure where the other is not."""
        layers, unknown = words.layers, Column.filled(None, len(words))
        changes = {name: analyses[name] != "" for name in ("lemma", "formal")}
        rivals = Rivals(analyses, words.ids, changes["lemma"] | changes["formal"])
        shapes = Column.of(analyses["shape"].tolist())
        plural, spoken = map(Column.of_flags, (analyses["is_plural"], changes["formal"]))
        tagged = tags.take(rivals.words), layers.get("ezafe", unknown).take(rivals.words)
        costs = applied(disagreement, shapes.take(rivals.rows), plural.take(rivals.rows), *tagged)
        evidence = NEIGHBOURS_WEIGHT * rivals.in_context(self.context, words.offsets)
        speech = layers.get("speech") or speech_odds(analyses["speech"][words.ids], words.offsets)
        probabilities = rivals.probabilities(speech, evidence - costs.to_numpy(float))

        bare = words.column.map(lambda word: word.removesuffix(HAMZA_ABOVE) or word)
        columns, names = {"lemma": bare, "formal": words.column}, layers.get("entity", unknown)
        for name, is_change in changes.items():
            chosen = rivals.choose(probabilities, f"same_{name}")
            if len(at := where((chosen != AS_TYPED) & is_change[chosen])):
                readings = (x.take(chosen[at]) for x in (shapes, plural, spoken))
                at = at[applied(_fits, *readings, tags.take(at), names.take(at)).flags()]
                texts = Column(analyses[name].tolist(), chosen[at]).compacted()
                columns[name] = columns[name].replaced(at, texts)
        return [*columns.values()]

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
    is_preverb = words.column.flags(PREVERBS.__contains__)
    if not len(at := where(is_preverb | (is_future & (analyses["prefix"] != ""))[words.ids])):
        return lemmas
    ends = words.offsets[words.offsets.searchsorted(at, "right")]
    verbs = at + 1 + (is_preverb[at] & is_future[words.ids.take(at + 1, mode="clip")])
    at, verbs = at[verbs < ends], verbs[verbs < ends]
    is_next = Column.of_flags(is_preverb[at] & (verbs == at + 1))
    columns = words.column.take(at), tags.take(at), is_next, lemmas.take(verbs), tags.take(verbs)
    return lemmas.replaced(verbs, applied(_prefixed, *columns))


def _prefixed(word: str, tag: Tag, is_next: bool, lemma: str, verb_tag: Tag) -> str:
    preverb = word.partition(_FUTURE)[0].removesuffix("ن")
    # بر, در and باز are nouns or adjectives too.
    if is_next and word in ("بر", "در", "باز") and tag.upos != "ADP":
        return lemma
    return preverb + lemma if verb_tag.is_verbal and preverb + lemma in PREFIXED else lemma
