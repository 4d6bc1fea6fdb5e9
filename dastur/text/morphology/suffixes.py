"""The suffix table: taking suffixes off a word, and putting their formal shapes on another."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from dastur.text.data import rows, word_list
from dastur.text.letters import HALF_SPACE, NON_JOINING, attached

CONSONANT = "C"

_SOUNDED_HE = word_list("sounded_he")
_SOLID = word_list("solid_comparatives")
_LAST_PLACE = 4
_IN_CONSONANT, _IN_HE = "کتاب", "خانه"


class Suffix(NamedTuple):
    """A row of data/suffixes.tsv, after one kind of host."""

    letters: str
    slot: str
    place: int
    sound: str
    """How the host ends."""
    lost: str
    gained: str
    """The host's last letter that goes before this suffix, and what is written in its place."""
    is_apart: bool
    is_clitic: bool
    formal: str
    is_standard: bool
    in_writing: float
    in_speech: float
    on_class: Mapping[str, float]
    """What each class of stem that takes it adds to those costs."""


class Attachment(NamedTuple):
    """A suffix as one word has it."""

    suffix: Suffix
    was_apart: bool


def _read_suffixes() -> Iterator[Suffix]:
    classes = ("NOUN", "PROPN", "ADJ", "ADV", "PRON", "NUM", "ADP", "DET", "SCONJ", "X")
    slots = {
        slot: (int(place), {x: float(y) for x, y in zip(classes, costs, strict=True) if y != "-"})
        for slot, place, *costs in rows("slots")
    }
    for written, slot, after, formal, standard, writing, speech in rows("suffixes"):
        for host in after.split():
            sound, changes, gained = host.partition(">")
            yield Suffix(
                letters=written.lstrip("~+"),
                slot=slot,
                place=slots[slot][0],
                sound=sound if sound in "اوهی" else CONSONANT,
                lost=sound if changes else "",
                gained=gained,
                is_apart="~" in written,
                is_clitic="+" in written,
                formal=formal,
                is_standard=bool(standard),
                in_writing=float(writing),
                in_speech=float(speech),
                on_class=slots[slot][1],
            )


SUFFIXES = tuple(_read_suffixes())

_BY_LETTERS: dict[str, list[Suffix]] = defaultdict(list)
_STANDARD: dict[tuple[str, str], list[Suffix]] = defaultdict(list)
for _suffix in SUFFIXES:
    _BY_LETTERS[_suffix.letters].append(_suffix)
    _STANDARD[_suffix.slot, _suffix.formal] += [_suffix] * _suffix.is_standard
# People type a space for a half-space, and before the long pronouns.
_TYPED_APART = tuple(
    {x.letters for x in SUFFIXES if x.is_apart and x.is_standard}
    | {x.letters for x in SUFFIXES if x.slot == "possessor" and len(x.letters) > 2}
)
_TYPED_APART_AFTER_HE = ("ی", "ش", "ست", "س")
_TAILS = {letters[start:] for letters in _BY_LETTERS for start in range(len(letters))}


def splits(word: str, place: int = _LAST_PLACE) -> list[tuple[str, tuple[Attachment, ...]]]:
    """Each way to read a word as a stem, real or not, and one suffix or more."""
    found: list[tuple[str, tuple[Attachment, ...]]] = []
    for cut in range(len(word) - 1, 1, -1):
        if (letters := word[cut:]) not in _TAILS:
            break
        was_apart = word[cut - 1] == HALF_SPACE
        written = word[: cut - was_apart]
        for last in _attachments(letters, _ending(written), was_apart, place):
            host = written.removesuffix(last.suffix.gained) + last.suffix.lost
            if len(host) > 1 and host[-2] != HALF_SPACE:
                found.append((host, (last,)))
                found += [
                    (stem, (*others, last))
                    for stem, others in splits(host, last.suffix.place - 1)
                    # An ezafe links to the next word, so it ends its own.
                    if others[-1].suffix.slot != "ezafe"
                ]
    return found


def _ending(word: str) -> str:
    """As much of a word as bears on the suffixes that it can take."""
    if word in _SOLID or word.rpartition(HALF_SPACE)[2] in _SOUNDED_HE:
        return word.rpartition(HALF_SPACE)[2]
    return word[-2:] if word[-2:] in ("ای", "وی", "اه", "آه", "تر") else word[-1]


@cache
def _attachments(letters: str, ending: str, was_apart: bool, place: int) -> list[Attachment]:
    fitting = []
    for suffix in _BY_LETTERS.get(letters, ()):
        if suffix.place > place or not ending.endswith(suffix.gained):
            continue
        if (
            (was_apart and not suffix.is_clitic)
            if suffix.lost
            else suffix.sound not in sounds(ending)
        ):
            continue
        if suffix.slot == "degree" and ending in _SOLID:
            suffix = suffix._replace(is_apart=False)
        fitting.append(Attachment(suffix, was_apart))
    return fitting


def is_suffixes(word: str, hosts: Sequence[str] = (_IN_CONSONANT, _IN_HE)) -> bool:
    """Whether a word is only suffixes that people type apart, such as هایش, or ای after ه."""
    if word in _TYPED_APART_AFTER_HE:
        return _IN_HE in hosts
    return word.startswith(_TYPED_APART) and any(
        stem == host and attachments[0].suffix.letters in _TYPED_APART
        for host in hosts
        for stem, attachments in splits(attached(host, word))
    )


def follows_any_word(suffixes: str) -> bool:
    return is_suffixes(suffixes, [_IN_CONSONANT])


def sounds(host: str) -> str:
    """How a word may end, as و and ی write both a vowel and a consonant."""
    last = host[-1]
    if last == "و" or host.endswith("وی"):
        return CONSONANT + last
    if last in "اآ":
        return "ا"
    if last == "ه":
        return "ه" if ends_in_silent_he(host) else CONSONANT
    return "ی" if last == "ی" and host[-2:-1] != "ا" else CONSONANT


def ends_in_silent_he(word: str) -> bool:
    last = word.rpartition(HALF_SPACE)[2]
    return last.endswith("ه") and not last.endswith(("اه", "آه")) and last not in _SOUNDED_HE


def spelt(stem: str, attachments: Sequence[Attachment]) -> list[str]:
    """The words that a stem and its suffixes make as they were typed: a host and its clitics."""
    words = [stem]
    for suffix, was_apart in attachments:
        _add(words, suffix, was_apart or suffix.is_apart)
    return words


def formalised(stem: str, attachments: Sequence[Attachment]) -> list[str]:
    """The same words in formal Persian, given the formal stem."""
    words = [stem]
    for suffix, was_apart in attachments:
        host = sounds("".join(words))
        rivals = [suffix] * suffix.is_standard + _STANDARD[suffix.slot, suffix.formal]
        if fitting := next((x for x in rivals if x.sound in host), None):
            _add(words, fitting, fitting.is_apart or (was_apart and fitting is suffix))
        elif suffix.formal:
            words.append(f" {suffix.formal}")
    return words


def _add(words: list[str], suffix: Suffix, is_apart: bool) -> None:
    """A clitic is a word of its own, after whatever parts it from its host."""
    words[-1] = host = words[-1].removesuffix(suffix.lost) + suffix.gained
    text = HALF_SPACE * (is_apart and host[-1:] not in NON_JOINING) + suffix.letters
    if suffix.is_clitic:
        words.append(text)
    else:
        words[-1] += text


def clitic_gap(host: str, clitic: str) -> str:
    """What formal Persian writes between a host and a clitic: a space if that is a whole word."""
    if not any(x.is_clitic and x.is_standard for x in _BY_LETTERS.get(clitic, ())):
        return " "
    is_apart = ends_in_silent_he(host) or clitic.startswith("ا")
    return HALF_SPACE * (is_apart and host[-1] not in NON_JOINING)
