"""Lemmas and formal forms. Where a test gives the tags, no tagger bears on it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dastur
from dastur.models.text_layer import load_lemmatiser
from dastur.text.joining import join_words
from dastur.text.letters import ALPHABET, HALF_SPACE
from dastur.text.words import Column, Words

TAGS = {
    "N": "NOUN\tN_SING\tNumber=Sing",
    "Ns": "NOUN\tN_PL\tNumber=Plur",
    "A": "ADJ\tADJ\tDegree=Pos",
    "As": "ADJ\tADJ_SUP\tDegree=Sup",
    "V": "VERB\tV_PA\tNumber=Sing|Person=3|Tense=Past",
    "Vp": "VERB\tV_PRS\tNumber=Sing|Person=3|Tense=Pres",
    "Aux": "AUX\tV_AUX\t_",
    "P": "ADP\tP\t_",
    "Pro": "PRON\tPRO\t_",
    "Ra": "PART\tCLITIC\t_",
    ".": "PUNCT\tDELM\t_",
}


@pytest.fixture(scope="module")
def analyse(normaliser):
    """A word is `norm/TAG`, or `norm/TAG/entity`. A clitic starts with +, and ~ is a half-space."""
    lemmatise = load_lemmatiser(None, normaliser)

    def analyse(text, layer):
        lines = [[x.split("/") for x in line.split()] for line in text.split("\n")]
        rows = [row for line in lines for row in line]
        norms = [[x[0].lstrip("+").replace("~", HALF_SPACE) for x in line] for line in lines]
        layers = {
            "tag": Column.of(TAGS[row[1]] for row in rows),
            "clitic": Column.of(row[0].startswith("+") for row in rows),
            "entity": Column.of(row[2] if row[2:] else None for row in rows),
        }
        words = Words.of(norms).with_layers(layers)
        words = words.with_layers(normaliser.tag_layers(words))
        labels = words.with_layers(lemmatise(words)).layers[layer].to_list()
        return " ".join(labels).replace(HALF_SPACE, "~")

    return analyse


@pytest.mark.parametrize(
    ("words", "lemmas"),
    [
        ("ستارگان/Ns فرشتگان/Ns شنوندگان/Ns زلزله~زدگان/Ns", "ستاره فرشته شنونده زلزله~زده"),
        ("بزرگان/Ns دانشجویان/Ns آقایان/Ns معلمین/Ns", "بزرگ دانشجو آقا معلم"),
        ("کلمات/Ns حرکات/Ns نظرات/Ns درجات/Ns میوه~جات/Ns", "کلمه حرکت نظر درجه میوه"),
        ("مدارس/N قوانین/N شعرای/Ns اعضاء/Ns دلایلی/Ns", "مدرسه قانون شاعر عضو دلیل"),
        ("اعمال/Ns اعمال/N انتخابات/Ns مالیات/Ns", "عمل اعمال انتخابات مالیات"),
        ("سباستیان/Ns دوران/Ns پایان/Ns رایگان/A", "سباستیان دوران پایان رایگان"),
        ("برترین/As بهتری/A کوچک~ترین/As نامناسب/A", "برتر بهتر کوچک نامناسب"),
        ("جدیدی/A غذایی/A نامه~ای/N امدادرسانی/N گمنامی/N", "جدید غذایی نامه امدادرسانی گمنامی"),
        ("مساله/N مسئلهٔ/N PDFها/Ns USB~های/Ns", "مسئله مسئله PDF USB"),
        ("نگه~می~دارد/Vp امیدواریم/Vp", "نگه~داشت امیدوار"),
        ("نگهدارند/Vp برخوردارند/Vp", "نگه~داشت برخوردار"),
        ("آسیب~پذیرند/Vp", "آسیب~پذیر"),
        ("بی~ثبات/A پرونده~ام/Vp خونده~ام/V", "بی~ثبات پرونده خواند"),
        ("تهرون/N/B-LOC کومله/N/B-ORG", "تهران کومله"),
        ("شنوندگان/N نوابغ/A", "شنونده نابغه"),
        ("بر/P می~گردد/Vp", "بر برگشت"),
        ("برخواهد/Aux گشت/V", "خواست برگشت"),
        ("باز/A خواهد/Aux گشت/V", "باز خواست بازگشت"),
        ("در/N باز/A ماند/V", "در باز ماند"),
        ("بر/P\nگشت/V", "بر گشت"),
        ("سازمان/N/B-ORG ملل/Ns/I-ORG ملل/Ns", "سازمان ملل ملت"),
        ("علی/N/B-PER دوستان/Ns/I-PER آمریکای/N/B-LOC", "علی دوستان آمریکا"),
        ("خونه~هامون/Ns کتابای/Ns خیابونو/N", "خانه کتاب خیابان"),
    ],
)
def test_lemmas(analyse, words, lemmas):
    assert analyse(words, "lemma") == lemmas


@pytest.mark.parametrize(
    ("words", "formal"),
    [
        ("یه/N دوستامونو/N مشکلاتشون/Ns ارزون~تر/A", "یک دوست~هایمان را مشکلاتشان ارزان~تر"),
        ("تو/Pro تو/P خونه/N", "تو در خانه"),
        ("کتاب/N +و/Ra عالی/A +ه/Vp", "کتاب را عالی است"),
        ("کتاب/N +ش/Pro +و/Ra خوندن/N خوب/A +ه/Vp", "کتاب ش را خواندن خوب است"),
        ("بارون/N هامیلتون/N آمد/V", "بارون هامیلتون آمد"),
        ("بارون/N اومد/V", "باران آمد"),
        ("بارون/N\nاومد/V", "بارون آمد"),
        ("اون/N/B-PER اومد/V", "اون آمد"),
        ("دوستان/Ns بهترین/As مشکلات/Ns حواس/Ns دیگه/A", "دوستان بهترین مشکلات حواس دیگر"),
        ("خونه/N +س/Vp", "خانه است"),
        ("نیاین/Vp بدید/V", "نیایید بدهید"),
        ("یه/N نشونه/N عقب~مونده/A روندن/N +ه/Vp", "یک نشانه عقب~مانده راندن است"),
        ("خونهٔ/N دیگه~ای/A", "خانهٔ دیگری"),
        ("واقعن/A خیلییییی/A دیگه/A", "واقعا خیلی دیگر"),
    ],
)
def test_formal_forms(analyse, words, formal):
    assert analyse(words, "formal") == formal


def test_a_negated_verb_is_negative_whatever_the_tagger_says(analyse):
    verbs = "نیفتاد/V برنگشت/V نیست/Vp نباید/Aux نمی~گوگلد/Vp نشست/V نوشت/V نمود/V"
    negative = ["Polarity=Neg" in feats for feats in analyse(verbs, "feats").split()]
    assert negative == [True] * 5 + [False] * 3


@given(
    st.text(ALPHABET + "~", min_size=1, max_size=12).filter(lambda x: "~" not in x[0] + x[-1]),
    st.sampled_from([*TAGS]),
    st.sampled_from(["", "+"]),
)
def test_any_word_has_a_lemma_and_a_formal_form(analyse, word, tag, clitic):
    for layer in ("lemma", "formal"):
        assert len(analyse(f"یه/N {clitic}{word}/{tag}", layer).split()) >= 2


@pytest.mark.parametrize(
    ("text", "field", "joined"),
    [
        ("کیف ها را، امروز بردم.", "norm", "کیف~ها را، امروز بردم."),
        ("اون کتابو بهش نمیدم.", "formal", "آن کتاب را به او نمی~دهم."),
        ("خونه~شون خیلی قشنگه!", "formal", "خانه~شان خیلی قشنگ است!"),
        ("کتاب~هایش را به خانه~اش برد.", "formal", "کتاب~هایش را به خانه~اش برد."),
        ("این سخن اوست که مرا خواند.", "formal", "این سخن اوست که مرا خواند."),
    ],
)
def test_words_join_into_text(annotator, text, field, joined):
    table = annotator.annotate([text.replace("~", HALF_SPACE)])
    assert join_words(table["words"], field).to_pylist() == [joined.replace("~", HALF_SPACE)]


def test_the_lemma_layer_alone_gives_the_same_lemmas(annotator):
    texts = ["سازمان ملل از مساجد تهران بازدید کرد.", "اونا دیروز برنگشتن."]
    tables = annotator.annotate(texts), dastur.load(device="cpu", layers=["lemma"]).annotate(texts)
    every, alone = ([x["lemma"] for row in t["words"].to_pylist() for x in row] for t in tables)
    assert every == alone


@pytest.mark.parametrize(
    "spellings",
    ["مسئله مسأله مساله", "رئیس‌ها رییس‌ها", "آمریکا امریکا", "اتاقش اطاقش", "زیبایی زیبائی"],
)
def test_all_spellings_of_a_word_share_its_lemma_and_keep_their_norm(annotator, spellings):
    documents = [*annotator.pipe(f"او از {x} گفت." for x in spellings.split())]
    assert [x.norm for x in documents] == [x.text for x in documents]
    assert len({(x.words[2].lemma, x.words[2].lexeme) for x in documents}) == 1
    assert len({tuple(terms) for terms in annotator.terms(spellings.split())}) == 1
