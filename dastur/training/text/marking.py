"""Marking clean text with the splitter's labels, and adding what treebanks hold too little of."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from dastur.corpora.sentence import Sentence
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE
from dastur.text.morphology.affixes import SPOKEN_PRONOUNS
from dastur.text.spelling import is_persian

# Private-use characters carry the labels through the changes to the text.
MARKERS = "\ue000\ue001\ue002\ue003\ue004"
END, MAYBE_END, CLITIC, JOIN, GLUE = tuple(MARKERS)

# How often to give a word a clitic, by its tag and the next word's tag or spelling.
CLITIC_RATES = {
    ("NOUN", "را"): 0.15,
    ("NOUN", "ADP"): 0.01,
    ("ADJ", "را"): 0.1,
    ("ADJ", "PUNCT"): 0.05,
}
PRONOUNS = ("ش", "ش", "ش", "ش", "م", "م", "شان", "شان", "مان", "تان")
COPULAS = ("ند", "ند", "یم", "ید", "م")

# The share of sentences in which است and را are written as they are spoken.
SPOKEN_RATE = 0.08
SPOKEN_PREDICATE_RATE = 0.15
HOSTS = ("NOUN", "ADJ", "PRON", "ADV", "NUM")
_AS_SPOKEN = {written: spoken for spoken, written in SPOKEN_PRONOUNS.items()}

# How often to put می for a noun. It also means wine and May, but too seldom in prose to learn from.
WINE_RATE = 0.004

# How often to put, for an adjective or a verb, a word that is either when it has no half-space.
HOMOGRAPH_RATE = 0.003
HOMOGRAPHS = ("میدانی", "میدانی", "میشی", "میخی", "میری")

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
    forms = [form.strip(HALF_SPACE) for form in sentence.forms]
    if not (gaps := _gaps(forms, sentence.text)):
        return sentence.text
    tags = [tag or "" for tag in sentence.labels("upos")]
    is_spoken, text = random.random() < SPOKEN_RATE, ""
    for i, (form, tag, gap) in enumerate(zip(forms, tags, gaps, strict=False)):
        next_form, next_tag = (forms[i + 1], tags[i + 1]) if forms[i + 1 :] else ("", "")
        has_host = i > 0 and is_persian(forms[i - 1]) and tags[i - 1] not in ("VERB", "AUX")
        if has_host and " " not in gap and is_persian(form):
            gap, form = gap + CLITIC, _AS_SPOKEN.get(form, form) if is_spoken else form
        elif form == "است" and tags[i - 1] == "ADJ" and random.random() < SPOKEN_PREDICATE_RATE:
            gap, form = ("", _spoken_clitic(text[-1], form, random)) if has_host else (gap, form)
        elif has_host and is_spoken and form in ("است", "را") and tags[i - 1] in HOSTS:
            gap, form = "", _spoken_clitic(text[-1], form, random)
        elif " " in gaps[i + 1] or next_tag == "PUNCT":
            form = _augmented(form, tag, "را" if next_form == "را" else next_tag, is_spoken, random)
        text += gap + form
    return (text.replace(f"های{CLITIC}", f"ها{CLITIC}") if is_spoken else text).strip()


def _gaps(forms: Sequence[str], text: str) -> list[str]:
    """What stands before each word and after the last, or nothing if the text has other words."""
    gaps, end = [], 0
    for form in forms:
        if (start := text.find(form, end)) < 0 or text[end:start].strip(" " + HALF_SPACE):
            return []
        gaps.append(text[end:start])
        end = start + len(form)
    return [*gaps, " "]


def _spoken_clitic(last_letter: str, word: str, random: Random) -> str:
    if last_letter not in "اوه":
        return CLITIC + ("ه" if word == "است" else "و")
    clitic = random.choice(("ست", "س")) if word == "است" else "رو"
    return HALF_SPACE * (last_letter == "ه") + CLITIC + clitic


def _augmented(form: str, tag: str, after: str, is_spoken: bool, random: Random) -> str:
    if random.random() < CLITIC_RATES.get((tag, after), 0) * (3 if is_spoken else 1):
        clitic = random.choice(COPULAS if after == "PUNCT" else (*PRONOUNS, *"تتت" * is_spoken))
        return _with_clitic(form, _AS_SPOKEN.get(clitic, clitic) if is_spoken else clitic)
    if tag in ("ADJ", "VERB") and random.random() < HOMOGRAPH_RATE:
        word = random.choice(HOMOGRAPHS)
        return word if tag == "ADJ" else word[:2] + GLUE + word[2:]
    if tag == "NOUN" and after != "VERB" and random.random() < WINE_RATE:
        return "می"
    if tag == "NOUN" and after != "PUNCT" and random.random() < ETCETERA_RATE:
        return form + random.choice(ETCETERA)
    return form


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
