import pytest

from dastur.text.segmentation.tokens import tokenise


def cut(run):
    return [run[start:end] for start, end in tokenise(run)]


@pytest.mark.parametrize(
    "token",
    [
        *("7.25", "۱۲٫۵", "1,250,000", "۱۴۰۲/۰۵/۱۷", "2024-03-20", "۱۸:۳۰", "۲۰ام", "192.168.1.1"),
        *("https://example.org/a_(b)?q=1&r=%D8#top", "www.example.ir", "example.com/docs/a.html"),
        *("https://fa.example.org/wiki/زبان_فارسی", "first.last+tag@mail.example.org"),
        *("report_v2.pdf", "archive.tar.gz", "گزارش_سال.docx", "Wi-Fi", "C++", "don't", "4G"),
        *("#روز_کتاب\u200cخوانی", "@dastur_fa", "ه.ق.", "ق.م", "ه\u200d.ش.", "پی.اچ.دی", "U.S.A."),
        *("👨\u200d👩\u200d👧", "👍🏽", "🇮🇷", "...", ":)", "الرَّحْمٰنِ"),
    ],
)
def test_it_is_one_token_even_in_brackets(token):
    assert cut(token) == [token]
    if token != ":)":
        assert cut(f"«{token}»،") == ["«", token, "»", "،"]


@pytest.mark.parametrize(
    "tokens",
    [
        ["https://example.org/a", "."],
        ["(", "www.example.org", ")"],
        ["رفت", ".", "سپس"],
        ["۲۰", "سال"],
        ["۱۰", "-", "۲۰"],
        ["۱", "،", "۲"],
        ["۵۰", "٪"],
        ["😀", "😀"],
        ["خوب", "؟", "!"],
        ["Linux", "را"],
        ["ترامپ", ":", "سلام"],
    ],
)
def test_they_are_separate_tokens(tokens):
    assert cut("".join(tokens)) == tokens
