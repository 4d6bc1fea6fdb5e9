"""Marking clean text with the splitter's labels, varying it, and mistyping it as people do."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from dastur.corpora.sentence import Sentence
from dastur.text.letters import HALF_SPACE, NON_JOINING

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

# For one writer, the shares of half-spaces that are typed as a space and that are left out.
WRITERS = (*[(0, 0)] * 4, (0.15, 0.05), *[(1, 0)] * 3, (0.7, 0.3), (0, 1))
# The share of writers who never part می from its verb, whatever else they do.
GLUED_VERB_RATE = 0.15

_DURATIVE = re.compile(rf"(?:(?<=\bم[یي])|(?<=\bنم[یي])){HALF_SPACE}")
_HALF_SPACE = re.compile(rf"(?<=\w){HALF_SPACE}(?=\w)")
_PLURAL_AFTER_NON_JOINING = re.compile(rf"(?<=\w\w[{NON_JOINING}])(?=ها(?:ی|یی|یش|یشان)?\b)")
_SPACE_AFTER_MARK = re.compile(rf"(?<=\w\w[.؟!]{END}) (?=\w\w)")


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


def mistyped(lines: Sequence[str], random: Random) -> str:
    """Join marked lines into a document, with some or all of its half-spaces mistyped."""
    layout = random.random()
    if layout < 0.2:
        text = _wrapped(lines, random)
    else:
        text = (" " if layout < 0.35 else "\n\n").join(lines)
    if random.random() < 0.1:
        text = _SPACE_AFTER_MARK.sub("", text)
    spaced, glued = random.choice(WRITERS)
    if random.random() < GLUED_VERB_RATE:
        text = _DURATIVE.sub("", text)
    if spaced and random.random() < 0.3:
        text = _PLURAL_AFTER_NON_JOINING.sub(HALF_SPACE, text)

    def type_half_space(_: re.Match[str]) -> str:
        draw = random.random()
        return f" {JOIN}" if draw < spaced else "" if draw < spaced + glued else HALF_SPACE

    return _HALF_SPACE.sub(type_half_space, text)


def _wrapped(lines: Sequence[str], random: Random) -> str:
    width = random.randint(50, 100)
    wrap = re.compile(f"(.{{{width}}}[^ \n]*) ")
    return "\n".join(wrap.sub("\\1\n", line) for line in lines)
