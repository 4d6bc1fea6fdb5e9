from pathlib import Path

import pytest

from dastur.storage.inputs.readers import (
    UnreadableFile,
)

CASES = Path(__file__).parents[2] / "cases/files"
NEWS = ["امروز هوا خیلی خوب است.", "بچه‌ها به پارک رفتند.", "من در خانه کتاب می‌خوانم."]
REVIEWS = ["قيمتش خيلي مناسبه.", "كيفيت تصويرش عاليه.", "طراحيش خيلي قديميه."]
WENT = "او به خانه رفت."
SENTENCES = ["کلاس دیر آغاز شد.", "استاد کتاب را باز کرد.", "همه ساکت بودند."]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("padded.txt.xz", {}, SENTENCES),
        ("cr-line-ends.txt", {}, SENTENCES),
        ("no-header.tsv", {"text_field": "2"}, SENTENCES),
        ("nested.jsonl", {"text_field": "translation.fa", "keep": ("metadata.url",)}, SENTENCES),
        ("telegram.json", {"text_field": "messages.text"}, SENTENCES),
        ("paragraph-list.jsonl", {}, ["\n\n".join(SENTENCES)]),
        ("subtitles.srt", {}, SENTENCES),
        ("damaged-second-stream.txt.bz2", {}, "is damaged"),
        ("stray-quotes.tsv", {}, "--quoting none"),
        ("stray-quotes.csv", {}, "--quoting none"),
        ("windows-1256-colloquial.srt", {"encoding": "cp1256"}, REVIEWS),
        ("cp1256.html", {}, ["او ديروز به خانه رفت و کتاب خواند."]),
        ("youtube-rolling.vtt", {}, [text.rstrip(".") for text in NEWS]),
        ("news-corpus.xml", {"text_field": "DOC.TEXT", "id_field": "DOC.DOCID"}, NEWS),
        ("strict.xlsx", {}, [WENT, "کتاب را خواندم."]),
        ("empty-fill.xlsx", {}, [WENT, "کتاب را خواندم."]),
        ("emoji.docx", {}, ["سلام😊خوبی"]),
        ("sym.docx", {}, ["تهران مشهد", "فصل\tدوم"]),
        ("altchunk.docx", {}, "Word has yet to import"),
        ("article-in-share-class.html", {}, ["\n\n".join(["پایگاه خبری نمونه", *NEWS])]),
        ("long-window.jsonl.zst", {}, [WENT]),
        ("nanoseconds.parquet", {"keep": ("date",)}, [WENT]),
        ("telegram-old-escape.json", {"text_field": "messages.text"}, r"line 1, at '\\x0Bخوبی"),
    ],
)
def test_the_reported_files(read, name, options, expected):
    content = (CASES / name).read_bytes()
    if isinstance(expected, str):
        with pytest.raises(UnreadableFile, match=expected):
            read(name, content, **options)
    else:
        assert [record.text for record in read(name, content, **options).values()] == expected


@pytest.mark.parametrize("name", ["already-decoded.warc.gz", "crawler-text.warc.gz"])
def test_the_reported_crawls_hold_one_page(read, name):
    [page] = read(name, (CASES / name).read_bytes()).values()
    assert page.doc_id == "http://a.ir/"
    assert page.text.startswith("این جملهٔ شمارهٔ 0 در صفحهٔ آزمایشی است.")
