"""The letters and marks of the Persian script."""

HALF_SPACE = "\u200c"
HAMZA_ABOVE = "\u0654"
KASRA = "\u0650"

ALPHABET = "ءآأؤإئابةپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی"
DIGITS = "۰۱۲۳۴۵۶۷۸۹"
FINAL_MARKS = frozenset(".؟?!")

# These letters never join leftwards, so a half-space after one is invisible and is dropped.
NON_JOINING = "ءآأؤإاةدذرزژو"

# What Arabic, Urdu, Pashto and Kurdish keyboards type for a Persian letter.
LOOK_ALIKES = {
    "ي": "ی",
    "ى": "ی",
    "ے": "ی",
    "ې": "ی",
    "ۍ": "ی",
    "ك": "ک",
    "ګ": "گ",
    "ڪ": "ک",
    "ھ": "ه",
    "ہ": "ه",
    "ە": "ه",
    "ٱ": "ا",
}

# Direction marks, zero-width spaces and soft hyphens break a join just as a half-space does, and
# Word's optional hyphen is U+001F, or ¬ when its text is copied.
HALF_SPACE_STAND_INS = "\u200b\u200e\u200f\u00ad\ufeff\u2060\x1f¬"

# Writers disagree about these, so a model is shown one spelling of each.
HAMZA_SEATS = {"أ": "ا", "إ": "ا", "ؤ": "و", "ئ": "ی", "ة": "ه"}

# DIN 31635, letter for letter. Short vowels are not written, so they are not restored.
DIN = dict(
    zip(
        "ءآأؤإئابةپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی" + DIGITS + "،؛؟٪٫٬" + HAMZA_ABOVE,
        "ʾāʾʾʾʾābhptṯǧčḥḫdḏrzžsšṣḍṭẓʿġfqkglmnwhy" + "0123456789" + ",;?%.," + "ʾ",
        strict=True,
    )
)


def with_persian_keys(text: str) -> str:
    """Without the three look-alikes that many Persian keyboards, and Windows-1256, have."""
    return text.replace("ي", "ی").replace("ك", "ک").replace("ى", "ی")


def attached(first: str, last: str) -> str:
    """Two parts of one word, with a half-space where the first would otherwise join the last."""
    return first + last if first[-1] in NON_JOINING else first + HALF_SPACE + last
