import pytest


@pytest.fixture
def split(words):
    """The norms, with a plus before each clitic and a bar for each half-space."""

    def split(text):
        found = words(text.replace("|", "\u200c"))
        return " ".join("+" * x["clitic"] + x["norm"].replace("\u200c", "|") for x in found)

    return split


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("کتابش را آورد", ["کتاب", "+ش", "را", "آورد"]),
        ("خانه\u200cاش را فروخت", ["خانه", "+اش", "را", "فروخت"]),
        ("خانه اش را فروخت", ["خانه", "+اش", "را", "فروخت"]),
        ("كفش هايشان را درآوردند", ["كفش هاي", "+شان", "را", "درآوردند"]),
        ("کتابَش را آورد", ["کتابَ", "+ش", "را", "آورد"]),
        ("زندگی شان سخت است", ["زندگی", "+شان", "سخت", "است"]),
        ("ما در خانه ماندیم", ["ما", "در", "خانه", "ماندیم"]),
        ("آتش و دانش و ارتش", ["آتش", "و", "دانش", "و", "ارتش"]),
        ("هامیلتون برنده شد", ["هامیلتون", "برنده", "شد"]),
    ],
)
def test_clitics_are_split_off(words, text, forms):
    assert ["+" * word["clitic"] + word["form"] for word in words(text)] == forms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("اسمش چیه؟", "اسم +ش چی +ه ؟"),
        ("این مال منه.", "این مال من +ه ."),
        ("قیمتش مناسبه.", "قیمت +ش مناسب +ه ."),
        ("غذا خوشمزه|ست.", "غذا خوشمزه +ست ."),
        ("اینو ببین.", "این +و ببین ."),
        ("چراغو خاموش کن.", "چراغ +و خاموش کن ."),
        ("پولمو پس بده.", "پول +م +و پس بده ."),
        ("غذارو خوردم.", "غذا +رو خوردم ."),
    ],
)
def test_the_spoken_copula_and_object_marker_are_clitics(split, text, expected):
    assert split(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "او گفت اینکه رادیو در خانه است مهم نیست .",
        "خسارت وارده به این کودک زیاد است .",
        "دیگه همه چی واسه اون آماده بود .",
        "خانم مارگارت با مدیر لنوو و آقای ماریو در ژنو دیدار کرد .",
        "اگه می|شه آب بدین .",
        "او در دیپارتمنت کار می|کند .",
        "دریاچهٔ هامون خشک شد .",
        "مطالعات میدانی در نهادهای دولتی انجام شد .",
        "ما از تاریکی نترسیدیم .",
        "درختان درشت وزارت بازرگانی برداشت شدند .",
        "او سالم است و مثال خوبی زد .",
    ],
)
def test_correct_words_and_unknown_names_are_left_alone(split, text):
    assert split(text) == text


@pytest.mark.parametrize("typed", [" ", "|", "", "| "])
@pytest.mark.parametrize("participle", ["شده", "رفته", "نیامده", "برگشته"])
def test_a_participle_and_its_copula_are_two_words(words, participle, typed):
    found = words(f"او {participle}{typed}است".replace("|", "\u200c"))[1:]
    assert [(x["form"], x["clitic"]) for x in found] == [(participle, False), ("است", False)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ازمدرسه آمد", "از مدرسه آمد"),
        ("دراین شهر ماند", "در این شهر ماند"),
        ("اورا دیدم", "او را دیدم"),
        ("نامه رانوشتم", "نامه را نوشتم"),
        ("نان وپنیر خوردیم", "نان و پنیر خوردیم"),
        ("پدرومادر آمدند", "پدر و مادر آمدند"),
        ("غذاراخوردم", "غذا را خوردم"),
        ("خانه|را فروخت", "خانه را فروخت"),
    ],
)
def test_a_missing_space_beside_a_common_word_is_restored(split, text, expected):
    assert split(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CDها را آوردم", "CDها را آوردم"),
        ("CD ها را آوردم", "CDها را آوردم"),
        ("iPhone|هاي تازه را آوردم", "iPhoneهای تازه را آوردم"),
        ("emailتون را خواندم", "emailتون را خواندم"),
        ("Linuxرا نصب کردم", "Linux را نصب کردم"),
    ],
)
def test_a_suffix_stays_with_its_latin_word(split, text, expected):
    assert split(text) == expected


@pytest.mark.parametrize(
    ("form", "norm"),
    [
        ("مشکالت", "مشکلات"),
        ("اسالمی", "اسلامی"),
        ("باال", "بالا"),
        ("اعالم", "اعلام"),
        ("بزرګ", "بزرگ"),
    ],
)
def test_letters_from_a_pdf_or_a_pashto_keyboard_are_mended(split, form, norm):
    assert split(f"او از {form} گفت") == f"او از {norm} گفت"
