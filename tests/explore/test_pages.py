"""The report and `tag --html`, in a real browser."""

import pytest
from playwright.sync_api import sync_playwright

from ..pipelines.support import require
from .support import ANNOUNCED, plain, publish

MARKUP = '"></bdi><img src=x onerror=alert(1)><script>alert(1)</script>{{7*7}}'


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as opened:
        yield opened


@pytest.fixture
def show(browser):
    """Opens a page, which must ask for nothing else and upset nothing."""
    page, events = browser.new_page(offline=True), []
    for event in ("request", "console", "dialog", "pageerror"):
        page.on(event, lambda happened: events.append(happened))
    yield lambda html: page.set_content(html) or page
    page.close()
    assert events == []


def chart(page, title):
    rows = page.locator(f"table:has(caption:text-is('{title}')) tr").all_inner_texts()
    return [row.split() for row in rows]


def boxes(page, selector):
    return [element.bounding_box() for element in page.locator(selector).all()]


def test_the_report_counts_what_the_dataset_holds(out, dastur, show):
    page = show(dastur("report", out))
    assert page.locator(".totals dd").all_inner_texts() == ["2", "3", "4", "24", "1"]
    assert chart(page, "Parts of speech")[0] == ["NOUN", "37.5%", "9"]
    assert chart(page, "Ezafe for each part of speech") == [["NOUN", "44.4%", "4"]]
    assert [row[-1] for row in chart(page, "Sentence length, in words")] == ["2", "2"]
    assert chart(page, "Confidence") == [["0.9", "to", "1.0", "100.0%", "24"]]
    assert page.locator(".sentence").count() == 4
    assert "not JSON" in page.inner_text(".rejects")


def test_words_run_right_to_left_and_arcs_join_their_middles(tmp_path, dastur, show):
    page = show(dastur("report", publish(tmp_path, {"a": [[ANNOUNCED]]})))
    middles = [box["x"] + box["width"] / 2 for box in boxes(page, ".word")]
    assert middles == sorted(middles, reverse=True)

    def word_at(x):
        [number] = [n for n, middle in enumerate(middles, 1) if abs(middle - x) < 4]
        return number

    drawn = set()
    for arc in page.locator(".arc").all():
        box = arc.bounding_box()
        ends = word_at(box["x"]), word_at(box["x"] + box["width"])
        points_right = arc.evaluate("a => parseFloat(getComputedStyle(a, '::after').right) < 0")
        drawn.add((*(ends if points_right else ends[::-1]), arc.inner_text()))
    assert drawn == {(w["head"], w["id"], w["deprel"]) for w in ANNOUNCED["words"] if w["head"]}
    assert page.locator(".ezafe bdi").all_inner_texts() == ["رئیس", "دانشگاه"]


def test_the_report_counts_languages_and_names_and_marks_each_name(mixed, dastur, show):
    page = show(dastur("report", mixed))
    assert chart(page, "Languages, in sentences") == [["fa", "60.0%", "3"], ["ar", "40.0%", "2"]]
    assert chart(page, "Names") == [["LOC", "66.7%", "4"], ["PER", "33.3%", "2"]]
    assert chart(page, "People") == [["علی", "رضایی", "100.0%", "2"]]
    assert page.locator(".sentence").count() == 3
    drawn = page.locator(".sentence").first
    assert drawn.locator(".name").all_inner_texts() == ["PER", "LOC", "LOC"]
    middles = [box["x"] + box["width"] / 2 for box in boxes(drawn, ".word")]
    assert [
        [n for n, middle in enumerate(middles, 1) if 0 < middle - box["x"] < box["width"]]
        for box in boxes(drawn, ".name")
    ] == [[1, 2], [4], [7]]


def test_corpus_text_stays_text(tmp_path, dastur, show):
    out = publish(tmp_path / "<img>", {MARKUP: [[plain(MARKUP)], MARKUP.encode()]})
    page = show(dastur("report", out))
    assert page.locator("img, script").count() == 0
    assert page.inner_text(".word bdi") == MARKUP
    assert page.inner_text(".rejects").count(MARKUP) == 2


def test_tag_draws_a_sentence(dastur, show):
    page = show(dastur("tag", "--html", "کتاب تازهٔ او را خواندم."))
    assert page.inner_text("figcaption") == "کتاب تازهٔ او را خواندم."
    assert page.locator(".arc").count() == page.locator(".word").count() - 1
    assert "تازهٔ" in page.locator(".ezafe bdi").all_inner_texts()


def test_tag_keeps_text_as_text(dastur, show):
    page = show(dastur("tag", "--html", "--sentences=none", MARKUP))
    assert page.inner_text("figcaption") == MARKUP
