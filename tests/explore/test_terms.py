import io
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dastur as package
from dastur.models.text_layer import search_terms
from dastur.text import search
from dastur.text.normaliser import Normaliser


def stems(text):
    return [*dict.fromkeys(term for term in search_terms(text) if term.isalnum())]


@pytest.mark.parametrize(
    ("careful", "typed"),
    [
        ("کتاب‌های تازه", "كتاب هاي تازه"),
        ("کتاب‌های تازه", "کتابهای تازه"),
        ("کتاب‌های تازه", "کِتاب\u200fهایِ تـــازه"),
        ("می‌رود", "مي رود"),
        ("می‌رود", "میرود"),
        ("خانهٔ بزرگ‌ترین", "خانه ی بزرگ ترین"),
        ("خانهٔ ما", "خانۀ ما"),
        ("مقاله‌ای", "مقاله ای"),
        ("رئیس مؤسسه", "رییس موسسه"),
        ("آلمان", "المان"),
        ("۱۴۰۲", "1402"),
        ("۲۵٬۰۰۰", "25000"),
        ("Linux", "LINUX"),
        ("پایتخت اسپانیا", "پایتخت اسپانیا کجاست؟"),
        ("مساحت ایران", "مساحت ایران چقدره؟"),
    ],
)
def test_the_way_of_typing_makes_no_difference(careful, typed):
    assert search_terms(typed) == search_terms(careful) != []


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("ستارگان", ["ستاره"]),
        ("کتاب‌هایشان", ["کتاب"]),
        ("نمی‌روند", ["رفت"]),
        ("رفتن", ["رفت"]),
        ("میگن", ["گفت"]),
        ("مدارس", ["مدرسه"]),
        ("بهترین", ["بهتر"]),
        ("تهرون", ["تهران"]),
        ("کتابامو", ["کتاب"]),
        ("پایتختش", ["پایتخت"]),
        ("دانش‌آموزان", ["دانش", "اموز"]),
        ("ماه می ۲۰۱۰", ["ماه", "می", "2010"]),
        ("PDFهاي شركتKia", ["pdf", "شرکت", "kia"]),
        ("کیان کسائی", ["کیان", "کسایی"]),
        ("ای دوست", ["دوست"]),
    ],
)
def test_stems(word, expected):
    assert stems(word) == expected


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("اصفحان", "اصفهان", "اصل فرمان"),
        ("عبدالحسین زرینکوب", "عبد الحسین زرین‌کوب", "حسین کوبا"),
        ("دانشگاه تهران", "دانشگاه تهران بزرگ", "تهران بزرگ دانشگاه"),
        ("برن", "شهر برن", "باید بروند"),
    ],
)
def test_the_right_text_shares_more_terms_with_a_query(query, right, wrong):
    asked = set(search_terms(query))
    assert len(asked.intersection(search_terms(right))) > len(
        asked.intersection(search_terms(wrong))
    )


@given(st.text() | st.text("کتابهایمیرودن \u200c\u200f\u0654ِـ۱,a\n"))
def test_white_space_splits_the_terms_of_any_text_back_into_themselves(text):
    terms = search_terms(text)
    assert " ".join(terms).split() == terms


def test_a_word_has_the_same_terms_in_a_query_as_in_a_document():
    document = "کشاورزان خراسان برداشت زعفران را آغاز کرده‌اند و مردم می‌روند."
    for word in document.split():
        assert set(search_terms(word)) <= set(search_terms(document))


def test_no_term_is_longer_than_an_index_allows():
    assert max(map(len, search_terms("ب" * 50_000 + " " + "ها " * 1000))) < 255


def test_the_call_and_the_command_agree_whatever_the_layers(annotator, dastur, monkeypatch):
    text = "کتاب های تازه"
    terms, none = annotator.terms([text, " ؟"])
    assert (terms[:2], none) == (["کتاب", "تازه"], [])
    assert package.load(layers=["pos"]).terms([text]) == [terms]
    assert dastur("terms", *text.split()) == " ".join(terms) + "\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert dastur("terms").split() == terms


def test_an_argument_that_is_not_utf8_is_refused(dastur):
    assert "not UTF-8" in dastur("terms", "\udcc7\udce1\udcdd", fails=True)


def test_stems_and_pairs_come_twice_and_then_the_grams():
    twice = ["کتاب", "دانش", "اموز", "کتاب_دان", "دانش_امو"] * 2
    assert search_terms("کتاب و دانش‌آموز")[:12] == [*twice, "#_کتا", "#کتاب"]
    assert search_terms("آب") == ["اب", "اب", "#_اب_"]


def test_neither_the_precomputed_forms_nor_forgetting_changes_a_term(normaliser, monkeypatch):
    text = " ".join(normaliser.table.forms[::150])
    worked_out = search.TermAnalyser(Normaliser(normaliser.lexicon)).terms(text)
    monkeypatch.setattr(search, "WORTH_READING", 1)
    monkeypatch.setattr(search, "MOST_REMEMBERED", 100)
    analyser = search.TermAnalyser(normaliser)
    assert analyser.terms(text) == worked_out
    monkeypatch.setattr(analyser, "reading", None)
    assert "ستاره" in analyser.terms("ستارگان").split()
