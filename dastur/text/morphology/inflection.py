"""The lemma and the formal form of one word, from the word and its tag."""

from collections.abc import Container

import regex

from dastur.text.letters import ALPHABET, HALF_SPACE, HAMZA_ABOVE
from dastur.text.morphology.affixes import (
    CLITIC_COPULAS,
    PERFECT_ENDINGS,
    PREVERBS,
    SPOKEN_PRONOUNS,
    pairs,
)
from dastur.text.morphology.colloquial import Formal, attached, formal_clitic, formal_word
from dastur.text.morphology.nominals import adjective_lemma, noun_lemma
from dastur.text.morphology.spoken_words import PRONOUNS, SPOKEN, SPOKEN_BY_UPOS
from dastur.text.morphology.verb_tags import VERBAL, TaggedWord
from dastur.text.morphology.verbs import EVERYDAY, Conjugation, Verbs
from dastur.text.morphology.word_classes import WordClasses
from dastur.text.spelling import is_persian

Forms = tuple[str, str]
"""A word's lemma and its formal form."""

# As UD Seraji has them, a clitic pronoun has the lemma of the whole one.
_PRONOUN_LEMMAS = {
    **PRONOUNS,
    **{glide + clitic: whole for glide in "ای" for clitic, whole in PRONOUNS.items()},
    **pairs("آن‌ها/آن آنها/آن آنان/آن این‌ها/این اینها/این اینان/این ماها/ما شماها/شما"),
    **pairs("دان/آن دین/این ین/این دیگران/دیگری"),
}
_SPOKEN_ENDINGS = ("هامون", "هاتون", "هاشون", *(HALF_SPACE + x for x in SPOKEN_PRONOUNS))
_FAR_OFTENER = 50
_LETTERS = frozenset(ALPHABET)
_SHORT_PREPOSITIONS = pairs("ب/به ز/از")
_SPOKEN_COPULAS = pairs("ه/است س/است ن/ند ین/ید این/اید ان/اند")
_WITH_COPULA = regex.compile(f"(..+?)(ه|ست|ند|ی[مد]|{HALF_SPACE}ا(?:م|ی|ند|ی[مد]))")
_FOREIGN_PLURAL = regex.compile(rf"(.*[\p{{Latin}}\d]){HALF_SPACE}?(?:ها(?:ی|یی)?|ی|ای)")


class Inflection:
    def __init__(self, classes: WordClasses, verbs: Verbs) -> None:
        self._classes, self._verbs = classes, verbs
        by_upos = (key.partition(" ")[2] for key in SPOKEN_BY_UPOS)
        self._spoken = {*SPOKEN, *SPOKEN_PRONOUNS, *by_upos, *classes.colloquial}
        changing = self._spoken | {key.partition(" ")[2] for key in classes.decided}
        self._nouns = {x for x in classes.nouns.keys() - changing if not x.endswith("گان")}
        self._adjectives = {x for x in classes.adjectives.keys() - changing if "تر" not in x}

    def uninflected_words(self, tag: str) -> Container[str]:
        """Words that `in_writing` is sure to leave as they are under a tag, as it does most."""
        if tag.startswith("NOUN") and "Number=Plur" not in tag:
            return self._nouns
        return self._adjectives if tag.startswith("ADJ\tADJ\t") else ()

    def in_writing(self, tagged: TaggedWord) -> Forms:
        """The lemma and the formal form. Only a word that speech alone has is changed."""
        word, tag, verb = tagged
        colloquial, bare = word.endswith(_SPOKEN_ENDINGS), word.removesuffix(HAMZA_ABOVE) or word
        if colloquial or bare in self._spoken or verb or tag.startswith(VERBAL):
            return self._analyse(word, tag, verb, colloquial=colloquial)
        return self._lemma(bare, tag), word

    def in_speech(self, tagged: TaggedWord) -> Forms:
        """The same in a colloquial sentence, where a doubtful word is taken to be colloquial."""
        return self._analyse(*tagged, colloquial=True)

    def host_and_clitic(
        self, host: Forms, clitic: Forms, tagged_host: TaggedWord, tagged_clitic: TaggedWord
    ) -> tuple[Forms, Forms]:
        """The two shape each other: براش is برایش, and ازش is از او."""
        word, tag = tagged_host[0], tagged_clitic[1]
        # Speech drops a silent ه before a pronoun: نتیجش.
        is_cut = self._classes.nouns.get(word + "ه", 0) > _FAR_OFTENER * self._classes.frequency(
            word
        )
        if is_cut and host == (word, word) and tag.startswith("PRON") and len(word) > 2:
            host = (word + "ه", word + "ه")
        first, last = formal_clitic(word, tag, host[1], clitic[1])
        return (host[0], first), ("هم" if last == "هم" else clitic[0], last)

    def _analyse(self, word: str, tag: str, verb: Conjugation | None, *, colloquial: bool) -> Forms:
        upos = tag.partition("\t")[0]
        if upos in VERBAL:
            return self._verb(word, verb, colloquial)
        bare = word.removesuffix(HAMZA_ABOVE) or word
        formal = self._formal(bare, upos, colloquial) if is_persian(word) else None
        text, host = formal or (bare, bare)
        text += HAMZA_ABOVE * (bare != word and text.endswith("ه"))
        is_participle = verb and verb.person.startswith("ه") and verb.preverb in PREVERBS
        return verb.lemma if verb and is_participle else self._lemma(host, tag), text

    def _verb(self, word: str, verb: Conjugation | None, colloquial: bool) -> Forms:
        if word in CLITIC_COPULAS:
            formal = _SPOKEN_COPULAS.get(word, word)
            return "است" if formal.endswith("ست") else "هست", formal
        is_doubtful = not verb or word in SPOKEN or _is_doubtful(verb, colloquial)
        if is_doubtful and (with_copula := self._with_copula(word)):
            return with_copula
        if verb is None:
            spoken = self._formal(word, "VERB", colloquial) if is_persian(word) else None
            return (
                (spoken.host, spoken.text) if spoken and spoken.text[-3:] != " را" else (word, word)
            )
        # In the future tense the auxiliary carries the main verb's preverb: برخواهد گشت.
        lemma = "خواست" if verb.stem == "خواه" else verb.lemma
        return lemma, verb.formal if verb.colloquial else word

    def _with_copula(self, word: str) -> Forms | None:
        """A word whose copula was not cut off is tagged as a verb: امیدواریم, خوبه."""
        if word in SPOKEN:
            return SPOKEN[word].partition(" ")[0], SPOKEN[word]
        if (match := _WITH_COPULA.fullmatch(word)) and self._classes.frequency(match[1]):
            return match[1], f"{match[1]} است" if match[2] == "ه" else word
        return None

    def _formal(self, word: str, upos: str, colloquial: bool) -> Formal | None:
        if len(word) < 4 and (listed := SPOKEN_BY_UPOS.get(f"{upos} {word}")):
            return Formal(listed, listed)
        if upos == "PRON" and word in SPOKEN_PRONOUNS:
            return Formal(SPOKEN_PRONOUNS[word], SPOKEN_PRONOUNS[word])
        if not (colloquial or word in SPOKEN or word in self._classes.colloquial):
            return None
        formal = self._formal_verbal_noun(word) or formal_word(word, self._classes)
        return formal or self._formal_compound(word)

    def _formal_compound(self, word: str) -> Formal | None:
        """Either part of a compound may be colloquial: یه‌بار, عقب‌مونده."""
        first, _, rest = word.partition(HALF_SPACE)
        if len(rest) < 3 or self._classes.frequency(word):
            return None
        is_suffix = rest.startswith(("ها", "تر", "ا")) and not rest.startswith("او")
        last = None if is_suffix else self._formal(rest, "X", colloquial=True)
        if not last and first not in SPOKEN:
            return None
        first = SPOKEN.get(first, first)
        return Formal(*(attached(first, part) for part in last or (rest, rest)))

    def _formal_verbal_noun(self, word: str) -> Formal | None:
        """An infinitive or a participle with a spoken stem: خوندن, مونده."""
        if self._classes.frequency(word):
            return None
        for verb in self._verbs.readings(word)[:1]:
            if verb.is_past and verb.cost < EVERYDAY and verb.ending[:1] in ("ن", "ه"):
                host = verb._replace(person=verb.ending[0]).formal
                rest = word[word.rindex(verb.ending[0], 0, len(word) - len(verb.ending) + 1) + 1 :]
                if not word.startswith(host):
                    return Formal(host + SPOKEN_PRONOUNS.get(rest, rest), host)
        return None

    def _lemma(self, word: str, tag: str) -> str:
        if word[0] not in _LETTERS:
            return _foreign_lemma(word)
        classes, upos = self._classes, tag[: tag.index("\t")]
        if upos in ("PRON", "DET") and word in _PRONOUN_LEMMAS:
            return _PRONOUN_LEMMAS[word]
        if lemma := classes.decided.get(f"{upos} {word}"):
            return lemma
        if upos == "ADP":
            return _SHORT_PREPOSITIONS.get(word, word)
        if upos == "NOUN" or (upos in ("NUM", "PRON") and "ها" in word[2:]):
            return noun_lemma(word, "Number=Plur" in tag, classes)
        if upos == "ADJ" or (upos == "ADV" and "تر" in word):
            return adjective_lemma(word, "Degree=Cmp" in tag or "Degree=Sup" in tag, classes)
        return word


def _is_doubtful(verb: Conjugation, colloquial: bool) -> bool:
    """Whether a word and its copula are likelier: آسیب‌پذیرند, and in speech منه, "is mine"."""
    if verb.marker:
        return colloquial and verb.marker == "م"
    if verb.is_past:
        # پرونده‌ام is "my file" before it is a spoken form of "I have made fly".
        return verb.cost > EVERYDAY or (verb.has_spoken_stem and verb.ending in PERFECT_ENDINGS)
    return verb.cost > EVERYDAY or verb.preverb not in (*PREVERBS, f"نگه{HALF_SPACE}")


def _foreign_lemma(word: str) -> str:
    """A Persian suffix comes off a Latin word: PDFها."""
    if word[-1] in "ای" and (match := _FOREIGN_PLURAL.fullmatch(word)):
        return match[1]
    # CoNLL-U reads a lone underscore as no lemma at all.
    return word if word != "_" else "\N{FULLWIDTH LOW LINE}"
