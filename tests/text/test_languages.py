import pytest

PERSIAN = "امروز هوا خیلی سرد است و من در خانه می‌مانم."
ENGLISH = "The weather is very cold today, so I am staying at home."
ARABIC = "ذهب الولد إلى المدرسة في الصباح الباكر."
URDU = "آج موسم بہت اچھا ہے اور ہم باہر جا رہے ہیں۔"


@pytest.fixture
def languages(annotator):
    return lambda text: [sentence.language for sentence in annotator(text).sentences]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (ENGLISH, "en"),
        ("THE WEATHER IS VERY COLD TODAY", "en"),
        ("The word کتاب means a book in the Persian language.", "en"),
        (ARABIC, "ar"),
        (ARABIC.replace("ي", "ی").replace("ك", "ک"), "ar"),
        (URDU, "ur"),
        ("زه نن ښوونځي ته ځم او هلته خپل ملګري وینم.", "ps"),
        ("ئەمڕۆ کەشوهەوا زۆر خۆشە و دەچینە دەرەوە.", "ku"),
        ("今天天气很好，我们一起去公园散步吧。", "zh"),
        ("Сегодня очень холодно, и я остаюсь дома.", "ru"),
        (PERSIAN, "fa"),
        ("بچه‌ها دیشب اومدن خونمون و کلی خندیدیم", "fa"),
        ("پوهنتون کابل امروز به روی محصلان باز شد.", "fa"),
        ("توانا بود هر که دانا بود", "fa"),
        ("استامينوفن براي كبد كودكان زيان دارد", "fa"),
        ("ھمه از این کار او خوشحال شدند و به خانہ رفتند.", "fa"),
        ("از Google Cloud Dataflow Runner استفاده کنید.", "fa"),
        ("او در پایان سخنرانی خود گفت انا لله و انا الیه راجعون و از سالن بیرون رفت.", "fa"),
        ("البته!", "fa"),
        ("کتابو بده، عالیه.", "fa"),
        ("کیا اومدن خونه؟", "fa"),
        ("۱۲۳ + ۴", "fa"),
    ],
)
def test_a_sentence_gets_its_language(languages, text, language):
    assert languages(text) == [language]


def test_each_sentence_is_judged_alone(languages):
    assert languages("\n".join([PERSIAN, ENGLISH, ARABIC, URDU])) == ["fa", "en", "ar", "ur"]


@pytest.mark.parametrize(("text", "language"), [(PERSIAN, "fa"), (ENGLISH, "en"), (ARABIC, "ar")])
def test_a_sentence_too_short_to_judge_takes_its_documents_language(languages, text, language):
    assert languages(f"OK!\n{text}\n12.5") == [language] * 3


def test_a_few_persian_words_amid_english_are_persian(languages):
    assert languages(f"{ENGLISH}\nسلام") == ["en", "fa"]


def test_one_document_does_not_lend_its_language_to_the_next(annotator):
    documents = annotator.pipe([ENGLISH, "۱۲۳", "", URDU, "مبارک"])
    assert [x.language for each in documents for x in each.sentences] == ["en", "fa", "ur", "fa"]


def test_another_language_keeps_its_words_and_gets_no_persian_labels(annotator, words):
    before, foreign, after = annotator.annotate([f"{PERSIAN}\n{URDU}\n{PERSIAN}"]).to_pylist()
    assert before["words"] == after["words"] == words(PERSIAN)
    assert [word["form"] for word in foreign["words"]] == [*URDU[:-1].split(), "۔"]
    for word in foreign["words"]:
        assert (word["norm"], word["upos"], word["clitic"]) == (word["form"], "X", False)
        filled = {name for name, value in word.items() if value is not None}
        assert filled == {"id", "start_char", "end_char", "form", "norm", "clitic", "upos"}


def test_given_words_get_their_language_too(annotator):
    table = annotator.annotate_words([[], ENGLISH.split(), [], PERSIAN.split(), ["12"], []])
    assert table["language"].to_pylist() == ["fa", "en", "fa", "fa", "fa", "fa"]
