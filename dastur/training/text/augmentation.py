"""Text for the splitter to learn from: good text, marked with the answers and then typed badly."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from dastur.corpora.sentence import Sentence
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, NON_JOINING
from dastur.text.morphology.affixes import CLITICS
from dastur.text.spelling import is_persian

# Private-use characters carry the answers through the changes to the text.
END, MAYBE_END, CLITIC, JOIN = "\ue000", "\ue001", "\ue002", "\ue003"
MARKERS = END + MAYBE_END + CLITIC + JOIN

# How often to give a word a clitic, by its tag and the next word's.
CLITIC_CHANCES = {
    ("NOUN", "PART"): 0.2,
    ("NOUN", "ADP"): 0.02,
    ("ADJ", "PART"): 0.15,
    ("ADJ", "PUNCT"): 0.05,
}
PRONOUNS = ("ش", "ش", "ش", "م", "م", "ت", "شان", "شان", "مان", "تان", "شون", "مون", "تون")
COPULAS = ("ند", "ند", "یم", "ید", "م")

# How often to put می for a noun. It also means wine and May, but too seldom in prose to learn from.
WINE_CHANCE = 0.004

# After a noun, an ellipsis means "and so on", and the sentence goes on.
ETCETERA = ("…", "...", " و…", " و ...", " و...")
ETCETERA_CHANCE = 0.003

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
_UNSURE_END = re.compile(rf"[.؟?!…][.؟?!…»\")\]]*+(?!{END})")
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


def typed_badly(lines: Sequence[str], random: Random) -> str:
    """Join marked lines into a document, with some or all of its half-spaces typed as spaces."""
    layout = random.random()
    if layout < 0.2:
        text = _wrapped(lines, random)
    else:
        text = (" " if layout < 0.35 else "\n\n").join(lines)
    if random.random() < 0.1:
        text = _SPACE_AFTER_MARK.sub("", text)
    carelessness = random.choice((0, 0, 0, 0.2, 1, 1, 1))
    if carelessness and random.random() < 0.3:
        text = _PLURAL_AFTER_NON_JOINING.sub(HALF_SPACE, text)

    def type_half_space(_: re.Match[str]) -> str:
        return f" {JOIN}" if random.random() < carelessness else HALF_SPACE

    return re.sub(rf"(?<=\w){HALF_SPACE}(?={CLITIC}?\w)", type_half_space, text)


def _marked(sentence: Sentence, random: Random) -> str:
    if not sentence.tokens:
        return sentence.text
    pieces, words = [], 0
    tags = [tag or "" for tag in [*sentence.labels("upos"), None]]
    for form, count, space_after in sentence.tokens:
        words += count
        last = sentence.forms[words - 1].strip(HALF_SPACE)
        tag, next_tag = tags[words - 1 : words + 1]
        if count > 1 and last in CLITICS and form.endswith(last):
            form = _attached(form.removesuffix(last), last)
        elif count == 1 and random.random() < CLITIC_CHANCES.get((tag, next_tag), 0):
            form = _with_clitic(form, random.choice(COPULAS if next_tag == "PUNCT" else PRONOUNS))
        elif tag == "NOUN" and next_tag != "VERB" and random.random() < WINE_CHANCE:
            form = "می"
        elif tag == "NOUN" and next_tag != "PUNCT" and random.random() < ETCETERA_CHANCE:
            form += random.choice(ETCETERA)
        pieces.append(form + " " * space_after)
    return "".join(pieces).strip()


def _with_clitic(host: str, clitic: str) -> str:
    """Treebanks hold too few clitics to show that any noun can take one."""
    if not is_persian(host) or host.endswith(HAMZA_ABOVE):
        return host
    if host.endswith(("ا", "و")):
        return _attached(host + "ی", clitic)
    if host.endswith(("ه", "ی")) and not host.endswith("های"):
        return _attached(host + HALF_SPACE, "ا" + clitic if len(clitic) < 3 else clitic)
    return _attached(host, clitic)


def _attached(host: str, clitic: str) -> str:
    return host + HALF_SPACE * (host.endswith("ه") and clitic.startswith("ا")) + CLITIC + clitic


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
        f"او {random.choice(REPORTING)}: {opening}{sentence}{closing}",
        f"{opening}{bare}{mark}{closing} {random.choice(('', 'او '))}{random.choice(REPORTING)}.",
        " ".join([*words[:place], inner, *words[place + 2 :]])
        if place + 3 < len(words)
        else sentence,
        bare + random.choice(OTHER_FINAL_MARKS),
        bare + random.choice(OTHER_FINAL_MARKS),
        f"{number}{random.choice('..-)')} {sentence}",
        f"{random.choice(SECTION_WORDS)} {number}. {sentence}",
        f"{bare} {random.choice(('در سال ', 'با شماره ', ''))}{random.randint(100, 2030)}.",
        bare if len(words) < 10 else sentence,
    ]
    return random.choice(variants)


def _wrapped(lines: Sequence[str], random: Random) -> str:
    width = random.randint(50, 100)
    wrap = re.compile(f"(.{{{width}}}[^ \n]*) ")
    return "\n".join(wrap.sub("\\1\n", line) for line in lines)
