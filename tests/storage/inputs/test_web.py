import gzip

import pytest

from dastur.storage.inputs.readers import (
    UnreadableFile,
)
from dastur.storage.records import RawDocument

from .support import FIRST, SECOND


def page(head=""):
    return f"""<!DOCTYPE html><html><head>{head}<title>خبر</title><script>var a;</script></head>
    <body class="post"><nav><a href="/">خانه</a></nav><ul><li><a href="/a">ورزش</a></li></ul>
    <article><p>باران\n <b>آمد</b>.</p><ul><li>او گفت: &laquo;بمان&#187;، و رفت.</li></ul></article>
    <footer>تماس با ما</footer></body></html>"""


def lines(record):
    return [line.strip() for line in record.text.splitlines() if line]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (page().encode(), "utf-8"),
        (page().encode("utf-16"), "utf-8"),
        (page().encode("cp1256"), "cp1256"),
        (f'<?xml version="1.0" encoding="windows-1256"?>{page()}'.encode("cp1256"), "utf-8"),
        (page('<meta charset="windows-1256">').encode("cp1256"), "utf-8"),
        (page('<meta content="text/html; charset=utf-8">').encode(), "cp1256"),
    ],
    ids=range(6),
)
def test_a_page_is_its_main_text(read, content, encoding):
    [record] = read("a.html", content, encoding=encoding, keep=("title",)).values()
    assert (lines(record), record.meta) == ([FIRST, SECOND], {"title": "خبر"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (page().encode("cp1256"), "--encoding cp1256"),
        (page().encode("utf-16le"), "--encoding"),
        (b"<div>a" * 50_000, "nested deeper"),
        (b"a " * (9 << 20), "limit of 16 MiB"),
    ],
    ids=range(4),
)
def test_a_page_that_cannot_be_read_fails(read, content, message):
    with pytest.raises(UnreadableFile, match=message):
        read("a.html", content)


def test_a_page_that_looks_like_clutter_throughout_is_not_lost(read):
    content = f'<body><nav>خانه</nav><div class="post share"><p>{FIRST}</p></div></body>'
    assert read("a.html", content) == {0: RawDocument(FIRST)}


def warc(kind, content, media="application/http; msgtype=response"):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: https://example.org/{kind}\r\n"
    head += f"WARC-Date: 2024-03-20T00:00:00Z\r\nContent-Type: {media}\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content + b"\r\n\r\n"


def response(body, *headers, status=200, media="text/html"):
    head = "\r\n".join([f"HTTP/1.1 {status} OK", f"Content-Type: {media}", *headers, "", ""])
    return warc("response", head.encode() + body)


def test_a_crawl_gives_its_pages_and_rejects_the_bad_ones_alone(read):
    packed = gzip.compress(page().encode())
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)
    crawl = [
        warc("warcinfo", b"software: a", "application/warc-fields"),
        warc("request", b"GET / HTTP/1.1\r\n\r\n", "application/http; msgtype=request"),
        response(page().encode("cp1256"), media="text/html; charset=Windows-1256"),
        response(page().encode(), status=404),
        response(b"\x89PNG", media="image/png"),
        response(packed[:10] + b"\xff damaged", "Content-Encoding: gzip"),
        response(gzip.compress(b"a" * (20 << 20), 1), "Content-Encoding: gzip"),
        response(chunked, "Content-Encoding: gzip", "Transfer-Encoding: chunked"),
        response(page().encode(), "Transfer-Encoding: chunked"),  # Crawlers often undo it.
    ]
    records = read("a.warc.gz", b"".join(map(gzip.compress, crawl)))
    assert "not a well-formed HTTP answer" in records.pop(5).reason
    assert "limit of 16 MiB" in records.pop(6).reason
    assert {n: (record.doc_id, lines(record)) for n, record in records.items()} == dict.fromkeys(
        (2, 7, 8), ("https://example.org/response", [FIRST, SECOND])
    )


@pytest.mark.parametrize(
    "record",
    [
        warc("conversion", f"{FIRST}\n{SECOND}".encode(), "text/plain;charset=utf-8"),
        warc("conversion", f"{FIRST}\n{SECOND}".encode(), ""),
        response(page().encode(), media="text/html, text/html; charset=none"),
        warc("resource", page().encode("cp1256"), 'Text/HTML ;Charset="windows-1256"'),
        warc("response", b"HTTP/1.1 200 OK\r\nServer: a\r\n\r\n" + page().encode()),
    ],
    ids=range(5),
)
def test_a_page_is_read_however_its_type_is_written(read, record):
    image = warc("response", b"HTTP/1.1 200 OK\r\nServer: a\r\n\r\n\x89PNG")
    records = read("a.warc", record + image)
    assert {number: lines(each) for number, each in records.items()} == {0: [FIRST, SECOND]}


def test_a_wet_file_gives_its_text_and_is_never_read_in_part(read):
    record = warc("conversion", f"{FIRST}\n{SECOND}".encode(), "text/plain")
    meta = {"date": "2024-03-20T00:00:00Z"}
    assert read("a.warc.wet", record, keep=("date",)) == {
        0: RawDocument(f"{FIRST}\n{SECOND}", "https://example.org/conversion", meta)
    }
    for cut in range(1, len(record) - len("\r\n\r\n")):
        with pytest.raises(UnreadableFile, match=r"cut short|damaged"):
            read("a.warc.wet", record + record[:cut])


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd", "identity", "UTF-8"])
@pytest.mark.parametrize("is_chunked", [False, True])
def test_an_answer_that_the_crawler_unpacked_is_read(read, coding, is_chunked):
    body = page().encode()
    body = b"%x  \r\n%b\r\n0\r\n\r\n" % (len(body), body) if is_chunked else body
    crawl = response(body, f"Content-Encoding: {coding}", "Transfer-Encoding: chunked")
    assert lines(read("a.warc", crawl)[0]) == [FIRST, SECOND]


@pytest.mark.parametrize(
    "url", ["urn:text:https://a.ir/", "metadata://gnu.org/wget.log", "http://a.ir/robots.txt"]
)
def test_a_crawlers_own_records_are_blank(read, url):
    record = warc("resource", FIRST.encode(), "text/plain")
    assert read("a.warc", record) != {}
    assert read("a.warc", record.replace(b"https://example.org/resource", url.encode())) == {}


@pytest.mark.parametrize("tag", ["div", "ul"])
def test_a_deep_page_gives_its_text_with_no_indents(read, tag):
    content = f"<body><nav>خانه</nav>{f'<{tag}>' * 900}{f'<p>{FIRST}</p>' * 100}"
    assert read("a.html", content) == {0: RawDocument("\n\n".join([FIRST] * 100))}
