"""Whole paradigms, made here from the grammar, for every stem that dastur lists."""

import pytest

from dastur.text.morphology.tags import Tag, disagreement
from dastur.text.morphology.verb_forms import PREFIXED, VERBS
from dastur.text.morphology.verbs import Verbs

Z = "\u200c"
PERSONS = ("م", "ی", "د", "یم", "ید", "ند")


def marked(marker, stem):
    """ب, ن and م take a glide before a vowel, except before ای."""
    if marker.endswith("می"):
        return marker + Z + stem
    if marker and stem[0] == "آ":
        return f"{marker}یا{stem[1:]}"
    return f"{marker}ی{stem[1:]}" if marker and stem[0] == "ا" and stem[1] != "ی" else marker + stem


def paradigm(past, present, preverb=""):
    """Each form, its XPOS and whether it is negative."""
    for marker in ("", "ن", "می", "نمی"):
        stem, negative = preverb + marked(marker, past), marker.startswith("ن")
        for person in PERSONS:
            yield stem + person.removeprefix("د"), "V_PA", negative
        for person in ("", *(Z + x for x in ("ام", "ای", "ایم", "اید", "اند"))):
            yield f"{stem}ه{person}", "V_PP", negative
    for marker, xpos in (("می", "V_PRS"), ("نمی", "V_PRS"), ("ب", "V_SUB"), ("ن", "V_SUB")):
        for person in PERSONS:
            yield preverb + marked(marker, present) + person, xpos, marker.startswith("ن")
    bare = present[:-1] if present.endswith(("ای", "آی", "گوی", "جوی")) else present
    for marker in ("ب", "ن", "م"):
        yield preverb + marked(marker, bare), "V_IMP", marker != "ب"
    yield preverb + marked("م", present) + "ید", "V_IMP", True


def test_every_form_of_every_listed_verb_is_read(normaliser):
    verbs = normaliser.analyser.verbs
    assert len(verbs.verbs) > len(VERBS) > 300
    missed = [
        (form, past)
        for past, present in verbs.verbs
        for form, _, negative in paradigm(past, present)
        if (past, negative) not in {(x.lemma, x.negated) for x in verbs.readings(form)}
    ]
    assert not missed


def test_a_form_that_one_verb_alone_has_gets_its_lemma_and_polarity():
    verbs, owners = Verbs(), {}
    for past, present in VERBS:
        for preverb in ("", "بر", "در", "باز", "فرا", "فرو", "وا", "ور"):
            if not preverb or preverb + past in PREFIXED:
                for form, xpos, negative in paradigm(past, present, preverb):
                    owners.setdefault(form, set()).add((preverb + past, negative, xpos))
    wrong = []
    for form, readings in owners.items():
        for _, _, xpos in readings:
            tag = Tag("VERB", xpos)
            verb = min(
                verbs.readings(form),
                key=lambda x, tag=tag: x.cost + disagreement(f"VERB {x.xpos}", False, tag, None),
            )
            given = (verb.lemma, verb.negated)
            if given not in {reading[:2] for reading in readings}:
                wrong.append((form, xpos, *given))
    assert len(owners) > 30_000
    # Speech spells some forms of the commonest verbs like these rare ones: بدم is "I give" before
    # it is "blow!", and می‌فته is from افتاد before it is from the poetic فتاد.
    rank = {past: place for place, (past, _) in reversed([*enumerate(VERBS)])} | {"بایست": 0}
    for form, _, lemma, _ in wrong:
        assert all(rank[lemma] < rank.get(x, len(VERBS)) for x, _, _ in owners[form]), form
    assert len(wrong) < len(owners) / 100


@pytest.mark.parametrize(
    ("spoken", "formal", "lemma"),
    [
        (f"نمی{Z}دونم", f"نمی{Z}دانم", "دانست"),
        (f"می{Z}گین", f"می{Z}گویید", "گفت"),
        (f"می{Z}خوایم", f"می{Z}خواهیم", "خواست"),
        ("میاره", f"می{Z}آورد", "آورد"),
        ("نیومدین", "نیامدید", "آمد"),
        ("بندازن", "بیندازند", "انداخت"),
        ("بیوفته", "بیفتد", "افتاد"),
        ("بذار", "بگذار", "گذاشت"),
        ("نتونستم", "نتوانستم", "توانست"),
        (f"برمی{Z}گردونه", f"برمی{Z}گرداند", "برگرداند"),
        ("درمیاد", f"درمی{Z}آید", "درآمد"),
        ("ورداشتم", "برداشتم", "برداشت"),
        ("وایسادم", "ایستادم", "ایستاد"),
        (f"می{Z}بینتشون", f"می{Z}بیندشان", "دید"),
        (f"خونده{Z}ام", f"خوانده{Z}ام", "خواند"),
        ("نیستن", "نیستند", "هست"),
    ],
)
def test_a_colloquial_verb_has_its_formal_form(spoken, formal, lemma):
    verb = Verbs().readings(spoken)[0]
    assert (verb.formal, verb.lemma, verb.colloquial) == (formal, lemma, True)


@pytest.mark.parametrize(
    ("form", "tag"),
    [
        ("مپرس", "V_IMP\tMood=Imp|Number=Sing|Person=2|Polarity=Neg"),
        (f"می{Z}رن", "V_PRS\tNumber=Plur|Person=3|Tense=Pres"),
        (f"نرفته{Z}ایم", "V_PP\tNumber=Plur|Person=1|Polarity=Neg|VerbForm=Part"),
        ("برگشتی", "V_PA\tNumber=Sing|Person=2|Tense=Past"),
    ],
)
def test_a_reading_has_the_tag_of_the_treebank(form, tag):
    assert Verbs().readings(form)[0].tag.label == f"VERB\t{tag}"


@pytest.mark.parametrize("word", ["همیشه", "دهه", "نشون", "برپا", "میز", "کار"])
def test_a_word_that_only_looks_like_a_verb_is_none(normaliser, word):
    assert not normaliser.analyser.readings(word)[0].verb


@pytest.mark.parametrize(
    ("word", "lemma"),
    [("کردن", "کرد"), ("برگشتن", "برگشت"), ("نشستن", "نشست"), ("گردن", None), ("وطن", None)],
)
def test_an_infinitive_names_its_verb(word, lemma):
    assert Verbs().lemma_of_infinitive(word) == lemma
