"""The standard spelling of one word, as far as its letters alone decide it."""

import re
import unicodedata

import regex

from dastur.text.letters import (
    ALPHABET,
    DIGITS,
    DIN,
    HALF_SPACE,
    HALF_SPACE_STAND_INS,
    HAMZA_ABOVE,
    KASRA,
    LOOK_ALIKES,
    NON_JOINING,
    with_persian_keys,
)

# The suffixes that a word in Latin letters takes: PDFها, CDای, emailشون.
_PRONOUN = "[متش](?:[او]ن)?"
LOANWORD_PLURAL = f"ها(?:[یي]{{1,2}}|[یي]?{_PRONOUN}|ست)?"
LOANWORD_SUFFIX = f"(?:{LOANWORD_PLURAL}|ا?[یي]|ا?{_PRONOUN})"

# What programs and markup leave in text: {0}, {{x}}, ${x}, %1$d, %(n)s, $1, &#160;, <b>, __NUM__.
PLACEHOLDER = (
    r"(?:\$?\{\{?[A-Za-z0-9_.:,!$\#\-]{0,40}\}\}?"
    r"|(?<!\d)%(?:[0-9]+\$|\([A-Za-z_]+\))?[0-9.]{0,5}l{0,2}[sdfiu@](?![A-Za-z])"
    r"|(?<!\d)[%$][1-9](?![\d.,%$]\d|\d)"
    r"|&(?:\#[0-9]{1,7}|\#[xX][0-9A-Fa-f]{1,6}|[A-Za-z]{2,8});"
    r"|</?(?:[A-Za-z][A-Za-z0-9_:\-]{0,30}|[0-9]{1,2})/?>"
    r"|__[A-Za-z][A-Za-z0-9_]{0,40}__)"
)

_PLACEHOLDER = re.compile(PLACEHOLDER)
_SUFFIXED_LOANWORD = regex.compile(rf"([^\s/#@]*?[A-Za-z0-9+])[\s\p{{Cf}}]*({LOANWORD_SUFFIX})")
_JOINING = "".join(letter for letter in ALPHABET if letter not in NON_JOINING)
_STANDARD = re.compile(f"[{ALPHABET}]+(?:(?<=[{_JOINING}]){HALF_SPACE}(?!ی$)[{ALPHABET}]+)*")
_PERSIAN = re.compile(f"[{ALPHABET}][{ALPHABET}{HALF_SPACE}{HAMZA_ABOVE}]*")
_FOREIGN = regex.compile(r"[\p{L}--\p{scx=Arabic}]", regex.V1)
_INVISIBLE = regex.compile(r"\p{Cf}+")
_EMOJI = regex.compile(r"\p{Extended_Pictographic}|\u20e3")
_GLYPH = re.compile("[\ufb50-\ufdf9\ufdfc\ufe70-\ufefc]")
_BREAKS = regex.compile(rf"[\s{HALF_SPACE}{HALF_SPACE_STAND_INS}]+")
_UNWRITTEN = regex.compile(rf"[[\p{{Mn}}\p{{Cf}}ـ]--[{HALF_SPACE}\u0653-\u0655]]+", regex.V1)
_STRAY_MARKS = re.compile(f"[\u0653\u0655]|(?<!ه)(?<!ه{HALF_SPACE}){HAMZA_ABOVE}")
_NEEDLESS = re.compile(f"(?<=[{NON_JOINING}{HALF_SPACE}]){HALF_SPACE}")
_EZAFE = re.compile(f"(?<=.ه){HALF_SPACE}[یء{HAMZA_ABOVE}]$")
_FINAL_KASRA = regex.compile(rf"(?r)[{KASRA}\ufe7a\ufe7b][\p{{Mn}}\p{{Cf}}]*$")
_DECIMAL = re.compile(r"\d+\.\d+")
# A decimal fraction does not end in ۰۰۰, nor has it two points. An IP address has three.
_DOTTED_THOUSANDS = re.compile(r"[^۰\D]\d{0,2}(?:(?:\.\d{3}){2}|(?:\.\d{3})*\.۰۰۰)")
_THOUSANDS = re.compile(r"\d{1,3}(?:[,،٬]\d{3})+(?:[.٫]\d+)?")

_TO_PERSIAN = str.maketrans(
    LOOK_ALIKES
    | {"ۀ": "ه" + HAMZA_ABOVE, "ۂ": "ه" + HAMZA_ABOVE}
    | dict(zip("0123456789٠١٢٣٤٥٦٧٨٩", DIGITS * 2, strict=True))
)
_TO_SEPARATORS = str.maketrans(",،.", "٬٬٫")
_TO_LATIN = str.maketrans(DIN)


def standardise(form: str) -> str:
    """Spell a word with Persian letters and digits, plain half-spaces and no vowel marks.

    Addresses, emoji and words of other scripts stay as written. The result is never empty.
    """
    if _STANDARD.fullmatch(word := with_persian_keys(form)):
        return word
    if _PLACEHOLDER.fullmatch(form):
        return form
    if _FOREIGN.search(form) or _EMOJI.search(form):
        if suffixed := _SUFFIXED_LOANWORD.fullmatch(form):
            return suffixed[1] + standardise(suffixed[2])
        return form.rstrip(HALF_SPACE + HALF_SPACE_STAND_INS)
    word = _GLYPH.sub(_plain_letters, form)
    word = _UNWRITTEN.sub("", _BREAKS.sub(HALF_SPACE, word))
    word = unicodedata.normalize("NFC", word.replace("ی", "ي").replace("ى", "ي"))
    word = _STRAY_MARKS.sub("", word.translate(_TO_PERSIAN))
    word = _NEEDLESS.sub("", word).strip(HALF_SPACE)
    if _DOTTED_THOUSANDS.fullmatch(word):
        return word.replace(".", "٬")
    if _DECIMAL.fullmatch(word) or _THOUSANDS.fullmatch(word):
        return word.translate(_TO_SEPARATORS)
    return _EZAFE.sub(HAMZA_ABOVE, word) or _INVISIBLE.sub("", form) or form


def is_persian(word: str) -> bool:
    """Whether a standardised word is made of Persian letters alone."""
    return _PERSIAN.fullmatch(word) is not None


def has_written_ezafe(form: str, norm: str) -> bool:
    return norm.endswith("ه" + HAMZA_ABOVE) or (form != norm and bool(_FINAL_KASRA.match(form)))


def transliterate(text: str) -> str:
    """Write normalised text in Latin letters, by DIN 31635. Half-spaces stay."""
    return text.translate(_TO_LATIN)


def _plain_letters(glyph: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", glyph[0]).replace(" ", "")
