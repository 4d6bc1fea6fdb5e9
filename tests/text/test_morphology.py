import pytest

from dastur.text.morphology.readings import variation


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("کتاب\u200cهایمان", ("", "کتاب", "", "هایمان")),
        ("درختان", ("", "درخت", "", "ان")),
        ("ستارگان", ("", "ستاره", "-ه+گ", "ان")),
        ("کلمات", ("", "کلمه", "-ه", "ات")),
        ("بزرگ\u200cترین", ("", "بزرگ", "", "ترین")),
        ("نمی\u200cرفتند", ("نمی", "رفت", "", "ند")),
        ("می\u200cکند", ("می", "کن", "", "د")),
        ("نترسیده", ("ن", "ترسید", "", "ه")),
        ("نیامد", ("نی", "آمد", "-آ+ا", "")),
        ("رفته\u200cاند", ("", "رفت", "", "ه\u200cاند")),
        ("کتابامونو", ("", "کتاب", "", "امونو")),
        ("پهپادک\u200cها", ("", "پهپادک", "", "ها")),
        *((word, ("", word, "", "")) for word in ("میز", "تهران", "است", "Paris", "۱۲")),
    ],
)
def test_a_word_is_cut_around_its_stem(normaliser, word, parts):
    analysis = normaliser.analyse(word)
    assert (analysis.prefix, analysis.stem, analysis.variation, analysis.suffix) == parts


def test_variation_follows_the_example_of_passban():
    assert variation("study", "studi") == "-y+i"


@pytest.mark.parametrize(
    ("sentence", "word", "lemma"),
    [
        ("هوا سرد شد.", "شد", "شد"),
        ("کار تمام می\u200cشود.", "می\u200cشود", "شد"),
        ("آن\u200cها خمیر را می\u200cورزیدند.", "می\u200cورزیدند", "ورزید"),
        ("ما دیوار را نمی\u200cخراشیم.", "نمی\u200cخراشیم", "خراشید"),
        ("من اینو نمی\u200cخوام.", "نمی\u200cخوام", "خواست"),
        ("کوادکوپترها پرواز کردند.", "کوادکوپترها", "کوادکوپتر"),
        ("او پادکست\u200cهای خوبی ساخت.", "پادکست\u200cهای", "پادکست"),
        ("زنبورداران عسل فروختند.", "زنبورداران", "زنبوردار"),
        ("این راه لغزنده\u200cتر است.", "لغزنده\u200cتر", "لغزنده"),
        ("قابلمۀ بزرگ را آورد.", "قابلمهٔ", "قابلمه"),
        ("تیم به بازی نیمه\u200cنهایی رسید.", "نیمه\u200cنهایی", "نیمه\u200cنهایی"),
        ("این طرح دومرحله\u200cای است.", "دومرحله\u200cای", "دومرحله\u200cای"),
    ],
)
def test_lemmas_hold_for_words_that_no_treebank_has(words, sentence, word, lemma):
    assert {each["norm"]: each["lemma"] for each in words(sentence)}[word] == lemma
