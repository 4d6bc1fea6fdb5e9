"""Marking clean text with the splitter's labels, and adding what treebanks hold too little of."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from dastur.corpora.sentence import Sentence

# Private-use characters carry the labels through the changes to the text.
MARKERS = "\ue000\ue001\ue002"
END, MAYBE_END, JOIN = tuple(MARKERS)

# How often to put می for a noun. It also means wine and May, but too seldom in prose to learn from.
WINE_RATE = 0.004

# After a noun, an ellipsis means "and so on", and the sentence goes on.
ETCETERA = ("…", "...", " و…", " و ...", " و...")
ETCETERA_RATE = 0.003

SECTION_WORDS = ("بند", "ماده", "فصل", "تبصره", "بخش", "اصل", "جدول", "شکل")
REPORTING = ("گفت", "پرسید", "فریاد زد", "نوشت", "جواب داد")
OTHER_FINAL_MARKS = (
    "؟!",
    "!!",
    "!!!",
    "؟؟",
    "!؟",
    "?",
    "...",
    "…",
    "!",
    "؟",
    ". 😀",
    "! 🌹🌹",
    ". :)",
)
BRACKETS = ("«»", "«»", '""', "()", "“”")

_FINAL_MARK = re.compile(r" ?[.؟!]$")
_SURE_END = re.compile(r"(?<=[^\W\d]{2})(?: ?[.؟?!]|[؟?!]{2,})(?= [^\W\d])(?! را )")
_UNSURE_END = re.compile(rf"[.؟?!…:][.؟?!…»\")\]]*+(?!{END})")


def treebank_documents(sentences: Sequence[Sentence], random: Random) -> Iterator[list[str]]:
    """Runs of consecutive sentences, as one marked line each."""
    start = 0
    while start < len(sentences):
        end = start + random.choice((1, 2, 4, 8, 12, 20))
        yield [" ".join(_varied(_marked(s, random), random) + END for s in sentences[start:end])]
        start = end


def marked_line(line: str) -> str:
    """Mark the ends in raw text that a rule can be sure of, and leave the others open."""
    sure = _SURE_END.sub(rf"\g<0>{END}", line) + END
    return _UNSURE_END.sub(rf"\g<0>{MAYBE_END}", sure)


def _marked(sentence: Sentence, random: Random) -> str:
    text, tags = sentence.text, sentence.labels("upos")
    for form, tag, after in zip(sentence.forms, tags, tags[1:], strict=False):
        if tag == "NOUN" and after not in ("VERB", "PUNCT"):
            if random.random() < WINE_RATE:
                text = text.replace(f" {form} ", " می ", 1)
            elif random.random() < ETCETERA_RATE:
                text = text.replace(f" {form} ", f" {form}{random.choice(ETCETERA)} ", 1)
    return text


def _varied(sentence: str, random: Random) -> str:
    """Treebanks hold few quotations, runs of marks, numbered items or headlines. Add some."""
    bare, words = _FINAL_MARK.sub("", sentence), sentence.split(" ")
    if bare == sentence or random.random() > 0.12:
        return sentence
    opening, closing = tuple(random.choice(BRACKETS))
    number = random.choice(
        (f"{random.randint(1, 12)}", f"{random.randint(1, 9)}.{random.randint(1, 9)}")
    )
    mark, place = random.choice("؟!"), random.randrange(len(words))
    inner = f"{opening}{' '.join(words[place : place + 2])}{mark}{closing}"
    variants = [
        f"{opening}{sentence}{closing}",
        f"{random.choice(REPORTING)}: {opening}{bare}{mark}{closing}",
        f"او {random.choice(REPORTING)}: {opening}{sentence}{closing}",
        f"{opening}{bare}{mark}{closing} {random.choice(('', 'او '))}{random.choice(REPORTING)}.",
        " ".join([*words[:place], inner, *words[place + 2 :]])
        if place + 3 < len(words)
        else sentence,
        bare + random.choice(OTHER_FINAL_MARKS),
        bare + random.choice(OTHER_FINAL_MARKS),
        bare + random.choice(("...", "…", " ...")),
        f"{number}{random.choice('..-)')} {sentence}",
        f"{random.choice(SECTION_WORDS)} {number}. {sentence}",
        f"{bare} {random.choice(('در سال ', 'با شماره ', ''))}{random.randint(100, 2030)}.",
        bare if len(words) < 10 else sentence,
    ]
    return random.choice(variants)
