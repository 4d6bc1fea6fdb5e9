"""Learning which words are real, plural or colloquial, from a word list, treebanks and raw text."""

import csv
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace

from dastur.corpora.files import read_corpus, read_lines
from dastur.models.folder import Component
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.morphology.colloquial import formal_word, lowered
from dastur.text.morphology.nominals import adjective_lemma, noun_lemma, singular_of
from dastur.text.morphology.plurals import BROKEN, INVARIABLE
from dastur.text.morphology.spoken_words import SPOKEN, SPOKEN_HOMOGRAPHS
from dastur.text.morphology.verb_tags import VERBAL
from dastur.text.morphology.verbs import Verbs
from dastur.text.morphology.word_classes import WordClasses
from dastur.text.spelling import is_persian, standardise
from dastur.training.recipe import MorphologyRecipe

# A word that no list has is real if formal text uses it this often.
ATTESTED = 3
# A word is colloquial if it is this many times commoner in colloquial text than in formal text.
COLLOQUIAL_RATIO = 12
# The article ی is on fewer than this share of a noun's uses. A commoner word in ی is a noun itself.
ARTICLE_SHARE = 0.4
# The uses in treebanks that show its ی to be the article: by whether a word is listed as a noun,
# and whether it is that frequent.
OVERRULING = {(False, False): 1, (False, True): 3, (True, False): 3, (True, True): 12}

_WORD = re.compile(f"[\u0621-\u065f\u066e-\u06d3{HALF_SPACE}\u200f]+")
_ARTICLES = ("ی", "یی", f"{HALF_SPACE}ای")
_PLURAL_ENDINGS = ("ان", "ات", "ین", "ون")

Uses = Mapping[tuple[str, str], Counter[str]]
"""How often treebanks give each lemma to a word, by its UPOS and the word."""


def learn_morphology(recipe: MorphologyRecipe, data: str) -> Component:
    formal = _counts(f"{data}/{path}" for path in recipe.formal_text)
    spoken = _counts(f"{data}/{path}" for path in recipe.colloquial_text)
    listed = _listed(f"{data}/{recipe.word_list}")
    uses = _uses(f"{data}/{path}" for path in recipe.treebanks)
    ratio = COLLOQUIAL_RATIO * spoken.total() / formal.total()
    colloquial = {word: n for word, n in spoken.items() if n > 1 and n > ratio * formal[word]}

    classes = _listed_classes(listed, uses, formal, colloquial)
    classes = replace(classes, plurals=_plurals(listed, uses, classes))
    classes = _with_attested(classes, formal, colloquial)
    classes = _with_colloquial(classes, colloquial, formal + spoken)
    tables = asdict(replace(classes, decided=dict(_overruled(uses, classes, formal + spoken))))
    return Component({name: dict(sorted(table.items())) for name, table in tables.items()})


def _counts(urls: Iterable[str]) -> Counter[str]:
    """The frequencies of standardised words in JSON Lines."""
    forms: Counter[str] = Counter()
    for url in urls:
        for record in filter(None, read_lines(url)):
            forms.update(_WORD.findall(json.loads(record)["text"]))
    words: Counter[str] = Counter()
    for form, count in forms.items():
        if is_persian(word := _plain(form)):
            words[word] += count
    return words


def _plain(form: str) -> str:
    return standardise(form).removesuffix(HAMZA_ABOVE)


def _listed(url: str) -> dict[str, set[str]]:
    """Lilak's words by their part of speech."""
    words = defaultdict(set)
    for row in csv.reader(read_lines(url)):
        if row[1:] and row[1] != "verb" and is_persian(word := _plain(row[0])):
            words[row[1]].add(word)
    return words


def _uses(urls: Iterable[str]) -> Uses:
    """Where treebanks disagree about a word, the one that leaves it whole is believed."""
    uses: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    whole = set()
    for url in urls:
        own: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for sentence in read_corpus(url).sentences:
            labels = (sentence.forms, sentence.labels("upos"), sentence.labels("lemma"))
            for form, upos, lemma in zip(*labels, strict=True):
                if lemma and upos not in VERBAL and is_persian(word := _plain(form)):
                    own[upos, word][_plain(lemma)] += 1
        for key, lemmas in own.items():
            uses[key] += lemmas
            if key[0] in ("NOUN", "ADJ") and lemmas[key[1]] > max(1, lemmas.total() / 2):
                whole.add(key)
    return uses | {key: Counter({key[1]: uses[key][key[1]]}) for key in whole}


def _listed_classes(
    listed: Mapping[str, set[str]], uses: Uses, formal: Counter[str], colloquial: Mapping[str, int]
) -> WordClasses:
    """The list's words, and the treebanks' lemmas that formal text bears out."""
    lemmas: dict[str, Counter[str]] = defaultdict(Counter)
    for (upos, _), counts in uses.items():
        for lemma, count in counts.items():
            lemmas[lemma][upos] += count
    commonest = {x: tags.most_common(1)[0][0] for x, tags in lemmas.items() if formal[x] > 1}

    def of_class(upos: str, *kinds: str) -> set[str]:
        found = (x for x in commonest if commonest[x] == upos and not _looks_inflected(x))
        return {*found}.union(*(listed[kind] for kind in kinds))

    collective = {x for x in listed["noun_plural"] if not _looks_inflected(x)}
    nouns = (of_class("NOUN", "noun_singular") | collective | {*BROKEN.values()}) - BROKEN.keys()
    adjectives = of_class("ADJ", "adjective")
    closed = ("adposition", "adverb", "conjunction", "determiner", "numeral", "pronoun")
    others = of_class("PROPN", *closed, "interjection") - nouns - adjectives

    def is_spoken(word: str) -> bool:
        """The list has some colloquial spellings too: اونها, تموم."""
        written = (x for x in lowered(word) if x in nouns or x in adjectives or x in others)
        return word in SPOKEN or (
            word in colloquial and any(formal[x] > formal[word] for x in written)
        )

    def counted(words: set[str]) -> dict[str, int]:
        return {word: formal[word] + 1 for word in words if not is_spoken(word)}

    return WordClasses(counted(nouns), counted(adjectives), counted(others))


def _looks_inflected(word: str) -> bool:
    return word.endswith((*_PLURAL_ENDINGS, "ی", "ها", "تر"))


def _plurals(listed: Mapping[str, set[str]], uses: Uses, classes: WordClasses) -> dict[str, str]:
    """The plurals that the list or a treebank knows, so that they need no plural tag."""
    plurals = {x: singular_of(x, classes) for x in listed["noun_plural"]}
    for (upos, word), lemmas in uses.items():
        lemma = lemmas.most_common(1)[0][0]
        is_plural = upos == "NOUN" and word.endswith(_PLURAL_ENDINGS) and lemma in classes.nouns
        stems = (lemma, lemma[:-1], lemma[:-1] + "گ", lemma + "ی")
        if is_plural and word[:-2].removesuffix(HALF_SPACE) in stems:
            plurals[word] = lemma
    return {x: singular for x, singular in plurals.items() if singular and x not in INVARIABLE}


def _with_attested(
    classes: WordClasses, formal: Counter[str], colloquial: Mapping[str, int]
) -> WordClasses:
    """Add the words of formal text that no list has: plurals, names, compounds and nouns in ی."""
    verbs, nouns, others = Verbs(), dict(classes.nouns), dict(classes.others)
    plurals = dict(classes.plurals)
    for word, count in formal.items():
        if word in colloquial or word in SPOKEN or classes.frequency(word) or word in plurals:
            continue
        if word[0] == "ا" and formal["آ" + word[1:]] > count:
            continue
        # Where formal text has no such plural, ات is the colloquial "your": حرفات.
        if word.endswith("ات") and (singular := singular_of(word, classes)):
            plurals[word] = singular
        elif count >= ATTESTED:
            stem = noun_lemma(word, False, classes)
            if stem == word == adjective_lemma(word, False, classes) and not verbs.readings(word):
                others[word] = count
            elif _is_own_noun(word, stem, formal):
                nouns[word] = count
    return replace(classes, nouns=nouns, others=others, plurals=plurals)


def _is_own_noun(word: str, stem: str, counts: Counter[str]) -> bool:
    """Whether a word that looks like its stem with the article is too frequent to be that."""
    if word not in (f"{stem}ی", f"{stem}{HALF_SPACE}ای") or stem[-1] in "او":
        return False
    plurals = counts[f"{word}{HALF_SPACE}ها"] + counts[f"{word}{HALF_SPACE}های"]
    return plurals > 1 or counts[word] > ARTICLE_SHARE * counts[stem]


def _with_colloquial(
    classes: WordClasses, colloquial: Mapping[str, int], counts: Counter[str]
) -> WordClasses:
    """A word that is commoner than the word it seems to come from is one of its own: فالو, مرسی."""
    verbs, changing, others = Verbs(), {}, dict(classes.others)
    for word, count in colloquial.items():
        formal = formal_word(word, classes)
        source = formal.host if formal else noun_lemma(word, False, classes)
        is_cut = source != word and word.startswith((source, source.replace("آ", "ا")))
        is_known = word in SPOKEN or word in SPOKEN_HOMOGRAPHS or word in classes.plurals
        if is_cut and count > max(counts[source], ATTESTED) and not is_known:
            if not verbs.readings(word):
                others[word] = 1
        elif formal and word not in SPOKEN_HOMOGRAPHS:
            changing[word] = count
    return replace(classes, others=others, colloquial=changing)


def _overruled(uses: Uses, classes: WordClasses, counts: Counter[str]) -> Iterator[tuple[str, str]]:
    """The words whose commonest lemma in the treebanks is sound, and is not what the rules give."""
    for (upos, word), lemmas in uses.items():
        lemma, count = lemmas.most_common(1)[0]
        suffix = word.removeprefix(lemma)
        if 2 * count <= lemmas.total() or not classes.frequency(lemma):
            continue
        if upos == "NOUN":
            given = noun_lemma(word, False, classes)
            needed = OVERRULING[word in classes.nouns, _is_own_noun(word, lemma, counts)]
            is_sound = suffix in _ARTICLES and lemma in classes.nouns and count >= needed
        elif upos == "ADJ":
            given = adjective_lemma(word, False, classes)
            as_adjective = uses.get(("ADJ", lemma), Counter()).total()
            otherwise = sum(uses.get((x, lemma), Counter()).total() for x in ("NOUN", "ADV"))
            is_sound = suffix in _ARTICLES and as_adjective > otherwise
        else:
            given, is_sound = word, upos != "PROPN" and count > 1 and suffix in ("ی", "ها", "ان")
        is_whole = word == lemma == given + "ی" and given[-1] not in "او" and count > 1
        if lemma != given and (is_whole or (is_sound and word.startswith(lemma))):
            yield f"{upos} {word}", lemma
