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
        ("او را در اختیار ما قرارنداد", "او را در اختیار ما قرار نداد"),
        ("کار را آغازنکرد", "کار را آغاز نکرد"),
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


def test_a_letter_from_a_pashto_keyboard_is_mended(split):
    assert split("او از بزرګ گفت") == "او از بزرگ گفت"


@pytest.mark.parametrize("form", ["مشکالت", "اسالمی", "باال", "اعالم"])
def test_a_reversed_ligature_is_mended_only_in_a_damaged_document(annotator, form):
    texts = [
        f"او از {form} گفت.",
        f"اطالعات او از {form} است.",
        f"اطالعات لازم از کلاس {form} است.",
    ]
    mended = [form.replace("ال", "لا") in x.norm.split() for x in annotator.pipe(texts)]
    assert mended == [False, True, False]


@pytest.mark.parametrize(
    "code",
    ["{0}", "{{name}}", "${x}", "%1$d", "%s", "%(n)s", "%1", "&#160;", "<b>", "</b>", "802.11n"],
)
def test_a_placeholder_or_a_code_is_one_word_as_written(words, code):
    assert words(f"مقدار {code}، ذخیره شد", "norm") == ["مقدار", code, "،", "ذخیره", "شد"]


@pytest.mark.parametrize(
    ("text", "formal"),
    [
        ("ازش بپرس کجا رفته.", "از او بپرس کجا رفته."),
        ("براتون چای آوردم.", "برایتان چای آوردم."),
        ("خونه|ش بزرگه.", "خانه|اش بزرگ است."),
        ("اونم خوبه.", "آن هم خوب است."),
        ("خودشم نیومد.", "خودش هم نیامد."),
        ("منم میام.", "من هم می|آیم."),
        ("نتیجش خوب نشد.", "نتیجه|اش خوب نشد."),
        ("اینجا خونه|ست.", "اینجا خانه است."),
        ("کتابامونو بردن.", "کتاب|هایمان را بردند."),
        ("خونه هامون کوچیکه.", "خانه|هایمان کوچک است."),
        ("دیروز دیدمشون.", "دیروز دیدمشان."),
    ],
)
def test_a_host_and_its_clitics_are_made_formal_together(annotator, text, formal):
    assert annotator(text.replace("|", "\u200c")).formal == formal.replace("|", "\u200c")
