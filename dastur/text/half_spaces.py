"""Mending the half-spaces inside one word: کتابها becomes کتاب‌ها."""

from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, NON_JOINING
from dastur.text.lexicon import LONGEST_WORD, Lexicon, nominal_splits
from dastur.text.morphology import affixes
from dastur.text.spelling import is_persian

# An unknown word is cut in two only if its parts make that this likely.
COMPOUND_PROBABILITY = 0.65
# A word is common enough to explain an unknown one if it has been seen this often.
COMMON = 10

VERB_OR_NOUN = "verb or noun"


def mend(word: str, lexicon: Lexicon) -> str:
    """Put in the half-spaces that a standardised word lacks, and drop those that cut it wrongly."""
    if len(word) > LONGEST_WORD or not is_persian(word):
        return word
    if word.endswith(HAMZA_ABOVE):
        return mend(word[:-1], lexicon) + HAMZA_ABOVE
    if HALF_SPACE not in word:
        return _unglue(word, lexicon)
    if lexicon.knows(word):
        return word
    parts = word.split(HALF_SPACE)
    glued = "".join(parts)
    if lexicon.knows(glued) and not all(_is_morpheme(part, lexicon) for part in parts):
        return _unglue(glued, lexicon)
    return HALF_SPACE.join(_unglue(part, lexicon) for part in parts)


def doubt_about(word: str, mended: str, lexicon: Lexicon) -> str:
    """Why a standardised word may be right as it was typed, or "" if it is surely mended."""
    if mended.count(HALF_SPACE) <= word.count(HALF_SPACE):
        return ""
    if HALF_SPACE not in word and _is_inflected_whole(word, lexicon):
        # میدانی is "of the field" as well as "you know", and نهادهای is no form of نهاده.
        return VERB_OR_NOUN if lexicon.verb_readings(word) else "two nouns"
    parts, typed = mended.removesuffix(HAMZA_ABOVE).split(HALF_SPACE), word.split(HALF_SPACE)
    stems = [x for x in parts if x not in affixes.NOMINAL_SUFFIXES and not _is_durative(x)]
    if len(stems) < 2 or all(stem in typed for stem in stems):
        return ""
    frequency = lexicon.attested.get(HALF_SPACE.join(stems), 0)
    return f"compound {min(frequency.bit_length() // 2, 4)}"


def _is_inflected_whole(word: str, lexicon: Lexicon) -> bool:
    return any(
        stem in lexicon.bases
        and lexicon.attested.get(stem, 0) >= COMMON
        and lexicon.classes.get(stem) != "VERB"
        and suffix.startswith(("ی", "ها", "ان", "ات"))
        and suffix not in ("یم", "ید")
        and (stem[-1] in NON_JOINING or not affixes.stands_apart(stem, suffix))
        for stem, suffix in nominal_splits(word)
    )


def _is_durative(part: str) -> bool:
    return any(part.removeprefix(preverb) in affixes.DURATIVE for preverb in affixes.PREVERBS)


def _unglue(word: str, lexicon: Lexicon) -> str:
    if word in lexicon.respellings:
        return lexicon.respellings[word]
    if word in lexicon.bases or _is_plain_plural(word, lexicon):
        return word
    return (
        _as_verb(word, lexicon)
        or _with_ligature(word, lexicon)
        or _as_noun(word, lexicon)
        or _as_compound(word, lexicon)
        or word
    )


def _is_plain_plural(word: str, lexicon: Lexicon) -> bool:
    """نهادهای needs no half-space as a plural, and is seldom the verb نهاده‌ای."""
    stem = word.removesuffix("های")
    if stem == word or stem[-1:] not in NON_JOINING or not lexicon.knows(stem):
        return False
    return lexicon.knows(stem + "ها") or lexicon.classes.get(stem) == "NOUN"


def _as_verb(word: str, lexicon: Lexicon) -> str | None:
    if "می" not in word and "ها" not in word:
        return None
    for reading in lexicon.verb_readings(word):
        durative = reading.marker in affixes.DURATIVE
        perfect = reading.ending in affixes.PERFECT_ENDINGS
        body = word[len(reading.prefix) :]
        if perfect:
            body = _join(body[: 1 - len(reading.ending)], reading.ending[1:])
        # Colloquial میام and میاره are written whole: their ی belongs to both parts.
        if durative and not (reading.stem.startswith("آ") and body.startswith("ا")):
            return _join(reading.prefix, body)
        if durative or perfect:
            return reading.prefix + body
    return None


def _as_noun(word: str, lexicon: Lexicon) -> str | None:
    readings = []
    for stem, suffix in nominal_splits(word):
        is_plural = suffix.startswith("ها")
        # Careful writers often glue a plural or a comparative on, but seldom anything else.
        is_compared = suffix.startswith("تر") and len(stem) > 2
        if word in lexicon.attested and not (is_plural or is_compared):
            continue
        spelling = lexicon.respellings.get(stem, stem)
        if suffix.startswith("تر") and lexicon.classes.get(spelling, "ADJ") not in ("ADJ", "ADV"):
            continue
        if spelling in lexicon.bases or (
            lexicon.knows(spelling) and (is_plural or spelling != stem)
        ):
            frequency = lexicon.attested.get(spelling, 0)
            # تنها is far commoner than a plural of تن could be.
            if lexicon.attested.get(word, 0) > frequency:
                continue
        elif is_plural and len(stem) > 3 and not lexicon.knows(word.removesuffix("ی")):
            frequency, spelling = -1, _unglue(stem, lexicon)
        else:
            continue
        apart = affixes.stands_apart(stem, suffix)
        readings.append((frequency, _join(spelling, suffix) if apart else spelling + suffix))
    return max(readings)[1] if readings else None


def _with_ligature(word: str, lexicon: Lexicon) -> str | None:
    """Text that is copied from a PDF has the two letters of لا reversed: اطالعات for اطلاعات."""
    if "ال" not in word or lexicon.verb_readings(word):
        return None
    places = (i for i in range(len(word)) if word.startswith("ال", i))
    for spelling in (word[:i] + "لا" + word[i + 2 :] for i in places):
        if lexicon.attested.get(spelling, 0) >= COMMON * (1 + lexicon.frequency(word)):
            return spelling
    return None


def _as_compound(word: str, lexicon: Lexicon) -> str | None:
    """Nearly any foreign name can be cut into two rare words: کمپنی is not کم and پنی."""
    counts, best, spelling = lexicon.attested, COMPOUND_PROBABILITY, None
    for cut in range(2, len(word) - 2):
        first, last = word[:cut], word[cut:]
        if counts.get(first, 0) < COMMON or first in affixes.DURATIVE:
            continue
        if counts.get(last, 0) >= COMMON:
            probability = max(lexicon.first_parts.get(first, 0), lexicon.last_parts.get(last, 0))
            if probability > best:
                best, spelling = probability, _join(first, last)
    is_unknown = spelling and not lexicon.frequency(word) and not lexicon.verb_readings(word)
    return spelling if is_unknown else None


def _is_morpheme(part: str, lexicon: Lexicon) -> bool:
    return len(part) > 1 and (part in affixes.NOMINAL_SUFFIXES or lexicon.knows(part))


def _join(first: str, last: str) -> str:
    return first + last if first[-1] in NON_JOINING else first + HALF_SPACE + last
