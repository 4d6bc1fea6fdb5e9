import pytest

import dastur


def sentences(annotator, text):
    return annotator.annotate([text])["text"].to_pylist()


@pytest.mark.parametrize(
    "expected",
    [
        ["هوا سرد بود.", "ما در خانه ماندیم."],
        ["کجا بودی؟!", "دلم شور زد."],
        ["چه روزی بود!!!", "همه خندیدند."],
        ["او گفت: «فردا می\u200cآیم.»", "ما منتظر ماندیم."],
        ['معلم گفت: "بنشینید."', "همه نشستند."],
        ["(این نکته مهم است.)", "بعد به آن برمی\u200cگردیم."],
        ["«کجا می\u200cروی؟» او پرسید."],
        ["پسری از او پرسید: «کتاب تازه دارید؟»", "خانم رحیمی لبخند زد."],
        ["مادر فریاد زد: «مواظب باش!»", "بچه ایستاد."],
        ["او پرسید: «کجا بودی؟» و در را بست."],
        ["کتاب «چه باید کرد؟» را خواندم."],
        ["۱. آب را بجوشانید.", "۲. چای را دم کنید."],
        ["ماده ۱۲. هر کس حق آموزش دارد."],
        ["این شعر را م. امید سروده است."],
        ["او در سال ۴۱۱ ه.ق. درگذشت.", "آرامگاهش در توس است."],
        ["قیمت ۲.۵ دلار است.", "گران نیست."],
        ["فایل را در example.org ببینید.", "رایگان است."],
        ["خیلی خوب بود! 😀", "باز هم می\u200cآیم."],
        ["Dr. Smith arrived today.", "ما به دیدنش رفتیم."],
        ["It was fast!", "Was it?", "او خندید."],
        ["او سیب و انار و… برای مهمانی خرید.", "ما هم چای دم کردیم."],
        ["همه به خانه برگشتند…", "شهر آرام شد."],
        ["سلام.", "خوبی؟", "من رسیدم."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(annotator, expected):
    assert sentences(annotator, " ".join(expected)) == expected


def test_a_missing_space_does_not_hide_an_end(annotator):
    assert sentences(annotator, "باران آمد.هوا خنک شد.") == ["باران آمد.", "هوا خنک شد."]


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r", "\u2028", " \n\n "])
def test_a_line_break_ends_a_headline(annotator, line_break):
    lines = ["افزایش قیمت نان", "نان از فردا گران می\u200cشود."]
    assert sentences(annotator, line_break.join(lines)) == lines


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_unwrap_reads_across_a_line_break_but_not_a_blank_line(newline):
    expected = ["خبر کوتاه", "کشاورزان امسال گندم\nبیشتری برداشت می\nکنند.", "باران خوب بود."]
    expected = [sentence.replace("\n", newline) for sentence in expected]
    table = dastur.load(sentences="unwrap", layers=[]).annotate(
        [expected[0] + newline * 2 + expected[1] + newline + expected[2]]
    )
    assert table["text"].to_pylist() == expected
    assert table["words"][1][-2]["norm"].as_py() == "می\u200cکنند"


def test_none_keeps_a_document_as_one_sentence():
    texts = ["آمد. رفت!\nبرگشت؟", "", "ماند."]
    table = dastur.load(sentences="none", layers=[]).annotate(texts)
    assert table.select(["record", "text"]).to_pylist() == [
        {"record": 0, "text": texts[0]},
        {"record": 2, "text": texts[2]},
    ]


@pytest.mark.parametrize("text", [".ما دیر رسیدیم", "؟کجا رفتی", "! چه روزی بود", "«...و او رفت»"])
def test_a_final_mark_typed_first_is_no_sentence(annotator, text):
    assert sentences(annotator, f"{text}\n{text}") == [text, text]
